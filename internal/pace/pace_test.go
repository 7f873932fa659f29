package pace_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/sleep"
)

// timeFor returns how long n requests in a row take.
func timeFor(t *testing.T, p *pace.Pacer, n int) time.Duration {
	t.Helper()
	start := time.Now()
	for range n {
		require.NoError(t, p.Wait(t.Context()))
	}
	return time.Since(start).Round(time.Millisecond)
}

func TestABurstAndThenTheQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pace.New(20, 10)
		assert.Zero(t, timeFor(t, p, 10))
		assert.Equal(t, 5*time.Second, timeFor(t, p, 100))
	})
}

func TestThrottlesOfOneVolleyCostOneCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, sent := pace.New(20, 20), time.Now()
		time.Sleep(time.Millisecond)
		for range 20 {
			p.Throttled(sent)
		}
		assert.Equal(t, 67*time.Millisecond, timeFor(t, p, 1), "15 a second, with no burst left")
	})
}

func TestThePaceHasAFloorAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pace.New(20, 1)
		for range 100 {
			time.Sleep(time.Millisecond)
			p.Throttled(time.Now())
		}
		assert.InDelta(t, 0.5, timeFor(t, p, 1).Seconds(), 0.15)
		time.Sleep(20 * time.Second)
		assert.Equal(t, time.Second, timeFor(t, p, 21))
	})
}

func TestItSettlesAtWhatAnotherPipelineLeaves(t *testing.T) {
	for _, left := range []float64{5, 10, 15} {
		synctest.Test(t, func(t *testing.T) {
			const requests, workers = 1000, 10
			p, server, start := pace.New(20, 20), rate.NewLimiter(rate.Limit(left), int(left)), time.Now()
			throttles := make(chan struct{}, 10*requests)
			var running sync.WaitGroup
			for range workers {
				running.Go(func() {
					for done := 0; done < requests/workers && p.Wait(t.Context()) == nil; {
						sent, allowed := time.Now(), server.Allow()
						time.Sleep(100 * time.Millisecond)
						if allowed {
							done++
						} else {
							p.Throttled(sent)
							throttles <- struct{}{}
						}
					}
				})
			}
			running.Wait()
			assert.Less(t, time.Since(start).Seconds(), 1.05*requests/left)
			assert.Less(t, len(throttles), requests/7)
		})
	}
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pace.New(0.01, 1)
		timeFor(t, p, 1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start, errs := time.Now(), make(chan error)
		for range 2 { // One sleeps, and one queues behind it.
			go func() { errs <- p.Wait(ctx) }()
		}
		assert.ErrorIs(t, <-errs, context.DeadlineExceeded)
		assert.ErrorIs(t, <-errs, context.DeadlineExceeded)
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestOverloadLeavesTheQuotaInUseAndNoDebt(t *testing.T) {
	for _, deadline := range []time.Duration{500 * time.Millisecond, 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			const perSecond, seconds, latency = 5, 60, 100 * time.Millisecond
			narrow, wide := pace.New(perSecond, 1), pace.New(2*perSecond, 1)
			var answered atomic.Int64
			var running sync.WaitGroup
			for range 10 * perSecond * seconds {
				running.Go(func() {
					ctx, cancel := context.WithTimeout(t.Context(), deadline)
					defer cancel()
					if (pace.Chain{narrow, wide}).Wait(ctx) == nil && sleep.For(ctx, latency) == nil {
						answered.Add(1)
					}
				})
				time.Sleep(time.Second / (10 * perSecond))
			}
			running.Wait()
			assert.GreaterOrEqual(t, answered.Load(), int64(0.9*perSecond*seconds))
			assert.LessOrEqual(t, timeFor(t, narrow, 1), time.Second/perSecond)
		})
	}
}

func TestAChainChargesNoQuotaForARequestThatGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		narrow, wide := pace.New(0.01, 1), pace.New(0.01, 1)
		timeFor(t, wide, 1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, pace.Chain{narrow, wide}.Wait(ctx), context.DeadlineExceeded)
		assert.Zero(t, timeFor(t, narrow, 1))
	})
}
