// Package pace spaces requests to fit a quota that others may be drawing on too.
package pace

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady/internal/sleep"
)

const (
	cutFactor    = 0.75 // of the current rate, kept after a throttle
	floorShare   = 0.1  // of the quota, the lowest rate
	recoverShare = 0.05 // of the quota, regained for each second without a throttle
)

// Pacer starts at the quota, slows when throttled, and recovers with time.
// It is safe for concurrent use, and serves waiters in order.
type Pacer struct {
	quota float64
	// turn lets one waiter at a time reserve, so that a change of rate reaches those in the queue.
	turn    chan struct{}
	limiter *rate.Limiter

	mu       sync.Mutex
	cutAt    time.Time
	cutLimit float64
}

// New returns a Pacer for a quota of perSecond requests with the given burst.
func New(perSecond float64, burst int) *Pacer {
	return &Pacer{quota: perSecond, turn: make(chan struct{}, 1), limiter: rate.NewLimiter(rate.Limit(perSecond), burst)}
}

// Wait blocks until a request may be sent or ctx ends.
func (p *Pacer) Wait(ctx context.Context) error {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return sleep.For(ctx, p.reserve())
}

func (p *Pacer) reserve() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if float64(p.limiter.Limit()) < p.quota {
		regained := p.quota * recoverShare * now.Sub(p.cutAt).Seconds()
		p.limiter.SetLimitAt(now, rate.Limit(min(p.cutLimit+regained, p.quota)))
	}
	return p.limiter.ReserveN(now, 1).DelayFrom(now)
}

// Throttled slows the pace because AWS throttled a request sent at the given time.
func (p *Pacer) Throttled(sent time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !sent.After(p.cutAt) {
		return // It left at the old rate, which is already paid for.
	}
	now := time.Now()
	p.cutAt, p.cutLimit = now, max(float64(p.limiter.Limit())*cutFactor, p.quota*floorShare)
	p.limiter.SetLimitAt(now, rate.Limit(p.cutLimit))
	// AWS's bucket is empty, so the burst that ours has saved is gone too.
	if saved := int(p.limiter.TokensAt(now)); saved > 0 {
		p.limiter.ReserveN(now, saved)
	}
}
