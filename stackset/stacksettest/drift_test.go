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

func (e *env) detect() *string {
	out, err := e.api.DetectStackSetDrift(e.t.Context(), &cfn.DetectStackSetDriftInput{
		StackSetName: setName, OperationPreferences: &types.StackSetOperationPreferences{FailureToleranceCount: aws.Int32(1)},
	})
	require.NoError(e.t, err)
	time.Sleep(operationTime)
	return out.OperationId
}

func TestDetectionFindsTheResourcesThatDrifted(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.seed(prod, inProd, inTeam)
		e.SetDrift(name, inTeam, east, types.StackInstanceResourceDriftsSummary{
			LogicalResourceId:   aws.String("Logs"),
			PropertyDifferences: []types.PropertyDifference{{PropertyPath: aws.String("/Days"), ActualValue: aws.String("1")}},
		})
		assert.Empty(t, e.list(filter("DRIFT_STATUS", "DRIFTED")), "before a detection")

		id := e.detect()

		assert.Equal(t, values{inTeam: "CURRENT/SUCCEEDED"}, e.statuses(filter("DRIFT_STATUS", "DRIFTED")))
		details := e.describe(id).StackSetDriftDetectionDetails
		assert.Equal(t, types.StackSetDriftStatusDrifted, details.DriftStatus)
		assert.EqualValues(t, 1, *details.InSyncStackInstancesCount)
		in := &cfn.ListStackInstanceResourceDriftsInput{
			StackSetName: setName, OperationId: id, StackInstanceAccount: aws.String(inTeam),
			StackInstanceRegion: aws.String(east),
		}
		all, err := e.api.ListStackInstanceResourceDrifts(t.Context(), in)
		require.NoError(t, err)
		assert.Len(t, all.Summaries, 2, "with the resource that is in sync")
		in.StackInstanceResourceDriftStatuses = []types.StackResourceDriftStatus{"MODIFIED", "DELETED"}
		drifted, err := e.api.ListStackInstanceResourceDrifts(t.Context(), in)
		require.NoError(t, err)
		require.Len(t, drifted.Summaries, 1)
		assert.Equal(t, "1", *drifted.Summaries[0].PropertyDifferences[0].ActualValue)
	})
}

func TestOnlyTheCountShowsAnInstanceThatCouldNotBeChecked(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.seed(prod, inProd, inTeam)
		e.detect()
		e.FailAccount(inProd, "no role")

		op := e.describe(e.detect())

		assert.Equal(t, types.StackSetOperationStatusSucceeded, op.Status)
		assert.Equal(t, types.StackSetDriftStatusInSync, op.StackSetDriftDetectionDetails.DriftStatus)
		assert.EqualValues(t, 1, *op.StackSetDriftDetectionDetails.FailedStackInstancesCount)
		assert.EqualValues(t, either(e, "PARTIAL_SUCCESS", ""), op.StackSetDriftDetectionDetails.DriftDetectionStatus)
		assert.EqualValues(t, either(e, "IN_SYNC", "UNKNOWN"), e.list()[0].DriftStatus)
	})
}

func TestDetectionOnABusySetThatQueues(t *testing.T) {
	bothWays(t, queueing, func(t *testing.T, e *env) {
		e.StartOperation(name, operationTime)
		for _, want := range (strs{either(e, "OperationInProgressException", ""), "OperationInProgressException"}) {
			_, err := e.api.DetectStackSetDrift(t.Context(), &cfn.DetectStackSetDriftInput{StackSetName: setName})
			assert.Equal(t, want, retry.Code(err))
		}
	})
}
