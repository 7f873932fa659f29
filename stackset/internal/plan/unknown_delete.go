package plan

import (
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// deleteUnknown sends a delete for the OUs as they were given, so that AWS finds the instances of OUs nested in them.
// What such a delete leaves of the known instances is added to the removal, to go account by account.
func (p *planner) deleteUnknown(d Delete, r *removal) {
	members := p.members(d.Selection)
	unknown := p.membershipUnknown(d.Selection, members)
	p.addMembers(r, d.Selection)

	var steps []Step
	var refusedTargets, refusedOthers []string
	for part, ous := range d.parts() {
		phase := d.mainPhase(part)
		var targets, others []string
		for _, ou := range ous {
			refused := p.refusal(ou) != nil
			switch known := p.targetOUs[ou] || p.byOU[ou] != nil; {
			case known && refused:
				refusedTargets = append(refusedTargets, ou)
			case refused:
				refusedOthers = append(refusedOthers, ou)
			case known:
				targets = append(targets, ou)
			default:
				others = append(others, ou)
			}
		}
		// AWS may refuse a whole request for one OU that is not a target, so those have a step of their own.
		othersPhase := phase
		if len(targets) > 0 {
			othersPhase--
		}
		if len(unknown) > 0 && !p.ended[phase] {
			steps = append(steps, p.deleteWholeOUs(d, others, othersPhase, unknown, &removal{})...)
		}
		steps = append(steps, p.deleteWholeOUs(d, targets, phase, unknown, r)...)
	}

	if len(refusedTargets) > 0 {
		// AWS may refuse a whole OU for an account that has no instance.
		p.warnLeftOut(collect.Distinct(unknown, ouOf), refusedTargets)
		if d.Filter != Difference {
			r.targets = collect.Where(pairs(refusedTargets, d.Regions), p.isTarget)
		}
	}
	if len(refusedOthers) > 0 && len(unknown) > 0 {
		report := p.warn
		if cameThroughRoot(unknown) || slices.ContainsFunc(refusedOthers, IsRoot) {
			report = p.leaveUnfinished
		}
		report("%s is not a target of %s, so nothing was deleted for it; to delete instances that came through another OU, "+
			"give Options.Organization, or name that OU or their accounts", collect.Some(refusedOthers), p.Name)
	}
	if len(p.unfinished) > 0 {
		// A rerun with the same token must come to this failure too, so no phase may end.
		r.phase = p.sharedPhase()
		for i := range steps {
			steps[i].Phase = p.sharedPhase()
		}
	}
	p.add(steps)
}

// deleteWholeOUs returns a delete for the OUs, if that may find anything, and takes the tasks that it does out of r.
func (p *planner) deleteWholeOUs(d Delete, ous []string, phase int, unknown []*Instance, r *removal) []Step {
	if p.ended[phase] {
		return nil
	}
	left := func(ou string) []string { return p.regionsLeft(ou, d.Regions, func(*Operation) bool { return true }) }
	var steps []Step
	for _, alike := range collect.GroupBy(ous, func(ou string) string { return strings.Join(left(ou), " ") }) {
		st := Step{Action: actionDelete, Phase: phase, OUs: alike, Filter: None, Regions: left(alike[0]), Items: []Item{}}
		r.tasks = slices.DeleteFunc(r.tasks, func(t task) bool {
			named := d.Filter == Union && has(d.Accounts, t.Account)
			if !slices.Contains(st.Regions, t.Region) || !named && !hasAll(alike, t.routes[0].ous) {
				return false
			}
			if in := p.At(t.Place); in.Suspended && !d.RetainStacks {
				p.plan.Skipped = append(p.plan.Skipped, in)
			}
			st.Items = append(st.Items, Item{Place: t.Place, Changes: []awsteady.Change{p.Removal(t.Place, d.RetainStacks)}})
			if named {
				st.Accounts, st.Filter = collect.Unique(append(st.Accounts, t.Account)), Union
			}
			return true
		})
		if d.Filter == Difference {
			st.Accounts, st.Filter = d.Accounts, Difference
		} else {
			// Only a delete of the OU itself stops auto-deployment to it, even if it is empty.
			for _, target := range collect.Where(pairs(alike, st.Regions), p.isTarget) {
				st.Items = append(st.Items, Item{Place: target, Kind: Target, Changes: p.targetRemoval(target)})
			}
		}
		nested := collect.Where(unknown, func(in *Instance) bool { return slices.Contains(st.Regions, in.Region) })
		if len(st.Items)+len(nested) == 0 {
			continue
		}
		st.Speculative = p.isSpeculative(st)
		if st.Unlisted = collect.Distinct(nested, ouOf); len(nested) > 0 {
			p.doubt("instances deployed through %s are deleted too, if their accounts are in %s; "+
				"with Options.Organization a dry run lists them", otherOUs(nested), collect.Some(alike))
		}
		steps = append(steps, st)
	}
	return steps
}
