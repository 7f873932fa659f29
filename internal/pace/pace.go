// Package pace spaces requests to fit a quota that others may be drawing on too.
package pace

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/sleep"
)

const (
	cutFactor    = 0.75 // of the current rate, kept after a throttle
	floorShare   = 0.1  // of the quota, the lowest rate
	recoverShare = 0.05 // of the quota, regained for each second without a throttle
)

// Pacer starts at the quota, slows when throttled, and recovers with time.
// It charges only for a request that it lets go, so a caller that gives up leaves no debt.
// It is safe for concurrent use.
type Pacer struct {
	quota float64
	// queue lets one waiter at a time look at the limiter, so that a change of rate reaches all the others.
	queue   keylock.Queue
	limiter *rate.Limiter

	mu       sync.Mutex
	cutAt    time.Time
	cutLimit float64
}

// New returns a Pacer for a quota of perSecond requests with the given burst.
func New(perSecond float64, burst int) *Pacer {
	return &Pacer{quota: perSecond, limiter: rate.NewLimiter(rate.Limit(perSecond), burst)}
}

// Wait blocks until a request may be sent or ctx ends.
func (p *Pacer) Wait(ctx context.Context) error { return Chain{p}.Wait(ctx) }

// untilFree returns how long it is until the next request may be sent.
func (p *Pacer) untilFree() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if float64(p.limiter.Limit()) < p.quota {
		regained := p.quota * recoverShare * now.Sub(p.cutAt).Seconds()
		p.limiter.SetLimitAt(now, rate.Limit(min(p.cutLimit+regained, p.quota)))
	}
	missing := 1 - p.limiter.TokensAt(now)
	return time.Duration(missing / float64(p.limiter.Limit()) * float64(time.Second))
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

// Chain paces a request that counts against several quotas. Every Chain must list the narrower quota first.
type Chain []*Pacer

// Wait blocks until every quota allows a request, or ctx ends. It charges all of them or none.
func (c Chain) Wait(ctx context.Context) error {
	for _, p := range c {
		if err := p.queue.Take(ctx); err != nil {
			return err
		}
		defer p.queue.Release()
		if err := sleep.For(ctx, p.untilFree()); err != nil {
			return err
		}
	}
	for _, p := range c {
		p.limiter.Reserve()
	}
	return nil
}

// Throttled slows every Pacer, since AWS does not say which quota was met.
func (c Chain) Throttled(sent time.Time) {
	for _, p := range c {
		p.Throttled(sent)
	}
}
