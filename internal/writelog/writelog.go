// Package writelog is a Client's memory of its own writes.
//
// AWS's reads can lag behind a write, and a call can run out of time before it learns how a write ended. So each
// write is logged before it is sent, and every later call consults the log before it trusts a read:
//
//	write := log.Begin(key, value)  // It may land from now on.
//	write.Forget()                  // AWS refused it, so it has landed nowhere.
//	write.Update(value)             // AWS accepted it, and named an operation that a rerun can join.
//	write.End()                     // Its outcome has been seen. Reads may miss it for a little longer.
package writelog

import (
	"slices"
	"sync"
	"time"
)

// Log holds writes of type V by the key of what they change. It has no timer or goroutine, and is safe for concurrent use.
type Log[K comparable, V any] struct {
	keepOpen, keepEnded time.Duration

	mu        sync.Mutex
	writes    map[K][]*Write[V]
	nextSweep int // how many keys there may be before those that have expired are dropped
}

// New returns an empty Log. It keeps a write whose outcome is unknown for keepOpen after its last news, which should
// outlast any operation, and one that has ended for keepEnded, which should outlast the lag of reads.
func New[K comparable, V any](keepOpen, keepEnded time.Duration) *Log[K, V] {
	return &Log[K, V]{keepOpen: keepOpen, keepEnded: keepEnded, writes: map[K][]*Write[V]{}}
}

// Begin logs a write that is about to be sent. The key's earlier writes stay, since this one may never land.
func (l *Log[K, V]) Begin(key K, value V) *Write[V] {
	now := time.Now()
	write := &Write[V]{keepOpen: l.keepOpen, keepEnded: l.keepEnded, value: value, began: now, expires: now.Add(l.keepOpen)}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.writes) >= l.nextSweep {
		for other := range l.writes {
			l.current(other)
		}
		l.nextSweep = 2*len(l.writes) + 1
	}
	l.writes[key] = append(l.current(key), write)
	return write
}

// Of returns the writes to key that are still remembered, oldest first.
func (l *Log[K, V]) Of(key K) []*Write[V] {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.current(key))
}

// Where returns the writes that are still remembered to every key that matches. Those of one key are oldest first.
func (l *Log[K, V]) Where(match func(K) bool) (writes []*Write[V]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key := range l.writes {
		if match(key) {
			writes = append(writes, l.current(key)...)
		}
	}
	return writes
}

// Last returns the newest write to key that is still remembered, or nil.
func (l *Log[K, V]) Last(key K) *Write[V] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if writes := l.current(key); len(writes) > 0 {
		return writes[len(writes)-1]
	}
	return nil
}

// current drops the key's expired writes, and returns the rest.
func (l *Log[K, V]) current(key K) []*Write[V] {
	writes := slices.DeleteFunc(l.writes[key], (*Write[V]).expired)
	if len(writes) == 0 {
		delete(l.writes, key)
		return nil
	}
	l.writes[key] = writes
	return writes
}

// Write is one write that may have landed. It is safe for concurrent use.
type Write[V any] struct {
	keepOpen, keepEnded time.Duration

	mu                    sync.Mutex
	value                 V
	began, ended, expires time.Time
	forgotten             bool
}

// Value returns what was logged.
func (w *Write[V]) Value() V {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.value
}

// Began returns when the write was logged.
func (w *Write[V]) Began() time.Time { return w.began }

// Ended returns when the write's outcome was seen, and whether it has been.
func (w *Write[V]) Ended() (time.Time, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ended, !w.ended.IsZero()
}

// Update replaces the value. If the write is still open, it is kept for the full time from now.
func (w *Write[V]) Update(value V) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.value = value
	if w.ended.IsZero() {
		w.expires = time.Now().Add(w.keepOpen)
	}
}

// End records that the write's outcome has been seen. Only the first End counts.
func (w *Write[V]) End() { w.EndAndKeep(w.keepEnded) }

// EndAndKeep is [Write.End] for a call that allows reads another lag than the Log does.
func (w *Write[V]) EndAndKeep(lag time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended.IsZero() {
		w.ended = time.Now()
		w.expires = w.ended.Add(lag)
	}
}

// Forget drops the write at once, because it is known not to have landed or no longer matters.
func (w *Write[V]) Forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.forgotten = true
}

func (w *Write[V]) expired() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.forgotten || !time.Now().Before(w.expires)
}
