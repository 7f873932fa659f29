package plan_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

func firstStage(text string) plan.Stage {
	return plan.Stage{Selection: selection(text), Definition: &cloudformation.UpdateStackSetInput{}}
}

func TestStage(t *testing.T) {
	later := func(text string) plan.Stage { return plan.Stage{Selection: selection(text)} }
	current := strs{"A/e ou-x-parent", "B/e ou-x-child", "D/e ou-x-other", "D/w ou-x-other", "E/e ou-x-other"}
	midway := strs{"A/e ou-x-parent", "B/e ou-x-child OUTDATED", "D/e ou-x-other OUTDATED", "E/e ou-x-other OUTDATED"}
	exact, unknown := situation{instances: current}, situation{instances: current, noOrganization: true}
	exactMidway, unknownMidway := situation{instances: midway}, situation{instances: midway, noOrganization: true}
	refused := func(op *plan.Operation) { op.Refusal = plan.NoInstance }

	check(t, []planCase{
		{"AnOUIsItsAccountsAtAnyDepth", exact, firstStage("ou-x-parent"), strs{"UPDATE A B in e"}, ""},
		{"NoPairWithoutAnInstanceIsNamed", exact, firstStage("ou-x-other"), strs{"UPDATE E in e", "UPDATE D in e w"}, ""},
		{"RegionsAlone", exact, firstStage(" in w"), strs{"UPDATE D in w"}, ""},
		{"RegionOrderHolds", situation{instances: current, regionOrder: strs{"w", "e"}}, firstStage("ou-x-other"),
			strs{"UPDATE D in e w", "UPDATE E in e"}, ""},
		{"AClosedAccountIsLeftOut", situation{instances: current, moved: values{"B": "CLOSED"}}, firstStage("ou-x-parent"), strs{"UPDATE A in e"}, ""},
		{"AnAccountWithNoInstance", exact, firstStage("A C"), nil, "C: no instance"},
		{"AnEmptyScope", exact, firstStage("ou-x-empty"), nil, "selects no instance"},

		{"ALaterStageSparesWhatIsCurrent", exactMidway, later("ou-x-parent"), strs{"UPDATE B in e"}, ""},
		{"AFinishedStageHasNoStep", exactMidway, later("A"), nil, ""},
		{"AnAccountThatAWSPassedOver", exactMidway.ran(t, later("B"), ""), later("B"), nil, "missed B/e"},

		{"WithNoOrganizationAWSFindsWhatIsBeneathAnOU", unknown, firstStage("ou-x-parent"), strs{"UPDATE ou-x-parent in e"}, ""},
		{"AndKeepsToTheFilter", unknown, firstStage("ou-x-other DIFFERENCE E"), strs{"UPDATE ou-x-other DIFFERENCE E in e w"}, ""},
		{"UnlessItRefusesTheOU", unknown.ran(t, firstStage("ou-x-parent"), "").butLast(refused), firstStage("ou-x-parent"),
			strs{"UPDATE A in e"}, "are left as they are"},
		{"TheRootNeedsNoGuess", unknown, firstStage("r-x in e"), strs{"UPDATE A B D E in e"}, ""},
		{"AFinishedStageSaysWhatItCannotKnow", unknownMidway, later("ou-x-parent"), nil, "ou-x-child, ou-x-other are left as they are"},
	})
}

func TestOnlyTheFirstStepOfAStageHasTheDefinition(t *testing.T) {
	made, err := situation{instances: strs{"A/e ou-x-parent", "D/w ou-x-other", "E/e ou-x-other"}}.planFor(firstStage("A D"))
	require.NoError(t, err)
	require.Len(t, made.Steps, 2)
	assert.NotNil(t, made.Steps[0].Definition)
	assert.Nil(t, made.Steps[1].Definition)
	assert.Equal(t, 2, made.Reach)
	require.Len(t, made.Outdated, 1)
	assert.Equal(t, "E", made.Outdated[0].Account)
}
