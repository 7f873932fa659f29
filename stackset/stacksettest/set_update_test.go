package stacksettest_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
)

// update sends an UpdateStackSet that keeps the template, and lets the operation end.
func (e *env) update(in cfn.UpdateStackSetInput) error {
	in.StackSetName, in.UsePreviousTemplate = setName, aws.Bool(true)
	_, err := e.api.UpdateStackSet(e.t.Context(), &in)
	time.Sleep(operationTime)
	return err
}

func (e *env) deployedDays(account string) string {
	stack, _ := e.Stack(name, account, east)
	return stack.Parameters["Days"]
}

func TestTargetedUpdateLeavesTheOthersOutdated(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.seed(prod, inProd)
		e.seed(dev, inDev)

		require.NoError(t, e.update(cfn.UpdateStackSetInput{
			Parameters: days("90"), DeploymentTargets: ous(dev), Regions: strs{east},
		}))

		leftBehind := either(e, "OUTDATED/SUCCEEDED", "OUTDATED/PENDING")
		assert.Equal(t, values{inProd: leftBehind, inDev: "CURRENT/SUCCEEDED"}, e.statuses())
		assert.Equal(t, "7", e.deployedDays(inProd))
		assert.Equal(t, "90", e.deployedDays(inDev))

		require.NoError(t, e.update(cfn.UpdateStackSetInput{
			Parameters: days("90"), DeploymentTargets: accounts(inProd), Regions: strs{east},
		}))
		assert.Equal(t, values{
			inProd: "CURRENT/SUCCEEDED", inDev: leftBehind,
		}, e.statuses(), "the same values mark the first wave again")
	})
}

func TestTargetedUpdateOfTagsAloneMarksNothing(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.seed(prod, inProd)
		e.seed(dev, inDev)
		tags := []types.Tag{{Key: aws.String("team"), Value: aws.String("web")}}

		require.NoError(t, e.update(cfn.UpdateStackSetInput{Tags: tags, DeploymentTargets: ous(dev), Regions: strs{east}}))

		assert.Equal(t, "CURRENT/SUCCEEDED", e.statuses()[inProd])
		stack, _ := e.Stack(name, inProd, east)
		assert.Empty(t, stack.Tags)
	})
}

func TestRefusedUpdateChangesNothing(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.seed(dev, inDev)
		off := &types.AutoDeployment{Enabled: aws.Bool(false)}
		for why, c := range map[string]struct {
			in   cfn.UpdateStackSetInput
			code string
		}{
			"no regions": {cfn.UpdateStackSetInput{DeploymentTargets: ous(dev)}, "ValidationError"},
			"no targets": {cfn.UpdateStackSetInput{Regions: strs{east}}, "ValidationError"},
			"auto-deployment": {cfn.UpdateStackSetInput{
				DeploymentTargets: ous(dev), Regions: strs{east}, AutoDeployment: off,
			}, "ValidationError"},
			"no instance": {cfn.UpdateStackSetInput{
				DeploymentTargets: accounts(inDev), Regions: strs{east, west},
			}, "StackInstanceNotFoundException"},
			"not a target": {
				cfn.UpdateStackSetInput{DeploymentTargets: ous(prod), Regions: strs{east}},
				either(e, "ValidationError", "StackInstanceNotFoundException"),
			},
		} {
			c.in.Parameters = days("365")
			assert.Equal(t, c.code, retry.Code(e.update(c.in)), why)
		}
		set, _ := e.StackSet(name)
		assert.Equal(t, "7", set.Parameters["Days"])
		assert.True(t, e.Instances(name)[0].Current())
	})
}

func TestRetainStacksBesideAutoDeploymentThatIsOff(t *testing.T) {
	bothWays(t, automatic, func(t *testing.T, e *env) {
		off := &types.AutoDeployment{Enabled: aws.Bool(false), RetainStacksOnAccountRemoval: aws.Bool(false)}
		assert.Equal(t, either(e, "", "ValidationError"), retry.Code(e.update(cfn.UpdateStackSetInput{AutoDeployment: off})))
	})
}
