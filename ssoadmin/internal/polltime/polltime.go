// Package polltime learns how long a kind of operation takes, so that most
// operations are polled once, just after they end.
package polltime

import (
	"context"
	"sync"
	"time"
)

const (
	// All operations together make one early poll in a gap, which widens until one is a surprise.
	minGap = 250 * time.Millisecond
	maxGap = 2 * time.Second
	// blindAge is when an operation is first polled if nothing is known and it is not the scout.
	blindAge = 3 * time.Second
	// earlyAge is the youngest at which a long operation may get an early poll.
	earlyAge = time.Second
	// precision is how closely early polls bisect the length of a short operation.
	precision = 150 * time.Millisecond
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
	tooSoon   time.Duration // the greatest age below that at which one found it running
	gap       time.Duration // zero while nothing is known
	nextEarly time.Time
}

// Watch is one operation. It belongs to one goroutine.
type Watch struct {
	learner         *Learner
	start, lastPoll time.Time
	pendingAge      time.Duration
}

// Start begins to watch an operation that the service has just accepted.
func (l *Learner) Start() *Watch {
	now := time.Now()
	return &Watch{learner: l, start: now, lastPoll: now}
}

// Wait blocks until a poll is worth its cost, or until maxPause after the last one.
// It reports whether the poll is an early one, by whose answer others are timed.
func (w *Watch) Wait(ctx context.Context, maxPause time.Duration) (bool, error) {
	for ctx.Err() == nil {
		pause, early, learned := w.next(maxPause)
		if pause < time.Millisecond { // Too short to be worth a timer.
			return early, nil
		}
		select {
		case <-time.After(pause):
		case <-learned:
		case <-ctx.Done():
		}
	}
	return false, ctx.Err()
}

func (w *Watch) next(maxPause time.Duration) (pause time.Duration, early bool, learned <-chan struct{}) {
	l := w.learner
	l.mu.Lock()
	defer l.mu.Unlock()
	dueAge, soonestAge := max(blindAge, 2*w.pendingAge), l.scoutAge()
	if l.known {
		dueAge, soonestAge = l.expect, min(l.expect/2, earlyAge)
		if l.expect-l.tooSoon > precision {
			soonestAge = min((l.tooSoon+l.expect)/2, blindAge)
		}
	}
	age := time.Since(w.start)
	untilDue := min(dueAge-age, maxPause-time.Since(w.lastPoll))
	untilEarly := max(soonestAge-age, time.Until(l.nextEarly))
	if early = untilDue > 0 && untilEarly <= 0; early {
		l.nextEarly = time.Now().Add(max(l.gap, minGap))
		l.gap = min(2*l.gap, max(maxGap, l.expect/8))
	}
	if l.learned == nil {
		l.learned = make(chan struct{})
	}
	return min(untilDue, untilEarly), early, l.learned
}

// Pending records that a poll sent at the given time found the operation running.
func (w *Watch) Pending(sent time.Time) {
	w.lastPoll, w.pendingAge = sent, sent.Sub(w.start)
	l := w.learner
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.known || w.pendingAge < l.expect {
		l.tooSoon = max(l.tooSoon, w.pendingAge)
	}
}

// Succeeded records that a poll sent at the given time found the operation done.
func (w *Watch) Succeeded(sent time.Time) {
	l := w.learner
	l.mu.Lock()
	defer l.mu.Unlock()
	age, before := sent.Sub(w.start), l.expect
	switch {
	case !l.known || age < l.expect:
		l.expect = age
	case w.pendingAge >= l.expect:
		// Neither a poll that had to queue nor one slow operation may make all later polls late.
		l.expect = min(age, w.pendingAge+w.pendingAge/8+2*minGap, 2*l.expect+time.Second)
	default:
		return
	}
	if l.tooSoon >= l.expect {
		l.tooSoon = w.pendingAge
	}
	// Early polls are made often again only after a surprise.
	if !l.known || (l.expect-before).Abs() > before/4 {
		l.known, l.gap = true, 2*minGap
	}
	l.wake()
}

// Abandon records that the operation failed or is no longer watched, so that another may scout.
func (w *Watch) Abandon() {
	l := w.learner
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.known && w.pendingAge >= l.tooSoon {
		l.tooSoon = 0
		l.wake()
	}
}

// scoutAge is the next age worth a look while nothing is known.
func (l *Learner) scoutAge() time.Duration {
	if l.tooSoon == 0 {
		return 0
	}
	return l.tooSoon + minGap
}

func (l *Learner) wake() {
	if l.learned != nil {
		close(l.learned)
		l.learned = nil
	}
}
