package cognito

import (
	"errors"
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/waiter"
)

// conclude puts the outcome of a turn into the result, and checks that a write has left what was meant.
func (l *loop[S, I]) conclude(done outcome[S, I], err error) error {
	p := done.plan
	if p == nil || err != nil && !done.wrote && p.writes() {
		return err // The call failed before its write, so it has nothing to list.
	}
	var state *S
	if done.after != nil && (!l.desired.absent || l.Options.DryRun || err != nil) {
		state = done.after.state
	}
	l.kind.store(l.result, state)
	if l.Options.DryRun && p.action == creates {
		l.result.Created = true
	}
	if errors.As(err, new(*waiter.FailedError)) && p.action != creates && p.snapshot != nil && done.after != nil {
		// AWS failed part-way, so only what the resource now shows has changed.
		l.record(p, l.changes(l.kind.diff(p.state, p.live, done.after.live)))
		return err
	}
	if err != nil || !done.wrote || p.action == deletes {
		l.record(p, l.changesOf(p))
		return err
	}
	l.edited = append(l.edited, p.changed...)
	return l.verify(done.sent)
}

// verify compares the state after a write with what was meant.
func (l *loop[S, I]) verify(write sent[S, I]) error {
	p, after := write.plan, write.after
	notTaken, moved := l.mismatch(p, after)
	lost, warnings := p.lostMembers(after)
	moved = append(moved, lost...)
	l.warn(warnings...)

	switch {
	case p.action == creates:
		moved = nil // What the edit left alone is AWS's to choose.
	case write.source == fromLateRead:
		// In the pause before the retry, another writer is likelier than a side effect.
		l.warnOfMoves(moved, "while the write's reply was lost")
		moved = nil
	case write.source == fromRead && l.settle > 0:
		// Other writers are expected, and the watch will make an edit again that one of them has undone.
		l.warnOfMoves(moved, "just after the write")
		notTaken, moved = nil, nil
	}
	if len(notTaken) == 0 && len(moved) == 0 {
		l.record(p, l.changesOf(p))
		return nil
	}
	made := *p
	made.changed, made.removed = slices.Concat(l.kind.diff(after.state, p.live, after.live), p.writeOnly, lost), nil
	l.record(p, l.changesOf(&made))
	return &MismatchError{NotTaken: l.changes(notTaken), Moved: l.changes(moved)}
}

func (l *loop[S, I]) warnOfMoves(moved differences, when string) {
	for _, each := range l.changes(moved) {
		l.warn(each.Path + " moved " + when + contrast(each))
	}
}

// compare returns how seen differs from what the plan meant.
func (r *resource[S, I]) compare(p *plan[S, I], seen *snapshot[S, I]) differences {
	want := p.want
	if r.kind.acceptServerDefaults != nil {
		want = copyOf(want)
		r.kind.acceptServerDefaults(p, want, seen.live)
	}
	return r.kind.diff(p.state, want, seen.live)
}

// mismatch sorts the ways in which seen differs from what was meant by whether the edit touched them.
func (r *resource[S, I]) mismatch(p *plan[S, I], seen *snapshot[S, I]) (notTaken, moved differences) {
	return r.compare(p, seen).split(p.changed)
}

func (r *resource[S, I]) asMeant(p *plan[S, I], seen *snapshot[S, I]) bool {
	return len(r.compare(p, seen)) == 0
}

// changesOf returns all that a plan does, as the caller sees it.
func (r *resource[S, I]) changesOf(p *plan[S, I]) []awsteady.Change {
	var changes []awsteady.Change
	switch p.action {
	case deletes:
		return []awsteady.Change{r.removal()}
	case creates:
		changes = append(r.changes(r.kind.atCreation), r.changes(p.changed)...)
		return slices.Insert(changes, 0, change.Add(r.label, "", r.kind.noun))
	}
	changes = r.changes(p.changed)
	for _, path := range pathsOf(p.removed) {
		changes = append(changes, change.Hidden(change.Remove(r.label, path, "")))
	}
	return changes
}

func (r *resource[S, I]) removal() awsteady.Change { return change.Remove(r.label, "", r.kind.noun) }

// changes returns ds as the caller sees them. A secret pasted into another field stays hidden there too.
func (r *resource[S, I]) changes(ds differences) []awsteady.Change {
	changes := ds.changes(r.label)
	for i, each := range changes {
		changes[i] = change.HiddenIf(r.holdsSecret(each.Before) || r.holdsSecret(each.After), each)
	}
	return changes
}

// record adds a plan to the result. A change that had to be made twice is listed once.
func (r *resource[S, I]) record(p *plan[S, I], changes []awsteady.Change) {
	earlier := r.result.Changes
	for _, each := range changes {
		if !slices.Contains(earlier, each) {
			r.result.Changes = append(r.result.Changes, each)
		}
	}
	r.result.Carried = appendNew(r.result.Carried, pathsOf(p.carried)...)
	r.warn(p.warnings...)
}
