package keylock

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneKeyTakesTurnsAndOthersDoNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var keyed Keyed
		var running sync.WaitGroup
		start := time.Now()
		for _, key := range []string{"a", "a", "a", "b", "b"} {
			running.Go(func() {
				release, err := keyed.Take(t.Context(), key)
				if assert.NoError(t, err) {
					time.Sleep(time.Second)
					release()
				}
			})
		}
		running.Wait()
		assert.Equal(t, 3*time.Second, time.Since(start))
		assert.Empty(t, keyed.locks)
	})
}

func TestAWaiterCanGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var keyed Keyed
		release, err := keyed.Take(t.Context(), "a")
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = keyed.Take(ctx, "a")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		release()
		assert.Empty(t, keyed.locks)
	})
}
