package plan

import "slices"

// routesFor returns the ways to create or update a wanted instance, and the warning that it gets if none reaches it.
func (p *deployer) routesFor(w want, action Action) (routes []route, excuse string) {
	switch {
	case !p.ServiceManaged():
		return []route{{action: action}}, ""
	case !p.exact():
		// The records that the claims rest on may be out of date, so each group has its try.
		for _, c := range w.claims {
			var own []route
			own, excuse = p.routesByRecords(c.group.Selection, c.member, w.Place, action)
			routes = append(own, routes...)
		}
		return routes, excuse
	case action == actionUpdate:
		// AWS may look for a moved account by the OU that its instance records, or by its present one.
		// An update of the account alone reaches it either way.
		return []route{{action: action}}, ""
	}
	return []route{p.routeThrough(action, p.createThrough(w))}, ""
}

// createThrough returns the OU through which an instance is created. A create makes that OU a target, so it is one that
// a group names. For an account named alone it is one that is a target anyway, or else its parent.
func (p *deployer) createThrough(w want) string {
	for _, c := range slices.Backward(w.claims) {
		if c.ou != "" {
			return c.ou
		}
	}
	above := p.Organization.Ancestors(w.Account)
	if p.Prune {
		return p.Organization.Accounts[w.Account].Parent // A prune would have to end any other target.
	}
	for _, ou := range above {
		if target := (Place{ou, w.Region}); p.groupTargets[target] || p.isTarget(target) {
			return ou
		}
	}
	// Another account's parent is about to be a target. To count on that keeps the choice the same in each later plan.
	for _, ou := range slices.Backward(above) {
		if p.newParents[Place{ou, w.Region}] {
			return ou
		}
	}
	return p.Organization.Accounts[w.Account].Parent
}

// parentsOfNewInstances returns the parent and region of each account that is named alone and is to get an instance.
func (p *deployer) parentsOfNewInstances(wants []want) map[Place]bool {
	parents := map[Place]bool{}
	for _, w := range wants {
		alone := !slices.ContainsFunc(w.claims, func(c claim) bool { return c.ou != "" })
		if p.exact() && alone && p.At(w.Place) == nil && !p.Organization.Accounts[w.Account].Closed() {
			parents[Place{p.Organization.Accounts[w.Account].Parent, w.Region}] = true
		}
	}
	return parents
}
