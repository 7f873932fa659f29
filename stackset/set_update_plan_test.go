package stackset

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

func TestPlanOfADefinition(t *testing.T) {
	type values = map[string]string
	days, password := UpdateStackSetInput{SetParameters: values{"Days": "90"}}, UpdateStackSetInput{SetParameters: values{"Password": "new"}}
	earlier := func(origin plan.Origin) []plan.Operation {
		return []plan.Operation{{Origin: origin, Step: plan.Step{Last: true}}}
	}
	for _, c := range []struct {
		name     string
		in       UpdateStackSetInput
		outdated bool
		history  []plan.Operation
		steps    []string // the paths of each step's changes
	}{
		{name: "NothingDiffers", in: UpdateStackSetInput{SetParameters: values{"Days": "30"}}},
		{name: "AnOutdatedInstanceIsRedeployed", outdated: true, steps: []string{"Status"}},
		{name: "AChangeStandsForTheRedeployment", in: days, outdated: true, steps: []string{"Parameters.Days"}},
		{name: "ASecretAlwaysDiffers", in: password, steps: []string{"Parameters.Password"}},
		{name: "PruneTags", in: UpdateStackSetInput{PruneTags: true}, steps: []string{"Tags.team"}},
		{
			name:  "ManagedExecutionGoesApart",
			in:    UpdateStackSetInput{SetTags: values{"cost": "1"}, ManagedExecution: aws.Bool(true)},
			steps: []string{"Tags.cost", "ManagedExecution"},
		},
		{name: "ATokenReplaysItsOutcome", in: days, outdated: true, history: earlier(plan.SameToken)},
		{name: "ARunWithNoTokenAnswersForASecret", in: password, history: earlier(plan.SameRequest)},
		{name: "ButNotForWhatDiffersPlainly", in: days, history: earlier(plan.SameRequest), steps: []string{"Parameters.Days"}},
		{name: "NorForAnOutdatedInstance", in: password, outdated: true, history: earlier(plan.SameRequest), steps: []string{"Status"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			state := plan.NewState("set", &types.StackSet{
				Parameters: plan.ParameterList(values{"Days": "30", "Password": Masked}, nil),
				Tags:       []types.Tag{{Key: aws.String("team"), Value: aws.String("ops")}},
			})
			instance := &plan.Instance{Status: types.StackInstanceStatusCurrent}
			if c.outdated {
				instance.Status = types.StackInstanceStatusOutdated
			}
			state.SetInstances([]*plan.Instance{instance})
			state.History = c.history
			update, err := parseSetUpdate(&c.in)
			require.NoError(t, err)

			made, err := update.plan(state)
			require.NoError(t, err)
			var steps []string
			for _, st := range made.Steps {
				var paths []string
				for _, change := range st.Listed() {
					paths = append(paths, change.Path)
				}
				steps = append(steps, strings.Join(paths, " "))
			}
			assert.Equal(t, c.steps, steps)
		})
	}
}
