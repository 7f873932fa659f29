package plan

import (
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// deleteRoutes returns the OUs through which a delete may find the instance. AWS may look for a moved account by the OU
// that its instance records, or by its present one, and may refuse an OU that is not a target.
func (p *planner) deleteRoutes(in *Instance) []route {
	ous := []string{in.OU}
	// Where the account is now matters only once the recorded OU has failed.
	if p.exact() && (p.tried(true, in.Place, ous) != nil || !p.targetOUs[in.OU]) && p.placed(in.Account) {
		above := p.Organization.Ancestors(in.Account)
		ous = append(ous, collect.Where(above, func(ou string) bool { return p.targetOUs[ou] })...)
		ous = append(ous, p.Organization.Accounts[in.Account].Parent)
	}
	var routes []route
	for _, ou := range collect.Unique(ous) {
		routes = append(routes, p.routeThrough(actionDelete, ou))
	}
	return routes
}

// removal is what a delete or a prune takes away.
type removal struct {
	retain  bool
	phase   int
	tasks   []task
	targets []Place // those to end
}

func (r *removal) add(in *Instance, routes []route, excuse string) {
	r.tasks = append(r.tasks, task{Item: Item{Place: in.Place}, routes: routes, excuse: excuse})
}

// Removal returns the change that deletes the instance in the place.
func (s *State) Removal(at Place, retainStack bool) awsteady.Change {
	if retainStack {
		return change.Remove(s.Resource(at), "", "instance; its stack stays")
	}
	return change.Remove(s.Resource(at), "", "instance and stack")
}

// remove plans the removal. It goes account by account, but for the accounts of a target that is to end.
func (p *planner) remove(r removal) {
	doomed := map[Place]bool{}
	var tasks []task
	for _, t := range r.tasks {
		doomed[t.Place] = true
		if p.exact() && !r.retain {
			p.placed(t.Account) // Only the organization knows whether the account is closed now.
		}
		if in := p.At(t.Place); in.Suspended && !r.retain {
			p.plan.Skipped = append(p.plan.Skipped, in)
			if p.exact() {
				// AWS would pass over the account. Its target is worth an operation only if it deploys.
				doomed[t.Place] = p.AutoDeploys()
				continue
			}
		}
		t.phase, t.Changes = r.phase, []awsteady.Change{p.Removal(t.Place, r.retain)}
		tasks = append(tasks, t)
	}

	whole := p.endTargets(r, doomed)
	stepFor := map[Place]*Step{}
	for i := range whole {
		for _, item := range whole[i].Items {
			stepFor[item.Place] = &whole[i]
		}
	}
	tasks = slices.DeleteFunc(tasks, func(t task) bool {
		in := p.At(t.Place)
		st := stepFor[Place{in.OU, in.Region}]
		moved := st != nil && p.exact() && !p.within(in.Account, in.OU)
		if st == nil || moved || p.reachedFor(true, nil, t.Place) {
			return false
		}
		st.Items = append(st.Items, t.Item)
		return true
	})

	for i := range whole {
		whole[i].Speculative = p.isSpeculative(whole[i])
	}
	p.add(p.schedule(tasks, nil))
	p.add(whole)
	var before map[Place]bool
	if p.AutoDeploys() && slices.ContainsFunc(p.plan.Steps, func(st Step) bool { return st.Action == actionDelete }) {
		before = map[Place]bool{}
		for _, target := range p.allTargets() {
			before[target] = stepFor[target] != nil
		}
	}
	for i := range p.plan.Steps {
		if st := &p.plan.Steps[i]; st.Action == actionDelete {
			st.RetainStacks, st.targetsBefore = r.retain, before
		}
	}
}

// isSpeculative reports whether all that a delete of whole OUs is known to do is to end targets that were only guessed.
func (p *planner) isSpeculative(st Step) bool {
	return !slices.ContainsFunc(st.Items, func(item Item) bool { return item.Kind == Work || p.Targets != nil })
}

// endTargets returns the deletes of whole OUs that end the removal's targets. Such a delete takes every instance in
// and beneath the OU, so it is sent only where all of those are doomed.
func (p *planner) endTargets(r removal, doomed map[Place]bool) []Step {
	if len(r.targets) == 0 || p.ended[r.phase] && !p.AutoDeploys() {
		return nil
	}
	holdsKept, holdsDoomed := p.occupied(doomed)
	var together []Item
	var steps []Step
	var blocked, lasting []Place
	for _, target := range r.targets {
		item := Item{Place: target, Kind: Target, Changes: p.targetRemoval(target), phase: r.phase}
		refused := p.refusal(target.Account)
		switch {
		case holdsKept[target]:
			blocked = append(blocked, target)
		case p.triedToEnd(target) || p.ended[r.phase] && refused == nil:
			lasting = append(lasting, target)
		case refused == nil:
			together = append(together, item)
		case holdsDoomed[target]:
			// AWS may refuse a whole OU for an account that has no instance. The instances go by account first.
		case len(refused.Step.OUs) > 1:
			item.phase = p.sharedPhase()
			steps = append(steps, p.byWholeOU(Step{Action: actionDelete}, []Item{item})...)
		default:
			lasting = append(lasting, target)
		}
	}
	p.plan.NotMade = append(p.plan.NotMade, lasting...)
	if p.AutoDeploys() && len(blocked) > 0 {
		p.warn("%s: still a target, so new accounts there get an instance; to end it would delete stacks that are to stay",
			names(blocked))
	}
	if p.AutoDeploys() && len(lasting) > 0 {
		p.warn("%s: still a target, so new accounts there get an instance; AWS did not end it", names(lasting))
	}
	return append(p.byWholeOU(Step{Action: actionDelete}, together), steps...)
}

// occupied returns the OUs and regions whose delete may take an instance that is to stay, and one that is doomed.
// AWS may find an instance by the OU that it records, or by where its account is now.
func (p *planner) occupied(doomed map[Place]bool) (kept, removed map[Place]bool) {
	kept, removed = map[Place]bool{}, map[Place]bool{}
	for _, in := range p.Instances {
		if p.exact() && !doomed[in.Place] && p.Organization.Ancestors(in.Account) != nil {
			if _, known := p.Organization.OUs[in.OU]; !known {
				p.ask(in.OU) // The account has moved, and its old OU may be beneath a target.
			}
		}
		for _, ou := range slices.Concat(p.lineage(in.OU), p.lineage(in.Account)[1:]) {
			if doomed[in.Place] {
				removed[Place{ou, in.Region}] = true
			} else {
				kept[Place{ou, in.Region}] = true
			}
		}
	}
	// The plan's creates come first.
	for _, st := range p.plan.Steps {
		for _, item := range st.Items {
			if p.exact() && item.Kind == Work && st.Action == actionCreate {
				for _, ou := range p.Organization.Ancestors(item.Account) {
					kept[Place{ou, item.Region}] = true
				}
			}
		}
	}
	return kept, removed
}

// triedToEnd reports whether the call has sent a delete for the whole of the target.
func (p *planner) triedToEnd(target Place) bool {
	return slices.ContainsFunc(p.sentTo[target.Account], func(op *Operation) bool {
		inRegion := slices.Contains(op.Step.Regions, target.Region)
		if op.Step.Regions == nil {
			// Of another Client's operation, only the results tell the regions.
			inRegion = len(op.Results) == 0
			for place := range op.Results {
				inRegion = inRegion || place.Region == target.Region
			}
		}
		return op.Step.Action == actionDelete && op.Refusal == Accepted && !op.Overtaken && inRegion
	})
}
