package cognito

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/waiter"
)

// verify compares the state after a write with what was meant.
func (u *update[S, I]) verify(ctx context.Context, done outcome[S, I]) (*Result, error) {
	p, after := done.plan, done.after
	if after == nil {
		var err error
		if after, err = u.readBack(ctx, p); err != nil {
			u.remember(p)
			return u.result(p, nil), fmt.Errorf("AWS accepted the write, but it is not confirmed: %w", err)
		}
	}
	notTaken, moved := u.mismatch(p, after)
	if fromReply := done.after != nil && !done.late; fromReply && len(notTaken)+len(moved) > 0 {
		after = u.confirmByRead(ctx, p, after)
		notTaken, moved = u.mismatch(p, after)
	}
	if u.visible(p, notTaken) {
		u.remember(p)
	}
	lost, warnings := p.lostMembers(after)
	moved = append(moved, lost...)

	result := u.result(p, after)
	result.Warnings = append(result.Warnings, warnings...)
	if done.late {
		// In the pause before the retry, another writer is likelier than a side effect.
		for _, change := range u.changes(moved) {
			result.Warnings = append(result.Warnings, oneline.Escape(change.Path)+" moved while the write's reply was lost"+contrast(change))
		}
		return result, nil
	}
	if len(notTaken) == 0 && len(moved) == 0 {
		return result, nil
	}
	result.Changes = u.changes(slices.Concat(u.kind.diff(after.state, p.live, after.live), p.writeOnly, lost))
	return result, &MismatchError{NotTaken: u.changes(notTaken), Moved: u.changes(moved)}
}

// confirmByRead returns a read in place of a reply that is not as meant, since a reply may leave settings out.
func (u *update[S, I]) confirmByRead(ctx context.Context, p *plan[S, I], reply *snapshot[S, I]) *snapshot[S, I] {
	if seen, err := u.read(ctx); err == nil {
		if notTaken, _ := u.mismatch(p, seen); len(notTaken) == 0 {
			return seen
		}
	}
	return reply
}

// readBack reads until the write shows, or until no lag can explain its absence.
func (u *update[S, I]) readBack(ctx context.Context, p *plan[S, I]) (*snapshot[S, I], error) {
	written := time.Now()
	operation := waiter.Operation{Name: "read back", Resource: u.name}
	return request.Wait(ctx, u.Call, operation, func(ctx context.Context) (request.Poll[*snapshot[S, I]], error) {
		seen, err := u.read(ctx)
		poll := request.Poll[*snapshot[S, I]]{Value: seen, Status: waiter.Status{Name: "UNCHANGED"}}
		if err != nil {
			return poll, err
		}
		if notTaken, _ := u.mismatch(p, seen); len(notTaken) == 0 || u.visible(p, notTaken) {
			poll.Status = waiter.Status{State: waiter.Succeeded, Name: "UPDATED"}
		} else if time.Since(written) >= u.maxReadLag {
			poll.Status.State = waiter.Succeeded
		}
		return poll, nil
	})
}

// mismatch sorts the ways in which seen differs from what was meant by whether the edit touched them.
func (u *update[S, I]) mismatch(p *plan[S, I], seen *snapshot[S, I]) (notTaken, moved differences) {
	want := p.want
	if u.kind.acceptServerDefaults != nil {
		want = copyOf(want)
		u.kind.acceptServerDefaults(p, want, seen.live)
	}
	for _, d := range u.kind.diff(p.state, want, seen.live) {
		if slices.ContainsFunc(p.changed, d.Overlaps) {
			notTaken = append(notTaken, d)
		} else {
			moved = append(moved, d)
		}
	}
	return notTaken, moved
}

// visible reports whether any change that a read can show has taken.
func (u *update[S, I]) visible(p *plan[S, I], notTaken differences) bool {
	for _, d := range p.changed {
		if !slices.ContainsFunc(notTaken, d.Overlaps) && !slices.ContainsFunc(p.writeOnly, d.Overlaps) {
			return true
		}
	}
	return false
}

// landed reports whether seen shows every edit of a write whose reply was lost.
func (u *update[S, I]) landed(p *plan[S, I], seen *snapshot[S, I]) bool {
	notTaken, _ := u.mismatch(p, seen)
	return len(notTaken) == 0 && u.visible(p, nil)
}
