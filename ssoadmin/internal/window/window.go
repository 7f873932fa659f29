// Package window bounds the asynchronous operations that are outstanding, when
// the service's own limit is not known and must be found by its pushback.
package window

import (
	"context"
	"sync"
	"time"
)

// The pause between a pushback and the next try for more doubles within these bounds.
const (
	minCalm = 250 * time.Millisecond
	maxCalm = 8 * time.Second
)

// Window admits operations in order of arrival. It starts wide open, narrows at
// pushback to what the service had accepted, and now and then probes for more.
// It is safe for concurrent use.
type Window struct {
	ceiling, maxSending int
	// head lets one newcomer at a time watch for room, which keeps their order.
	head chan struct{}

	mu                      sync.Mutex
	changed                 chan struct{} // closed and replaced at each change
	limit                   int
	held, sending, accepted int
	newcomers, returning    int // those waiting; returning ones go first
	calm                    time.Duration
	probeAt                 time.Time
}

// New returns a Window for at most ceiling operations, of which at most
// maxSending are being submitted at any moment.
func New(ceiling, maxSending int) *Window {
	return &Window{
		ceiling: ceiling, maxSending: maxSending, limit: ceiling, calm: minCalm,
		head: make(chan struct{}, 1), changed: make(chan struct{}),
	}
}

type stage int

const (
	resting stage = iota
	sending
	accepted
)

// Slot is one operation's place in a [Window]. It belongs to one goroutine.
type Slot struct {
	window *Window
	stage  stage
	// blocked says that the last refusal was no pushback, so another says nothing about the service's limit.
	blocked bool
}

// Enter waits until an operation may be submitted. The caller ends with [Slot.Leave].
func (w *Window) Enter(ctx context.Context) (*Slot, error) {
	w.update(func() { w.newcomers++ })
	defer w.update(func() { w.newcomers-- })
	select {
	case w.head <- struct{}{}:
		defer func() { <-w.head }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	slot := &Slot{window: w}
	if err := slot.admit(ctx, true); err != nil {
		return nil, err
	}
	return slot, nil
}

// Contended reports whether an operation is waiting for another to end.
func (w *Window) Contended() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.held+w.newcomers > w.limit
}

// Again waits, ahead of all newcomers, until the operation may be submitted once
// more. It returns at once for a Slot that has not yet been used.
func (s *Slot) Again(ctx context.Context) error {
	if s.stage == sending {
		return nil
	}
	w := s.window
	w.update(func() { s.rest(); w.returning++ })
	defer w.update(func() { w.returning-- })
	return s.admit(ctx, false)
}

// Accepted records that the service took the operation.
func (s *Slot) Accepted() {
	w := s.window
	w.update(func() {
		s.rest()
		s.stage = accepted
		if w.accepted++; w.accepted > w.limit {
			w.limit, w.calm, w.probeAt = w.accepted, minCalm, time.Time{}
		}
	})
}

// Refused records that the service did not take the operation. pushback says
// that the reason may be too much outstanding work.
func (s *Slot) Refused(pushback bool) {
	w := s.window
	w.update(func() {
		s.rest()
		s.blocked = !pushback
		if pushback {
			w.limit, w.calm = max(w.accepted, 1), min(2*w.calm, maxCalm)
			w.probeAt = time.Now().Add(w.calm)
		}
	})
}

// Leave gives the place up, because the operation ended or is no longer watched.
func (s *Slot) Leave() {
	s.window.update(func() { s.rest(); s.window.held-- })
}

func (s *Slot) rest() {
	switch s.stage {
	case sending:
		s.window.sending--
	case accepted:
		s.window.accepted--
	}
	s.stage = resting
}

func (w *Window) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	close(w.changed)
	w.changed = make(chan struct{})
}

func (s *Slot) admit(ctx context.Context, newcomer bool) error {
	for ctx.Err() == nil {
		changed, untilProbe := s.try(newcomer)
		if changed == nil {
			return nil
		}
		var probe <-chan time.Time
		if untilProbe > 0 {
			probe = time.After(untilProbe)
		}
		select {
		case <-changed:
		case <-probe:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// try takes a place, or returns what to wait for.
func (s *Slot) try(newcomer bool) (changed <-chan struct{}, untilProbe time.Duration) {
	w := s.window
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sending >= w.maxSending || newcomer && (w.returning > 0 || w.held >= w.ceiling) {
		return w.changed, 0
	}
	if w.sending+w.accepted >= w.limit {
		if wait := time.Until(w.probeAt); wait > 0 {
			return w.changed, wait
		}
		if !s.blocked { // Otherwise a few blocked operations would use up every probe, and the window would stay narrow.
			w.probeAt = time.Now().Add(w.calm)
		}
	}
	s.stage = sending
	w.sending++
	if newcomer {
		w.held++
	}
	return nil, 0
}
