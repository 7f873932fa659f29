package ssoadmin

import (
	"cmp"
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
)

// assigner brings one assignment of a batch into force, or out of it.
type assigner struct {
	call
	reads *assignmentReads
	item  *assignmentItem
}

// converge reads, plans and writes, as the Client's only call at work on the assignment.
func (a assigner) converge(ctx context.Context) error {
	release, err := a.takeTurn(ctx, a.item.turn())
	if err != nil {
		return err
	}
	defer release()
	live, err := a.readAssignment(ctx, a.reads, a.item)
	if err != nil {
		return err
	}
	step := planAssignment(a.item.way, live)
	if !step.writes() {
		return nil
	}
	var changes []awsteady.Change
	if step.changes {
		changes = append(changes, cmp.Or(a.item.change, a.item.way.change(a.item.Assignment)))
	}
	if err := a.Intend(changes...); err != nil {
		return err
	}
	if !a.dryRun() {
		if err := a.write(ctx, step); err != nil {
			return err
		}
	}
	a.item.result.Changes = changes
	return nil
}

// write submits the operation or joins it, and waits for its end.
func (a assigner) write(ctx context.Context, step assignmentStep) (err error) {
	var logged loggedAssignment
	result, op := &a.item.result, a.assignmentOperation(a.item.way)
	op.submit = a.submit
	op.submitted = func(id string) {
		logged = a.logAssignment(a.item.Assignment, a.item.way, id)
		a.reads.subjects.put(id, a.item.key()) // This spares a request to learn what the operation is about.
	}
	if step.join != nil {
		result.RequestID = step.join.id
		op.submitted(step.join.id)
		a.announce(ctx, op.name, step.join.id)
	}
	if step.join != nil && step.join.own {
		// A failure is reported and not submitted again, since a rerun may be too short to see the end of the next try.
		err = a.await(ctx, op, progress{id: result.RequestID}, nil)
	} else {
		result.RequestID, err = a.runOperation(ctx, op, result.RequestID)
	}

	if failed := failureOf(err); failed != nil && a.item.way == revoke {
		err = a.unlessGone(ctx, err, recognize(failed.FailureReason).absent)
	}
	if logged != nil {
		logAssignmentEnd(logged, err, true)
	} else if isDenied(err) {
		return withSentence(err, deniedAssignmentHint)
	}
	return err
}

// unlessGone returns the failure of a revocation, or nil if the assignment is gone all the same. saidAbsent says that
// AWS gave the assignment's absence as its reason.
func (a assigner) unlessGone(ctx context.Context, failure error, saidAbsent bool) error {
	if !saidAbsent {
		// A list may drop an assignment as soon as its removal begins, and lag behind the failure that brings it back.
		if sleep.For(ctx, readLag) == nil {
			if gone, _ := a.listedAsWanted(ctx); gone {
				return nil
			}
		}
		return failure
	}
	expected := []expectation[bool]{{until: time.Now().Add(readLag), shownBy: func(gone bool) bool { return gone }}}
	switch gone, err := readCurrent(ctx, a.call, expected, func() (bool, error) { return a.listedAsWanted(ctx) }); {
	case err != nil:
		return afterFailure(err, failure)
	case gone:
		return nil
	}
	return failure
}

// listedAsWanted reads whether AWS's list has the item as it is wanted.
func (a assigner) listedAsWanted(ctx context.Context) (bool, error) {
	listed, err := a.withHighPriority().listAssignmentsIn(ctx, a.item.AccountID)
	_, present := a.item.findIn(listed)
	return err == nil && present == (a.item.way == grant), err
}

// submit makes one try at starting the operation.
func (a assigner) submit(ctx context.Context) (progress, error) {
	way := a.item.way
	sent := a.own.assignments.Begin(a.item.place(), assignmentWrite{assignment: a.item.key(), way: way})
	first, err := a.sendAssignment(ctx, way, a.item.Assignment)
	if err == nil {
		err = first.check(way.submitName())
	}
	switch {
	case err == nil:
		return first, nil
	case request.Uncertain(err):
		return a.findSubmitted(ctx, err)
	}
	sent.Forget()
	switch {
	case a.classify(err) == retry.Busy:
		return a.findSubmitted(ctx, err)
	case isNotFound(err) && way == revoke:
		return progress{status: types.StatusValuesSucceeded}, a.resolveNotFound(ctx, a.unlessGone(ctx, err, true))
	}
	return first, a.resolveNotFound(ctx, err)
}

// findSubmitted decides a conflict or a lost reply. The request has no token, so it looks for the same operation in
// progress, to join, and then for its effect.
func (a assigner) findSubmitted(ctx context.Context, failure error) (progress, error) {
	running, err := a.reads.inProgress(ctx, a.call, a.item.way)
	if op := running[a.item.key()]; op != nil {
		return progress{id: op.id, status: types.StatusValuesInProgress}, nil
	}
	// A conflict is never "already done", and a list proves nothing while the opposite is at work.
	if err != nil || !request.Uncertain(failure) {
		return progress{}, failure
	}
	if running, err = a.reads.inProgress(ctx, a.call, !a.item.way); err != nil || running[a.item.key()] != nil {
		return progress{}, failure
	}
	// An operation has just ended, perhaps in failure, and a list that lags may show the state from before or during it.
	for _, pause := range []time.Duration{0, readLag} {
		if err := sleep.For(ctx, pause); err != nil {
			return progress{}, afterFailure(err, failure)
		}
		if done, err := a.listedAsWanted(ctx); err != nil {
			return progress{}, afterFailure(err, failure)
		} else if !done {
			return progress{}, failure
		}
	}
	return progress{status: types.StatusValuesSucceeded}, nil
}
