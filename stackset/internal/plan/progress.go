package plan

import (
	"slices"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// progress is the history, arranged for the questions that a plan asks of it.
type progress struct {
	ended    map[int]bool
	reached  map[attempt]bool
	silent   map[attempt][]*Operation // those that were meant to work there, of all groups
	declined map[attempt][]*Operation // those that were offered the place
	sentTo   map[string][]*Operation  // by OU: those that left it to AWS to find its accounts
}

// attempt is a deployment for one group, or a delete, in one place.
type attempt struct {
	deletes bool
	group   int
	Place
}

func newProgress(s *State, phases []Phase) progress {
	p := progress{
		ended:    map[int]bool{},
		reached:  map[attempt]bool{},
		silent:   map[attempt][]*Operation{},
		declined: map[attempt][]*Operation{},
		sentTo:   map[string][]*Operation{},
	}
	ids := collect.SetOf(collect.Distinct(s.History, func(op Operation) string { return op.ID }))
	for i := range s.History {
		op := &s.History[i]
		deletes := op.Step.Action == actionDelete
		p.ended[op.Step.Phase] = p.ended[op.Step.Phase] || op.ends()
		for place := range op.Results {
			if in := s.At(place); op.Origin != SameRequest || in != nil && in.LastOperation != "" && ids[in.LastOperation] {
				p.reached[attempt{deletes, phases[op.Step.Phase].Group, place}] = true
			}
		}
		// A step that AWS refused for one missing instance says nothing of its other places.
		if op.Refusal != NoInstance {
			p.noteSilence(op, phases[op.Step.Phase])
		}
		if op.byOU() {
			for _, ou := range op.Step.OUs {
				p.sentTo[ou] = append(p.sentTo[ou], op)
			}
		}
	}
	return p
}

// noteSilence keeps work apart from offers. AWS may pass over an instance that an offer would not change, so that says
// nothing of a step that would.
func (p progress) noteSilence(op *Operation, phase Phase) {
	for _, item := range op.silent() {
		planned := op.Step.Items != nil
		if planned && item.Kind == Offer || !planned && (phase.Offers || phase.Shared) {
			key := attempt{false, phase.Group, item.Place}
			p.declined[key] = append(p.declined[key], op)
		}
		if item.Kind == Work && !phase.Offers {
			key := attempt{op.Step.Action == actionDelete, AllGroups, item.Place}
			p.silent[key] = append(p.silent[key], op)
		}
	}
}

// reachedFor reports whether an operation has worked in the place for each of the groups.
func (p progress) reachedFor(deletes bool, groups []int, at Place) bool {
	lacking := func(group int) bool { return !p.reached[attempt{deletes, group, at}] }
	return !lacking(AllGroups) || len(groups) > 0 && !slices.ContainsFunc(groups, lacking)
}

// tried returns an operation that was meant to work in the place through the OUs, and has no result for it.
func (p progress) tried(deletes bool, at Place, ous []string) *Operation {
	return sentThrough(p.silent, attempt{deletes, AllGroups, at}, ous)
}

// wasDeclined reports whether the group has offered the place to a create through the OUs, which has no result for it.
func (p progress) wasDeclined(group int, at Place, ous []string) bool {
	return sentThrough(p.declined, attempt{false, group, at}, ous) != nil ||
		sentThrough(p.declined, attempt{false, AllGroups, at}, ous) != nil
}

func sentThrough(operations map[attempt][]*Operation, key attempt, ous []string) *Operation {
	for _, key.Region = range []string{key.Region, anyRegion} {
		for _, op := range operations[key] {
			if hasAll(op.Step.OUs, ous) && (len(ous) > 0 || len(op.Step.OUs) == 0) {
				return op
			}
		}
	}
	return nil
}

// regionsLeft returns those of the regions to which no operation that counts has been sent through the whole OU.
func (p *planner) regionsLeft(ou string, regions []string, counts func(*Operation) bool) []string {
	for _, op := range p.sentTo[ou] {
		switch {
		case op.Refusal != Accepted || op.Overtaken || !counts(op) || len(regions) == 0:
		case op.Step.Regions != nil:
			regions = collect.Where(regions, func(region string) bool { return !slices.Contains(op.Step.Regions, region) })
		case op.Step.Last:
			return nil
		default:
			// Only RegionOrder cuts such a step up, and its pieces run in that order.
			regions = inOrder(regions, p.RegionOrder)[1:]
		}
	}
	return regions
}

// refusal returns the latest step for the whole OU that AWS refused, or nil.
func (p progress) refusal(ou string) *Operation {
	for _, op := range slices.Backward(p.sentTo[ou]) {
		if op.Refusal != Accepted {
			return op
		}
	}
	return nil
}
