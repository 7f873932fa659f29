package plan

import "github.com/awsteady/awsteady/stackset/internal/collect"

// Delete is what a delete wants.
type Delete struct {
	Selection
	// All deletes every instance and every target, and takes no selection.
	All          bool
	RetainStacks bool
}

// Phases returns the phases of the call: for each part, one for its OUs that are not targets, and one for the rest.
func (d Delete) Phases() []Phase {
	var phases []Phase
	for _, ous := range d.parts() {
		if len(ous) > 1 {
			phases = append(phases, Phase{Group: AllGroups, Single: true})
		}
		phases = append(phases, Phase{Group: AllGroups})
	}
	return append(phases, Phase{Group: AllGroups, Shared: true})
}

// mainPhase returns the phase of a part's own steps. Each part before it is full, and so has two.
func (d Delete) mainPhase(part int) int {
	if len(d.parts()[part]) > 1 {
		return 2*part + 1
	}
	return 2 * part
}

// Plan deletes the selected instances, and ends the targets that lie within the selection.
func (d Delete) Plan(s *State) (Plan, error) {
	p := newPlanner(s, d.Phases())
	// What is left of an account or OU that has gone from the organization can still be deleted.
	leftOver := func(id string) bool {
		return p.byAccount[id] != nil || p.byOU[id] != nil || p.targetOUs[id] || len(p.History) > 0
	}
	if err := p.checkTargets(d.Selection, leftOver); err != nil || p.plan.Needs.Any() {
		return p.finish(err)
	}
	p.confirmMembers(d.Selection)

	r := removal{retain: d.RetainStacks, phase: d.mainPhase(0)}
	everyOU := d.All || d.Open() && p.holdsAll(d.Selection)
	switch {
	case everyOU:
		for _, in := range p.Instances {
			if d.InRegion(in.Region) && !d.excludes(in.Account) {
				r.add(in, append(p.deleteRoutes(in), p.anyTargetRoutes(d.root())...), "")
			}
		}
	case p.exact() || !d.Open():
		p.addMembers(&r, d.Selection)
	default:
		p.deleteUnknown(d, &r)
	}

	ends := func(target Place) bool {
		whole := d.All || d.Open() && d.Filter != Difference
		return whole && d.InRegion(target.Region) && (everyOU || p.within(target.Account, d.OUs...))
	}
	if everyOU || p.exact() && d.Open() {
		r.targets = collect.Where(p.allTargets(), ends)
	}
	p.remove(r)
	p.checkTargetsAfterDeletes(func(target Place) bool { return !ends(target) })
	p.plan.Warnings = append(p.plan.Warnings, p.outsideWarning(d.Selection)...)
	return p.finish(nil)
}

// addMembers adds the instances of the accounts that the selection is known to take in.
func (p *planner) addMembers(r *removal, sel Selection) {
	members := p.members(sel)
	for _, m := range members {
		for _, in := range p.instancesOf(sel, m) {
			routes, excuse := p.deleteRoutes(in), ""
			if !p.exact() && p.ServiceManaged() {
				routes, excuse = p.routesByRecords(sel, m, in.Place, actionDelete)
			}
			r.add(in, routes, excuse)
		}
	}
	if !p.exact() || !sel.Open() {
		return
	}
	gone := collect.Where(p.Instances, func(in *Instance) bool {
		cameThroughOUs := sel.mayHold(in.Place) && p.within(in.OU, sel.OUs...)
		return cameThroughOUs && !has(sel.Accounts, in.Account) && !p.placed(in.Account)
	})
	if len(gone) > 0 {
		p.leaveUnfinished("%s: not deleted, because the organization does not show where the account is; "+
			"if it has left, name the account", names(gone))
	}
}
