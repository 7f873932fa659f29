package plan_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

func pruneTo(groups ...string) plan.Deploy {
	d := syncTo(groups...)
	d.Prune = true
	return d
}

func TestPrune(t *testing.T) {
	toChild, toA := pruneTo("ou-x-child in e"), pruneTo("A in e")
	both := strs{"B/e ou-x-child", "C/e ou-x-child"}
	with := func(more ...string) strs { return append(more, both...) }
	retaining := toChild
	retaining.RetainStacks = true
	moved := situation{instances: with("D/w ou-x-other"), moved: values{"C": other}}
	failed := situation{instances: strs{"D/e ou-x-other"}}.ran(t, toA, "A/e", "A/e ou-x-parent FAILED", "D/e ou-x-other").
		butLast(func(op *plan.Operation) { op.Results[placeOf("A/e")] = types.StackInstanceDetailedStatusFailed })
	inEastAndWest := pruneTo("ou-x-child in e", "D in w")

	check(t, []planCase{
		{"OtherAccountsAndRegions", situation{instances: with("B/w ou-x-child", "D/e ou-x-other")}, toChild,
			strs{"DELETE ou-x-other INTERSECTION D in e", "DELETE ou-x-child INTERSECTION B in w"}, ""},
		{"NotWhatCameThroughADroppedOUAbove", situation{instances: strs{"A/e r-x", "B/e r-x", "C/e r-x"}}, toChild,
			strs{"DELETE r-x INTERSECTION A in e"}, ""},
		{"NotAnAccountThatMovedIn", situation{instances: with("D/e ou-x-other"), moved: values{"D": child}}, toChild, nil, ""},
		{"NotAnAccountThatIsNowhereToBeSeen", situation{instances: both, moved: values{"C": ""}}, toChild, nil,
			"error: C/e: not pruned"},
		{"AnAccountThatIsNowhereAndThatNoOUCouldHold", situation{instances: strs{"A/e r-x", "C/e r-x"}, moved: values{"C": ""}},
			toA, strs{"DELETE r-x INTERSECTION C in e"}, ""},
		{"NotAClosedAccountsStack", situation{instances: with("D/e ou-x-other"), moved: values{"D": "CLOSED"}}, toChild,
			nil, ""},
		{"AClosedAccountsInstance", situation{instances: with("D/e ou-x-other"), moved: values{"D": "CLOSED"}}, retaining,
			strs{"DELETE ou-x-other INTERSECTION D in e"}, ""},
		{"NothingAfterAFailedCreate", failed, toA, nil, "error: nothing was pruned"},

		{"AMovedAccountThroughItsOldOU", moved, inEastAndWest, strs{"DELETE ou-x-child INTERSECTION C in e"}, ""},
		{"AndThenThroughItsNewOne", moved.ran(t, inEastAndWest, ""), inEastAndWest,
			strs{"DELETE ou-x-other INTERSECTION C in e"}, ""},
		{"AndThenFails", moved.ran(t, inEastAndWest, "").ran(t, inEastAndWest, ""), inEastAndWest, nil, "missed C/e"},

		{"ADroppedTargetAsAWhole",
			situation{instances: with("D/e ou-x-other"), targets: strs{"ou-x-empty/e"}, autoDeploys: true}, toChild,
			strs{"DELETE ou-x-empty ou-x-other in e"}, ""},
		{"NotATargetAboveAWantedStack", situation{instances: with("A/e ou-x-parent"), autoDeploys: true}, toChild,
			strs{"DELETE ou-x-parent INTERSECTION A in e"}, "ou-x-parent/e: still a target"},
		{"NotATargetAboveAStackThatIsYetToBeMade", situation{targets: strs{"ou-x-parent/e"}, autoDeploys: true}, toChild,
			strs{"CREATE ou-x-child INTERSECTION B C in e"}, "ou-x-parent/e: still a target"},
		{"NotATargetThatAWantedStackRecords",
			situation{instances: with("D/e ou-x-other"), moved: values{"D": child}, autoDeploys: true}, toChild,
			nil, "ou-x-other/e: still a target"},
		{"NotATargetBeneathAWantedOne", situation{instances: with("A/e ou-x-parent"), autoDeploys: true},
			pruneTo("ou-x-parent in e"), nil, ""},
		{"NotTheParentOfANamedAccount", situation{instances: strs{"A/e ou-x-parent"}, autoDeploys: true}, toA, nil, ""},
	})
}

func TestPruneSparesWhatTheCallHasSeenWanted(t *testing.T) {
	state := situation{instances: strs{"A/e", "D/e"}, own: true}.state()
	state.SeenWanted = map[plan.Place]bool{placeOf("D/e"): true}
	made, err := pruneTo("A in e").Plan(state)
	require.NoError(t, err)
	assert.Empty(t, made.Steps)
}
