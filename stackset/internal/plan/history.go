package plan

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// Operation is a step that the call has submitted or joined, and what came of it.
type Operation struct {
	ID string
	// Step is as it was planned. Of one that another Client planned, AWS gives only the action, the OUs, the accounts
	// and the filter, and its ID gives Phase and Last. Its Items are then nil.
	Step   Step
	Origin Origin

	// Refusal says why AWS would not start it.
	Refusal Refusal
	// Overtaken means that an earlier run's work may have been undone without a trace in the state.
	Overtaken bool
	// Submitted and Ended are its times, as far as they are known.
	Submitted, Ended time.Time
	// Running means that it has not ended. Only a dry run plans beside such an operation.
	Running bool
	// Results has the status in each place that it worked on or skipped.
	Results map[Place]types.StackInstanceDetailedStatus
	// Whole means that Results are known to lack no place.
	Whole bool
}

// Origin says how a call came by an operation.
type Origin int

const (
	// ThisRun submitted it.
	ThisRun Origin = iota
	// SameToken is an earlier run with the call's token. Its work stands, whatever has become of it since.
	SameToken
	// SameRequest is an earlier run with the same input and no token. Its work stands only where the state still shows it.
	SameRequest
)

// Refusal is a reason for which AWS refuses a step, and which another step may get round.
type Refusal int

const (
	// Accepted is no refusal.
	Accepted Refusal = iota
	// NoInstance means that an account which the step selects has no instance.
	NoInstance
	// NoTarget means that one of the step's OUs is not a target of the set.
	NoTarget
	// Denied means that the caller may not submit an optional step.
	Denied
)

// Ran reports whether the phase has had an operation of that origin.
func (s *State) Ran(phase int, origin Origin) bool {
	return slices.ContainsFunc(s.History, func(op Operation) bool {
		return op.Step.Phase == phase && op.Origin == origin && op.Refusal == Accepted && !op.Overtaken
	})
}

// Ended reports whether an earlier run with the call's token has submitted the phase's last step.
// A token replays its own outcome, so such a phase gets no further step.
func (s *State) Ended(phase int) bool {
	return slices.ContainsFunc(s.History, func(op Operation) bool { return op.Step.Phase == phase && op.ends() })
}

func (op *Operation) ends() bool { return op.Origin == SameToken && op.Step.Last }

// byOU reports whether the operation left it to AWS to find the accounts.
func (op *Operation) byOU() bool { return len(op.Step.OUs) > 0 && op.Step.Filter != Intersection }

// anyRegion stands for the regions of an operation that another Client planned.
const anyRegion = ""

// silent returns the items that the operation was sent for, and has no result for.
func (op *Operation) silent() []Item {
	if op.Step.Items != nil || op.Step.Filter == Difference {
		return collect.Where(op.Step.Items, func(item Item) bool { return op.Results[item.Place] == "" && item.Kind != Target })
	}
	var items []Item
	heard := op.accountsHeard()
	for _, account := range op.Step.Accounts {
		if !heard[account] {
			items = append(items, Item{Place: Place{account, anyRegion}})
		}
	}
	return items
}

func (op *Operation) accountsHeard() map[string]bool {
	heard := map[string]bool{}
	for place := range op.Results {
		heard[place.Account] = true
	}
	return heard
}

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
	return sentThrough(p.declined, attempt{false, group, at}, ous) != nil || sentThrough(p.declined, attempt{false, AllGroups, at}, ous) != nil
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
