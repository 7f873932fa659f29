package cognito

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/waiter"
)

// mustWaitFor reports whether the call has to see earlier work on the resource end before it sends the plan.
//
// That is so while AWS is still busy. It is also so if an earlier run sent the same plan, ran out of time and never saw
// it fail. A caller with short deadlines would otherwise send the plan for ever, and never learn of the failure.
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
func (l *loop[S, I]) withLongWait(ctx context.Context) *request.Call[sdkOptions] {
	long := *l.Call
	if _, bounded := ctx.Deadline(); long.Options.Wait.Timeout <= 0 && !bounded {
		long.Options.Wait.Timeout = l.kind.phaseTimeout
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
