package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// syncTo reads groups written as "selection [with Key=value... [only]]", where "only" is ReplaceOverrides.
func syncTo(groups ...string) plan.Deploy {
	d := plan.Deploy{Sync: true}
	for i, text := range groups {
		targets, overrides, _ := strings.Cut(text, " with ")
		g := plan.Group{Selection: selection(targets), Overrides: editOf(overrides)}
		g.Field = fmt.Sprintf("Groups[%d].", i)
		d.Groups = append(d.Groups, g)
	}
	return d
}

func editOf(text string) plan.Edit {
	edit := plan.Edit{Set: values{}}
	for word := range strings.FieldsSeq(text) {
		if key, value, ok := strings.Cut(word, "="); ok {
			edit.Set[key] = value
		} else {
			edit.Replace = true
		}
	}
	return edit
}

func TestTheTableInThePackageDoc(t *testing.T) {
	made, err := situation{instances: strs{"A/e r-x Days=14", "B/e r-x Days=14", "D/e r-x Days=14 OUTDATED", "E/e ou-x-other"}}.
		planFor(pruneTo("r-x DIFFERENCE E in e with Days=14", "ou-x-child in e with Days=365"))
	require.NoError(t, err)
	assert.Equal(t, strs{
		"UPDATE D in e with Days=14",
		"CREATE ou-x-child INTERSECTION C in e with Days=365",
		"UPDATE B in e with Days=365",
		"DELETE ou-x-other INTERSECTION E in e",
	}, describe(made.Steps))
}

func TestDeploy(t *testing.T) {
	staged := syncTo("ou-x-parent in e with Days=1")
	staged.LeaveOutdated = true
	redeploy := syncTo("D in e with Days=1")
	check(t, []planCase{
		{"AnOUIsItsAccountsAtAnyDepth", situation{}, syncTo("ou-x-parent in e w"),
			strs{"CREATE ou-x-parent INTERSECTION A B C in e w"}, ""},
		{"TheRootLacksTheManagementAccountAndClosedOnes", situation{moved: values{"E": "CLOSED"}}, syncTo("r-x in e"),
			strs{"CREATE r-x INTERSECTION A B C D in e"}, ""},
		{"NothingToDo", situation{instances: strs{"B/e r-x", "C/e ou-x-other"}}, syncTo("ou-x-child in e"), nil, ""},
		{"AlikeGroupsShareAStep", situation{}, syncTo("ou-x-child in e", "D in e", "ou-x-other INTERSECTION E in e"),
			strs{"CREATE ou-x-child ou-x-other INTERSECTION B C D E in e"}, ""},
		{"OtherOverridesAreKept", situation{instances: strs{"D/e r-x Tier=gold"}}, redeploy,
			strs{"UPDATE D in e with Days=1 Tier"}, ""},
		{"AFailedCreateIsSentAgain", situation{instances: strs{"D/e ou-x-other FAILED"}}, redeploy,
			strs{"CREATE ou-x-other INTERSECTION D in e with Days=1"}, ""},
		{"AReopenedAccountIsUpdated", situation{instances: strs{"D/e r-x SUSPENDED"}}, syncTo("D in e"), strs{"UPDATE D in e"},
			""},
		{"APlaceIsWorkedOnOnce", situation{instances: strs{"D/e r-x Days=****"}}.ran(t, redeploy, "D/e"), redeploy, nil, ""},
		{"APlaceThatAWSPassedOverIsAFailure", situation{}.ran(t, redeploy, ""), redeploy, nil, "missed D/e"},
		{"AStagedRolloutIsLeft", situation{instances: strs{"A/e r-x OUTDATED", "B/e r-x"}}, staged,
			strs{"CREATE ou-x-parent INTERSECTION C in e with Days=1", "UPDATE B in e with Days=1"}, ""},

		{"ANarrowerGroupAddsToAWiderOne", situation{}, syncTo("B in e with Days=2", "ou-x-child in e with Days=1 Tier=x"),
			strs{"CREATE ou-x-child INTERSECTION C in e with Days=1 Tier=x",
				"CREATE ou-x-child INTERSECTION B in e with Days=2 Tier=x"},
			""},
		{"ANarrowerGroupCanReplaceAWiderOne", situation{instances: strs{"C/e r-x Tier=x"}},
			syncTo("B in e with Days=2 only", "ou-x-child in e with Tier=x"),
			strs{"CREATE ou-x-child INTERSECTION B in e with Days=2"}, ""},
		{"EquallyNarrowGroupsMustAgree", situation{}, syncTo("B in e with Days=1", "r-x INTERSECTION B in e with Days=2"), nil,
			"B/e has another value"},
		{"GroupsMustAgreeOnAnEmptyOU", situation{}, syncTo("ou-x-empty in e with Days=1", "ou-x-empty in e with Days=2"), nil,
			"has another value"},
		{"AWholeListAdmitsNoOtherKey", situation{}, syncTo("B in e with Days=1 only", "B in e with Tier=x"), nil,
			"ReplaceOverrides removes it"},
		{"NoSuchOU", situation{}, syncTo("ou-x-typo in e"), nil, "no such OU"},
		{"NoSuchAccountToLeaveOut", situation{}, syncTo("r-x DIFFERENCE Z in e"), nil, "Z: not an account"},
		{"TheManagementAccount", situation{}, syncTo("M in e"), nil, "M is the management account"},

		{"AnOUBecomesATargetWithNoInstanceToCreate", situation{instances: strs{"B/e r-x", "C/e r-x"}, autoDeploys: true},
			syncTo("ou-x-child in e", "ou-x-empty in e"), strs{"CREATE ou-x-child ou-x-empty DIFFERENCE B C in e"}, ""},
		{"AnEmptyOUNeedsNothingWithNoAutoDeployment", situation{}, syncTo("ou-x-empty in e"), nil, ""},
		{"AnAccountGoesThroughATargetAboveIt", situation{targets: strs{"ou-x-parent/e"}, autoDeploys: true}, syncTo("B in e"),
			strs{"CREATE ou-x-parent INTERSECTION B in e"}, "auto-deployment ignores account filters"},
	})
}

func TestPlanAsksOnlyForWhatItDependsOn(t *testing.T) {
	state := situation{instances: strs{"B/e ou-x-child", "D/e ou-x-other", "Z/e ou-x-other"}}.state()
	for _, in := range state.Instances {
		in.Overrides = nil
	}
	goal := pruneTo("ou-x-child in e with Days=1")
	made, err := goal.Plan(state)
	require.NoError(t, err)
	assert.Equal(t, plan.Plan{Needs: plan.Needs{Organization: strs{child}}}, made)

	state.Asked[child] = true
	made, err = goal.Plan(state)
	require.NoError(t, err)
	assert.Equal(t, plan.Plan{Needs: plan.Needs{Organization: strs{"Z"}, Overrides: state.Instances[:1]}}, made)
}
