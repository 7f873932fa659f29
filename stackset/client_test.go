package stackset_test

import (
	"testing"
	"time"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset"
)

// Without CallAs, a delegated administrator's set looks missing.
// https://github.com/aws-cloudformation/rain/issues/585
func TestCallAsGoesWithEveryRequest(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		const as = types.CallAsDelegatedAdmin
		other := e.StartOperation(name, time.Minute)
		_, err := e.sdk.DescribeStackSetOperation(t.Context(), &cfn.DescribeStackSetOperationInput{StackSetName: setName, OperationId: &other})
		require.ErrorContains(t, err, "StackSet TestStackSet not found")
		_, err = e.client.WaitForOperation(t.Context(), &stackset.WaitForOperationInput{StackSetName: name, OperationID: other})
		require.ErrorContains(t, err, "set CallAs to DELEGATED_ADMIN")
		e.ClearCalls()

		ctx, run := t.Context(), stackset.Run{IdempotencyToken: "t"}
		done(t)(e.client.CreateStackInstances(ctx, &createInput{StackSetName: name, CallAs: as, Targets: strs{dev}, Regions: strs{east}, Run: run}))
		done(t)(e.client.UpdateStackInstances(ctx, &updateInput{StackSetName: name, CallAs: as, Targets: strs{b1}, Regions: strs{east}, SetOverrides: values{"Env": "x"}}))
		done(t)(e.client.UpdateStackSet(ctx, &setInput{StackSetName: name, CallAs: as, ResetParameters: strs{"Size"}}))
		done(t)(e.client.StopOperation(ctx, &stackset.StopOperationInput{StackSetName: name, CallAs: as, OperationID: e.StartOperation(name, time.Hour)}))
		e.SetDrift(name, b1, east, modifiedRole)
		_, err = e.client.DetectDrift(ctx, &stackset.DetectDriftInput{StackSetName: name, CallAs: as})
		require.NoError(t, err)
		done(t)(e.client.DeleteStackInstances(ctx, &deleteInput{StackSetName: name, CallAs: as, Targets: strs{dev}, Regions: strs{east}, RetainStacks: destroy}))
		done(t)(e.client.DeleteStackSet(ctx, &stackset.DeleteStackSetInput{StackSetName: name, CallAs: as}))
		for _, call := range e.Calls() {
			assert.Contains(t, call.Body, "CallAs=DELEGATED_ADMIN", call.Operation)
		}
	}, delegated)
}
