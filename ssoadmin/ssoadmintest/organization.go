package ssoadmintest

import (
	"cmp"
	"fmt"

	"github.com/awsteady/awsteady/internal/testing/orgfake"
)

// The fake's organization begins with a root that holds only the management account.
const (
	RootID            = "r-ab12"
	ManagementAccount = "100000000009"
)

// OU is an organizational unit.
type OU struct {
	ID, Name string
	Parent   string // the ID of an OU; the default is the root
}

// Account is an account of the organization.
type Account struct {
	ID, Name string
	Parent   string // the ID of an OU; the default is the root
	State    string // such as CLOSED; the default is ACTIVE
}

func newOrganization(opts Options) *orgfake.Org {
	org := orgfake.New(orgfake.Options{
		ManagementAccount: ManagementAccount,
		PageSize:          opts.PageSize,
		EmptyPages:        opts.EmptyPages,
		Quotas:            opts.Quotas,
		Contrary:          opts.Contrary,
	})
	org.AddOU(RootID, "", "")
	return org
}

// AddOU seeds an OU, or changes the one with its ID, and returns the ID. An empty ID or Name is made up.
func (f *Fake) AddOU(ou OU) string {
	defer f.enter()()
	ou.ID = cmp.Or(ou.ID, fmt.Sprintf("ou-ab12-%08d", f.nextSerial()))
	f.org.AddOU(ou.ID, ou.Parent, ou.Name)
	return ou.ID
}

// AddAccount seeds an account and returns its ID. An empty ID or Name is made up.
// Given the ID of one that exists, it moves, renames, closes or reopens it.
func (f *Fake) AddAccount(account Account) string {
	defer f.enter()()
	account.ID = cmp.Or(account.ID, fmt.Sprintf("9%011d", f.nextSerial()))
	f.org.AddAccount(account.ID, account.Parent, account.Name)
	f.org.SetState(account.ID, cmp.Or(account.State, "ACTIVE"))
	return account.ID
}

// RemoveAccount takes an account out of the organization. Its assignments stay.
func (f *Fake) RemoveAccount(id string) {
	defer f.enter()()
	f.org.RemoveAccount(id)
}

// joinOrganization puts the account of a seeded assignment in the root, unless it is in the organization already.
func (f *Fake) joinOrganization(account string) {
	if f.org.State(account) == "" {
		f.org.AddAccount(account, "", "")
	}
}

func (f *Fake) nextSerial() int {
	f.serial++
	return f.serial
}
