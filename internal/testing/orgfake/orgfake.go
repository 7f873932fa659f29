// Package orgfake is the fake of AWS Organizations that stacksettest and ssoadmintest serve.
// It answers the reads of the tree, and nothing else.
package orgfake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/wire"
)

const (
	organizationID = "o-a1b2c3d4e5"
	defaultRoot    = "r-ab12"
)

// Options shape an [Org].
type Options struct {
	ManagementAccount string // it is in the root until it is put elsewhere
	PageSize          int    // the most items on a page, if that is under AWS's 20
	EmptyPages        bool   // an empty page with a token comes before each page
	Quotas            bool   // each operation is throttled at AWS's quota for one account

	// Contrary takes the other side wherever AWS's behaviour is not known. With it:
	//
	//   - no account has Paths, and no OU has a Path;
	//   - accounts have the older Status in place of State;
	//   - the lists by parent and ListParents share one quota;
	//   - lists come newest first.
	Contrary bool
}

// Org is one organization. It has no lock, so the fake that serves it must hold its own.
type Org struct {
	opts   Options
	routes wire.JSONRoutes
	quotas map[string]func(awstest.Call) bool

	root     string
	members  map[string]*member // the OUs and the accounts
	ous      []string           // oldest first
	accounts []string           // likewise
}

// member is an OU or an account.
type member struct {
	name   string
	parent string // empty for the root, whose ID may not be known yet
	state  string // of an account
}

// New returns an organization that holds only its management account.
func New(opts Options) *Org {
	o := &Org{opts: opts, members: map[string]*member{}, quotas: map[string]func(awstest.Call) bool{}}
	o.routes = o.newRoutes()
	o.AddAccount(opts.ManagementAccount, "", "Management")
	return o
}

func isRoot(id string) bool { return strings.HasPrefix(id, "r-") }

// AddOU puts an OU under a parent, which is the root if it is "". A parent that is not known is made
// under the root. An empty name keeps the OU's name, which at first is its ID. Given a root, it sets the root's ID.
func (o *Org) AddOU(id, parent, name string) {
	if isRoot(id) {
		o.root = id
		return
	}
	o.add(&o.ous, id, parent, name)
}

// AddAccount puts an account in an OU or moves it there. The parent and the name are as for [Org.AddOU].
func (o *Org) AddAccount(id, parent, name string) { o.add(&o.accounts, id, parent, name) }

func (o *Org) add(list *[]string, id, parent, name string) {
	if id == "" {
		return
	}
	if parent != "" && o.members[parent] == nil {
		o.AddOU(parent, "", "")
	}
	if isRoot(parent) {
		parent = ""
	}
	if o.members[id] == nil {
		o.members[id] = &member{name: id, state: "ACTIVE"}
		*list = append(*list, id)
	}
	m := o.members[id]
	m.parent = parent
	m.name = cmp.Or(name, m.name)
}

// SetState gives an account a state such as CLOSED or ACTIVE. It does nothing for an account that is not known.
func (o *Org) SetState(account, state string) {
	if m := o.members[account]; m != nil {
		m.state = state
	}
}

// RemoveAccount takes an account out of the organization.
func (o *Org) RemoveAccount(id string) {
	delete(o.members, id)
	o.accounts = slices.DeleteFunc(o.accounts, func(other string) bool { return other == id })
}

// Root returns the root's ID. If none was given, it is the one that the first OU's ID implies.
func (o *Org) Root() string {
	if o.root == "" && len(o.ous) > 0 {
		suffix, _, _ := strings.Cut(strings.TrimPrefix(o.ous[0], "ou-"), "-")
		return "r-" + suffix
	}
	return cmp.Or(o.root, defaultRoot)
}

// Parent returns the OU or root that an account or OU is directly in. It is "" for the root, and for what is not known.
func (o *Org) Parent(id string) string {
	if m := o.members[id]; m != nil {
		return cmp.Or(m.parent, o.Root())
	}
	return ""
}

// HasOU reports whether id is an OU or the root.
func (o *Org) HasOU(id string) bool { return id == o.Root() || slices.Contains(o.ous, id) }

// State returns an account's state, or "" if it is not in the organization.
func (o *Org) State(account string) string {
	if m := o.members[account]; m != nil {
		return m.state
	}
	return ""
}

// Accounts returns every account's ID, sorted.
func (o *Org) Accounts() []string { return slices.Sorted(slices.Values(o.accounts)) }
