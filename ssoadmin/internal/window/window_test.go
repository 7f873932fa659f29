package window_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/ssoadmin/internal/window"
)

// service takes operations of two seconds, up to a limit.
type service struct {
	mu                            sync.Mutex
	limit, running, most, refused int
}

func (s *service) submit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running >= s.limit {
		s.refused++
		return false
	}
	s.running++
	s.most = max(s.most, s.running)
	return true
}

// run sends n operations through w, and returns how long they took.
func (s *service) run(t *testing.T, w *window.Window, n int) time.Duration {
	start := time.Now()
	var all sync.WaitGroup
	for range n {
		all.Go(func() {
			slot, err := w.Enter(t.Context())
			if !assert.NoError(t, err) {
				return
			}
			defer slot.Leave()
			for time.Sleep(100 * time.Millisecond); !s.submit(); time.Sleep(100 * time.Millisecond) {
				slot.Refused(true)
				assert.NoError(t, slot.Again(t.Context()))
			}
			slot.Accepted()
			time.Sleep(2 * time.Second)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.running--
		})
	}
	all.Wait()
	return time.Since(start)
}

func TestTheCeilingHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{limit: 100}
		assert.Equal(t, 4*2100*time.Millisecond, s.run(t, window.New(15, 15), 60))
		assert.Equal(t, 15, s.most)
	})
}

func TestItNarrowsToTheServicesLimitAndWidensAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, w := &service{limit: 3}, window.New(30, 3)
		assert.Less(t, s.run(t, w, 60), 44*time.Second, "20 rounds")
		assert.Less(t, s.refused, 20)

		s.limit = 100
		assert.Less(t, s.run(t, w, 120), 25*time.Second)
		assert.Greater(t, s.most, 15)
	})
}

func TestAStuckOperationDoesNotBlockTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, start := window.New(10, 3), time.Now()
		stuck, err := w.Enter(t.Context())
		require.NoError(t, err)
		stuck.Accepted()
		unlucky, err := w.Enter(t.Context())
		require.NoError(t, err)
		unlucky.Refused(true)
		assert.True(t, w.Contended())
		require.NoError(t, unlucky.Again(t.Context()))
		assert.Equal(t, 500*time.Millisecond, time.Since(start))
	})
}

func TestACancelledWaitTakesNoPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := window.New(1, 1)
		first, err := w.Enter(t.Context())
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = w.Enter(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.False(t, w.Contended())

		first.Leave()
		_, err = w.Enter(t.Context())
		assert.NoError(t, err)
	})
}
