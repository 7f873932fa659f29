package stackset

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// A plan is right only if no other operation changes the state before it runs. A set without managed execution refuses
// an operation while another is under way, but one with it queues the operation, and a plan with no step is refused by
// neither. Three things tell of an operation: the Client's log, the instances that it is at work on, and AWS's list,
// which may be behind.
//
// Each check returns a busy error, or the operation if it is one of this same request and so is to be joined.

// checkBeforeRead looks at the Client's own operations. After a busy error it also waits for the list to show the set
// idle, since reading everything at each try would cost a large set hours of requests.
func (l *loop) checkBeforeRead(ctx context.Context) (*operation, error) {
	if !l.waits() {
		return nil, nil
	}
	running, err := l.ownRunning(ctx)
	if err != nil {
		return nil, err
	}
	// Whether the set queues is not known yet. If it does not, AWS refuses what this lets through.
	if op, err := l.checkRunning(running, l.conflictsWith); op != nil || err != nil || l.busy == nil {
		return op, err
	}
	l.tree = nil // The wait may be long.
	return l.checkListed(ctx, l.mustWaitFor(l.state))
}

// checkAfterRead looks for an operation that is about to change what was read.
func (l *loop) checkAfterRead(ctx context.Context, state *plan.State) (*operation, error) {
	if !l.waits() {
		return nil, nil
	}
	unnamed := false
	for _, id := range collect.Distinct(collect.Where(state.Instances, (*plan.Instance).InFlight), lastOperationOf) {
		unnamed = unnamed || id == ""
		if id == "" || l.endedOps[id] {
			continue
		}
		seen, err := l.findOperation(ctx, id)
		switch {
		case err != nil:
			return nil, err
		case seen != nil && !ended(seen.Status):
			running := []runningOperation{{id, seen.Action}}
			if op, err := l.checkRunning(running, l.mustWaitFor(state)); op != nil || err != nil {
				return op, err
			}
		case seen != nil && seen.EndTimestamp != nil && time.Since(*seen.EndTimestamp).Abs() < readLag:
			return nil, errBehind
		default:
			l.endedOps[id] = true // An instance that a staged rollout has left behind can read PENDING.
		}
	}
	if state.Queues() || unnamed {
		return l.checkListed(ctx, l.mustWaitFor(state)) // An operation that is only queued shows in no instance.
	}
	return nil, nil
}

func lastOperationOf(in *plan.Instance) string { return in.LastOperation }

// checkAfterPlan is the last look before the first operation, or before a call that has had none is found done.
// changed means that an operation has come and gone since the state was read.
func (l *loop) checkAfterPlan(ctx context.Context) (op *operation, changed bool, err error) {
	idle := len(l.latest.Steps) == 0
	switch {
	case !l.waits() || len(l.history) > 0:
		return nil, false, nil
	case !l.state.Queues() && idle:
		op, err = l.checkListed(ctx, l.conflictsWith)
		return op, false, err
	case !l.state.Queues() || l.lookedAgain || l.listedOps == nil:
		return nil, false, nil
	}

	// The list may have missed an operation that was queued just before the call. That is worth a wait if it would
	// cost data, or if the list is plainly behind: a set has no instance without an operation.
	listIsBehind := len(l.listedOps) == 0 && len(l.state.Instances) > 0
	if !listIsBehind && (idle || !l.needsIdleSet) {
		return nil, false, nil
	}
	if err := sleep.For(ctx, time.Until(l.listsCatchUp(ctx))); err != nil {
		return nil, false, err
	}
	l.lookedAgain = true
	before := l.listedOps
	op, err = l.checkListed(ctx, l.mustWaitFor(l.state))
	for id := range l.listedOps {
		changed = changed || !before[id]
	}
	return op, changed, err
}

// listsCatchUp returns when AWS's lists are taken to show what was under way as the call began. That takes at most half
// the time that the context has left, since a call that is always given little time must still get somewhere.
func (c *call) listsCatchUp(ctx context.Context) time.Time {
	pause := time.Until(c.began.Add(readLag))
	if deadline, bounded := ctx.Deadline(); bounded {
		pause = min(pause, time.Until(deadline)/2)
	}
	return time.Now().Add(pause)
}

// mustWaitFor returns which operations the call cannot be planned beside. Where AWS queues, it orders the others.
func (l *loop) mustWaitFor(state *plan.State) func(plan.Action) bool {
	if state != nil && state.Queues() {
		return l.conflictsWith
	}
	return anyAction
}

func (l *loop) conflictsWith(action plan.Action) bool {
	return l.needsIdleSet && action != actionDetect || slices.Contains(l.conflictingActions, action)
}

func anyAction(plan.Action) bool { return true }

// runningOperation is one that is running, queued or stopping.
type runningOperation struct {
	id     string
	action plan.Action
}

// checkListed looks for an operation that matters in AWS's list of them.
func (l *loop) checkListed(ctx context.Context, matters func(plan.Action) bool) (*operation, error) {
	recent, err := l.recentOperations(ctx)
	if recent == nil {
		return nil, err
	}
	l.listedOps = map[string]bool{}
	var running []runningOperation
	for _, op := range recent {
		id := aws.ToString(op.OperationId)
		l.listedOps[id] = true
		if underWay(op.Status) && !l.endedOps[id] && !l.seenToEnd(id) {
			running = append(running, runningOperation{id, op.Action})
		}
	}
	return l.checkRunning(running, matters)
}

// checkRunning returns the first of the operations that is to be joined, or a busy error for the first that matters.
func (l *loop) checkRunning(running []runningOperation, matters func(plan.Action) bool) (*operation, error) {
	for _, op := range running {
		phase, _ := positionOf(op.id)
		switch {
		case slices.ContainsFunc(l.history, func(joined plan.Operation) bool { return joined.ID == op.id }):
		case l.ids.ours(op.id) && 0 <= phase && phase < len(l.phases):
			return l.earlierOperation(op.id, op.action), nil
		case matters(op.action):
			if l.busy == nil {
				l.busy = l.busyWith(op.id)
			}
			return nil, l.busy
		}
	}
	return nil, nil
}

// busyWith returns the error that AWS would give, which is retried for as long as an operation may last.
func (c *call) busyWith(id string) error {
	return &types.OperationInProgressException{Message: aws.String("stack set " + c.name + " is busy with operation " + id)}
}

func underWay(status types.StackSetOperationStatus) bool {
	return status == types.StackSetOperationStatusRunning || status == types.StackSetOperationStatusQueued ||
		status == types.StackSetOperationStatusStopping
}
