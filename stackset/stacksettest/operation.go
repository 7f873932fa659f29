package stacksettest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// waves is in how many parts an operation finishes its instances, so that it shows progress.
const waves = 4

const (
	reasonCancelled = "Cancelled since failure tolerance has exceeded"
	reasonSuspended = "This account is suspended. To remove this instance from the stack set, run DeleteStackInstances with the RetainStacks parameter."
)

var operationIDPattern = regexp.MustCompile(`^[a-zA-Z0-9][-a-zA-Z0-9]{0,127}$`)

// submission is what every request that starts an operation has.
type submission struct {
	id          string // "" to have one made
	request     string // the whole request, by which a replay is known
	preferences types.StackSetOperationPreferences
}

type operation struct {
	id, request string
	action      types.StackSetOperationAction
	status      types.StackSetOperationStatus
	preferences types.StackSetOperationPreferences
	targets     deploymentTargets
	reach       []target // the OUs and regions that it names
	overrides   []parameter
	retain      bool

	created, started, ended time.Time
	duration                time.Duration
	wave                    int // how many have finished
	results                 []result
	exceeded                bool // the failure tolerance
}

// result is an operation's outcome in one place.
type result struct {
	place
	ou     string
	status types.StackInstanceDetailedStatus
	reason string
}

func (op *operation) done() bool {
	return op.status != types.StackSetOperationStatusRunning && op.status != types.StackSetOperationStatusQueued
}

func (op *operation) count(statuses ...types.StackInstanceDetailedStatus) int {
	n := 0
	for _, r := range op.results {
		if slices.Contains(statuses, r.status) {
			n++
		}
	}
	return n
}

func (s *stackSet) operation(id string) (*operation, error) {
	for _, op := range s.operations {
		if op.id == id {
			return op, nil
		}
	}
	return nil, notFound("OperationNotFoundException", "Operation not found")
}

// active returns the operation that runs or is next to, or nil.
func (s *stackSet) active() *operation {
	if i := slices.IndexFunc(s.operations, func(op *operation) bool { return !op.done() }); i >= 0 {
		return s.operations[i]
	}
	return nil
}

func (s *stackSet) checkIdle() error {
	if op := s.active(); op != nil {
		return conflict("OperationInProgressException", fmt.Sprintf("Another Operation on StackSet %s is in progress: %s", s.arn(), op.id))
	}
	return nil
}

// admit refuses a submission that cannot start, or returns the operation that it replays.
func (f *Fake) admit(set *stackSet, s submission) (*operation, error) {
	switch p := s.preferences; {
	case s.id != "" && !operationIDPattern.MatchString(s.id):
		return nil, invalid("1 validation error detected: Value '%s' at 'operationId' failed to satisfy constraint", s.id)
	case p.FailureToleranceCount != nil && p.FailureTolerancePercentage != nil:
		return nil, invalid("Exactly one of FailureTolerancePercentage and FailureToleranceCount must be specified")
	case p.MaxConcurrentCount != nil && p.MaxConcurrentPercentage != nil:
		return nil, invalid("Exactly one of MaxConcurrentPercentage and MaxConcurrentCount must be specified")
	}
	if op, err := set.operation(s.id); err == nil {
		if f.facts.AcceptReplays && op.request == s.request {
			return op, nil
		}
		return nil, conflict("OperationIdAlreadyExistsException", "Operation with Id "+s.id+" already exists")
	}
	if set.ManagedExecution {
		return nil, nil
	}
	return nil, set.checkIdle()
}

func (f *Fake) newOperation(action types.StackSetOperationAction, s submission) *operation {
	return &operation{id: cmp.Or(s.id, f.newUUID()), request: s.request, action: action, preferences: s.preferences, duration: f.operationTime()}
}

// start runs the operation, or queues it behind the set's others.
func (f *Fake) start(set *stackSet, op *operation) {
	now := time.Now()
	op.created, op.status = now, types.StackSetOperationStatusQueued
	for i := range op.results {
		op.results[i].status = types.StackInstanceDetailedStatusPending
	}
	set.operations = append(set.operations, op)
	if set.active() == op {
		f.begin(set, op, now)
	}
	f.record(now)
	f.advance(now)
}

func (f *Fake) begin(set *stackSet, op *operation, at time.Time) {
	op.status, op.started = types.StackSetOperationStatusRunning, at
	create := op.action == types.StackSetOperationActionCreate
	op.results = slices.DeleteFunc(op.results, func(r result) bool {
		in, exists := set.instances[r.place]
		inoperable := in.Status == types.StackInstanceDetailedStatusInoperable
		return !exists && !create || inoperable && op.action != types.StackSetOperationActionDelete
	})
	for _, r := range op.results {
		in, exists := set.instances[r.place]
		if !exists || create && f.facts.RelabelInstances {
			in.Account, in.Region, in.OU = r.account, r.region, r.ou
		}
		in.Status, in.Reason, in.LastOperationID = types.StackInstanceDetailedStatusPending, "", op.id
		set.instances[r.place] = in
	}
	if create {
		set.order = nil
		for _, t := range op.reach {
			set.targets[t] = true
		}
	}
}

// advance plays every event that is due, in order of time.
func (f *Fake) advance(now time.Time) {
	for {
		var next *stackSet
		due := now
		for _, set := range f.sets {
			if op := set.active(); op != nil && !op.nextWave().After(due) {
				next, due = set, op.nextWave()
			}
		}
		if next == nil {
			return
		}
		f.runWave(next, next.active(), due)
		f.record(due)
	}
}

func (op *operation) nextWave() time.Time {
	return op.started.Add(op.duration * time.Duration(op.wave+1) / waves)
}

func (f *Fake) runWave(set *stackSet, op *operation, at time.Time) {
	total, failed := map[string]int32{}, map[string]int32{}
	for _, r := range op.results {
		total[r.region]++
		if r.status == types.StackInstanceDetailedStatusFailed {
			failed[r.region]++
		}
	}
	for i := len(op.results) * op.wave / waves; i < len(op.results)*(op.wave+1)/waves; i++ {
		r := &op.results[i]
		if f.runInstance(set, op, r); r.status != types.StackInstanceDetailedStatusFailed {
			continue
		}
		failed[r.region]++
		tolerance := aws.ToInt32(op.preferences.FailureToleranceCount) + aws.ToInt32(op.preferences.FailureTolerancePercentage)*total[r.region]/100
		op.exceeded = failed[r.region] > tolerance
	}
	if op.wave++; op.wave < waves {
		return
	}
	op.status, op.ended = types.StackSetOperationStatusSucceeded, at
	if op.exceeded {
		op.status = types.StackSetOperationStatusFailed
	}
	if op.action == types.StackSetOperationActionDelete && op.targets.filter != types.AccountFilterTypeIntersection && op.targets.filter != types.AccountFilterTypeDifference {
		set.dropTargets(op.reach)
	}
	if queued := set.active(); queued != nil {
		f.begin(set, queued, at)
	}
}

// dropTargets forgets those of the targets that have no instance left.
func (s *stackSet) dropTargets(targets []target) {
	for _, t := range targets {
		delete(s.targets, t)
	}
	for _, in := range s.instances {
		if in.OU != "" {
			s.targets[target{in.OU, in.Region}] = true
		}
	}
}

func (f *Fake) runInstance(set *stackSet, op *operation, r *result) {
	in := set.instances[r.place]
	remove := op.action == types.StackSetOperationActionDelete
	overrides, failure := f.overridden(in.Overrides, op.overrides)
	failure = cmp.Or(f.org.failing[r.account], failure)
	r.status = types.StackInstanceDetailedStatusSucceeded
	switch {
	case op.exceeded:
		r.status, r.reason = types.StackInstanceDetailedStatusCancelled, reasonCancelled
	case remove && op.retain: // It needs no access to the account.
	case f.org.suspended[r.account]:
		r.status, r.reason = types.StackInstanceDetailedStatusSkippedSuspendedAccount, reasonSuspended
	case failure != "":
		r.status, r.reason = types.StackInstanceDetailedStatusFailed, failure
	default:
		in.outdated, in.hasStack = false, true
	}
	in.Status, in.Reason, in.Overrides = r.status, r.reason, overrides
	if remove && r.status == types.StackInstanceDetailedStatusFailed {
		in.Status = types.StackInstanceDetailedStatusInoperable
	}
	set.instances[r.place] = in
	if remove && r.status == types.StackInstanceDetailedStatusSucceeded {
		delete(set.instances, r.place)
		set.order = nil
	}
}

// stop cancels what the operation has not yet done.
func (f *Fake) stop(set *stackSet, op *operation) error {
	if op.status != types.StackSetOperationStatusRunning {
		return invalidOperation("Cannot Stop since Operation is in %s", op.status)
	}
	now := time.Now()
	for i := len(op.results) * op.wave / waves; i < len(op.results); i++ {
		r := &op.results[i]
		r.status, r.reason = types.StackInstanceDetailedStatusCancelled, "User initiated operation"
		in := set.instances[r.place]
		in.Status, in.Reason = r.status, r.reason
		set.instances[r.place] = in
	}
	op.status, op.ended = types.StackSetOperationStatusStopped, now
	if queued := set.active(); queued != nil {
		f.begin(set, queued, now)
	}
	f.record(now)
	return nil
}
