package cognito

import (
	"maps"
	"sync"
	"time"
)

// recentWrites remembers the states that a Client has just replaced. Cognito does
// not promise that a read follows a write, and an edit of a stale read would undo
// the write before it. The zero value is ready to use.
type recentWrites struct {
	mu       sync.Mutex
	replaced map[[2]string]replacedState // by kind and resource
}

type replacedState struct {
	snapshot any // a *snapshot of the key's kind
	until    time.Time
}

func (r *resource[S, I]) remember(replaced *snapshot[S, I]) {
	recent, now := &r.client.recent, time.Now()
	recent.mu.Lock()
	defer recent.mu.Unlock()
	if recent.replaced == nil {
		recent.replaced = map[[2]string]replacedState{}
	}
	maps.DeleteFunc(recent.replaced, func(_ [2]string, state replacedState) bool { return now.After(state.until) })
	recent.replaced[[2]string{r.kind.noun, r.name}] = replacedState{snapshot: replaced, until: now.Add(r.maxReadLag)}
}

// stale reports whether seen is the state that this Client has just replaced, or an older one.
func (r *resource[S, I]) stale(seen *snapshot[S, I]) bool {
	recent := &r.client.recent
	recent.mu.Lock()
	last := recent.replaced[[2]string{r.kind.noun, r.name}]
	recent.mu.Unlock()
	replaced, ok := last.snapshot.(*snapshot[S, I])
	if !ok || time.Now().After(last.until) {
		return false
	}
	if r.kind.modified != nil {
		if then, now := r.kind.modified(replaced.state), r.kind.modified(seen.state); then != nil && now != nil && !now.Equal(*then) {
			return now.Before(*then)
		}
	}
	return len(r.kind.diff(seen.state, replaced.live, seen.live)) == 0
}
