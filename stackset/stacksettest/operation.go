package stacksettest

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

const (
	actionCreate = types.StackSetOperationActionCreate
	actionUpdate = types.StackSetOperationActionUpdate
	actionDelete = types.StackSetOperationActionDelete
	actionDetect = types.StackSetOperationActionDetectDrift

	statusPending   = types.StackInstanceDetailedStatusPending
	statusSucceeded = types.StackInstanceDetailedStatusSucceeded
	statusFailed    = types.StackInstanceDetailedStatusFailed
	statusCancelled = types.StackInstanceDetailedStatusCancelled
	statusSkipped   = types.StackInstanceDetailedStatusSkippedSuspendedAccount
)

var operationIDPattern = regexp.MustCompile(`^[a-zA-Z0-9][-a-zA-Z0-9]{0,127}$`)

// submission is what every request that starts an operation has.
type submission struct {
	id          string // "" to have one made
	request     string // the whole request, by which a replay is known
	preferences types.StackSetOperationPreferences
}

type operation struct {
	submission
	selection
	everyInstance bool // in place of a selection
	action        types.StackSetOperationAction
	overrides     []parameter
	retain        bool
	duration      time.Duration

	status                  types.StackSetOperationStatus
	created, started, ended time.Time
	wave                    int       // how many have finished
	nextWave                time.Time // when the one that is under way finishes
	results                 []result
	toleranceExceeded       bool
}

// result is an operation's outcome in one place.
type result struct {
	place
	ou      string
	status  types.StackInstanceDetailedStatus
	reason  string
	drifted bool
}

func (op *operation) done() bool { return !op.ended.IsZero() }

func (op *operation) count(status types.StackInstanceDetailedStatus) int {
	n := 0
	for _, r := range op.results {
		if r.status == status {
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
		return s.busy(op)
	}
	return nil
}

func (s *stackSet) busy(op *operation) error {
	return conflict("OperationInProgressException", "Another Operation on StackSet "+s.arn()+" is in progress: "+op.id)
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
	s.id = cmp.Or(s.id, f.newUUID())
	return &operation{submission: s, action: action, duration: f.operationTime()}
}

// start runs the operation, or queues it behind the set's others.
func (f *Fake) start(set *stackSet, op *operation) {
	now := time.Now()
	op.created, op.status = now, types.StackSetOperationStatusQueued
	set.operations = append(set.operations, op)
	if set.active() == op {
		f.begin(set, op, now)
	}
	f.record(now)
	f.advance(now)
}

// stop cancels the instances that have not started, and lets the others finish.
func (f *Fake) stop(op *operation) error {
	const leastTimeToStop = time.Second
	now := time.Now()
	switch {
	case op.status == types.StackSetOperationStatusQueued && f.facts.StopQueued:
		op.status, op.ended, op.results = types.StackSetOperationStatusStopped, now, nil
	case op.status == types.StackSetOperationStatusRunning:
		op.status = types.StackSetOperationStatusStopping
		if soon := now.Add(leastTimeToStop); len(op.inWave()) == 0 && soon.Before(op.nextWave) {
			op.nextWave = soon
		}
	default:
		return invalidOperation("Cannot Stop since Operation is in %s", op.status)
	}
	f.record(now)
	return nil
}
