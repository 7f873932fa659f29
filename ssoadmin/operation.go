package ssoadmin

import (
	"cmp"
	"context"
	"errors"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin/internal/polltime"
	"github.com/awsteady/awsteady/ssoadmin/internal/window"
	"github.com/awsteady/awsteady/waiter"
)

const (
	// maxSubmits bounds the tries of an operation that ends FAILED for a reason that can pass.
	maxSubmits    = 3
	resubmitDelay = 2 * time.Second
	// usualPollDelay is the default of Wait.MinDelay. A caller who asks for less wants frequent polls, so the Client
	// does not time them by its earlier operations.
	usualPollDelay = 250 * time.Millisecond
	// shortWait is a Wait.Timeout so short that a poll could miss it by queueing in the slow lane.
	shortWait = time.Minute
)

// workQueue is what a Client knows of one kind of asynchronous work.
type workQueue struct {
	window *window.Window // bounds the operations that are outstanding
	timing polltime.Learner
	// conflictIsPushback says that AWS may answer one operation too many with a conflict, and not with a throttle.
	conflictIsPushback bool
}

// isPushback reports whether a refused submit may mean too much outstanding work. A
// conflict that repeats is more likely about its own set, and must not slow the others.
func (q *workQueue) isPushback(class, before retry.Class) bool {
	return class == retry.Throttled || (class == retry.Busy && before != retry.Busy && q.conflictIsPushback)
}

// progress is how far an operation has come.
type progress struct {
	id, reason string
	account    string // of an assignment
	status     types.StatusValues
}

func (p progress) ended() bool {
	return p.status == types.StatusValuesSucceeded || p.status == types.StatusValuesFailed
}

// check refuses a submit's reply that gives nothing to wait for.
func (p progress) check(operation string) error {
	if p.id == "" && !p.ended() {
		return missingMember(operation, "the request's ID")
	}
	return nil
}

func (p progress) waiterStatus() waiter.Status {
	status := waiter.Status{Name: string(p.status), FailureReason: p.reason}
	switch p.status {
	case types.StatusValuesSucceeded:
		status.State = waiter.Succeeded
	case types.StatusValuesFailed:
		status.State = waiter.Failed
	}
	return status
}

// operation is a provisioning, or the creation or deletion of an assignment.
type operation struct {
	name       string // as a [waiter.Operation] has it
	submitName string
	queue      *workQueue
	submit     func(context.Context) (progress, error)
	poll       func(ctx context.Context, id string, optFns ...func(*sdk.Options)) (progress, error)
	submitted  func(id string) // may be nil
}

// runOperation submits op and waits for its end, holding a place in its window all the while.
// If resume is not empty, it is the ID of a submission that has been made.
func (c call) runOperation(ctx context.Context, op operation, resume string) (id string, err error) {
	for submits := 1; ; submits++ {
		if submits == 1 && resume != "" {
			id, err = resume, c.await(ctx, op, progress{id: resume}, nil)
		} else {
			id, err = c.runOnce(ctx, op)
		}
		failed := failureOf(err)
		if failed == nil || !recognize(failed.FailureReason).resubmit || submits == maxSubmits {
			return id, err
		}
		c.Report(awsteady.Event{
			Kind: awsteady.EventRetry, Operation: op.submitName, Resource: c.set.String(), Status: failed.Status,
			Err: err,
		})
		pause := resubmitDelay * time.Duration(submits)
		if limit := c.Options.Retry.MaxDelay; limit > 0 {
			pause = min(pause, limit)
		}
		if cut := sleep.For(ctx, pause); cut != nil {
			return id, request.Reword(errors.Join(err, cut), err.Error()+"; not submitted again: "+cut.Error())
		}
	}
}

func (c call) runOnce(ctx context.Context, op operation) (string, error) {
	if err := c.Intend(); err != nil {
		return "", err
	}
	slot, err := c.enterWindow(ctx, op.queue.window)
	if err != nil {
		return "", err
	}
	defer slot.Leave()
	var first progress
	err = c.retryWrite(ctx, op.submitName, func(ctx context.Context, before *attempts) (err error) {
		if err := slot.Again(ctx); err != nil {
			return err
		}
		if first, err = op.submit(ctx); err != nil {
			slot.Refused(op.queue.isPushback(c.classify(err), c.classify(before.last)))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	slot.Accepted()
	if op.submitted != nil {
		op.submitted(first.id)
	}
	c.announce(ctx, op.name, first.id)
	if first.ended() || c.Options.Wait.MinDelay < usualPollDelay {
		return first.id, c.await(ctx, op, first, nil)
	}
	watch := op.queue.timing.Start()
	if err = c.await(ctx, op, first, watch); err != nil {
		watch.Abandon()
	}
	return first.id, err
}

// enterWindow waits until an operation may be submitted. It gives up when other calls have kept every item of this one
// out for the whole [call.queueLimit].
func (c call) enterWindow(ctx context.Context, w *window.Window) (*window.Slot, error) {
	limit := c.queueLimit(ctx)
	if limit == 0 {
		return w.Enter(ctx)
	}
	for {
		before := c.run.admitted.Load()
		limited, cancel := context.WithTimeout(ctx, limit)
		slot, err := w.Enter(limited)
		cancel()
		switch {
		case err == nil:
			c.run.admitted.Add(1)
			return slot, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case c.run.admitted.Load() == before:
			return nil, gaveUpQueueing(limit, "other calls of this Client have as many operations outstanding as AWS allows")
		}
	}
}

// announce tells the caller of an operation that the call has started or joined, with all that a wait for it needs.
func (c call) announce(ctx context.Context, name, id string) {
	if id != "" {
		c.Submitted(ctx, waiter.Operation{Name: name, ID: id, Resource: c.set.arn})
	}
}

// join waits for an operation that another call has submitted.
func (c call) join(ctx context.Context, op operation, id string) error {
	c.announce(ctx, op.name, id)
	return c.await(ctx, op, progress{id: id}, nil)
}

// await polls to the operation's end. A watch times the polls by how long earlier operations took. With none, they
// follow the waiter's own schedule.
func (c call) await(ctx context.Context, op operation, first progress, watch *polltime.Watch) error {
	name := waiter.Operation{Name: op.name, ID: first.id, Resource: c.set.arn}
	_, err := request.Wait(ctx, c.Call, name, func(ctx context.Context) (request.Poll[struct{}], error) {
		seen, err := first, error(nil)
		switch {
		case first.ended():
		case watch == nil:
			seen, err = op.poll(ctx, first.id)
		default:
			seen, err = c.pollInTime(ctx, op, first.id, watch)
		}
		return request.Poll[struct{}]{Status: seen.waiterStatus()}, err
	})
	if timeout := timeoutOf(err); timeout != nil {
		timeout.LastStatus = cmp.Or(timeout.LastStatus, string(first.status))
	}
	return err
}

// pollInTime polls when the operation should have ended. The poll takes the slow lane, unless other operations are
// waiting for its answer or the call has little time.
func (c call) pollInTime(ctx context.Context, op operation, id string, watch *polltime.Watch) (progress, error) {
	limits := c.Options.Wait
	maxPause := limits.MaxDelay
	if deadline, ok := ctx.Deadline(); ok {
		maxPause = min(maxPause, max(time.Until(deadline)/2, limits.MinDelay))
	}
	early, err := watch.Wait(ctx, maxPause)
	if err != nil {
		return progress{}, err
	}
	hurried := limits.Timeout > 0 && limits.Timeout < shortWait
	c.highPriority = early || hurried || op.queue.window.Contended()
	lane, err := c.enterLane(ctx)
	if err != nil {
		return progress{}, err
	}
	defer lane.leave()
	seen, err := op.poll(ctx, id, lane.sending)
	if seen.status == types.StatusValuesSucceeded {
		watch.Succeeded(lane.sent)
	} else if seen.status == types.StatusValuesInProgress || isNotFound(err) {
		watch.Pending(lane.sent)
	}
	return seen, err
}

func failureOf(err error) (failed *waiter.FailedError) {
	if err != nil {
		errors.As(err, &failed)
	}
	return failed
}

func timeoutOf(err error) (timeout *waiter.TimeoutError) {
	if err != nil {
		errors.As(err, &timeout)
	}
	return timeout
}

// verdictOf returns the status in which an operation ended, given the error of the wait for it, or "" if that is not known.
func verdictOf(err error) types.StatusValues {
	switch {
	case err == nil:
		return types.StatusValuesSucceeded
	case failureOf(err) != nil:
		return types.StatusValuesFailed
	}
	return ""
}

// statusUnreadable reports whether a wait ended with neither a verdict nor a timeout, as when AWS no longer knows the ID.
func statusUnreadable(err error) bool { return verdictOf(err) == "" && timeoutOf(err) == nil }
