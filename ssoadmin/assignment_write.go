package ssoadmin

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
)

// assigner creates or removes one assignment of a batch.
type assigner struct {
	call
	batchReads *batchReads
	item       Assignment // once listed, as AWS spells it
	way        direction
	result     Result
	// overtaken says that the list showed the item as done while the opposite was in progress.
	overtaken bool
	// precaution says that a removal is sent only because operations in progress could not be read.
	precaution bool
}

// unconfirmedOperation is an operation on an assignment that this Client did not see succeed.
type unconfirmedOperation struct {
	way    direction
	failed bool
}

func (a *assigner) converge(ctx context.Context) error {
	release, err := a.takeTurn(ctx, a.item.PermissionSetARN+a.item.grantee())
	if err != nil {
		return err
	}
	defer release()

	done, resume, err := a.inspect(ctx)
	if err == nil && !done {
		err = a.Intend(a.way.change(a.item))
	}
	if err == nil && !done && !a.dryRun() {
		err = a.change(ctx, resume)
	}
	if a.way == revoke && errors.Is(err, awsteady.ErrNotFound) {
		a.result.Warnings = append(a.result.Warnings, "the permission set "+a.set.arn+" does not exist")
		return nil
	}
	if err == nil && !done && !a.precaution {
		a.result.Changes = []awsteady.Change{a.way.change(a.item)}
	}
	return err
}

// inspect reports whether the item is done already, or the ID of an operation that is doing it.
func (a *assigner) inspect(ctx context.Context) (done bool, resume string, err error) {
	listed, err := a.batchReads.listing(ctx, a.call, a.item.AccountID)
	if err != nil {
		return false, "", err
	}
	if done, err = a.shownDone(ctx, listed.assignments); err != nil || !done {
		return false, "", err
	}
	if last, ok := a.unconfirmed.Get(a.item.key()); ok && (last.failed || last.way != a.way) {
		a.overtaken = true // It may have ended too lately for the list, or half done.
		return false, "", nil
	}
	// A list cannot tell an assignment that is in force from one that is on its way in or out.
	running, err := a.batchReads.running(ctx, a.call)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return false, "", err
	case a.way == revoke:
		a.precaution = true // A grant may be on its way, and AWS answers a removal that meets one with a conflict.
		return false, "", nil
	default:
		a.result.Warnings = append(a.result.Warnings, "not checked for an operation still in progress: "+err.Error())
		return true, "", nil
	}
	if op, ok := running[a.item.key()]; ok {
		if op.way == a.way {
			return false, op.id, nil
		}
		a.overtaken = true
		return false, "", nil
	}
	if !listed.afterRunning {
		// An operation may have ended between the two reads.
		return a.inspect(ctx)
	}
	return true, "", nil
}

// shownDone reads the item's state from a list. One that does not yet show this
// Client's own change is read again, until it does or the change is too old to be lagging.
func (a *assigner) shownDone(ctx context.Context, listed []Assignment) (bool, error) {
	for {
		present := a.in(listed)
		if assigned, known := a.assigned.Get(a.item.key()); !known || assigned == present {
			return present == (a.way == grant), nil
		}
		err := sleep.For(ctx, rereadDelay)
		if err == nil {
			listed, err = paging.Collect(a.assignmentsIn(ctx, a.item.AccountID))
		}
		if err != nil {
			return false, err
		}
	}
}

func (a *assigner) in(listed []Assignment) bool {
	i := slices.IndexFunc(listed, func(other Assignment) bool { return other.key() == a.item.key() })
	if i >= 0 {
		a.item = listed[i]
	}
	return i >= 0
}

// listedDone reads whether the item is as wanted.
func (a *assigner) listedDone(ctx context.Context) (bool, error) {
	listed, err := paging.Collect(a.withHighPriority().assignmentsIn(ctx, a.item.AccountID))
	return err == nil && a.in(listed) == (a.way == grant), err
}

func (a *assigner) change(ctx context.Context, resume string) (err error) {
	op := a.assignmentOperation(a.way)
	op.submit = a.submit
	op.submitted = func(id string) { a.batchReads.started(id, a.item.key()) }
	a.announce(ctx, op.name, resume)
	a.result.RequestID, err = a.run(ctx, op, resume)
	// AWS also answers the removal of what is gone with FAILED.
	if a.way == revoke && failureOf(err) != nil && a.isGone(ctx) {
		err = nil
	}
	switch {
	case err == nil:
		a.assigned.Put(a.item.key(), a.way == grant)
		a.unconfirmed.Delete(a.item.key())
	case a.Wrote() || resume != "":
		a.unconfirmed.Put(a.item.key(), unconfirmedOperation{way: a.way, failed: failureOf(err) != nil})
	case isDenied(err) && a.result.RequestID == "":
		return withSentence(err, deniedAssignmentHint)
	}
	return err
}

// isGone reports whether the assignment is seen to be gone, allowing a little for a list that lags.
func (a *assigner) isGone(ctx context.Context) bool {
	for _, pause := range []time.Duration{0, rereadDelay, 3 * rereadDelay, 7 * rereadDelay} {
		if sleep.For(ctx, pause) != nil {
			return false
		}
		if gone, err := a.listedDone(ctx); gone || err != nil {
			return gone
		}
	}
	return false
}

func (a *assigner) submit(ctx context.Context, before *attempts) (progress, error) {
	first, err := a.sendAssignment(ctx, a.way, a.item)
	if err == nil {
		err = first.check(a.way.submitName())
	}
	switch {
	case before.note(err) == nil:
		return first, nil
	case isNotFound(err) && a.way == revoke && a.isGone(ctx):
		return progress{status: types.StatusValuesSucceeded}, nil
	case a.classify(err) == retry.Busy || request.Uncertain(err):
		return a.findSubmitted(ctx, err)
	}
	return first, a.resolveNotFound(ctx, err)
}

// findSubmitted decides a conflict or a lost reply. The request has no token, so
// it looks for the same operation in progress, to join, and then for its effect.
func (a *assigner) findSubmitted(ctx context.Context, failure error) (progress, error) {
	running, err := a.batchReads.inProgress(ctx, a.call, a.way)
	if op, ok := running[a.item.key()]; ok {
		return progress{id: op.id, status: types.StatusValuesInProgress}, nil
	}
	// A conflict is never "already done", and a list proves nothing while the opposite is at work.
	if err != nil || !request.Uncertain(failure) || a.contested(ctx) {
		return progress{}, failure
	}
	switch done, err := a.listedDone(ctx); {
	case err != nil:
		return progress{}, afterFailure(err, failure)
	case done:
		return progress{status: types.StatusValuesSucceeded}, nil
	}
	return progress{}, failure
}

// contested reports whether the opposite operation was, or may be, in progress.
func (a *assigner) contested(ctx context.Context) bool {
	if a.overtaken {
		return true
	}
	running, err := a.batchReads.inProgress(ctx, a.call, !a.way)
	_, found := running[a.item.key()]
	return found || err != nil
}
