package fanout_test

import (
	"context"
	"io"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/fanout"
)

func TestEachKeepsToItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, began := time.Now(), make([]time.Duration, 5)
		require.NoError(t, fanout.Each(t.Context(), 2, len(began), func(_ context.Context, i int) error {
			began[i] = time.Since(start) / time.Second
			time.Sleep(time.Second)
			return nil
		}))
		assert.Equal(t, []time.Duration{0, 0, 1, 1, 2}, began)
	})
}

// firstDoes runs three items, of which the first does act and the others wait for their context.
func firstDoes(t *testing.T, act func() error) error {
	return fanout.Each(t.Context(), 2, 3, func(ctx context.Context, i int) error {
		if i == 0 {
			return act()
		}
		<-ctx.Done()
		return ctx.Err()
	})
}

func TestAnErrorCancelsTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, io.EOF, firstDoes(t, func() error { return io.EOF }))
	})
}

func TestAPanicReachesTheCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.PanicsWithValue(t, "a bug", func() { _ = firstDoes(t, func() error { panic("a bug") }) })
	})
}

func TestAnItemThatEndsItsGoroutineEndsTheCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		returned := false
		var caller sync.WaitGroup
		caller.Go(func() {
			_ = firstDoes(t, func() error { runtime.Goexit(); return nil })
			returned = true
		})
		caller.Wait()
		assert.False(t, returned)
	})
}
