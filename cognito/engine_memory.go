package cognito

import (
	"maps"
	"sync"
	"time"
)

// recentWrites remembers a Client's last write to each resource for a short time.
// Cognito does not promise that a read follows a write, and an edit of a stale read
// would undo the write before it. The zero value is ready to use.
type recentWrites struct {
	mu     sync.Mutex
	writes map[writeKey]recentWrite
}

// writeKey has no noun for the settings that a pool shares with its MFA configuration.
type writeKey struct{ noun, name string }

type recentWrite struct {
	replaced  any // a *snapshot of the key's kind
	shared    sharedSettings
	at, until time.Time
}

func (w *recentWrites) put(key writeKey, write recentWrite) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.writes == nil {
		w.writes = map[writeKey]recentWrite{}
	}
	now := time.Now()
	maps.DeleteFunc(w.writes, func(_ writeKey, old recentWrite) bool { return now.After(old.until) })
	w.writes[key] = write
}

// get returns the zero value if the write is over maxAge old, or there is none.
func (w *recentWrites) get(key writeKey, maxAge time.Duration) recentWrite {
	w.mu.Lock()
	defer w.mu.Unlock()
	if write := w.writes[key]; time.Since(write.at) <= maxAge {
		return write
	}
	return recentWrite{}
}

func (r *resource[S, I]) remember(p *plan[S, I]) {
	now := time.Now()
	until := now.Add(r.maxReadLag)
	r.client.recent.put(writeKey{r.kind.noun, r.name}, recentWrite{replaced: p.snapshot, at: now, until: until})
	if r.kind.shared == nil {
		return
	}
	if written := r.kind.shared(p.want); written != r.kind.shared(p.live) {
		r.client.recent.put(writeKey{name: r.name}, recentWrite{shared: written, at: now, until: until})
	}
}

// stale reports whether seen is the state that this Client has just replaced, or an older one.
func (r *resource[S, I]) stale(seen *snapshot[S, I]) bool {
	recent := &r.client.recent
	if r.kind.shared != nil && recent.get(writeKey{name: r.name}, r.maxReadLag).shared.contradict(r.kind.shared(seen.live)) {
		return true
	}
	replaced, ok := recent.get(writeKey{r.kind.noun, r.name}, r.maxReadLag).replaced.(*snapshot[S, I])
	if !ok {
		return false
	}
	if r.kind.modified != nil {
		then, now := r.kind.modified(replaced.state), r.kind.modified(seen.state)
		if then != nil && now != nil && !now.Equal(*then) {
			return now.Before(*then)
		}
	}
	return len(r.kind.diff(seen.state, replaced.live, seen.live)) == 0
}
