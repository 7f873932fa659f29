package keylock

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
)

func TestQueueServesInOrderButForThoseAboutToGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			queue   Queue
			served  []int
			waiting sync.WaitGroup
		)
		require.NoError(t, queue.Take(t.Context()))
		for i, timeout := range []time.Duration{time.Millisecond, time.Hour, time.Minute} {
			waiting.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), timeout)
				defer cancel()
				if queue.Take(ctx) == nil {
					served = append(served, i)
					queue.Release()
				}
			})
			synctest.Wait()
		}
		queue.Release()
		waiting.Wait()
		assert.Equal(t, []int{1, 2, 0}, served)
	})
}

func TestGivingUpOnATurnIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var locks Keyed
		release, err := locks.Take(t.Context(), "set")
		require.NoError(t, err)
		defer release()
		_, err = locks.TakeWithin(t.Context(), "set", time.Second)
		assert.ErrorAs(t, err, new(*retry.ExhaustedError))
		assert.Equal(t, retry.Busy, retry.Classify(err, nil))
	})
}
