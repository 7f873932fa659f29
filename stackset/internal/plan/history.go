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

// filtered reports whether the step takes only some of its OUs' accounts.
func (st *Step) filtered() bool { return st.Filter == Intersection || st.Filter == Difference }

// anyRegion stands for the regions of an operation that another Client planned.
const anyRegion = ""

// silent returns the items that the operation was sent for, and has no result for.
func (op *Operation) silent() []Item {
	if op.Step.Items != nil || op.Step.Filter == Difference {
		return collect.Where(op.Step.Items, func(item Item) bool {
			return op.Results[item.Place] == "" && item.Kind != Target
		})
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
