// Package ttlmap remembers things for a short time, with no timer or goroutine.
package ttlmap

import (
	"sync"
	"time"
)

// Map forgets each entry a fixed time after it was put. It is safe for concurrent use.
type Map[K comparable, V any] struct {
	ttl time.Duration

	mu sync.Mutex
	// Dropping a whole generation at a time keeps Put cheap and the memory bounded.
	young, old map[K]entry[V]
	youngSince time.Time
}

type entry[V any] struct {
	value V
	at    time.Time
}

// New returns an empty Map whose entries last for ttl.
func New[K comparable, V any](ttl time.Duration) *Map[K, V] { return &Map[K, V]{ttl: ttl} }

// Put remembers value under key, from now.
func (m *Map[K, V]) Put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if m.young == nil || now.Sub(m.youngSince) >= m.ttl {
		m.young, m.old, m.youngSince = map[K]entry[V]{}, m.young, now
	}
	m.young[key] = entry[V]{value, now}
}

// Get returns the value under key, and whether there is one.
func (m *Map[K, V]) Get(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found, ok := m.young[key]
	if !ok {
		found, ok = m.old[key]
	}
	if !ok || time.Since(found.at) >= m.ttl {
		var zero V
		return zero, false
	}
	return found.value, true
}

// Delete forgets key.
func (m *Map[K, V]) Delete(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.young, key)
	delete(m.old, key)
}
