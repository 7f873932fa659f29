package stacksettest

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/testing/orgfake"
)

const (
	stateActive    = "ACTIVE"
	stateSuspended = "SUSPENDED"
	stateClosed    = "CLOSED"
)

// AddOU puts an OU under a parent, and puts or moves the accounts into it. A root, whose ID starts
// with "r-", has the parent "". It is a seed, and starts no auto-deployment; [Fake.MoveAccount] does.
func (f *Fake) AddOU(id, parent string, accounts ...string) {
	defer f.enter()()
	f.org.AddOU(id, parent, "")
	for _, account := range accounts {
		f.org.AddAccount(account, id, "")
	}
}

// MoveAccount moves an account to an OU or the root. A new account joins the organisation there, and
// with the OU "" the account leaves it. Each set that deploys automatically then starts the operations
// that AWS would: a delete where the account has left a target, and a create where it has joined one.
// It panics if there is no such OU.
func (f *Fake) MoveAccount(account, ou string) {
	defer f.enter()()
	from := f.org.Parent(account)
	switch {
	case ou == "":
		f.org.RemoveAccount(account)
	case f.org.HasOU(ou):
		f.org.AddAccount(account, ou, "")
	default:
		panic(fmt.Sprintf("stacksettest: no OU %q; seed it with AddOU", ou))
	}
	for _, name := range slices.Sorted(maps.Keys(f.sets)) {
		if set := f.sets[name]; set.AutoDeployment && account != ManagementAccount {
			f.autoDeploy(set, account, from, ou)
		}
	}
}

// SuspendAccount gives an account the state SUSPENDED. The operations of a service-managed set skip
// it, and those of a self-managed set fail in it. A delete that retains the stacks still works.
func (f *Fake) SuspendAccount(account string) { f.setState(account, stateSuspended) }

// CloseAccount gives an account the state CLOSED. Operations treat it as they do a suspended one.
func (f *Fake) CloseAccount(account string) { f.setState(account, stateClosed) }

// ReopenAccount makes an account ACTIVE again. Its instances keep their status until their next operation.
func (f *Fake) ReopenAccount(account string) { f.setState(account, stateActive) }

func (f *Fake) setState(account, state string) {
	defer f.enter()()
	f.org.ensureAccount(account, "")
	f.org.SetState(account, state)
}

// FailAccount makes every operation fail in the account, with the reason. An empty reason mends it.
func (f *Fake) FailAccount(account, reason string) {
	defer f.enter()()
	f.failures[account] = accountFailure{reason: reason}
}

// DelayRole makes every operation fail in the account for the next d, as it does on AWS while a new
// execution role has not propagated. The failure has AWS's text, and no error code.
func (f *Fake) DelayRole(account string, d time.Duration) {
	defer f.enter()()
	f.failures[account] = accountFailure{noRoleUntil: time.Now().Add(d)}
}

// accountFailure is what makes operations fail in one account.
type accountFailure struct {
	reason      string
	noRoleUntil time.Time
}

// failure returns why an operation fails in the account at that time, or "".
func (f *Fake) failure(set *stackSet, account string, at time.Time) string {
	failure := f.failures[account]
	if at.Before(failure.noRoleUntil) || f.org.closed(account) {
		return fmt.Sprintf("Account %s should have '%s' role with trust relationship to Role '%s'.",
			account, set.ExecutionRoleName, path.Base(set.AdministrationRoleARN))
	}
	return failure.reason
}

// organization is the tree that Organizations serves, with the questions that stack sets ask of it.
type organization struct{ *orgfake.Org }

func newOrganization(opts Options) organization {
	return organization{orgfake.New(orgfake.Options{
		ManagementAccount: ManagementAccount,
		PageSize:          opts.PageSize,
		EmptyPages:        opts.EmptyPages,
		Quotas:            opts.Quotas,
		Contrary:          opts.Contrary,
	})}
}

// ensureOU puts an OU that is not known under the root.
func (o organization) ensureOU(ou string) {
	if o.Parent(ou) == "" {
		o.AddOU(ou, "", "")
	}
}

// ensureAccount puts an account that is not known in the OU.
func (o organization) ensureAccount(account, ou string) {
	if o.State(account) == "" {
		o.AddAccount(account, ou, "")
	}
}

func (o organization) closed(account string) bool {
	return o.State(account) == stateSuspended || o.State(account) == stateClosed
}

// holds reports whether id is the OU, or is an account or OU beneath it at any depth.
func (o organization) holds(ou, id string) bool { return o.firstHolding([]string{ou}, id) != "" }

// firstHolding returns the first of the OUs that holds id, or "".
func (o organization) firstHolding(ous []string, id string) string {
	var above []string
	for ; id != "" && !slices.Contains(above, id); id = o.Parent(id) {
		above = append(above, id)
	}
	if i := slices.IndexFunc(ous, func(ou string) bool { return slices.Contains(above, ou) }); i >= 0 {
		return ous[i]
	}
	return ""
}
