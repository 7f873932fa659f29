package keylock

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// usefulTime is about the least that a waiter needs to get a reply from AWS.
const usefulTime = time.Second

// Queue is a lock whose waits obey a context. The zero value is ready to use.
//
// It serves waiters in order, but passes over those whose deadline is near. Under overload the oldest waiter is always
// about to give up, so strict order would spend every turn on a request that is cancelled on its way.
type Queue struct {
	mu      sync.Mutex
	held    bool
	waiting list.List // of *waiter
}

type waiter struct {
	// A channel, because waiting on a sync.Mutex that is held across a sleep hangs users' synctest tests.
	granted  chan struct{}
	deadline time.Time // zero if there is none
}

// Take waits for the lock. If it returns nil, the caller must call [Queue.Release] once.
func (q *Queue) Take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	q.mu.Lock()
	if !q.held {
		q.held = true
		q.mu.Unlock()
		return nil
	}
	w := &waiter{granted: make(chan struct{})}
	w.deadline, _ = ctx.Deadline()
	place := q.waiting.PushBack(w)
	q.mu.Unlock()

	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case <-w.granted:
		q.grantNext()
	default:
		q.waiting.Remove(place)
	}
	return ctx.Err()
}

// Release passes the lock on.
func (q *Queue) Release() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.grantNext()
}

// grantNext gives the lock to the first waiter that has time to use it, or else to the newest.
func (q *Queue) grantNext() {
	for place := q.waiting.Front(); place != nil; place = place.Next() {
		w, _ := place.Value.(*waiter)
		if w.deadline.IsZero() || time.Until(w.deadline) >= usefulTime || place.Next() == nil {
			q.waiting.Remove(place)
			close(w.granted)
			return
		}
	}
	q.held = false
}
