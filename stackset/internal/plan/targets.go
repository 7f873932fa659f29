package plan

import (
	"maps"
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// A target is an OU and region that a create has named. With auto-deployment on, an account that joins it gets an
// instance. Only a delete of the whole OU is documented to end one, but a delete with an account filter may end it too.

const targetPath = "AutoDeploymentTarget"

// targets returns each pair of the selection's OUs and regions.
func (sel Selection) targets() []Place { return pairs(sel.OUs, sel.Regions) }

func (p *planner) askForTargets() {
	p.plan.Needs.Targets = p.plan.Needs.Targets || !p.TargetsAsked && len(p.Set.OrganizationalUnitIds) > 0
}

// isTarget reports whether the set is deployed to the OU in the region.
func (p *planner) isTarget(target Place) bool {
	if !p.targetOUs[target.Account] {
		return false
	}
	if p.AutoDeploys() && p.exact() || !p.usedIn[target] {
		p.askForTargets()
	}
	if p.Targets != nil {
		return p.Targets[target]
	}
	return p.seemsTarget(target)
}

// seemsTarget guesses from the set's description. That lists its OUs with no regions, and only those regions that have
// instances.
func (p *planner) seemsTarget(target Place) bool {
	ou := target.Account
	return p.usedIn[target] || p.targetOUs[ou] && p.byOU[ou] == nil && p.mayHaveRegion(target.Region)
}

func (p *planner) mayHaveRegion(region string) bool {
	return len(p.Set.Regions) == 0 || slices.Contains(p.Set.Regions, region)
}

// allTargets returns the set's targets in order, as far as they are known.
func (p *planner) allTargets() []Place {
	p.askForTargets()
	if p.Targets != nil {
		return sortedPlaces(p.Targets)
	}
	regions := slices.Concat(collect.Distinct(p.Instances, regionOf), p.Set.Regions)
	return sortedPlaces(collect.SetOf(collect.Where(pairs(collect.SortedKeys(p.targetOUs), regions), p.isTarget)))
}

// makeTargets makes each group's OUs targets, and lists each target that the plan's creates add.
func (p *deployer) makeTargets() {
	if !p.exact() || !p.AutoDeploys() {
		return
	}
	missing := map[Place]bool{}
	for target := range p.groupTargets {
		if !p.isTarget(target) && !p.triedToMake(target) {
			missing[target] = true
		}
	}
	lost, listed := collect.SetOf(p.lostTargets()), map[Place]bool{}
	item := func(target Place) Item {
		it := Item{Place: target, Kind: Target, phase: p.sharedPhase()}
		if !lost[target] { // To restore a target is no change.
			it.Changes = []awsteady.Change{change.Add(p.Resource(target), targetPath, "")}
		}
		listed[target] = true
		delete(missing, target)
		return it
	}
	listNewTargets := func(st *Step) {
		for _, target := range pairs(st.OUs, st.Regions) {
			if !listed[target] && !p.isTarget(target) {
				st.Items = append(st.Items, item(target))
			}
		}
	}

	var creates []*Step
	for i := range p.plan.Steps {
		if st := &p.plan.Steps[i]; st.Action == actionCreate {
			creates = append(creates, st)
			listNewTargets(st)
		}
	}
	// A create that is planned anyway can name more OUs, since its filter keeps it to its own accounts.
	ous := collect.Distinct(sortedPlaces(missing), func(target Place) string { return target.Account })
	for _, st := range creates {
		for _, ou := range ous {
			if len(st.OUs) < maxOUs && every(st.Regions, func(region string) bool { return missing[Place{ou, region}] }) {
				st.OUs = append(st.OUs, ou)
			}
		}
		listNewTargets(st)
	}
	var rest []Item
	for _, target := range sortedPlaces(missing) {
		rest = append(rest, item(target))
	}
	p.add(p.targetCreates(rest, false))
}

// targetCreates returns creates that make the items' OUs targets, and reach none of their accounts.
func (p *planner) targetCreates(items []Item, optional bool) []Step {
	steps := p.byWholeOU(Step{Action: actionCreate, Optional: optional}, items)
	for i := range steps {
		st := &steps[i]
		p.ask(st.OUs...)
		for _, ou := range st.OUs {
			st.Accounts = append(st.Accounts, p.accountsIn(ou)...)
		}
		slices.Sort(st.Accounts)
		if st.Accounts = slices.Compact(st.Accounts); len(st.Accounts) > 0 {
			st.Filter = Difference
		}
	}
	return steps
}

// byWholeOU returns copies of the step that name the items' OUs and regions with no filter.
func (p *planner) byWholeOU(step Step, targets []Item) []Step {
	var steps []Step
	for _, block := range sameLines(targets, itemAccount, itemRegion) {
		for byOU := range slices.Chunk(collect.GroupBy(block, itemAccount), maxOUs) {
			st := step
			st.Items, st.Filter = slices.Concat(byOU...), None
			st.OUs, st.Regions = collect.Distinct(st.Items, itemAccount), collect.Distinct(st.Items, itemRegion)
			p.assignPhase(&st)
			steps = append(steps, st)
		}
	}
	return steps
}

// triedToMake reports whether a create has named the target since the call's last delete. AWS has then made it one, or
// never will, and another create would not help.
func (p *planner) triedToMake(target Place) bool {
	for _, op := range slices.Backward(p.History) {
		st := &op.Step
		if st.Action == actionDelete && op.Refusal == Accepted {
			return false
		}
		// Which regions another Client's create had shows in the targets, if those can be read.
		inRegion := slices.Contains(st.Regions, target.Region) || st.Regions == nil && (p.Targets == nil || op.Running)
		if st.Action == actionCreate && op.Origin != SameRequest && inRegion && slices.Contains(st.OUs, target.Account) {
			return true
		}
	}
	return false
}

// lostTargets returns the targets that were there before one of the call's deletes, and are gone now.
func (p *planner) lostTargets() []Place {
	lost := map[Place]bool{}
	for _, op := range p.History {
		for target, toEnd := range op.Step.targetsBefore {
			// One that was to end may be beneath the OUs, though the organization has not been asked about it.
			mayHaveEnded := slices.Contains(op.Step.Regions, target.Region) && (toEnd || p.within(target.Account, op.Step.OUs...))
			if mayHaveEnded && op.Refusal == Accepted && !p.stillTarget(target) {
				lost[target] = true
			}
		}
	}
	return sortedPlaces(lost)
}

// stillTarget is isTarget for one that a delete may have ended, which its instances do not show.
func (p *planner) stillTarget(target Place) bool {
	p.askForTargets()
	return p.isTarget(target)
}

// checkTargetsAfterDeletes lists the targets that the call's deletes have ended, and restores those that are wanted.
func (p *planner) checkTargetsAfterDeletes(wanted func(Place) bool) {
	if !p.AutoDeploys() {
		return
	}
	planned := map[Place]bool{}
	for _, st := range p.plan.Steps {
		for _, item := range st.Items {
			planned[item.Place] = planned[item.Place] || st.Action == actionCreate
		}
	}
	var restore []Item
	var ended []Place
	for _, target := range p.lostTargets() {
		switch {
		case !wanted(target) && p.meantToEnd(target):
			p.plan.Made = append(p.plan.Made, p.targetRemoval(target)...)
		case !wanted(target):
			ended = append(ended, target)
		case planned[target]:
		case p.exact() && !p.triedToMake(target):
			restore = append(restore, Item{Place: target, Kind: Target, phase: p.sharedPhase()})
		default:
			ended = append(ended, target)
		}
	}
	p.add(p.targetCreates(restore, true))

	// What was a target before another Client's delete is not known, but the OU that it went through will have been.
	for _, op := range p.History {
		if op.Step.Action != actionDelete || op.Step.Items != nil || !op.Step.filtered() {
			continue
		}
		regions := collect.Distinct(slices.Collect(maps.Keys(op.Results)), func(at Place) string { return at.Region })
		ended = append(ended, collect.Where(pairs(op.Step.OUs, regions), func(target Place) bool {
			return wanted(target) && !planned[target] && !p.stillTarget(target)
		})...)
	}
	if len(ended) > 0 {
		p.warn("%s: no longer a target after the delete, so new accounts there get no instance; "+
			"CreateStackInstances makes it one again", names(ended))
	}
}

// meantToEnd reports whether one of the call's deletes was planned to end the target.
func (p *planner) meantToEnd(target Place) bool {
	return slices.ContainsFunc(p.History, func(op Operation) bool {
		named := slices.ContainsFunc(op.Step.Items, func(item Item) bool { return item.Place == target })
		return op.Step.Action == actionDelete && (named || op.Step.targetsBefore[target])
	})
}

// targetRemoval lists the end of a target, if that makes a difference to new accounts.
func (p *planner) targetRemoval(target Place) []awsteady.Change {
	if !p.AutoDeploys() {
		return nil
	}
	return []awsteady.Change{change.Remove(p.Resource(target), targetPath, "")}
}
