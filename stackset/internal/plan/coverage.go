package plan

import (
	"maps"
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
	inOUs := in.OU != "" && (sel.root() != "" || slices.ContainsFunc(above, sel.hasOU))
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
	return collect.Where(sel.OUs, func(ou string) bool {
		return sel.Open() && !used[ou] && (!IsRoot(ou) || len(instances) == 0)
	})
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
	accounts := slices.Concat(sel.Named(), collect.Distinct(selected, accountOf))
	if p.exact() {
		accounts = p.coverByOrganization(&c, sel)
	} else {
		p.coverByRecords(&c, sel, selected)
	}
	places := map[Place]bool{}
	for _, in := range selected {
		places[in.Place] = true
		c.Current = c.Current && (in.Current() || in.Suspended)
	}
	c.Current = c.Current && every(pairs(accounts, sel.Regions), func(at Place) bool { return places[at] })
	c.Needs = p.plan.Needs
	return c
}

// coverByOrganization judges the selection's OUs, and returns the accounts that should have instances.
func (p *planner) coverByOrganization(c *Coverage, sel Selection) (accounts []string) {
	occupied := map[string]bool{}
	for _, m := range p.members(sel) {
		if !p.Organization.Accounts[m.account].Closed() {
			accounts = append(accounts, m.account)
			maps.Copy(occupied, collect.SetOf(p.Organization.Ancestors(m.account)))
		}
	}
	for _, ou := range sel.OUs {
		// With no auto-deployment, an OU that has no account needs nothing, and a create leaves no trace of it.
		_, some := p.Organization.OUs[ou]
		all := true
		if p.AutoDeploys() {
			some, all = p.targetIn(ou, sel.Regions)
		}
		c.Exists = c.Exists || some && !occupied[ou]
		c.Current = c.Current && all
	}
	return accounts
}

// coverByRecords judges the OUs through which none of the selected instances came.
func (p *planner) coverByRecords(c *Coverage, sel Selection, selected []*Instance) {
	for _, ou := range sel.bareOUs(selected) {
		some, all := p.targetIn(ou, sel.Regions)
		empty := every(p.byOU[ou], func(in *Instance) bool { return sel.excludes(in.Account) })
		c.Exists = c.Exists || some && empty
		c.Current = c.Current && all && empty
	}
}

// targetIn reports whether the OU is a target in some of the regions, and in all. With no regions, any will do.
func (p *planner) targetIn(ou string, regions []string) (some, all bool) {
	if len(regions) == 0 {
		return p.targetOUs[ou], p.targetOUs[ou]
	}
	n := len(collect.Where(placesOf(ou, regions), p.isTarget))
	return n > 0, n == len(regions)
}
