package polltime_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/ssoadmin/internal/polltime"
)

const maxPause = 15 * time.Second

// watch polls one operation of the given length to its end.
func watch(t *testing.T, l *polltime.Learner, length time.Duration) (polls int, late time.Duration) {
	w, start := l.Start(), time.Now()
	for ; ; time.Sleep(max(250*time.Millisecond, time.Since(start)/8)) {
		_, err := w.Wait(t.Context(), maxPause)
		assert.NoError(t, err)
		polls++
		if late = time.Since(start) - length; late >= 0 {
			w.Succeeded(time.Now())
			return polls, late
		}
		w.Pending(time.Now())
	}
}

// stream starts n operations 100 ms apart, and returns their polls and the worst lateness.
func stream(t *testing.T, l *polltime.Learner, n int, length time.Duration) (polls int, worst time.Duration) {
	var (
		mu  sync.Mutex
		all sync.WaitGroup
	)
	for range n {
		all.Go(func() {
			own, late := watch(t, l, length)
			mu.Lock()
			defer mu.Unlock()
			polls, worst = polls+own, max(worst, late)
		})
		time.Sleep(100 * time.Millisecond)
	}
	all.Wait()
	return polls, worst
}

func TestMostOperationsArePolledOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		polls, late := stream(t, &polltime.Learner{}, 100, 2*time.Second)
		assert.LessOrEqual(t, polls, 120)
		assert.Less(t, late, 500*time.Millisecond)
	})
}

func TestItRelearnsBothWays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &polltime.Learner{}
		for _, length := range []time.Duration{2 * time.Second, 10 * time.Second, time.Second} {
			stream(t, l, 100, length)
			polls, late := stream(t, l, 100, length)
			assert.LessOrEqual(t, polls, 125, length)
			assert.Less(t, late, length/6+400*time.Millisecond, length)
		}
	})
}

func TestOneSlowOperationDoesNotMakeTheNextLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &polltime.Learner{}
		watch(t, l, 2*time.Second)
		watch(t, l, 10*time.Minute)
		_, late := watch(t, l, 2*time.Second)
		assert.Less(t, late, 2*time.Second)
	})
}

func TestAnAbandonedScoutIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &polltime.Learner{}
		scout := l.Start()
		time.Sleep(time.Minute)
		scout.Pending(time.Now())
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := l.Start().Wait(ctx, maxPause)
		require.ErrorIs(t, err, context.DeadlineExceeded, "a young operation leaves the looking to the scout")

		scout.Abandon()
		_, late := watch(t, l, time.Second)
		assert.Less(t, late, 300*time.Millisecond)
	})
}
