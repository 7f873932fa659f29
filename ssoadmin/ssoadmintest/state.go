package ssoadmintest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// seededGroup holds the assignments that [PermissionSet.Accounts] implies.
const seededGroup = "00000000-0000-4000-8000-00000000a11e"

// PermissionSet is a set's definition, for seeding and for assertions.
type PermissionSet struct {
	ARN, Name               string
	Description, RelayState string
	SessionDuration         string // ISO 8601; the default is PT1H
	InlinePolicy            string
	ManagedPolicies         []string // ARNs
	CustomerManagedPolicies []string // path and name, such as "/team/Deploy"
	Boundary                string   // an ARN, or a path and name
	Tags                    map[string]string
	// Accounts are where the set is provisioned. Seeding assigns one group in each.
	Accounts []string
}

// Assignment gives a user or a group a permission set in an account.
type Assignment struct {
	PermissionSetARN, AccountID, PrincipalID string
	PrincipalType                            string // USER or GROUP
}

// state is a set at one moment.
type state struct {
	// A write replaces the definition, so an account is stale if it holds another pointer.
	*PermissionSet
	created     time.Time
	deleted     bool
	roles       map[string]*PermissionSet // what each account was last given
	assignments []Assignment
}

// record is a set, with the past that lagging reads show.
type record struct {
	state
	history []moment
}

type moment struct {
	from time.Time
	state
}

func (p PermissionSet) clone() *PermissionSet {
	p.ManagedPolicies = slices.Clone(p.ManagedPolicies)
	p.CustomerManagedPolicies = slices.Clone(p.CustomerManagedPolicies)
	p.Tags = maps.Clone(p.Tags)
	p.Accounts = nil
	return &p
}

func (s *state) export() PermissionSet {
	set := s.clone()
	set.Accounts = slices.Sorted(maps.Keys(s.roles))
	return *set
}

func (s *state) stale(account string) bool { return s.roles[account] != s.PermissionSet }

func (s *state) assign(a Assignment) {
	if !slices.Contains(s.assignments, a) {
		s.assignments = append(s.assignments, a)
	}
}

func (s *state) unassign(a Assignment) {
	s.assignments = slices.DeleteFunc(s.assignments, func(other Assignment) bool { return other == a })
}

// commit records that r changed at the given time. The zero time rewrites the past, for seeding.
func (f *Fake) commit(r *record, at time.Time) {
	if f.opts.ReadLag <= 0 {
		return
	}
	snapshot := r.state
	snapshot.roles, snapshot.assignments = maps.Clone(r.roles), slices.Clone(r.assignments)
	r.history = append(r.history, moment{at, snapshot})
}

// visible returns r as a read sees it, or nil if it does not see it.
func (f *Fake) visible(r *record) *state {
	if r == nil {
		return nil
	}
	seen := &r.state
	if f.opts.ReadLag > 0 {
		seen = nil
		then := time.Now().Add(-f.opts.ReadLag)
		for i := range r.history {
			if !r.history[i].from.After(then) {
				seen = &r.history[i].state
			}
		}
	}
	if seen == nil || seen.deleted {
		return nil
	}
	return seen
}

func (f *Fake) live(arn string) *record {
	if r := f.sets[arn]; r != nil && !r.deleted {
		return r
	}
	return nil
}

func (f *Fake) add(instance string, set PermissionSet) *record {
	number := len(f.order) + 1
	set.ARN = cmp.Or(set.ARN, fmt.Sprintf("%s/ps-%016x", strings.Replace(instance, ":instance/", ":permissionSet/", 1), number))
	set.Name = cmp.Or(set.Name, fmt.Sprintf("Set%d", number))
	set.SessionDuration = cmp.Or(set.SessionDuration, defaultDuration)
	r := &record{state: state{PermissionSet: set.clone(), created: time.Now(), roles: map[string]*PermissionSet{}}}
	if old := f.sets[set.ARN]; old != nil {
		*old = *r
		return old
	}
	f.sets[set.ARN] = r
	f.order = append(f.order, r)
	return r
}

// AddPermissionSet seeds a set, or replaces the one with its ARN, and returns
// the ARN. An empty ARN or Name is made up. Nothing is checked.
func (f *Fake) AddPermissionSet(set PermissionSet) string {
	defer f.enter()()
	r := f.add(InstanceARN, set)
	for _, account := range set.Accounts {
		f.joinOrganization(account)
		r.roles[account] = r.PermissionSet
		r.assignments = append(r.assignments, Assignment{r.ARN, account, seededGroup, "GROUP"})
	}
	f.commit(r, time.Time{})
	return r.ARN
}

// AddAssignment seeds an assignment, and provisions its set in the account. It
// reports false if there is no such set.
func (f *Fake) AddAssignment(a Assignment) bool {
	defer f.enter()()
	r := f.live(a.PermissionSetARN)
	if r == nil {
		return false
	}
	f.joinOrganization(a.AccountID)
	r.assign(a)
	r.roles[a.AccountID] = r.PermissionSet
	f.commit(r, time.Time{})
	return true
}

// PermissionSet returns the stored definition of a set, and whether it exists.
func (f *Fake) PermissionSet(arn string) (PermissionSet, bool) {
	defer f.enter()()
	if r := f.live(arn); r != nil {
		return r.export(), true
	}
	return PermissionSet{}, false
}

// PermissionSets returns every set, oldest first.
func (f *Fake) PermissionSets() []PermissionSet {
	defer f.enter()()
	var sets []PermissionSet
	for _, r := range f.order {
		if !r.deleted {
			sets = append(sets, r.export())
		}
	}
	return sets
}

// Provisioned returns the definition that is in force in an account, and whether the set is there at all.
func (f *Fake) Provisioned(arn, accountID string) (PermissionSet, bool) {
	defer f.enter()()
	if r := f.live(arn); r != nil && r.roles[accountID] != nil {
		return *r.roles[accountID].clone(), true
	}
	return PermissionSet{}, false
}

// StaleAccounts returns the accounts that lack the set's latest definition, sorted.
func (f *Fake) StaleAccounts(arn string) []string {
	defer f.enter()()
	if r := f.live(arn); r != nil {
		return r.accounts(notProvisioned)
	}
	return nil
}

// Assignments returns every assignment, sorted.
func (f *Fake) Assignments() []Assignment {
	defer f.enter()()
	var all []Assignment
	for _, r := range f.order {
		all = append(all, r.assignments...)
	}
	slices.SortFunc(all, func(a, b Assignment) int {
		return cmp.Or(cmp.Compare(a.PermissionSetARN, b.PermissionSetARN), cmp.Compare(a.AccountID, b.AccountID),
			cmp.Compare(a.PrincipalID, b.PrincipalID), cmp.Compare(a.PrincipalType, b.PrincipalType))
	})
	return all
}
