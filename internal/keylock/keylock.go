// Package keylock lets calls on one resource take turns.
package keylock

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/awsteady/awsteady/retry"
)

// Keyed is a set of locks by key, whose waits obey a context. It keeps nothing
// for a key that nobody wants. The zero value is ready to use.
type Keyed struct {
	mu     sync.Mutex
	queues map[string]*queue
}

type queue struct {
	// A channel, because a sync.Mutex held across a sleep hangs users' synctest tests.
	held    chan struct{}
	wanting int
}

// Take waits for the key's turn. The caller ends it by calling release once.
func (k *Keyed) Take(ctx context.Context, key string) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	q := k.join(key)
	select {
	case q.held <- struct{}{}:
		return func() {
			<-q.held
			k.leave(key, q)
		}, nil
	case <-ctx.Done():
		k.leave(key, q)
		return nil, ctx.Err()
	}
}

var errHeld = errors.New("another call of this Client is still at work on it")

// TakeWithin is [Keyed.Take] that gives a [*retry.ExhaustedError] after limit, unless that is 0.
func (k *Keyed) TakeWithin(ctx context.Context, key string, limit time.Duration) (release func(), err error) {
	if limit == 0 {
		return k.Take(ctx, key)
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if release, err = k.Take(limited, key); err != nil && ctx.Err() == nil {
		err = &retry.ExhaustedError{Attempts: 1, Elapsed: limit, Err: errHeld}
	}
	return release, err
}

func (k *Keyed) join(key string) *queue {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.queues == nil {
		k.queues = map[string]*queue{}
	}
	q := k.queues[key]
	if q == nil {
		q = &queue{held: make(chan struct{}, 1)}
		k.queues[key] = q
	}
	q.wanting++
	return q
}

func (k *Keyed) leave(key string, q *queue) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if q.wanting--; q.wanting == 0 {
		delete(k.queues, key)
	}
}
