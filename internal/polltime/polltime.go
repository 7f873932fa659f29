// Package polltime learns how long a kind of operation takes, so that most
// operations are polled once, just after they end.
package polltime

import (
	"context"
	"sync"
	"time"
)

const (
	// All operations together make one early poll in a gap, which widens while they find nothing.
	minGap = 250 * time.Millisecond
	maxGap = 2 * time.Second
	// blindAge is when an operation is first polled if nothing is known and it is not the scout.
	blindAge = 3 * time.Second
	// earlyAge is the youngest at which a long operation may get an early poll.
	earlyAge = time.Second
)

// Learner holds what is known of one kind of operation. Until one has ended, the
// oldest is polled often, as a scout for the rest. After that each is polled when
// it should have ended, and a few early polls notice if they have become faster.
//
// The zero value is ready to use, and is safe for concurrent use.
type Learner struct {
	mu        sync.Mutex
	learned   chan struct{} // closed and dropped when expect changes
	known     bool
	expect    time.Duration // the age at which a poll finds the end
	scoutAge  time.Duration // while nothing is known, the greatest age found pending
	gap       time.Duration
	nextEarly time.Time
}

// Watch is one operation. It belongs to one goroutine.
type Watch struct {
	learner         *Learner
	start, lastPoll time.Time
	pendingAge      time.Duration
	early           bool
}

// Start begins to watch an operation that the service has just accepted.
func (l *Learner) Start() *Watch {
	now := time.Now()
	return &Watch{learner: l, start: now, lastPoll: now}
}

// Wait blocks until a poll is worth its cost, or until maxPause after the last one.
// It reports whether the poll is an early one, by whose answer others are timed.
func (w *Watch) Wait(ctx context.Context, maxPause time.Duration) (early bool, err error) {
	for ctx.Err() == nil {
		pause, learned := w.next(maxPause)
		if pause <= 0 {
			return w.early, nil
		}
		select {
		case <-time.After(pause):
		case <-learned:
		case <-ctx.Done():
		}
	}
	return false, ctx.Err()
}

func (w *Watch) next(maxPause time.Duration) (time.Duration, <-chan struct{}) {
	l := w.learner
	l.mu.Lock()
	defer l.mu.Unlock()
	dueAge, soonestAge := max(blindAge, 2*w.pendingAge), l.scoutAge
	if l.known {
		dueAge, soonestAge = l.expect, min(l.expect/2, earlyAge)
	}
	age := time.Since(w.start)
	untilDue := min(dueAge-age, maxPause-time.Since(w.lastPoll))
	untilEarly := max(soonestAge-age, time.Until(l.nextEarly))
	if w.early = untilDue > 0 && untilEarly <= 0; w.early {
		l.nextEarly = time.Now().Add(max(l.gap, minGap))
	}
	if l.learned == nil {
		l.learned = make(chan struct{})
	}
	return min(untilDue, untilEarly), l.learned
}

// Pending records that a poll sent at the given time found the operation running.
func (w *Watch) Pending(sent time.Time) {
	w.lastPoll, w.pendingAge = sent, sent.Sub(w.start)
	l := w.learner
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.known {
		l.scoutAge = max(l.scoutAge, w.pendingAge)
	} else if w.early {
		l.gap = min(2*l.gap, max(maxGap, l.expect/8))
	}
}

// Succeeded records that a poll sent at the given time found the operation done.
func (w *Watch) Succeeded(sent time.Time) {
	l := w.learner
	l.mu.Lock()
	defer l.mu.Unlock()
	age := sent.Sub(w.start)
	switch {
	case !l.known || age < l.expect:
		l.expect = age
	case w.pendingAge >= l.expect:
		// Neither a poll that had to queue nor one slow operation may make all later polls late.
		l.expect = min(age, w.pendingAge+w.pendingAge/8+2*minGap, 2*l.expect+time.Second)
	default:
		return
	}
	l.known, l.gap = true, minGap
	l.wake()
}

// Abandon records that the operation failed or is no longer watched, so that another may scout.
func (w *Watch) Abandon() {
	l := w.learner
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.known && w.pendingAge >= l.scoutAge {
		l.scoutAge = 0
		l.wake()
	}
}

func (l *Learner) wake() {
	if l.learned != nil {
		close(l.learned)
		l.learned = nil
	}
}
