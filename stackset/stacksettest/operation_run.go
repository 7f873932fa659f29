package stacksettest

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// waves is in how many parts an operation finishes its instances, so that it shows progress.
const waves = 4

const (
	reasonCancelled = "Cancelled since failure tolerance has exceeded"
	reasonStopped   = "User initiated operation"
	reasonSuspended = "This account is suspended. To remove this instance from the stack set, " +
		"run DeleteStackInstances with the RetainStacks parameter."
)

// begin takes an operation off the queue, and marks its instances PENDING.
func (f *Fake) begin(set *stackSet, op *operation, at time.Time) {
	op.status, op.started, op.nextWave = types.StackSetOperationStatusRunning, at, at.Add(op.duration/waves)
	op.results = f.resolve(set, op)
	if op.action == actionCreate {
		f.addInstances(set, op)
		set.addTargets(op.ous, op.regions)
	}
	for i, r := range op.results {
		op.results[i].status = statusPending
		if in := set.instances[r.place]; op.action != actionDetect {
			in.Status, in.Reason, in.LastOperationID = statusPending, "", op.id
			set.instances[r.place] = in
		}
	}
}

// addInstances gives the set the instances of a create that it lacks. They have no stack yet.
func (f *Fake) addInstances(set *stackSet, op *operation) {
	for _, r := range op.results {
		if in, exists := set.instances[r.place]; !exists || f.facts.RelabelInstances {
			in.Account, in.Region, in.OU = r.account, r.region, r.ou
			set.instances[r.place] = in
		}
	}
	set.order = nil
	if f.facts.SkipExisting && op.overrides == nil {
		op.results = slices.DeleteFunc(op.results, func(r result) bool { return set.instances[r.place].Current() })
	}
}

// advance finishes every wave that is due, in order of time.
func (f *Fake) advance(now time.Time) {
	for {
		var next *stackSet
		due := now
		for _, set := range f.sets {
			if op := set.active(); op != nil && !op.nextWave.After(due) {
				next, due = set, op.nextWave
			}
		}
		if next == nil {
			return
		}
		f.finishWave(next, next.active(), due)
		f.record(due)
	}
}

// inWave returns the results that are under way.
func (op *operation) inWave() []result {
	n := len(op.results)
	return op.results[n*op.wave/waves : n*(op.wave+1)/waves]
}

func (f *Fake) finishWave(set *stackSet, op *operation, at time.Time) {
	// The failure tolerance holds for each region apart.
	total, failed := map[string]int32{}, map[string]int32{}
	for _, r := range op.results {
		total[r.region]++
		if r.status == statusFailed {
			failed[r.region]++
		}
	}
	count, percentage := op.preferences.FailureToleranceCount, op.preferences.FailureTolerancePercentage
	wave := op.inWave()
	for i := range wave {
		r := &wave[i]
		if op.action == actionDetect {
			f.checkDrift(set, op, r, at)
		} else {
			f.deploy(set, op, r, at)
		}
		if r.status == statusFailed {
			failed[r.region]++
			op.toleranceExceeded = failed[r.region] > aws.ToInt32(count)+aws.ToInt32(percentage)*total[r.region]/100
		}
	}
	op.wave++
	op.nextWave = op.started.Add(op.duration * time.Duration(op.wave+1) / waves)
	if op.wave == waves || op.status == types.StackSetOperationStatusStopping {
		f.end(set, op, at)
	}
}

// end gives an operation its final status, and begins the next in the queue.
func (f *Fake) end(set *stackSet, op *operation, at time.Time) {
	op.ended = at
	switch {
	case op.status == types.StackSetOperationStatusStopping:
		op.status = types.StackSetOperationStatusStopped
		set.cancelPending(op)
	case op.toleranceExceeded:
		op.status = types.StackSetOperationStatusFailed
	default:
		op.status = types.StackSetOperationStatusSucceeded
		if op.action == actionDelete {
			f.endTargets(set, op.selection)
		}
	}
	if queued := set.active(); queued != nil {
		f.begin(set, queued, at)
	}
}

func (s *stackSet) cancelPending(op *operation) {
	for i, r := range op.results {
		if r.status != statusPending {
			continue
		}
		op.results[i].status, op.results[i].reason = statusCancelled, reasonStopped
		if in := s.instances[r.place]; op.action != actionDetect {
			in.Status, in.Reason = statusCancelled, reasonStopped
			s.instances[r.place] = in
		}
	}
}

// deploy creates, updates or deletes one instance's stack.
func (f *Fake) deploy(set *stackSet, op *operation, r *result, at time.Time) {
	in, remove := set.instances[r.place], op.action == actionDelete
	overrides, badOverride := f.overridden(in.Overrides, op.overrides)
	failure := cmp.Or(f.failure(set, r.account, at), badOverride)
	r.status = statusSucceeded
	switch {
	case op.toleranceExceeded:
		r.status, r.reason = statusCancelled, reasonCancelled
	case remove && op.retain: // It needs no access to the account.
	case set.ServiceManaged && f.org.closed(r.account):
		r.status, r.reason = statusSkipped, reasonSuspended
	case failure != "":
		r.status, r.reason = statusFailed, failure
	default:
		in.Outdated, in.stack = false, &stack{set.definition, overrides}
	}
	if remove && r.status == statusSucceeded {
		delete(set.instances, r.place)
		set.order = nil
		return
	}
	in.Status, in.Reason, in.Overrides = r.status, r.reason, overrides
	if remove && r.status == statusFailed {
		in.Status = types.StackInstanceDetailedStatusInoperable
	}
	set.instances[r.place] = in
}
