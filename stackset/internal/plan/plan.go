package plan

import (
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
)

// Action is what an operation does.
type Action = types.StackSetOperationAction

const (
	actionCreate = types.StackSetOperationActionCreate
	actionUpdate = types.StackSetOperationActionUpdate
	actionDelete = types.StackSetOperationActionDelete

	succeeded = types.StackInstanceDetailedStatusSucceeded
	suspended = types.StackInstanceDetailedStatusSkippedSuspendedAccount
)

// Plan is what remains to be done, as far as the state shows.
type Plan struct {
	// Needs is what the planner has to know first. Unless it is empty, the rest of the plan means nothing.
	Needs Needs
	Steps []Step

	// Warnings hold for the call as it stands. They replace those of its earlier plans.
	Warnings []string
	// Doubts say what a dry run cannot list.
	Doubts []string
	// Skipped are targeted instances that AWS leaves alone, and that somebody should attend to.
	Skipped []*Instance
	// Closed are instances in closed accounts that a sync wants, and so leaves as they are.
	Closed []*Instance
	// Outdated are instances that stay OUTDATED because the caller asked for that.
	Outdated []*Instance
	// Reach is how many instances a change of the definition is deployed to.
	Reach int
	// Wanted are the places that must never be pruned by this call, whatever a later read says.
	Wanted []Place

	// Made and NotMade correct the changes that the call's earlier steps listed, by what the state shows of them.
	Made    []awsteady.Change
	NotMade []Place
	// Missed are the places where an operation had to work and did not. The call fails at once.
	Missed []Miss
	// Unfinished is work that no step can do. The call fails with it when its steps are done.
	Unfinished error
}

// Needs is what is read only when a plan turns out to depend on it.
type Needs struct {
	Organization []string    // IDs of OUs and accounts
	Targets      bool        // the set's auto-deployment targets
	Overrides    []*Instance // whose overrides
}

// Any reports whether anything is needed.
func (n Needs) Any() bool { return len(n.Organization) > 0 || n.Targets || len(n.Overrides) > 0 }

// Miss is a place that an operation passed over.
type Miss struct {
	Place
	Operation *Operation
	Reason    string
}

// Step is one operation.
type Step struct {
	Action Action
	// Phase is an index into the call's phases, and Last says that no later step has work of that phase.
	// The operation's ID is made of both. [Arrange] sets Last.
	Phase int
	Last  bool

	OUs, Accounts, Regions []string
	Filter                 types.AccountFilterType // only beside OUs
	Overrides              []types.Parameter       // nil keeps them, and an empty list clears them
	RetainStacks           bool
	// Definition makes the step an UpdateStackSet. With no Regions, it deploys to every instance.
	Definition *cloudformation.UpdateStackSetInput

	Items    []Item
	Changes  []awsteady.Change // those that belong to no item
	Warnings []string

	// Speculative marks a delete for which no instance or target is known, so it may have been done before.
	Speculative bool
	// Unlisted has the OUs whose instances the step may delete although it does not list them.
	Unlisted []string
	// Awaited means that the step's outcome is of use only to the run that submits it, which waits even with NoWait.
	Awaited bool
	// Optional means that the call goes on if the caller is not allowed to submit the step.
	Optional bool

	// targetsBefore has the set's targets when a delete was planned, and says of each whether the plan was to end it.
	targetsBefore map[Place]bool
}

// Listed returns the changes that the step is known to make.
func (st *Step) Listed() []awsteady.Change {
	changes := append([]awsteady.Change(nil), st.Changes...)
	for _, item := range st.Items {
		if item.Kind != Offer {
			changes = append(changes, item.Changes...)
		}
	}
	return changes
}

// Item is a step's work in one place.
type Item struct {
	Place
	Kind    Kind
	Changes []awsteady.Change

	through string // an OU that holds the account, if the step's OUs are to be gathered from its items
	phase   int
	current bool // the place had a CURRENT instance, so a result for it shows that AWS names those
}

// Kind says how sure a step is to work in a place.
type Kind int

const (
	// Work is a place that the step is meant to reach.
	Work Kind = iota
	// Offer is a place that the step reaches only if AWS finds the account in the step's OUs.
	Offer
	// Target is an OU and region that the step makes a target of the set, or ends as one.
	Target
)

// Phase is a number that operation IDs are made of. A call's phases follow from its input alone, so that a rerun with
// the same token can find its operations whatever has become of the set. Users have stored those IDs, so the order of
// the released phases is fixed, and new ones go at the end.
type Phase struct {
	// Group is the index of the group that its steps work for, or [AllGroups].
	Group int
	// Single means that it has one step, unless RegionOrder cuts that up.
	Single bool
	// Shared marks the phase of the steps that belong to no other. It has no last step, so it never ends.
	Shared bool
	// Offers means that its steps reach an account only if AWS finds it in their OUs.
	Offers bool
	// Region is set if its steps all have that region alone. AWS does not say which regions an operation had.
	Region string
}

// AllGroups is the group of a phase that works for every group.
const AllGroups = -1
