package stackset_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/stackset"
)

// IAM takes a moment to know a role that has just been made.
// https://github.com/hashicorp/terraform-provider-aws/issues/15165
func TestCreateOutlastsANewRole(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.DelayRole(a2, 20*time.Second)
		in := createOf(a1, a2)
		in.Run.IdempotencyToken = "1"
		result := done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Greater(t, len(result.Operations), 1)
		assert.Equal(t, types.StackSetOperationStatusFailed, result.Operations[0].Status)
		assert.Len(t, result.Changes, 2)
		assert.True(t, e.Instances(name)[1].Current())

		done(t)(stackset.NewFromConfig(e.Config()).CreateStackInstances(t.Context(), in))
		assert.Len(t, e.Operations(name), len(result.Operations), "the token replays the attempt that succeeded")
	})
}

// The role that a service-managed set makes for itself can be too new as well. One that is broken reads the same.
// https://github.com/superwerker/superwerker/issues/171
func TestCreateGivesUpOnARoleAfterTwoMinutes(t *testing.T) {
	const reason = "User: arn:aws:sts::1:assumed-role/stacksets-exec-1/x is not authorized to perform: cloudformation:CreateStack"
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.FailAccount(b1, reason)
		in := createOf(dev)
		in.Run.IdempotencyToken = "1"
		_, err := e.client.CreateStackInstances(t.Context(), in)
		assert.Equal(t, reason, requireFailed(t, err).Failures[0].Reason)
		writes := e.Calls().Writes()
		assert.InDelta(t, 110, writes[len(writes)-1].Time.Sub(writes[0].Time).Seconds(), 10)

		_, err = e.client.CreateStackInstances(t.Context(), in)
		assert.Equal(t, reason, requireFailed(t, err).Failures[0].Reason)
		_, err = e.client.UpdateStackInstances(t.Context(), updateOf(nil, b1))
		assert.Equal(t, reason, requireFailed(t, err).Failures[0].Reason)
		_, err = e.client.DeleteStackInstances(t.Context(), deleteOf(b1))
		assert.Equal(t, reason, requireFailed(t, err).Failures[0].Reason)
		assert.Len(t, e.Operations(name), len(writes)+2, "a replay, an update and a delete are not submitted again")
	})
}
