// Package keylock lets calls on one resource take turns.
package keylock

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/awsteady/awsteady/retry"
)

// Keyed is a [Queue] for each key. It keeps nothing for a key that nobody wants. The zero value is ready to use.
type Keyed struct {
	mu    sync.Mutex
	locks map[string]*lock
}

type lock struct {
	Queue
	users int // the holder and the waiters
}

// errHeld has the class that AWS's own refusal would have, so that a caller treats the two alike.
var errHeld = retry.Mark(errors.New("another call of this Client is still at work on it"), retry.Busy)

// Take waits for the key's turn. The caller ends the turn by calling release once.
func (k *Keyed) Take(ctx context.Context, key string) (release func(), err error) {
	l := k.join(key)
	if err := l.Take(ctx); err != nil {
		k.leave(key, l)
		return nil, err
	}
	return func() {
		l.Release()
		k.leave(key, l)
	}, nil
}

// TakeWithin is [Keyed.Take] that gives up after limit, unless that is 0.
// Its error is then a [*retry.ExhaustedError] of the class [retry.Busy].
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

func (k *Keyed) join(key string) *lock {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.locks == nil {
		k.locks = map[string]*lock{}
	}
	l := k.locks[key]
	if l == nil {
		l = &lock{}
		k.locks[key] = l
	}
	l.users++
	return l
}

func (k *Keyed) leave(key string, l *lock) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if l.users--; l.users == 0 {
		delete(k.locks, key)
	}
}
