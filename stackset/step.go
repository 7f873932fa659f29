package stackset

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
)

const (
	actionCreate = types.StackSetOperationActionCreate
	actionUpdate = types.StackSetOperationActionUpdate
	actionDelete = types.StackSetOperationActionDelete
)

// step is one operation of a plan.
type step struct {
	ous, accounts, regions []string
	filter                 types.AccountFilterType // only beside ous
	overrides              []types.Parameter       // nil keeps them, and empty clears them
	// definition makes it an UpdateStackSet, on every instance.
	definition *cloudformation.UpdateStackSetInput

	items    []item            // the places that it is known to reach
	changes  []awsteady.Change // those that belong to no item
	warnings []string
	// speculative marks a delete for which no instance is known. It may have been
	// done before, and AWS may refuse an OU that is not one of the set's targets.
	speculative, mayBeRefused bool
	nonTargetOUs              bool // none of its OUs is one of the set's targets
	// ifReached has the changes in places that it reaches only if AWS finds them in its OUs.
	ifReached map[place][]awsteady.Change
}

func (st *step) sameTargets(other *step) bool {
	return st.filter == other.filter && slices.Equal(st.ous, other.ous) && slices.Equal(st.accounts, other.accounts) && slices.Equal(st.regions, other.regions)
}

// item is the work in one place.
type item struct {
	place
	ou      string // an OU that holds the account
	changes []awsteady.Change
}

// phase is a run of steps that are planned together. The phases of a call follow from
// its input alone, so that a rerun can find their operations; the steps follow from the state.
type phase struct {
	action   types.StackSetOperationAction
	group    int      // the phases of a group never work on a place twice
	regions  []string // all that its steps can have
	oneStep  bool
	wholeSet bool
	// When AWS passes over a named account, strict makes that a failure, and missWarning tells of it.
	strict      bool
	missWarning string
	plan        func(*state, progress) []step
}

// exactSteps covers the items, and nothing else, with as few operations as it can find.
// In a service-managed set they go through the given OUs or, with none, each item's own.
func exactSteps(items []item, ous, regionOrder []string) []step {
	if len(ous) > 0 {
		items = slices.Clone(items)
		for i := range items {
			items[i].ou = ""
		}
	}
	var steps []step
	for _, block := range rectangles(items) {
		for _, part := range splitByOUs(block) {
			st := step{items: part, ous: ous, accounts: distinct(part, func(it item) string { return it.account })}
			st.regions = inOrder(distinct(part, func(it item) string { return it.region }), regionOrder)
			if len(ous) == 0 && part[0].ou != "" {
				st.ous = distinct(part, func(it item) string { return it.ou })
			}
			if len(st.ous) > 0 {
				st.filter = filterIntersection
			}
			steps = append(steps, st)
		}
	}
	return steps
}

// rectangles splits items into blocks that each hold every pair of their accounts and
// regions. The least number is NP-hard to find; this takes the better of two cuts.
func rectangles(items []item) [][]item {
	account := func(it item) string { return it.account + it.ou }
	region := func(it item) string { return it.region }
	byAccounts, byRegions := sameLines(items, account, region), sameLines(items, region, account)
	if len(byRegions) < len(byAccounts) {
		return byRegions
	}
	return byAccounts
}

// sameLines puts together the lines of a grid that have the same cells filled.
func sameLines(items []item, line, cell func(item) string) [][]item {
	lines := groupBy(items, line)
	var blocks [][]item
	for _, alike := range groupBy(lines, func(items []item) string { return strings.Join(distinct(items, cell), " ") }) {
		blocks = append(blocks, slices.Concat(alike...))
	}
	return blocks
}

func splitByOUs(items []item) [][]item {
	var parts [][]item
	for ous := range slices.Chunk(groupBy(items, func(it item) string { return it.ou }), maxOUs) {
		parts = append(parts, slices.Concat(ous...))
	}
	return parts
}

// inOrder returns the regions in the caller's order, which is the order of deployment.
func inOrder(regions, order []string) []string {
	if len(order) == 0 {
		return regions
	}
	return where(order, func(region string) bool { return slices.Contains(regions, region) })
}

// stepAsGiven sends the selection as it is, and leaves it to AWS to find the accounts.
func (sel selection) stepAsGiven(items []item) step {
	return step{ous: sel.OUs, accounts: sel.Accounts, filter: sel.Filter, regions: sel.Regions, items: items}
}

// exactSteps goes through the caller's OUs where they are part of the condition.
func (sel selection) exactSteps(items []item) []step {
	if sel.Filter == filterIntersection {
		return exactSteps(items, sel.OUs, sel.Regions)
	}
	return exactSteps(items, nil, sel.Regions)
}
