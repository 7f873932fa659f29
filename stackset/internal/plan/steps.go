package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

func itemAccount(item Item) string { return item.Account }
func itemRegion(item Item) string  { return item.Region }
func itemOU(item Item) string      { return item.through }

// cover returns copies of the step that reach the items and nothing else, as few as it can find.
// They go through the step's OUs or, if it has none, through each item's own.
func cover(step Step, items []Item, regionOrder []string) []Step {
	var steps []Step
	for _, block := range rectangles(items) {
		for byOU := range slices.Chunk(collect.GroupBy(block, itemOU), maxOUs) {
			st := step
			st.Items = slices.Concat(byOU...)
			st.Accounts = collect.Distinct(st.Items, itemAccount)
			st.Regions = inOrder(collect.Distinct(st.Items, itemRegion), regionOrder)
			if st.Items[0].through != "" {
				st.OUs = collect.Distinct(st.Items, itemOU)
			}
			if len(st.OUs) > 0 {
				st.Filter = Intersection
			}
			steps = append(steps, st)
		}
	}
	return steps
}

// rectangles splits items into blocks that each hold every pair of their accounts and regions, as an operation does.
// The least number is NP-hard to find, so this takes the better of two cuts.
func rectangles(items []Item) [][]Item {
	account := func(item Item) string { return item.Account + item.through }
	byAccounts, byRegions := sameLines(items, account, itemRegion), sameLines(items, itemRegion, account)
	if len(byRegions) < len(byAccounts) {
		return byRegions
	}
	return byAccounts
}

// sameLines puts together the lines of a grid that have the same cells filled.
func sameLines(items []Item, line, cell func(Item) string) [][]Item {
	cells := func(items []Item) string { return strings.Join(collect.Distinct(items, cell), " ") }
	var blocks [][]Item
	for _, alike := range collect.GroupBy(collect.GroupBy(items, line), cells) {
		blocks = append(blocks, slices.Concat(alike...))
	}
	return blocks
}

// rank returns the region's position in the order. Regions that the order lacks come last.
func rank(order []string, region string) int {
	if i := slices.Index(order, region); i >= 0 {
		return i
	}
	return len(order)
}

func inOrder(regions, order []string) []string {
	return slices.SortedStableFunc(slices.Values(regions), func(a, b string) int { return rank(order, a) - rank(order, b) })
}

// Arrange puts the steps in the order of deployment, and marks the last of each phase.
//
// AWS follows RegionOrder only within one operation. So where a run of steps would reach a region before it has
// finished an earlier one, each is cut into regions. No step moves past a delete or a change of the definition.
func Arrange(steps []Step, phases []Phase, regionOrder []string) []Step {
	var arranged []Step
	for len(steps) > 0 {
		n := 1
		for n < len(steps) && mayTrade(&steps[0], &steps[n]) {
			n++
		}
		arranged = append(arranged, byRegion(steps[:n], regionOrder)...)
		steps = steps[n:]
	}
	hasLater := map[int]bool{}
	for i := range slices.Backward(arranged) {
		st := &arranged[i]
		st.Last = !hasLater[st.Phase] && !phases[st.Phase].Shared
		hasLater[st.Phase] = true
		for _, item := range st.Items {
			hasLater[item.phase] = hasLater[item.phase] || phases[st.Phase].Shared
		}
	}
	return arranged
}

func mayTrade(a, b *Step) bool {
	return a.Definition == nil && b.Definition == nil && (a.Action == actionDelete) == (b.Action == actionDelete)
}

func byRegion(steps []Step, order []string) []Step {
	if len(order) == 0 || len(steps) == 1 {
		return steps
	}
	first := func(st Step) int { return rank(order, inOrder(st.Regions, order)[0]) }
	last := func(st Step) int { return rank(order, inOrder(st.Regions, order)[len(st.Regions)-1]) }
	compare := func(a, b Step) int { return cmp.Or(first(a)-first(b), last(a)-last(b)) }

	sorted := slices.SortedStableFunc(slices.Values(steps), compare)
	overlap := false
	for i := 1; i < len(sorted); i++ {
		overlap = overlap || last(sorted[i-1]) > first(sorted[i])
	}
	if !overlap {
		return sorted
	}
	var pieces []Step
	position := func(region string) string { return strconv.Itoa(rank(order, region)) }
	for _, st := range steps {
		for _, regions := range collect.GroupBy(st.Regions, position) {
			piece := st
			piece.Regions = regions
			piece.Items = collect.Where(st.Items, func(item Item) bool { return slices.Contains(regions, item.Region) })
			pieces = append(pieces, piece)
		}
	}
	return slices.SortedStableFunc(slices.Values(pieces), compare)
}
