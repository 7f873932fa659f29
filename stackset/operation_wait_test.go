package stackset_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
)

func TestStoppedOperationIsAFailure(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		id := e.StartOperation(name, time.Hour)
		in := &stackset.WaitForOperationInput{StackSetName: name, OperationID: id, AllowPartialFailure: true}
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		result, err := e.client.WaitForOperation(ctx, in)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, types.StackSetOperationStatusRunning, result.Operations[0].Status)

		_, err = e.sdk.StopStackSetOperation(t.Context(), &cfn.StopStackSetOperationInput{
			StackSetName: setName, OperationId: &id,
		})
		require.NoError(t, err)
		_, err = e.client.WaitForOperation(t.Context(), in)
		assert.Equal(t, "STOPPED", requireFailed(t, err).Status)
	})
}

func TestProgressCountsInstances(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		seen := map[string]bool{}
		done(t)(e.client.CreateStackInstances(t.Context(), &createInput{
			StackSetName: name, Targets: manyAccounts(4), Regions: strs{east},
		}, func(o *stackset.Options) {
			o.OnProgress = func(event awsteady.Event) {
				if event.Kind == awsteady.EventPoll {
					seen[fmt.Sprint(event.Done, "/", event.Total)] = true
				}
			}
		}))
		assert.Equal(t, map[string]bool{"0/4": true, "1/4": true, "2/4": true, "3/4": true, "4/4": true}, seen)
	})
}
