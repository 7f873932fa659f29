package plan

import (
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// Lists reports whether a read of the selection shows the instance. An account that the tree does not place, or any
// account if tree is nil, is taken to be in the OU that its instance records.
func (sel Selection) Lists(tree *awsteady.OrgTree, in *Instance) bool {
	above := []string{in.OU}
	if tree != nil && tree.Ancestors(in.Account) != nil {
		above = tree.Ancestors(in.Account)
	} else if tree != nil {
		above = append(above, tree.Ancestors(in.OU)...)
	}
	inOUs := in.OU != "" && (sel.root() != "" || slices.ContainsFunc(above, func(ou string) bool { return has(sel.OUs, ou) }))
	switch named := has(sel.Accounts, in.Account); {
	case !sel.InRegion(in.Region) || sel.excludes(in.Account):
		return false
	case sel.Filter == Intersection:
		return inOUs && named
	default:
		return inOUs || named || len(sel.OUs)+len(sel.Accounts) == 0
	}
}

// MayHaveMissed reports whether the instance came through the selection's OUs, and the tree lacks its account.
// Only a read of the account itself tells whether it has moved out.
func (sel Selection) MayHaveMissed(tree *awsteady.OrgTree, in *Instance) bool {
	return tree.Ancestors(in.Account) == nil && sel.Lists(tree, in)
}

// HasBareOU reports whether one of the selection's OUs has none of the instances to show for itself.
func (sel Selection) HasBareOU(instances []*Instance) bool { return len(sel.bareOUs(instances)) > 0 }

func (sel Selection) bareOUs(instances []*Instance) []string {
	used := collect.SetOf(collect.Distinct(instances, ouOf))
	return collect.Where(sel.OUs, func(ou string) bool { return sel.Open() && !used[ou] && (!IsRoot(ou) || len(instances) == 0) })
}

// Coverage is how well a selection is deployed.
type Coverage struct {
	// Exists means that it has an instance, or that one of its OUs is deployed and has no account to deploy to.
	Exists bool
	// Current means that a create for it is not known to have anything to do.
	Current bool
	// Needs is what has to be read first. Unless it is empty, the rest means nothing.
	Needs Needs
}

// CoverageOf judges the instances that a read of the selection has shown.
func CoverageOf(s *State, sel Selection, selected []*Instance) Coverage {
	p := newPlanner(s, nil)
	if p.exact() && !p.ask(slices.Concat(sel.OUs, sel.Accounts)...) {
		return Coverage{Needs: p.plan.Needs}
	}
	c := Coverage{Exists: len(selected) > 0, Current: true}
	accounts, places := collect.SetOf(sel.Named()), map[Place]bool{}
	for _, in := range selected {
		accounts[in.Account], places[in.Place] = true, true
		c.Current = c.Current && (in.Current() || in.Suspended)
	}
	deployedIn := func(ou string) (some, all bool) {
		if len(sel.Regions) == 0 {
			return p.targetOUs[ou], p.targetOUs[ou]
		}
		n := len(collect.Where(placesOf(ou, sel.Regions), p.isTarget))
		return n > 0, n == len(sel.Regions)
	}

	if p.exact() {
		accounts = map[string]bool{}
		occupied := map[string]bool{}
		for _, m := range p.members(sel) {
			if !p.Organization.Accounts[m.account].Closed() {
				accounts[m.account] = true
				for _, ou := range p.Organization.Ancestors(m.account) {
					occupied[ou] = true
				}
			}
		}
		for _, ou := range sel.OUs {
			// With no auto-deployment, an OU that has no account needs nothing, and a create leaves no trace of it.
			_, exists := p.Organization.OUs[ou]
			some, all := exists, true
			if p.AutoDeploys() {
				some, all = deployedIn(ou)
			}
			c.Exists, c.Current = c.Exists || some && !occupied[ou], c.Current && all
		}
	} else {
		for _, ou := range sel.bareOUs(selected) {
			some, all := deployedIn(ou)
			empty := !slices.ContainsFunc(p.byOU[ou], func(in *Instance) bool { return !sel.excludes(in.Account) })
			c.Exists, c.Current = c.Exists || some && empty, c.Current && all && empty
		}
	}
	for account := range accounts {
		c.Current = c.Current && !slices.ContainsFunc(placesOf(account, sel.Regions), func(at Place) bool { return !places[at] })
	}
	c.Needs = p.plan.Needs
	return c
}
