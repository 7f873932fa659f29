package stackset

import (
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// written is what the Client remembers of an operation, from before its request is sent. Its entry in the log stays
// open until a call has returned its outcome, so that a rerun finds it even if it ended meanwhile.
// Calls share these values, and so replace them and never change them.
type written struct {
	plan.Operation
	request [sha256.Size]byte
	// sending means that the request is being sent, and sentAt is when that last ended.
	sending bool
	sentAt  time.Time
	endedAt time.Time // zero until it is seen to have ended
	// unverifiable means that its replies had no details, as an emulator's have not, so no read could be held to them.
	unverifiable bool
}

type logEntry = writelog.Write[*written]

func amend(entry *logEntry, change func(*written)) {
	w := *entry.Value()
	change(&w)
	entry.Update(&w)
}

func noteEnd(entry *logEntry, op *types.StackSetOperation) {
	amend(entry, func(w *written) {
		if w.endedAt.IsZero() {
			w.endedAt, w.unverifiable = endOf(op), op.StatusDetails == nil
		}
	})
}

// endOf returns when an ended operation did so. AWS's clock may be ahead of ours.
func endOf(op *types.StackSetOperation) time.Time {
	if now := time.Now(); op.EndTimestamp == nil || op.EndTimestamp.After(now) {
		return now
	}
	return *op.EndTimestamp
}

// closeLog notes that the call has returned the outcome of its operations. One that is still running stays open.
func (c *call) closeLog() {
	for _, entry := range c.tracked {
		if !entry.Value().endedAt.IsZero() {
			entry.End()
		}
	}
}

// forgetSet is for a set that has been deleted. A new one of the same name has none of its operations.
func (c *call) forgetSet() {
	for _, entry := range c.log.Of(c.name) {
		entry.Forget()
	}
}

func (c *call) seenToEnd(id string) bool {
	return slices.ContainsFunc(c.log.Of(c.name), func(entry *logEntry) bool {
		w := entry.Value()
		return w.ID == id && !w.endedAt.IsZero()
	})
}

// lookUp describes a logged operation, and notes its end. If AWS does not have it, its request may still be on its way,
// so that is a busy error at first. Later it is forgotten, and lookUp returns nil.
func (c *call) lookUp(ctx context.Context, entry *logEntry) (*types.StackSetOperation, error) {
	w := entry.Value()
	seen, err := c.findOperation(ctx, w.ID)
	switch {
	case seen != nil && ended(seen.Status):
		noteEnd(entry, seen)
	case seen != nil, err != nil && !isMissing(err):
	case err == nil && (w.sending || time.Since(w.sentAt) < readLag):
		return nil, c.busyWith(w.ID)
	default:
		entry.Forget()
		return nil, nil
	}
	return seen, err
}

// ownRunning returns the Client's operations on the set that are under way.
func (c *call) ownRunning(ctx context.Context) ([]runningOperation, error) {
	var running []runningOperation
	for _, entry := range c.log.Of(c.name) {
		// A request of this call whose reply was lost is sent again under the same ID.
		if w := entry.Value(); w.endedAt.IsZero() && !slices.Contains(c.tracked, entry) {
			seen, err := c.lookUp(ctx, entry)
			if err != nil {
				return nil, err
			}
			if seen != nil && !ended(seen.Status) {
				running = append(running, runningOperation{w.ID, w.Step.Action})
			}
		}
	}
	return running, nil
}

// awaitOwnOperations waits until none of the Client's operations on the set is under way.
func (c *call) awaitOwnOperations(ctx context.Context) error {
	_, err := request.Retry(ctx, c.WhileBusy(), "wait for stack set", func(context.Context) (struct{}, error) {
		running, err := c.ownRunning(ctx)
		if len(running) > 0 {
			err = c.busyWith(running[0].id)
		}
		return struct{}{}, err
	})
	return err
}
