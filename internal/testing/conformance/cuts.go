package conformance

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
)

const denied = "AccessDeniedException"

// checkCuts breaks each request of the call in each way.
func checkCuts(t *testing.T, ref *reference) {
	for _, p := range ref.points() {
		for _, world := range worldsFor(p) {
			name := p.String()
			if world.OtherWay {
				name += "/OtherWay"
			}
			ref.try(t, name+"/Denied", world, func(tr *trial) { cutByRefusal(tr, ref, p) })
			ref.try(t, name+"/Dropped", world, func(tr *trial) { cutInPassing(tr, ref, p, awstest.Drop) })
			ref.try(t, name+"/CancelledBefore", world, func(tr *trial) { cutByCancel(tr, ref, p, awstest.Drop) })
			if !p.IsWrite() {
				continue // A read is the same whether or not it was applied.
			}
			ref.try(t, name+"/ReplyLost", world, func(tr *trial) { cutInPassing(tr, ref, p, awstest.LoseReply) })
			ref.try(t, name+"/FailedAfter", world, func(tr *trial) { cutInPassing(tr, ref, p, awstest.FailAfter) })
			ref.try(t, name+"/CancelledAfter", world, func(tr *trial) { cutByCancel(tr, ref, p, awstest.LoseReply) })
		}
	}
}

// worldsFor adds the other way for writes, where most unknown facts are about a repeat.
func worldsFor(p point) []World {
	if p.IsWrite() {
		return []World{{}, {OtherWay: true}}
	}
	return []World{{}}
}

// cutInPassing checks that the call rides out one passing fault by itself.
func cutInPassing(tr *trial, ref *reference, p point, effect awstest.Effect) {
	tr.Server.Inject(awstest.Fault{Operation: p.Operation, Skip: p.nth, Effect: effect})
	result, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{})
	require.NoError(tr.t, err)
	tr.checkDone(ref, "on return")
	assert.Equal(tr.t, ref.changes, result.changes, "the uncut run's changes")
	if effect == awstest.Drop {
		tr.checkStarted(ref, "")
	} else {
		tr.checkStarted(ref, tr.RepeatsAfterLostReply)
	}
}

// cutByRefusal checks that a permanent error is not retried, and is told.
func cutByRefusal(tr *trial, ref *reference, p point) {
	tr.Server.Inject(awstest.Fault{Operation: p.Operation, Skip: p.nth, Code: denied, Message: "not for you"})
	result, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{})
	refused := tr.Server.Calls().Where(func(c awstest.Call) bool { return c.Code == denied })
	if err == nil {
		assert.Empty(tr.t, refused.Writes(), "success although a write was refused")
		tr.checkDone(ref, "on success")
		return
	}
	require.Len(tr.t, refused, 1, "%v", err)
	assert.Equal(tr.t, denied, retry.Code(err), "the SDK's error is in the chain of: %v", err)
	assert.ErrorContains(tr.t, err, "not for you")
	assert.False(tr.t, awsteady.Pending(err), "a refusal is a failure: %v", err)
	assert.Less(tr.t, time.Since(refused[0].Time), 2*time.Minute, "a permanent error ends the call")
	tr.checkResultBesideError(result)
	tr.finish(ref)
	tr.checkStarted(ref, tr.RepeatsAfterRerun)
}

// cancelAt returns a context that ends while one request is on the wire, as if the process had been killed then.
// cancelled is set to the time of that.
func (tr *trial) cancelAt(p point, effect awstest.Effect) (ctx context.Context, cancelled *time.Time) {
	ctx, cancel := context.WithCancel(tr.t.Context())
	tr.t.Cleanup(cancel)
	cancelled = new(time.Time)
	seen := 0
	tr.Server.Inject(awstest.Fault{Operation: p.Operation, Effect: effect, When: func(call awstest.Call) bool {
		if seen++; seen <= p.nth {
			return false
		}
		*cancelled = call.Time
		cancel()
		return true
	}})
	return ctx, cancelled
}

// cutByCancel checks that a cancelled call returns at once, and that a new Client finishes its job.
func cutByCancel(tr *trial, ref *reference, p point, effect awstest.Effect) {
	ctx, cancelled := tr.cancelAt(p, effect)
	result, err := tr.run(ctx, tr.Call, awsteady.Options{})
	if err == nil {
		tr.checkDone(ref, "on success")
		return
	}
	require.ErrorIs(tr.t, err, context.Canceled)
	assert.Less(tr.t, time.Since(*cancelled), time.Second, "a cancelled call returns at once")
	tr.checkResultBesideError(result)
	tr.finish(ref)
	tr.checkStarted(ref, tr.RepeatsAfterRerun)
}

func (tr *trial) checkResultBesideError(result Result) {
	tr.t.Helper()
	if len(tr.Server.Calls().Writes().Applied()) > 0 {
		assert.True(tr.t, result.returned, "a write landed, so a result goes beside the error")
	}
}

// checkStarted checks that no operation was started twice or, given an excuse, more than twice.
func (tr *trial) checkStarted(ref *reference, excuse string) {
	tr.t.Helper()
	limit := ref.started
	if excuse != "" {
		limit *= 2
	}
	assert.LessOrEqual(tr.t, tr.started(), limit, "operations started; requests: %v", tr.Server.Calls().Operations())
}
