package cognito

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// confirm finds out, still in the pool's turn, what a write that AWS accepted has left.
func (l *loop[S, I]) confirm(ctx context.Context, write *sent[S, I]) error {
	p := write.plan
	l.result.Created = l.result.Created || p.action == creates
	if write.after != nil && write.source == fromReply && !l.asMeant(p, write.after) {
		write.after = l.confirmByRead(ctx, p, write.after)
	}
	l.logOutcome(write.logged, write.after)
	if l.kind.phase != nil {
		l.Submitted(ctx, l.operation(p.action.String()))
	}
	if err := l.readBack(ctx, write); err != nil {
		return fmt.Errorf("AWS accepted the write, but it is not confirmed: %w", err)
	}
	if p.action == creates && l.name != "" {
		return l.confirmName(ctx)
	}
	return nil
}

// confirmByRead returns a read in place of a reply that is not as meant, since a reply may leave settings out.
func (l *loop[S, I]) confirmByRead(ctx context.Context, p *plan[S, I], reply *snapshot[S, I]) *snapshot[S, I] {
	if seen, err := l.read(ctx); err == nil {
		if notTaken, _ := l.mismatch(p, seen); len(notTaken) == 0 {
			return seen
		}
	}
	return reply
}

// readBack reads until a write shows, or until no lag can explain its absence.
//
// The reply to an update is enough for this Client, which remembers it. Another process does not, so reads must
// show the write before Lock lets that process in, and before anyone is told that a resource exists or is gone.
func (l *loop[S, I]) readBack(ctx context.Context, write *sent[S, I]) error {
	p := write.plan
	if write.source == fromLateRead || write.after != nil && p.action == updates && l.lock == nil {
		return nil
	}
	seen, err := l.poll(ctx, l.Call, l.operation("read back"), func(seen *snapshot[S, I]) waiter.Status {
		gone := seen == nil || seen.phase == deleting
		if p.action == creates && gone || p.action == deletes && !gone {
			return waiter.Status{Name: "UNCHANGED"}
		}
		return waiter.Status{State: waiter.Succeeded, Name: "UPDATED"}
	})
	switch {
	case err != nil:
		return err
	case seen == nil && p.action == updates:
		return errDeletedMeanwhile
	case write.after == nil || seen != nil && !l.asMeant(p, write.after) && l.asMeant(p, seen):
		write.after, write.source = seen, fromRead
		if seen != nil && !seen.phase.busy() {
			l.logOutcome(write.logged, seen)
		}
	}
	return nil
}

// confirmName waits until the list shows a new resource, so that no rerun can miss it and make a second.
// It fails if another process has made one of the same name meanwhile.
func (l *loop[S, I]) confirmName(ctx context.Context) error {
	ids, err := request.Wait(ctx, l.Call, l.operation("list"), func(ctx context.Context) (request.Poll[[]string], error) {
		ids, err := l.kind.find(ctx, l.call, l.name)
		if slices.Contains(ids, l.id) {
			return request.Poll[[]string]{Value: ids, Status: waiter.Status{State: waiter.Succeeded, Name: "LISTED"}}, nil
		}
		return request.Poll[[]string]{Status: waiter.Status{Name: "UNLISTED"}}, ignoreStale(err)
	})
	switch {
	case err != nil:
		return fmt.Errorf("AWS created %s, but the list does not confirm it: %w", l.id, err)
	case len(ids) > 1:
		return fmt.Errorf("this call created %s while another created its like: %w", l.id, l.sharedName(ids))
	}
	return nil
}

// mustWaitFor reports whether earlier work on the resource has to end before the plan is sent. So it is too if an
// earlier run sent the same plan, which has failed unseen: sending it again at once would never tell the caller.
func (l *loop[S, I]) mustWaitFor(seen *snapshot[S, I], p *plan[S, I]) bool {
	if seen == nil || seen.phase != failed {
		return seen != nil && seen.phase.busy()
	}
	return slices.ContainsFunc(l.runningWrites(), func(logged *loggedWrite) bool {
		earlier := logged.Value().plan.(*plan[S, I])
		if earlier.action == deletes || p.action == deletes {
			return earlier.action == p.action
		}
		return len(l.kind.diff(p.state, earlier.want, p.want)) == 0
	})
}

// wait follows AWS's work on the resource to its end, whichever call began it. It holds neither the turn nor the Lock.
func (l *loop[S, I]) wait(ctx context.Context, done *outcome[S, I]) (err error) {
	if l.kind.phase == nil {
		return nil
	}
	if done.after != nil && done.after.phase != ready {
		name := "wait for"
		if done.wrote {
			name = done.plan.action.String()
		} else if done.after.phase.busy() {
			l.Submitted(ctx, l.operation(name))
		}
		done.after, err = l.poll(ctx, l.withLongWait(ctx), l.operation(name), l.progress)
	}
	if err == nil || errors.As(err, new(*waiter.FailedError)) {
		for _, logged := range l.runningWrites() {
			write := logged.Value()
			write.running = false
			logged.Update(write)
		}
	}
	switch {
	case err != nil || done.plan == nil:
	case l.desired.absent && done.after != nil:
		return fmt.Errorf("its delete ended, and it is still there with the status %s", done.after.status)
	case !l.desired.absent && done.after == nil:
		return errDeletedMeanwhile
	}
	return err
}

// progress says whether AWS has finished with the resource. The failure of other work does not stop a delete.
func (l *loop[S, I]) progress(seen *snapshot[S, I]) waiter.Status {
	isDelete := func(logged *loggedWrite) bool { return logged.Value().action == deletes }
	switch {
	case seen == nil:
		return waiter.Status{State: waiter.Succeeded, Name: "DELETED"}
	case seen.phase.busy():
		return waiter.Status{Name: seen.status}
	case seen.phase == failed && (!l.desired.absent || slices.ContainsFunc(l.runningWrites(), isDelete)):
		const reason = "AWS gives no reason; check its settings, then change or delete it"
		return waiter.Status{State: waiter.Failed, Name: seen.status, FailureReason: reason}
	}
	return waiter.Status{State: waiter.Succeeded, Name: seen.status}
}

// withLongWait returns the call with the default timeout for AWS's own work in place of that for a read-back.
func (c *call) withLongWait(ctx context.Context) *request.Call[sdkOptions] {
	long := *c.Call
	if _, bounded := ctx.Deadline(); long.Options.Wait.Timeout <= 0 && !bounded {
		long.Options.Wait.Timeout = defaultDomainTimeout
	}
	return &long
}

func (l *loop[S, I]) operation(verb string) waiter.Operation {
	op := waiter.Operation{Name: verb, Resource: l.label}
	if l.kind.phase != nil {
		op.ID = l.id // AWS has no other ID for the work.
	}
	return op
}

// poll reads the resource until status ends the wait. status gets nil for a resource that is missing, and no stale read.
func (l *loop[S, I]) poll(
	ctx context.Context, c *request.Call[sdkOptions], op waiter.Operation, status func(*snapshot[S, I]) waiter.Status,
) (*snapshot[S, I], error) {
	return request.Wait(ctx, c, op, func(ctx context.Context) (request.Poll[*snapshot[S, I]], error) {
		seen, err := l.readFresh(ctx)
		if err != nil && !isMissing(err) {
			return request.Poll[*snapshot[S, I]]{Status: waiter.Status{Name: "UNCHANGED"}}, ignoreStale(err)
		}
		return request.Poll[*snapshot[S, I]]{Value: seen, Status: status(seen)}, nil
	})
}

func ignoreStale(err error) error {
	if errors.Is(err, errStale) {
		return nil
	}
	return err
}

// watch reads the resource for the time of Settle. If another process undoes an edit, it returns which.
func (l *loop[S, I]) watch(ctx context.Context, p *plan[S, I]) (undone, err error) {
	if l.settle <= 0 || len(l.edited) == 0 {
		return nil, nil
	}
	until := time.Now().Add(l.settle)
	for last := false; !last; {
		// Writers that undid each other would do so again if they all looked at the same moment.
		pause := l.settle/24 + rand.N(l.settle/12+1) //nolint:gosec // It is only jitter.
		if err := sleep.For(ctx, min(pause, time.Until(until))); err != nil {
			return nil, fmt.Errorf("the edit is written, but has not settled: %w", err)
		}
		// A throttled read can outlast the whole watch, so the last one must begin after the time is up.
		last = !time.Now().Before(until)
		seen, err := request.Retry(ctx, l.Call, "watch "+l.kind.noun, l.readFresh)
		if isMissing(err) {
			return retry.Mark(errors.New("another process keeps deleting it"), retry.Busy), nil
		}
		if err != nil {
			return nil, fmt.Errorf("the edit is written, but has not settled: %w", err)
		}
		if lost, _ := l.compare(p, seen).split(l.edited); len(lost) > 0 {
			err := fmt.Errorf("the edit does not hold: %w", &MismatchError{NotTaken: l.changes(lost)})
			return retry.Mark(err, retry.Busy), nil
		}
		l.kind.store(l.result, seen.state)
	}
	return nil, nil
}
