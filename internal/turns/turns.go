// Package turns lets calls on one resource take turns.
package turns

import (
	"context"
	"sync"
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
