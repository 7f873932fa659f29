package ssoadmin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/internal/writelog"
)

// unknownIDGrace is how long AWS may not know the ID of an operation that it has accepted.
const unknownIDGrace = 30 * time.Second

// assignmentWrite is a grant or a revocation that the Client has sent. Its ID is empty until AWS's reply has been seen,
// and its status until the operation's end has. If it ends with no status, its outcome will never be known.
type assignmentWrite struct {
	assignment Assignment // as it is compared
	way        direction
	progress
	// reported says that a call has returned its failure.
	reported bool
}

type loggedAssignment = *writelog.Write[assignmentWrite]

// leavesAssigned reports whether the assignment exists once the operation has ended.
func (w assignmentWrite) leavesAssigned() bool {
	if w.status == types.StatusValuesFailed {
		return w.way == revoke && !recognize(w.reason).absent
	}
	return w.way == grant
}

// ownWritesTo returns what the Client has sent about one assignment, oldest first.
func (c call) ownWritesTo(a Assignment) []loggedAssignment {
	return slices.DeleteFunc(c.own.assignments.Of(a.place()), func(write loggedAssignment) bool {
		return write.Value().assignment != a.key()
	})
}

func (c call) ownAssignmentsOfSet() []loggedAssignment {
	return c.own.assignments.Where(func(p place) bool { return p.set == c.set.arn })
}

// logAssignment remembers an operation that AWS has accepted. AWS runs one at a time on an assignment, so the Client's
// earlier ones have ended, and this one decides the outcome.
func (c call) logAssignment(a Assignment, way direction, id string) loggedAssignment {
	writes := c.ownWritesTo(a)
	if n := len(writes); n > 0 && id != "" && writes[n-1].Value().id == id {
		return writes[n-1]
	}
	latest := c.own.assignments.Begin(a.place(), assignmentWrite{assignment: a.key(), way: way, progress: progress{id: id}})
	for _, write := range writes {
		write.Forget()
	}
	return latest
}

// logAssignmentEnd records how a wait for the operation ended, if it brought AWS's verdict.
func logAssignmentEnd(write loggedAssignment, err error, reported bool) {
	seen := progress{status: verdictOf(err)}
	if failed := failureOf(err); failed != nil {
		seen.reason = failed.FailureReason
	}
	logAssignmentStatus(write, seen, reported)
}

func logAssignmentStatus(write loggedAssignment, seen progress, reported bool) {
	if !seen.ended() {
		return
	}
	w := write.Value()
	w.status, w.reason, w.reported = seen.status, seen.reason, reported
	write.Update(w)
	if seen.status == types.StatusValuesFailed {
		write.EndAndKeep(keepOperations)
	}
	write.End()
}

// expectedAssignments returns what a list must show of the given writes.
func expectedAssignments(writes []loggedAssignment) (expected []expectation[[]Assignment]) {
	for _, write := range writes {
		if w := write.Value(); w.ended() {
			expected = append(expected, expect(write, func(listed []Assignment) bool {
				_, present := w.assignment.findIn(listed)
				return present == w.leavesAssigned()
			}))
		}
	}
	return expected
}

// learnOutcome finds out what has become of a write that an earlier call left open. It must be called in the
// assignment's turn. If that cannot be read, the write stays open, and so counts as still running.
func (c call) learnOutcome(ctx context.Context, reads *assignmentReads, write loggedAssignment) {
	w := write.Value()
	if _, ended := write.Ended(); ended {
		return
	}
	c = c.forOptionalRead()
	if w.id == "" {
		running, err := reads.inProgress(ctx, c, w.way)
		if op := running[w.assignment]; op != nil {
			w.id = op.id
			write.Update(w)
		} else if err == nil {
			write.End() // It has ended, or it never landed.
		}
		return
	}
	seen, err := request.Retry(ctx, c.Call, w.way.describeName(), func(ctx context.Context) (progress, error) {
		return c.assignmentOperation(w.way).poll(ctx, w.id)
	})
	if isNotFound(err) && time.Since(write.Began()) > unknownIDGrace {
		write.End()
	}
	logAssignmentStatus(write, seen, false)
}

// listTrustedFrom returns when a list must have begun, to say anything about a write that has ended.
func listTrustedFrom(write loggedAssignment) time.Time {
	ended, ok := write.Ended()
	if ok && !write.Value().ended() {
		return ended.Add(readLag) // Nothing says what the list should show, so only time can.
	}
	return ended
}

// awaitOwnAssignments waits until the operations of the given directions that the Client has submitted for the set have
// ended. A failure is left for a rerun of its own call to report.
func (c call) awaitOwnAssignments(ctx context.Context, ways ...direction) error {
	for _, write := range c.ownAssignmentsOfSet() {
		if _, ended := write.Ended(); !ended && slices.Contains(ways, write.Value().way) {
			if err := c.awaitOwnAssignment(ctx, write.Value().assignment); err != nil {
				return fmt.Errorf("wait for this Client's operation on %s: %w", write.Value().assignment.grantee(), err)
			}
		}
	}
	return nil
}

func (c call) awaitOwnAssignment(ctx context.Context, a Assignment) error {
	release, err := c.takeTurn(ctx, a.turn())
	if err != nil {
		return err
	}
	defer release()
	for _, write := range c.ownWritesTo(a) {
		c.learnOutcome(ctx, newAssignmentReads(), write)
		if _, ended := write.Ended(); !ended && write.Value().id != "" {
			err := c.await(ctx, c.assignmentOperation(write.Value().way), progress{id: write.Value().id}, nil)
			if timeout := timeoutOf(err); timeout != nil {
				// The operation is not this call's, so its ID must not pass for one to resume.
				return cmp.Or(ctx.Err(), gaveUpQueueing(timeout.Elapsed, "it is still in progress"))
			}
			logAssignmentEnd(write, err, false)
		}
	}
	return ctx.Err()
}

// settleAssignments waits until the Client has no operation running on the set's assignments, and until a list of them
// can be trusted about those whose outcome is unknown.
func (c call) settleAssignments(ctx context.Context) error {
	if err := c.awaitOwnAssignments(ctx, grant, revoke); err != nil {
		return err
	}
	for _, write := range c.ownAssignmentsOfSet() {
		if err := sleep.For(ctx, time.Until(listTrustedFrom(write))); err != nil {
			return fmt.Errorf("%s: %w", errReadsLag.Error(), err)
		}
	}
	return nil
}
