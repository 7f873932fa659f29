package pace

import "sync"

// Keyed makes a [Pacer] for each key when it is first needed. The zero value is ready to use.
type Keyed[K comparable] struct {
	mu     sync.Mutex
	pacers map[K]*Pacer
}

// Get returns the key's Pacer. The quota counts only the first time.
func (k *Keyed[K]) Get(key K, perSecond float64, burst int) *Pacer {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pacers == nil {
		k.pacers = map[K]*Pacer{}
	}
	if k.pacers[key] == nil {
		k.pacers[key] = New(perSecond, burst)
	}
	return k.pacers[key]
}
