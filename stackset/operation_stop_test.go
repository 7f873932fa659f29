package stackset_test

import (
	"context"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
)

const stopped = types.StackSetOperationStatusStopped

func stopAll() *stackset.StopOperationInput {
	return &stackset.StopOperationInput{StackSetName: name, All: true}
}

func stopOf(id string) *stackset.StopOperationInput {
	return &stackset.StopOperationInput{StackSetName: name, OperationID: id}
}

// startRollout has another Client start a deployment to four accounts, and returns its ID.
func (e *env) startRollout(t *testing.T) string {
	t.Helper()
	e.seed("", east, nil, a1, a2, b1, b2)
	in := stageOf("new", nil)
	in.Run.NoWait = true
	result, err := stackset.NewFromConfig(e.Config()).UpdateStackSet(t.Context(), in)
	require.NoError(t, err)
	return result.Operations[0].ID
}

func (e *env) statuses() (statuses []types.StackSetOperationStatus) {
	for _, op := range e.Operations(name) {
		statuses = append(statuses, op.Status)
	}
	return statuses
}

func TestStopReturnsEachInstancesOutcome(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		id := e.startRollout(t)
		planned, err := e.client.StopOperation(t.Context(), stopOf(id), dryRun)
		require.NoError(t, err)
		assert.False(t, planned.Done)

		result := done(t)(e.client.StopOperation(t.Context(), stopOf(id)))
		assert.Equal(t, []stackset.Operation{{ID: id, Action: "UPDATE", Status: stopped}}, result.Operations)
		assert.Equal(t, planned.Changes, result.Changes)
		outcomes := map[string]types.StackInstanceDetailedStatus{}
		for _, in := range result.Instances {
			outcomes[in.Account] = in.Status
		}
		assert.Equal(t, map[string]types.StackInstanceDetailedStatus{a1: "SUCCEEDED", a2: "CANCELLED", b1: "CANCELLED", b2: "CANCELLED"}, outcomes)

		again := done(t)(e.client.StopOperation(t.Context(), stopOf(id)))
		assert.Equal(t, result.Instances, again.Instances)
		assert.Empty(t, again.Changes)
	}, lasting(time.Hour), lagging)
}

func TestStopOfAnOperationThatEndsMeanwhileIsSuccess(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		id := e.startRollout(t)
		e.SetLatency(1500 * time.Millisecond)
		result := done(t)(e.client.StopOperation(t.Context(), stopOf(id)))
		assert.Len(t, e.Calls().To("StopStackSetOperation"), 1)
		assert.Equal(t, types.StackSetOperationStatusSucceeded, result.Operations[0].Status)
		assert.Empty(t, result.Changes)
	})
}

func TestStopDoesNotWaitBehindTheCallThatItStops(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2, b1, b2)
		e.emptyFor("ListStackSetOperations", time.Hour)
		rollout := make(chan error)
		go func() {
			_, err := e.client.UpdateStackSet(t.Context(), stageOf("new", nil))
			rollout <- err
		}()
		time.Sleep(time.Second)

		done(t)(e.client.StopOperation(t.Context(), stopAll()))
		assert.Equal(t, string(stopped), requireFailed(t, <-rollout).Status)
		assert.Equal(t, at(east, a1), e.running("new"))

		done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", nil)))
		assert.Len(t, e.running("new"), 4, "the same call carries on")
	}, lasting(time.Hour))
}

func TestStopAllEmptiesAQueue(t *testing.T) {
	bothWays(t, queueing(), func(t *testing.T, e *env) {
		for range 3 {
			e.StartOperation(name, time.Hour)
		}
		start := time.Now()
		result := done(t)(e.client.StopOperation(t.Context(), stopAll()))
		assert.Equal(t, []types.StackSetOperationStatus{stopped, stopped, stopped}, e.statuses())
		assert.Len(t, result.Changes, 3)
		assert.Less(t, time.Since(start), time.Minute)
	})
}

func TestStopAllFindsAnOperationThatTheListLacks(t *testing.T) {
	t.Run("by the list, once it has caught up", func(t *testing.T) {
		bothWays(t, selfManaged(), func(t *testing.T, e *env) {
			e.StartOperation(name, time.Hour)
			e.emptyFor("ListStackSetOperations", 8*time.Second)
			done(t)(e.client.StopOperation(t.Context(), stopAll()))
			assert.Equal(t, []types.StackSetOperationStatus{stopped}, e.statuses())
		})
	})
	t.Run("by the instances", func(t *testing.T) {
		bothWays(t, selfManaged(), func(t *testing.T, e *env) {
			e.startRollout(t)
			e.emptyFor("ListStackSetOperations", time.Hour)
			done(t)(e.client.StopOperation(t.Context(), stopAll()))
			assert.Equal(t, []types.StackSetOperationStatus{stopped}, e.statuses())
		}, lasting(time.Hour))
	})
}

func TestStopAllOnAnIdleSetWritesNothing(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(a1)))) // The other may now read PENDING.
		e.ClearCalls()
		assert.Equal(t, &stackset.Result{Done: true}, done(t)(e.client.StopOperation(t.Context(), stopAll())))
		assert.Empty(t, e.Calls().Writes())
	})
}

func TestStopAllFailsIfItMayNotListOperations(t *testing.T) {
	bestGuess(t, selfManaged(), func(t *testing.T, e *env) {
		e.MustInject(t, awstest.Fault{Operation: "ListStackSetOperations", Code: "AccessDenied"})
		_, err := e.client.StopOperation(t.Context(), stopAll())
		assert.ErrorContains(t, err, "AccessDenied")
	})
}

func TestStopRefusals(t *testing.T) {
	bestGuess(t, selfManaged(), func(t *testing.T, e *env) {
		_, err := e.client.StopOperation(t.Context(), stopOf(""))
		e.requireRefused(t, err, "OperationID", "set All")
		_, err = e.client.StopOperation(t.Context(), &stackset.StopOperationInput{StackSetName: name, OperationID: "x", All: true})
		e.requireRefused(t, err, "All", "give one")

		_, err = e.client.StopOperation(t.Context(), stopOf("mistyped"))
		require.ErrorContains(t, err, "no operation mistyped")
		require.NotErrorIs(t, err, awsteady.ErrNotFound)
		_, err = e.client.StopOperation(t.Context(), &stackset.StopOperationInput{StackSetName: "Absent", All: true})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
	})
}

func TestCancellingACallStopsNothingAtAWS(t *testing.T) {
	bestGuess(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		_, err := e.client.UpdateStackSet(ctx, stageOf("new", nil))
		require.ErrorIs(t, err, context.Canceled)
		time.Sleep(time.Minute)
		assert.Equal(t, at(east, a1), e.running("new"))
	})
}
