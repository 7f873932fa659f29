package stacksettest_test

import (
	"testing"
	"time"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
)

func (e *env) stop(id *string) error {
	_, err := e.api.StopStackSetOperation(e.t.Context(), &cfn.StopStackSetOperationInput{
		StackSetName: setName, OperationId: id,
	})
	return err
}

func TestQueuedOperationResolvesItsTargetsWhenItBegins(t *testing.T) {
	bothWays(t, queueing, func(t *testing.T, e *env) {
		ahead := e.StartOperation(name, operationTime)
		id := e.submit(ous(dev))
		assert.Equal(t, types.StackSetOperationStatusQueued, e.describe(id).Status)
		assert.Nil(t, e.describe(id).StatusDetails.TotalStackInstancesCount)

		e.AddOU(dev, root, newcomer)
		time.Sleep(2 * operationTime)

		assert.EqualValues(t, 2, *e.describe(id).StatusDetails.TotalStackInstancesCount)
		assert.Equal(t, values{inDev: "SUCCEEDED", newcomer: "SUCCEEDED"}, e.results(id))
		listed, err := e.api.ListStackSetOperations(t.Context(), &cfn.ListStackSetOperationsInput{StackSetName: setName})
		require.NoError(t, err)
		assert.Equal(t, either(e, *id, ahead), *listed.Summaries[0].OperationId)
	})
}

func TestStopLetsStartedInstancesFinish(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		id := e.submit(ous(root))
		time.Sleep(operationTime / 4)

		require.NoError(t, e.stop(id))
		assert.Equal(t, types.StackSetOperationStatusStopping, e.describe(id).Status)
		time.Sleep(operationTime / 4)

		assert.Equal(t, types.StackSetOperationStatusStopped, e.describe(id).Status)
		assert.Equal(t, values{
			inProd: "CURRENT/SUCCEEDED", inTeam: "OUTDATED/CANCELLED", inDev: "OUTDATED/CANCELLED",
		}, e.statuses())
		assert.ErrorContains(t, e.stop(id), "Cannot Stop since Operation is in STOPPED")
	})
}

func TestStopOfAQueuedOperation(t *testing.T) {
	bothWays(t, queueing, func(t *testing.T, e *env) {
		e.StartOperation(name, operationTime)

		err := e.stop(e.submit(ous(dev)))

		time.Sleep(2 * operationTime)
		assert.Equal(t, either(e, "InvalidOperationException", ""), retry.Code(err))
		assert.Equal(t, either(e, strs{inDev}, nil), e.deployedAccounts())
	})
}

func TestRegionOrderDecidesWhatAFailureCancels(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.FailAccount(inTeam, "no room")

		_, err := e.api.CreateStackInstances(t.Context(), &cfn.CreateStackInstancesInput{
			StackSetName: setName, DeploymentTargets: ous(prod), Regions: strs{east, west},
			OperationPreferences: &types.StackSetOperationPreferences{RegionOrder: strs{west, east}},
		})
		require.NoError(t, err)
		time.Sleep(operationTime)

		_, inWest := e.Stack(name, inProd, west)
		_, inEast := e.Stack(name, inProd, east)
		assert.True(t, inWest)
		assert.False(t, inEast)
	})
}
