package stackset

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/retry"
)

// slowRead is how long reading overrides may take before a whole operation could have run meanwhile.
const slowRead = 5 * time.Second

// observe reads the state, and checks the input against it.
func (r *loop) observe(ctx context.Context) error {
	set, err := r.describeSet(ctx)
	if err != nil {
		return err
	}
	w := newState(r.name, set)
	w.byAccountOnly = r.byAccountOnly
	if err := r.read(ctx, r, w); err != nil {
		return err
	}
	if err := r.checkSteady(ctx, w); err != nil {
		return err
	}
	if r.targeted, err = r.check(ctx, w, &r.result); err != nil {
		return err
	}
	if r.overridesOf != nil {
		began := time.Now()
		if err := r.readOverrides(ctx, w, r.state); err != nil {
			return err
		}
		if time.Since(began) > slowRead {
			first := *w
			if err := r.read(ctx, r, w); err != nil {
				return err
			}
			if err := r.readOverrides(ctx, w, &first); err != nil {
				return err
			}
		}
	}
	r.state = w
	return nil
}

// readInstances is the read of a work that needs the listed instances.
func readInstances(only listing) func(context.Context, *loop, *state) error {
	return func(ctx context.Context, r *loop, w *state) error {
		r.hide(w.secret)
		instances, err := r.listInstances(ctx, only)
		w.setInstances(instances)
		return err
	}
}

// hide keeps the given values that may be secret out of errors and of operation IDs.
func (r *loop) hide(secret func(key string) bool) {
	for _, values := range r.values {
		secrets := secretsIn(values, secret)
		r.Hide(secrets...)
		r.ids.secret = r.ids.secret || len(secrets) > 0
	}
}

// checkSteady returns a busy error if what was read is about to change.
func (r *loop) checkSteady(ctx context.Context, w *state) error {
	if r.Options.DryRun {
		return nil
	}
	queue := w.queues() && !r.needsIdleSet
	if queue {
		r.endTurn() // AWS will order this call and the Client's others.
	}
	// An operation that is only queued shows in no instance.
	if w.queues() || slices.ContainsFunc(w.instances, (*instance).inFlight) {
		return r.checkIdle(ctx, func(action types.StackSetOperationAction) bool { return !queue || r.conflictsWith(action) })
	}
	return nil
}

// readOverrides reads those that the plan needs, but for instances that no operation has touched since before.
func (r *loop) readOverrides(ctx context.Context, w, before *state) error {
	var unread []*instance
	for _, in := range unique(r.overridesOf(w)) {
		if before != nil {
			old := before.at[in.place]
			if old != nil && old.overrides != nil && !old.inFlight() && old.lastOperation != "" && old.lastOperation == in.lastOperation {
				in.overrides = old.overrides
				continue
			}
		}
		if !r.finishedWith(in.place) {
			unread = append(unread, in)
		}
	}
	places := make([]place, len(unread))
	for i, in := range unread {
		places[i] = in.place
	}
	err := r.describeInstances(ctx, places, func(i int, described *types.StackInstance) {
		unread[i].overrides = valuesOf(described.ParameterOverrides)
	})
	if err != nil {
		return err
	}
	var secrets []string
	for _, in := range unread {
		if in.overrides == nil {
			// To plan as if it had none would wipe them.
			return retry.Mark(fmt.Errorf("instance %s is listed, but cannot be described", in), retry.Transient)
		}
		secrets = append(secrets, secretsIn(in.overrides, w.secret)...)
	}
	r.Hide(unique(secrets)...)
	return nil
}

// finishedWith reports whether no phase has any more to do in the place.
func (r *loop) finishedWith(p place) bool {
	return !slices.ContainsFunc(r.phases, func(ph phase) bool { return !r.ledger.reached[ph.group][p] })
}

func (j *work) conflictsWith(action types.StackSetOperationAction) bool {
	return slices.Contains(j.conflictingActions, action)
}

func anyAction(types.StackSetOperationAction) bool { return true }

// checkIdle returns a busy error while an operation that matters is under way, or
// errRejoin if that operation is an earlier run's of this same request.
func (r *loop) checkIdle(ctx context.Context, matters func(types.StackSetOperationAction) bool) error {
	recent, err := r.recentOperations(ctx)
	if err != nil {
		return err
	}
	running := where(recent, func(op types.StackSetOperationSummary) bool { return underWay(op.Status) })
	for _, op := range running {
		id := aws.ToString(op.OperationId)
		// With no token, an operation that has others queued about it proves nothing of the final state.
		alone := len(running) == 1 && len(r.result.Operations) == 0 && r.unsure == nil
		if r.ids.ours(id) && !r.rejoined[id] && (r.ids.token || alone) {
			r.rejoined[id] = true
			r.ids.adopt(id)
			return errRejoin
		}
		if matters(op.Action) {
			if r.busy == nil {
				r.busy = &types.OperationInProgressException{Message: aws.String("stack set " + r.name + " is busy with operation " + id)}
			}
			return r.busy
		}
	}
	return nil
}

func underWay(status types.StackSetOperationStatus) bool {
	return status == types.StackSetOperationStatusRunning || status == types.StackSetOperationStatusQueued || status == types.StackSetOperationStatusStopping
}

// doneBefore reports whether a run of this same request finished the phase, with nothing created since.
func (r *loop) doneBefore(ctx context.Context, phase int) (bool, error) {
	recent, err := r.recentOperations(ctx)
	return slices.ContainsFunc(recent, func(op types.StackSetOperationSummary) bool {
		id := aws.ToString(op.OperationId)
		return op.Status == types.StackSetOperationStatusSucceeded && r.ids.ours(id) && strings.HasSuffix(id, idSuffix(phase, lastStep)) &&
			!slices.ContainsFunc(recent, func(later types.StackSetOperationSummary) bool {
				return later.Action == actionCreate && !aws.ToTime(later.CreationTimestamp).Before(aws.ToTime(op.CreationTimestamp))
			})
	}), err
}
