package cognito

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/retry"
)

// Cognito does not promise that a read follows a write. An edit of a stale read would undo the write before it,
// and a stale list would lead to a second resource. So a Client logs each write, and for MaxReadLag afterwards
// believes only the reads that show it.

const (
	keepWrites     = time.Minute   // or MaxReadLag, if that is longer
	keepOperations = 3 * time.Hour // for a write that AWS goes on working at, so that a rerun can say how it ended

	// sharedNoun is the kind under which the settings that a pool shares with its MFA configuration are logged.
	sharedNoun = "shared settings"
)

var errStale = retry.Mark(errors.New("reads do not show the last write yet"), retry.Busy)

// writeKey is the resources of one kind in one pool, or all pools.
type writeKey struct{ noun, poolID string }

// ownWrite is a write of this Client that landed or may have.
type ownWrite struct {
	listing // the resource as the write leaves it; a create has no ID until that is known
	action  action
	// retriedBy is the call that lost the reply and is still trying. That call may send an update or a delete again
	// at once, since a second one does no harm. Every other call waits until a read shows the write.
	retriedBy *call
	// first says that this Client had no other recent write to the resource. A read that shows this write's edit is
	// then proof of it, since no older state that had the same values can still be served.
	first bool
	// running says that AWS works on after this write, and no call has yet seen that work end.
	running bool

	plan, after any // a *plan and, once it is known, the *snapshot that followed; their type depends on the kind
	shared      sharedSettings
}

type loggedWrite = writelog.Write[ownWrite]

func (c *call) writeKey(noun string) writeKey {
	if noun == poolNoun {
		return writeKey{noun: noun}
	}
	return writeKey{noun, c.poolID}
}

// recentWrites returns the writes to a kind that a read which began at the given time can have missed, newest first.
func (c *call) recentWrites(noun string, asked time.Time) []ownWrite {
	var recent []ownWrite
	for _, logged := range slices.Backward(c.client.writes.Of(c.writeKey(noun))) {
		write := logged.Value()
		ended, ok := logged.Ended()
		if ok && asked.Sub(ended) < c.maxReadLag && (write.retriedBy != c || write.action == creates) {
			recent = append(recent, write)
		}
	}
	return recent
}

// lastWrite returns the newest of recentWrites that concerns one resource.
func (c *call) lastWrite(noun, id string, asked time.Time) (ownWrite, bool) {
	for _, write := range c.recentWrites(noun, asked) {
		if write.id == id && id != "" {
			return write, true
		}
	}
	return ownWrite{}, false
}

// mayBeNew reports whether a resource may be one that this Client has just created, and that a read can have missed.
// A create whose reply was lost has no ID, so it may be any.
func (c *call) mayBeNew(noun, id string, asked time.Time) bool {
	if write, ok := c.lastWrite(noun, id, asked); ok {
		return write.action == creates
	}
	return slices.ContainsFunc(c.recentWrites(noun, asked), func(write ownWrite) bool { return write.id == "" })
}

// logWrite logs a plan that is about to be sent. The caller then gives the outcome to endWrite.
func (r *resource[S, I]) logWrite(p *plan[S, I]) []*loggedWrite {
	k, log := r.kind, r.client.writes
	_, follows := r.lastWrite(k.noun, r.id, time.Now())
	write := ownWrite{listing: listing{id: r.id}, action: p.action, first: !follows, running: k.phase != nil, plan: p}
	if k.identify != nil && p.action != deletes {
		write.name = k.identify(p.want).name
	}
	logged := []*loggedWrite{log.Begin(r.writeKey(k.noun), write)}
	if k.shared != nil && p.action == updates && k.shared(p.want) != k.shared(p.live) {
		write = ownWrite{listing: listing{id: r.poolID}, shared: k.shared(p.want)}
		logged = append(logged, log.Begin(r.writeKey(sharedNoun), write))
	}
	return logged
}

// endWrite starts the time in which reads may miss a write. An unanswered one stays this call's to repeat.
func (r *resource[S, I]) endWrite(logged []*loggedWrite, answered bool) {
	for _, entry := range logged {
		write, keep := entry.Value(), max(keepWrites, r.maxReadLag)
		if !answered {
			write.retriedBy = r.call
		}
		if write.running {
			keep = max(keep, keepOperations)
		}
		entry.Update(write)
		entry.EndAndKeep(keep)
	}
}

// logOutcome notes that a write has landed, with the state that followed if that is known.
// The write was planned from a read that showed all earlier ones, so those need no longer be kept.
func (r *resource[S, I]) logOutcome(logged []*loggedWrite, after *snapshot[S, I]) {
	write := logged[0].Value()
	write.id, write.retriedBy = r.id, nil
	if after != nil {
		write.after = after
	}
	logged[0].Update(write)
	for _, earlier := range r.client.writes.Of(r.writeKey(r.kind.noun)) {
		if other := earlier.Value(); earlier != logged[0] && (other.id == r.id || other.retriedBy == r.call) {
			earlier.Forget()
		}
	}
}

// runningWrites returns the writes to the resource whose end no call has seen.
func (r *resource[S, I]) runningWrites() []*loggedWrite {
	return slices.DeleteFunc(r.client.writes.Of(r.writeKey(r.kind.noun)), func(logged *loggedWrite) bool {
		return logged.Value().id != r.id || !logged.Value().running
	})
}

// stale reports whether a read that began at the given time may be older than a write of this Client.
// seen is nil if the read found the resource missing.
func (r *resource[S, I]) stale(seen *snapshot[S, I], asked time.Time) bool {
	if pool, ok := r.lastWrite(poolNoun, r.poolID, asked); ok && pool.action == deletes {
		return seen != nil
	}
	if seen != nil && r.kind.shared != nil {
		write, ok := r.lastWrite(sharedNoun, r.poolID, asked)
		if ok && write.shared.contradict(r.kind.shared(seen.live)) {
			return true
		}
	}
	if seen == nil && r.mayBeNew(r.kind.noun, r.id, asked) {
		return true
	}
	write, ok := r.lastWrite(r.kind.noun, r.id, asked)
	return ok && !r.shows(write, seen)
}

// shows reports whether seen is the state that a write left, or a later one.
func (r *resource[S, I]) shows(write ownWrite, seen *snapshot[S, I]) bool {
	switch {
	case seen == nil:
		return write.action == deletes
	case seen.phase.busy():
		return true // Nothing is written on such a read.
	case write.action == deletes:
		return false
	}
	p := write.plan.(*plan[S, I])
	notTaken, moved := r.mismatch(p, seen)
	after, known := write.after.(*snapshot[S, I])
	switch {
	case !known && len(notTaken)+len(moved) == 0:
		return true
	case known && len(r.kind.diff(seen.state, after.live, seen.live)) == 0:
		return true
	case known && r.compareDates(seen, after) != 0:
		return r.compareDates(seen, after) > 0 && r.compareDates(seen, p.snapshot) >= 0
	case r.kind.splitsWrites && len(notTaken) > 0:
		return false
	case !known && p.action == creates:
		return true
	}
	// Something else has moved too. An edit that shows is proof of the write, unless an older state had it as well.
	notOlder := write.first || r.compareDates(seen, p.snapshot) > 0
	return notOlder && (p.action == creates || p.visible(notTaken))
}

// compareDates orders two snapshots by their last modification. It returns 0 if either has no date.
func (r *resource[S, I]) compareDates(a, b *snapshot[S, I]) int {
	if r.kind.modified == nil || r.kind.modified(a.state) == nil || r.kind.modified(b.state) == nil {
		return 0
	}
	return r.kind.modified(a.state).Compare(*r.kind.modified(b.state))
}

// staleList reports whether a list, given as names by ID, misses a recent write that concerns a name.
// With no name, every write counts.
func (c *call) staleList(noun, name string, names map[string]string, asked time.Time) bool {
	judged := map[string]bool{}
	for _, write := range c.recentWrites(noun, asked) {
		superseded := judged[write.id] && write.id != ""
		judged[write.id] = true
		switch concerned := name == "" || write.name == name || names[write.id] == name; {
		case superseded || !concerned:
		case write.id == "":
			if !slices.Contains(slices.Collect(maps.Values(names)), write.name) {
				return true
			}
		case names[write.id] != write.name:
			return true
		}
	}
	return false
}
