package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/retry"
)

const (
	// readLag is how long a read may fail to show a write.
	readLag = 10 * time.Second
	// staleLag is how long AWS's list of stale accounts may fail to show one.
	staleLag = 5 * time.Minute
	// keepOperations is how long an operation is remembered after the last news of it, for a rerun to find.
	keepOperations = time.Hour
	// rereadDelay is the pause before a read that lags is made again.
	rereadDelay = 500 * time.Millisecond
)

var errReadsLag = errors.New("AWS's reads do not yet show an earlier write of this Client")

// ownWrites is what a Client remembers of its writes, so that no later call plans as if one had not been sent.
type ownWrites struct {
	existence     *writelog.Log[string, existenceWrite] // by instance
	fields        *writelog.Log[setPart, fieldWrite]
	provisionings *writelog.Log[string, provisioningWrite] // by set
	assignments   *writelog.Log[place, assignmentWrite]
	unfinished    *writelog.Log[workKey, work]
}

func newOwnWrites() ownWrites {
	return ownWrites{
		existence:     writelog.New[string, existenceWrite](keepOperations, readLag),
		fields:        writelog.New[setPart, fieldWrite](keepOperations, readLag),
		provisionings: writelog.New[string, provisioningWrite](keepOperations, keepOperations),
		assignments:   writelog.New[place, assignmentWrite](keepOperations, readLag),
		unfinished:    writelog.New[workKey, work](keepOperations, 0),
	}
}

// forgetBefore forgets the writes that came before latest, which has made them irrelevant.
func forgetBefore[V any](writes []*writelog.Write[V], latest *writelog.Write[V]) {
	for _, write := range writes[:max(slices.Index(writes, latest), 0)] {
		write.Forget()
	}
}

// expectation is something that a read of type S must show, unless the read begins after until.
type expectation[S any] struct {
	until   time.Time
	shownBy func(S) bool
}

// expect returns the expectation that follows from a write. One that has not ended need not show yet.
func expect[V, S any](write *writelog.Write[V], shownBy func(S) bool) expectation[S] {
	ended, _ := write.Ended()
	return expectation[S]{until: ended.Add(readLag), shownBy: shownBy}
}

// readCurrent reads until the answer meets every expectation. An expectation runs out, because another process may
// have undone the write. If the call's own time runs out first, the answer is an error and never the old state.
func readCurrent[S any](ctx context.Context, c call, expected []expectation[S], read func() (S, error)) (S, error) {
	start := time.Now()
	for reads := 1; ; reads++ {
		began := time.Now()
		answer, err := read()
		unmet := func(e expectation[S]) bool { return began.Before(e.until) && !e.shownBy(answer) }
		if err != nil || !slices.ContainsFunc(expected, unmet) {
			return answer, err
		}
		if elapsed := time.Since(start); elapsed >= c.Options.Retry.Timeout {
			return answer, &retry.ExhaustedError{Attempts: reads, Elapsed: elapsed, Err: retry.Mark(errReadsLag, retry.Busy)}
		}
		if err := sleep.For(ctx, rereadDelay); err != nil {
			return answer, fmt.Errorf("%s: %w", errReadsLag.Error(), err)
		}
	}
}
