package cognito

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// maxRestarts bounds how often a call starts again because others keep its resource busy, or move its name.
const maxRestarts = 10

var (
	errKeepsMoving = retry.Mark(errors.New("others keep changing it"), retry.Busy)
	errListBehind  = retry.Mark(errors.New("the list and the description do not agree yet"), retry.Busy)
)

// loop is one run of the engine behind every writing call. It brings one resource to what is desired.
type loop[S, I any] struct {
	*resource[S, I]
	desired desired[I]

	unanswered []sent[S, I] // writes that may have landed
	refused    *refusal
	edited     differences // all that the call has changed, which Settle watches
}

// sent is a write, and what is known of its outcome.
type sent[S, I any] struct {
	plan   *plan[S, I]
	logged []*loggedWrite
	after  *snapshot[S, I] // nil if the state is not known yet, or the resource is gone
	source source          // of after
}

// source is how the state after a write became known.
type source int

const (
	fromReply source = iota
	fromRead
	fromLateRead // the reply was lost, and the read before a retry found the write
)

// outcome is the result of one turn. It has no plan if the call has to give the turn up and start again.
type outcome[S, I any] struct {
	sent[S, I]
	wrote bool
}

// edit is the whole of a public update.
func (k *kind[S, I]) edit(ctx context.Context, c *call, poolID, key string, d desired[I]) error {
	r, err := k.open(c, "update", poolID, key)
	if err != nil {
		return err
	}
	if d.edit == nil {
		return ident.Refuse("Edit", "is nil")
	}
	return r.converge(ctx, d)
}

// apply is the whole of a public apply, for a resource whose name is its ID.
func (k *kind[S, I]) apply(ctx context.Context, c *call, poolID, key string, d desired[I]) error {
	r, err := k.open(c, "apply", poolID, key)
	if err != nil {
		return err
	}
	d.create = true
	return r.converge(ctx, d)
}

// applyByName is the whole of a public apply, for a resource whose ID AWS chooses.
func (k *kind[S, I]) applyByName(ctx context.Context, c *call, name string, d desired[I]) error {
	r := &resource[S, I]{call: c, kind: k, name: name, label: nameOf(&c.poolID, &name)}
	c.announce("apply "+k.noun, r.label)
	d.create = true
	return r.converge(ctx, d)
}

// remove is the whole of a public delete.
func (k *kind[S, I]) remove(ctx context.Context, c *call, poolID, key string) error {
	r, err := k.open(c, "delete", poolID, key)
	if err != nil {
		return err
	}
	return r.converge(ctx, desired[I]{absent: true})
}

// converge writes in the pool's turn. Outside the turn it waits for AWS, verifies the outcome and watches that it holds.
func (r *resource[S, I]) converge(ctx context.Context, d desired[I]) error {
	l := &loop[S, I]{resource: r, desired: d}
	began, restarts := time.Now(), 0
	for round := 1; ; round++ {
		done, err := l.takeTurn(ctx)
		if err == nil && !l.Options.DryRun {
			err = l.wait(ctx, &done)
		}
		if done.plan == nil && err == nil {
			if restarts++; restarts > maxRestarts {
				return &retry.ExhaustedError{Attempts: round, Elapsed: time.Since(began), Err: errKeepsMoving}
			}
			continue
		}
		if err = l.conclude(done, err); err != nil {
			return err
		}
		undone, err := l.watch(ctx, done.plan)
		if undone == nil {
			return err
		}
		if time.Since(began) >= l.timeout() {
			return &retry.ExhaustedError{Attempts: round, Elapsed: time.Since(began), Err: undone}
		}
	}
}

// takeTurn attempts the write until it lands, and keeps the turn until that is confirmed.
func (l *loop[S, I]) takeTurn(ctx context.Context) (done outcome[S, I], err error) {
	if l.poolID == "" && l.lock != nil {
		// Lock is to get a pool's name only if the pool does not exist.
		if _, err := request.Retry(ctx, l.Call, "find "+l.kind.noun, l.locate); err != nil {
			return done, err
		}
	}
	err = l.inTurn(ctx, l.turnKey(), func() (err error) {
		done, err = request.Retry(ctx, l.Call, l.task, l.attempt)
		switch {
		case err != nil && len(l.unanswered) > 0:
			done = outcome[S, I]{sent: l.unanswered[len(l.unanswered)-1], wrote: true}
			return fmt.Errorf("%w; a write may have landed", err)
		case err != nil || !done.wrote:
			return err
		}
		l.unanswered = nil
		return l.confirm(ctx, &done.sent)
	})
	return done, err
}

// turnKey is the pool's ID, or the name of a pool that has not been found yet.
func (l *loop[S, I]) turnKey() string { return cmp.Or(l.poolID, l.name) }

// attempt reads, plans, asks for approval and writes, once.
// It always starts from a read, since whatever refused the last write may have changed the resource.
func (l *loop[S, I]) attempt(ctx context.Context) (outcome[S, I], error) {
	var restart outcome[S, I]
	seen, err := l.look(ctx)
	if err != nil {
		return restart, err
	}
	if write, ok := l.landed(seen); ok {
		return outcome[S, I]{sent: write, wrote: true}, nil
	}
	if l.turn != l.turnKey() && !l.result.Created {
		return restart, nil // A pool that was sought by its name has to be edited in the turn of its ID.
	}

	p, err := l.plan(seen)
	if err != nil {
		return restart, retry.Mark(err, retry.Permanent)
	}
	planned := outcome[S, I]{sent: sent[S, I]{plan: p, after: seen}}
	if !p.writes() {
		return planned, nil
	}
	if !l.Options.DryRun && l.mustWaitFor(seen, p) {
		l.refused = nil
		return outcome[S, I]{sent: sent[S, I]{after: seen}}, nil
	}
	if err := l.inspect(ctx, p); err != nil {
		return restart, err
	}

	if err := l.Intend(l.changesOf(p)...); err != nil || l.Options.DryRun {
		return planned, err
	}
	return l.write(ctx, p)
}

// plan runs the kind's planner, and keeps any secret that Edit gave out of all that the call says from then on.
func (l *loop[S, I]) plan(seen *snapshot[S, I]) (*plan[S, I], error) {
	p, err := l.kind.plan(l.address(), seen, l.desired)
	if p.want != nil {
		l.hide(p.state, p.want)
	}
	//nolint:errorlint // A wrapped one is Edit's, and not ours to change.
	if refusal, ours := err.(*awsteady.InvalidInputError); ours {
		refusal.Reason = l.Redact(refusal.Reason)
	}
	return p, err
}

// inspect judges a plan by what only AWS can tell.
func (l *loop[S, I]) inspect(ctx context.Context, p *plan[S, I]) error {
	if err := l.refusedBefore(p); err != nil {
		return err
	}
	hook := l.kind.inspect
	if p.action == deletes {
		hook = l.kind.inspectDelete
	}
	if hook == nil {
		return nil
	}
	return hook(ctx, l.call, p)
}

// look returns the resource as it is now, or nil if it is missing and that is no error.
func (l *loop[S, I]) look(ctx context.Context) (*snapshot[S, I], error) {
	if id, err := l.locate(ctx); id == "" {
		return nil, err
	}
	seen, err := l.readFresh(ctx)
	switch {
	case l.name != "" && (isMissing(err) || err == nil && l.kind.identify(seen.live).name != l.name):
		l.setID("") // It was deleted or renamed, or only the list shows it yet. None of these proves the name free.
		return nil, errListBehind
	case isMissing(err) && (l.desired.create || l.desired.absent):
		return nil, nil
	case err == nil && l.kind.checkExisting != nil:
		err = l.kind.checkExisting(ctx, l.call, l.id, seen.state)
	}
	return seen, err
}

// landed returns the write whose reply was lost, if seen shows all of it.
func (l *loop[S, I]) landed(seen *snapshot[S, I]) (sent[S, I], bool) {
	for _, write := range slices.Backward(l.unanswered) {
		p := write.plan
		write.after, write.source = seen, fromLateRead
		if gone := seen == nil || seen.phase == deleting; gone || p.action == deletes {
			if gone && p.action == deletes {
				return write, true
			}
			continue
		}
		if p.action == creates {
			// It was missing before the create and is there after it, so it is this call's even if it has to be edited.
			l.result.Created = true
			l.record(p, l.changesOf(p))
		}
		if notTaken, _ := l.mismatch(p, seen); len(notTaken) == 0 && (p.action == creates || p.visible(nil)) {
			return write, true
		}
	}
	return sent[S, I]{}, false
}

// write sends the plan once.
func (l *loop[S, I]) write(ctx context.Context, p *plan[S, I]) (outcome[S, I], error) {
	write := sent[S, I]{plan: p, logged: l.logWrite(p)}
	answered := false
	defer func() { l.endWrite(write.logged, answered) }() // Deferred, since the caller's middleware may panic.

	var err error
	write.after, err = l.send(ctx, p)
	switch {
	case err == nil:
		answered = true
		return outcome[S, I]{sent: write, wrote: true}, nil
	case errors.As(err, new(*partWayError)):
		l.record(p, l.changesOf(p))
		l.unanswered = append(l.unanswered, write)
	case request.Uncertain(err):
		l.unanswered = append(l.unanswered, write)
	default:
		for _, logged := range write.logged {
			logged.Forget()
		}
	}
	return outcome[S, I]{}, l.explain(ctx, p, err)
}

// send runs the hook for the plan's action, and returns the state in the reply if that has all of it.
func (l *loop[S, I]) send(ctx context.Context, p *plan[S, I]) (*snapshot[S, I], error) {
	if p.action == deletes {
		return nil, l.kind.delete(ctx, l.call, l.id)
	}
	hook := l.kind.update
	if p.action == creates {
		hook = l.kind.create
	}
	var tap unknownfields.Tap
	state, err := hook(ctx, l.call, p, func(o *sdk.Options) {
		if members := slices.Concat(p.carried, p.pinned); len(members) > 0 {
			o.APIOptions = append(o.APIOptions, unknownfields.Into(members), tap.Install)
		}
	})
	if err == nil && l.id == "" {
		if l.setID(l.kind.identify(l.kind.settings(copyOf(state))).id); l.id == "" {
			err = retry.Mark(errNoState, retry.Transient) // With no ID, the reply is as good as lost.
		}
	}
	if err != nil || state == nil {
		return nil, err
	}
	after := l.observe(state, tap.Body())
	if lost, _ := p.lostMembers(after); len(lost) > 0 || l.blank(after.live) {
		return nil, nil // Only a read can tell what the reply leaves out.
	}
	return after, nil
}

// blank reports whether in holds nothing but identifiers.
func (l *loop[S, I]) blank(in *I) bool {
	rest := copyOf(in)
	for _, name := range l.kind.identifiers() {
		fieldOf(rest, name).SetZero()
	}
	return isZero(rest)
}
