package cognito

import (
	"context"
	"fmt"
	"slices"

	"github.com/awsteady/awsteady/internal/request"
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
