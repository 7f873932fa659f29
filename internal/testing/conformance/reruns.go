package conformance

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
)

// A controller gives each pass less time than an operation takes, and comes back later.
const (
	passTime      = 5 * time.Second
	passInterval  = 10 * time.Second
	slowOperation = 8 * time.Second
	maxPasses     = 20
)

// checkReruns checks that one Client, which runs the call again and again with short deadlines, gets to an end.
func checkReruns(t *testing.T, ref *reference) {
	worlds := map[string]World{
		"BestGuess": {OperationTime: slowOperation},
		"OtherWay":  {OperationTime: slowOperation, OtherWay: true, ReadLag: 2 * time.Second},
	}
	for name, world := range worlds {
		ref.try(t, name+"/Succeeds", world, func(tr *trial) {
			require.NoError(tr.t, tr.requeue(tr.Connect()))
			tr.checkDone(ref, "on success")
			tr.checkStarted(ref, "")
		})
		if ref.started == 0 {
			continue
		}
		ref.try(t, name+"/Fails", world, func(tr *trial) {
			const reason = "no room for the role"
			require.NotNil(tr.t, tr.FailOperations, "the call starts operations, so the row must be able to fail them")
			tr.FailOperations(reason)
			assert.ErrorContains(tr.t, tr.requeue(tr.Connect()), reason)
			tr.kept = tr.unmentioned() // A failed operation may leave its mark on what it passed over.
		})
	}
	for _, p := range ref.points() {
		if !p.IsWrite() {
			continue
		}
		// The rerun comes at once, while reads do not yet show the write.
		ref.try(t, p.String()+"/CancelledAfter", World{ReadLag: 3 * time.Second}, func(tr *trial) {
			call := tr.Connect()
			ctx, _ := tr.cancelAt(p, awstest.LoseReply)
			if _, err := tr.run(ctx, call, awsteady.Options{}); err != nil {
				require.NoError(tr.t, tr.requeue(call))
			}
			tr.checkDone(ref, "on success")
			tr.checkStarted(ref, tr.RepeatsAfterLostReply+tr.RepeatsAfterRerun)
		})
	}
}

// requeue runs call as a controller would, for as long as it is pending, and returns how it ended.
func (tr *trial) requeue(call Call) (err error) {
	tr.t.Helper()
	for pass := range maxPasses {
		ctx, cancel := context.WithTimeout(tr.t.Context(), passTime)
		_, err = tr.run(ctx, call, awsteady.Options{})
		cancel()
		if tr.hasAgain && errors.Is(err, awsteady.ErrAlreadyExists) {
			call = tr.Again // A plain create may truly say that the name is taken by now.
			continue
		}
		if !awsteady.Pending(err) {
			return err
		}
		require.Less(tr.t, pass+1, maxPasses, "no end after %d operations; last: %v", tr.started(), err)
		time.Sleep(passInterval)
	}
	return err
}
