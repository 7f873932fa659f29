package stackset_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
)

func approveAll(o *stackset.Options) {
	o.Approve = func(context.Context, []awsteady.Change) error { return nil }
}

func TestDeleteThatCannotListItsInstancesIsRefusedUnderApprove(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2)
		e.seed(team, east, nil, a3)
		_, err := e.client.DeleteStackInstances(t.Context(), deleteOf(prod), approveAll)
		e.requireRefused(t, err, "Targets", team+" may be deleted too")
		assert.Len(t, done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(prod), approveAll, e.organization)).Changes,
			3)
	})
}

func TestApprovalSeesWhatTheClientsRunningOperationWillLeave(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		in := createOf(a1)
		in.Run.NoWait = true
		_, err := e.client.CreateStackInstances(t.Context(), in)
		require.NoError(t, err)
		assert.Len(t, done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(a1), approveAll)).Changes, 1)
	}, lagging)
}

func TestPruneOnProofStaysWithinItsDryRun(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(team, east, nil, a3)
		e.seed(dev, east, nil, b1)
		plan, err := e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, prod)), dryRun)
		require.NoError(t, err)
		done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, prod)), func(o *stackset.Options) {
			o.Approve = awsteady.Expect(plan.Changes)
		}))
		assert.Equal(t, at(east, a1, a2, a3), e.places())
	})
}
