package stacksettest

import (
	"cmp"
	"time"
)

// snapshot is the sets as they were from one moment on.
type snapshot struct {
	from time.Time
	sets catalog
}

// listLag is how far the lists of operations and of their results are behind.
func (f *Fake) listLag() time.Duration { return cmp.Or(f.opts.ListLag, f.opts.ReadLag) }

// record notes that the sets changed at the given time.
func (f *Fake) record(at time.Time) {
	longest := max(f.opts.ReadLag, f.opts.ListLag)
	if longest <= 0 {
		return
	}
	sets := catalog{}
	for name, set := range f.sets {
		sets[name] = set.clone()
	}
	f.history = append(f.history, snapshot{from: at, sets: sets})
	for len(f.history) > 1 && !f.history[1].from.After(at.Add(-longest)) {
		f.history = f.history[1:]
	}
}

// forgetHistory makes every read show the present state at once, as it should after a seed.
func (f *Fake) forgetHistory() {
	f.history = nil
	f.record(time.Time{})
}

// setsBehind returns the sets as they were lag ago.
func (f *Fake) setsBehind(lag time.Duration) catalog {
	if lag <= 0 {
		return f.sets
	}
	then, i := time.Now().Add(-lag), len(f.history)-1
	for i > 0 && f.history[i].from.After(then) {
		i--
	}
	return f.history[i].sets
}

// behind returns a set as it was lag ago. That a set exists is strongly consistent, so one that is
// newer than that reads as empty, and not as missing.
func (f *Fake) behind(set *stackSet, lag time.Duration) *stackSet {
	if old := f.setsBehind(lag)[set.Name]; old != nil && old.id == set.id {
		return old
	}
	return &stackSet{definition: set.definition, id: set.id}
}
