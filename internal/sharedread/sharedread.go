// Package sharedread lets concurrent calls share a read, without ever giving one an answer from before it began.
//
// It is no cache. Access is revoked and stacks are deleted on these reads, so a call takes only the answer
// to a read that started after the call did.
package sharedread

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/awsteady/awsteady/internal/keylock"
)

// Group is the reads of one Client. The zero value is ready to use.
type Group struct {
	turns keylock.Keyed

	mu      sync.Mutex
	clock   uint64 // orders the starts of calls and of reads, which the time of day may not tell apart
	readers map[uint64]bool
	answers map[string]answer
}

type answer struct {
	started uint64
	value   any
}

// Reader is one call's place in a [Group]. It is safe for concurrent use.
type Reader struct {
	group   *Group
	began   uint64
	maxWait time.Duration
}

// Join begins a call, which waits at most maxWait behind another's read. The caller must call [Reader.Leave].
func (g *Group) Join(maxWait time.Duration) *Reader {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.readers == nil {
		g.readers, g.answers = map[uint64]bool{}, map[string]answer{}
	}
	g.clock++
	g.readers[g.clock] = true
	return &Reader{group: g, began: g.clock, maxWait: maxWait}
}

// Leave ends the call, and drops the answers that are too old for every call that remains.
func (r *Reader) Leave() {
	g := r.group
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.readers, r.began)
	oldest := g.clock
	for began := range g.readers {
		oldest = min(oldest, began)
	}
	if oldest >= r.began {
		maps.DeleteFunc(g.answers, func(_ string, a answer) bool { return a.started <= oldest })
	}
}

// Do returns the answer for key that any call has read since r began, or else calls read.
// One read of a key runs at a time, so the calls that queue behind it share the next.
// A failure is not shared, since it may be due to one call's context or options. Nobody may change the answer.
func Do[T any](ctx context.Context, r *Reader, key string, read func() (T, error)) (T, error) {
	g := r.group
	release, err := g.turns.TakeWithin(ctx, key, r.maxWait)
	if err != nil {
		return *new(T), err
	}
	defer release()

	g.mu.Lock()
	last := g.answers[key]
	g.clock++
	started := g.clock
	g.mu.Unlock()
	if value, ok := last.value.(T); ok && last.started > r.began {
		return value, nil
	}

	value, err := read()
	if err == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.answers[key] = answer{started: started, value: value}
	}
	return value, err
}
