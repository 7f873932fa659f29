package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
)

// checkApproval checks that the call shows its plan to Approve, and then keeps to it.
func checkApproval(t *testing.T, ref *reference) {
	ref.try(t, "Given", World{}, func(tr *trial) { approveSlowly(tr, ref) })
	ref.try(t, "Refused", World{}, refuseApproval)
	ref.try(t, "DoneMeanwhile", World{}, func(tr *trial) { finishDuringApproval(tr, ref) })
	ref.try(t, "Moved", World{}, moveDuringApproval)
	for _, p := range ref.points() {
		if p.IsWrite() {
			ref.try(t, p.String()+"/SavedPlan", World{}, func(tr *trial) { rerunSavedPlan(tr, ref, p) })
		}
	}
}

// approveSlowly takes longer over its answer than any of the call's own timeouts.
func approveSlowly(tr *trial, ref *reference) {
	asked := 0
	opts := awsteady.Options{Approve: func(_ context.Context, changes []awsteady.Change) error {
		asked++
		assert.Equal(tr.t, ref.changes, append([]awsteady.Change(nil), changes...), "what DryRun lists")
		assert.Empty(tr.t, tr.Server.Calls().Writes().Operations(), "written before approval")
		time.Sleep(100 * time.Hour)
		return nil
	}}

	dry := opts
	dry.DryRun = true
	_, err := tr.run(tr.t.Context(), tr.Call, dry)
	require.NoError(tr.t, err)
	require.Zero(tr.t, asked, "a dry run asks nobody")

	result, err := tr.run(tr.t.Context(), tr.Call, opts)
	require.NoError(tr.t, err)
	assert.Equal(tr.t, 1, asked, "times asked")
	assert.Equal(tr.t, ref.changes, result.changes)
	tr.checkDone(ref, "on return")

	tr.Server.ClearCalls()
	asked = 0
	_, err = tr.run(tr.t.Context(), tr.Again, awsteady.Options{Approve: func(context.Context, []awsteady.Change) error {
		asked++
		return nil
	}})
	require.NoError(tr.t, err)
	if tr.ChangesAgain == "" {
		writes := tr.Server.Calls().Writes().Operations()
		assert.Equal(tr.t, min(len(writes), 1), asked, "a second run asks exactly if it writes: %v", writes)
	}
}

func refuseApproval(tr *trial) {
	errRefused := errors.New("not today")
	before := tr.state()
	_, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{
		Approve: func(context.Context, []awsteady.Change) error { return errRefused },
	})
	require.ErrorIs(tr.t, err, errRefused)
	assert.Empty(tr.t, tr.Server.Calls().Writes().Operations())
	assert.Equal(tr.t, before, tr.state())
}

// finishDuringApproval has another Client do the whole job while the call waits for its answer.
func finishDuringApproval(tr *trial, ref *reference) {
	result, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{Approve: func(ctx context.Context, _ []awsteady.Change) error {
		_, err := tr.Call(ctx, awsteady.Options{})
		return err
	}})
	if !errors.Is(err, awsteady.ErrPlanChanged) && !errors.Is(err, awsteady.ErrAlreadyExists) {
		require.NoError(tr.t, err)
	}
	assert.NoError(tr.t, awsteady.Expect(ref.changes)(tr.t.Context(), result.changes), "only approved changes")
	tr.checkDone(ref, "on return")
}

// moveDuringApproval changes the state while the call waits for its answer, so that the approved plan will not do.
func moveDuringApproval(tr *trial) {
	if tr.Move == nil {
		return
	}
	var approved, needed []awsteady.Change
	_, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{Approve: func(ctx context.Context, changes []awsteady.Change) error {
		tr.Move()
		tr.kept = tr.unmentioned()
		dry, err := tr.Call(ctx, awsteady.Options{DryRun: true})
		approved, needed = changes, dry.changes
		return err
	}})
	require.Error(tr.t, awsteady.Expect(approved)(tr.t.Context(), needed), "the row's Move must change the plan")
	require.ErrorIs(tr.t, err, awsteady.ErrPlanChanged)

	left, err := tr.run(tr.t.Context(), tr.Again, awsteady.Options{DryRun: true})
	require.NoError(tr.t, err)
	for _, change := range needed {
		if awsteady.Expect(approved)(tr.t.Context(), []awsteady.Change{change}) != nil {
			assert.Contains(tr.t, left.changes, change, "it was not approved, so it is still to do")
		}
	}
}

// rerunSavedPlan cuts the call off at a write, and runs it again under the plan that was saved before the first run.
func rerunSavedPlan(tr *trial, ref *reference, p point) {
	saved, err := json.Marshal(ref.changes)
	require.NoError(tr.t, err)
	var reviewed []awsteady.Change
	require.NoError(tr.t, json.Unmarshal(saved, &reviewed))
	opts := awsteady.Options{Approve: awsteady.Expect(reviewed)}

	ctx, _ := tr.cancelAt(p, awstest.LoseReply)
	_, _ = tr.run(ctx, tr.Call, opts) // The cuts check how this run ends.
	tr.Server.ClearFaults()
	_, err = tr.run(tr.t.Context(), tr.Again, opts)
	require.NoError(tr.t, err)
	tr.checkDone(ref, "after the second run")
}
