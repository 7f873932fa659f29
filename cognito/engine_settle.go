package cognito

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
)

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
