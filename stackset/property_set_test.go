package stackset_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/awsteady/awsteady/stackset"
)

func TestPropertyStageReachesItsScopeAndNothingElse(t *testing.T) {
	forAll(t, 1, allFilters, func(t *rapid.T, tr *trial) {
		g := tr.groups[0]

		tr.run(func(run stackset.Run, optFns ...func(*stackset.Options)) (*stackset.Result, error) {
			return tr.client.UpdateStackSet(t.Context(), &setInput{
				StackSetName: name, SetTags: values{"release": "2"}, Run: run,
				Only: &stackset.Scope{Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions},
			}, optFns...)
		})

		tr.requireGoodReason(tr.hasATargetWithNoInstance(), nothing)
		for place, in := range tr.after {
			require.Equal(t, tr.before[place].Overrides, in.Overrides, place)
			stack, _ := tr.Stack(name, in.Account, in.Region)
			released, detail := stack.Tags["release"] == "2", fmt.Sprintf("%s is %+v", place, in)
			switch {
			case !tr.exact && tr.moved(place):
			case !tr.selected(place):
				require.False(t, released, detail)
				require.False(t, tr.err == nil && in.Current(), detail)
			case tr.err == nil && !tr.isClosed(place) && (tr.exact || tr.warnings == ""):
				require.True(t, released && in.Current(), detail)
			}
		}
	})
}

func TestPropertyRetireLeavesNothing(t *testing.T) {
	forAll(t, 1, deployFilters, func(t *rapid.T, tr *trial) {
		retain := rapid.Bool().Draw(t, "RetainStacks")

		tr.run(func(run stackset.Run, optFns ...func(*stackset.Options)) (*stackset.Result, error) {
			in := &stackset.RetireStackSetInput{StackSetName: name, RetainStacks: &retain, Run: run}
			return tr.client.RetireStackSet(t.Context(), in, optFns...)
		})

		_, exists := tr.StackSet(name)
		require.Equal(t, tr.err != nil, exists, "whether the set exists")
		tr.exact = true // Every instance goes, so there is nothing to guess.
		tr.requireGoodReason(false, func(string) bool { return true })
	})
}
