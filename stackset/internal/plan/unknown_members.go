package plan

import (
	"slices"
	"strings"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// With no organization, all that places an account is the OU that its instances record. That OU may be any above the
// account, so an instance that came through another OU may be in a selection or not. Its membership is unknown.

// knowsRoot reports whether id is the root above the set's targets. A root that is not may be a slip, and must not be
// taken for every instance. An OU's ID starts with that of its root.
func (p *planner) knowsRoot(id string) bool {
	if !IsRoot(id) {
		return false
	}
	prefix := "ou-" + strings.TrimPrefix(id, "r-") + "-"
	for ou := range p.targetOUs {
		if ou == id || strings.HasPrefix(ou, prefix) {
			return true
		}
	}
	return false
}

// holdsAll reports whether the selection's OUs are known to hold every account that has an instance.
func (p *planner) holdsAll(sel Selection) bool {
	root := sel.root()
	return root != "" && (p.exact() || p.knowsRoot(root))
}

// findByRecords finds the accounts that the selection names, and those that were deployed through its OUs.
func (p *planner) findByRecords(sel Selection, found map[string]member) {
	if sel.Open() && p.holdsAll(sel) {
		for account := range p.byAccount {
			found[account] = member{account: account, ou: sel.root()}
		}
	}
	for _, ou := range sel.OUs {
		for _, in := range p.byOU[ou] {
			if sel.Open() || has(sel.Accounts, in.Account) {
				found[in.Account] = member{account: in.Account, ou: ou}
			}
		}
	}
	for _, account := range sel.Named() {
		conditional := sel.Filter == Intersection
		found[account] = member{account: account, ou: found[account].ou, named: true, conditional: conditional}
	}
}

// membershipUnknown returns the instances in the selection's regions of which only AWS can tell whether it takes them in.
func (p *planner) membershipUnknown(sel Selection, members []member) []*Instance {
	if p.exact() || !sel.Open() {
		return nil
	}
	known := make(map[string]bool, len(members))
	for _, m := range members {
		known[m.account] = true
	}
	return collect.Where(p.Instances, func(in *Instance) bool { return !known[in.Account] && sel.mayHold(in.Place) })
}

func otherOUs(instances []*Instance) string { return collect.Some(collect.Distinct(instances, ouOf)) }

// cameThroughRoot reports whether some of the instances came through a root, which surely holds any OU.
func cameThroughRoot(instances []*Instance) bool {
	return slices.ContainsFunc(instances, func(in *Instance) bool { return IsRoot(in.OU) })
}

// warnLeftOut warns of the OUs whose instances a plan by known accounts may miss.
func (p *planner) warnLeftOut(others, named []string) {
	if len(others) > 0 {
		p.warn("instances deployed through %s are left as they are; if any is in %s, "+
			"give Options.Organization, or name its account or that OU too", collect.Some(others), collect.Some(named))
	}
}

// recordedOU returns the OU that the instance in the place came through, or else one of the account's others.
func (p *planner) recordedOU(at Place) string {
	if in := p.At(at); in != nil {
		return in.OU
	}
	if others := p.byAccount[at.Account]; len(others) > 0 {
		return others[0].OU
	}
	return ""
}

// routesByRecords returns the ways to reach a member, and the warning that it gets if AWS passes over it.
func (p *planner) routesByRecords(sel Selection, m member, at Place, action Action) (routes []route, excuse string) {
	excuse = "passed over by AWS, for not being in " + collect.Some(sel.OUs)
	recorded := p.routeThrough(action, p.recordedOU(at))
	switch {
	case m.conditional && action == actionCreate:
		if sel.root() != "" {
			excuse = "" // The root holds every account.
		}
		return conditionRoutes(action, sel.OUs), excuse
	case m.conditional && !p.holdsAll(sel):
		return p.routesThroughAll(sel, m, action), excuse
	case m.ou != "" && action == actionCreate:
		// The account may have moved from that OU to another of the selection's.
		return append([]route{p.routeThrough(action, m.ou)}, conditionRoutes(action, sel.OUs)...), excuse
	case (m.named || IsRoot(m.ou)) && action == actionUpdate:
		return []route{recorded, {action: action}}, ""
	case m.named || IsRoot(m.ou):
		return []route{recorded}, ""
	}
	targets := collect.Where(sel.OUs, func(ou string) bool { return p.targetOUs[ou] })
	return append([]route{p.routeThrough(action, m.ou)}, conditionRoutes(action, targets)...), excuse
}

// routesThroughAll returns the ways to update or delete an account's instance only if it is in the selection's OUs.
func (p *planner) routesThroughAll(sel Selection, m member, action Action) []route {
	targets, others := collect.Split(sel.OUs, func(ou string) bool { return p.targetOUs[ou] })
	if action == actionDelete {
		return slices.Concat(conditionRoutes(action, targets), conditionRoutes(action, others))
	}
	// No update can go through an OU that is not a target. A create can, and does the same to an instance.
	if m.ou == "" && len(others) > 0 {
		return conditionRoutes(actionCreate, sel.OUs)
	}
	return slices.Concat(conditionRoutes(action, targets), conditionRoutes(actionCreate, others))
}

// conditionRoutes returns routes that reach an account only if it is in the OUs.
func conditionRoutes(action Action, ous []string) []route {
	var routes []route
	for part := range slices.Chunk(ous, maxOUs) {
		routes = append(routes, route{action: action, ous: part})
	}
	return routes
}

// anyTargetRoutes returns the last ways to delete an instance whose account has moved to nobody knows where.
func (p *planner) anyTargetRoutes(root string) []route {
	if p.exact() || !p.ServiceManaged() {
		return nil
	}
	if p.lastResorts == nil {
		p.lastResorts = conditionRoutes(actionDelete, p.Set.OrganizationalUnitIds)
		if root != "" {
			p.lastResorts = append(p.lastResorts, route{action: actionDelete, ous: []string{root}})
		}
	}
	return p.lastResorts
}
