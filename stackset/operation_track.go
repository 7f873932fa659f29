package stackset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/waiter"
)

// track sees an operation to its end, and enters its outcome in the history and the result. It reports whether the call
// can go on, which with NoWait it cannot while the operation runs.
func (l *loop) track(ctx context.Context, op *operation) (goOn bool, err error) {
	if l.state == nil {
		l.hide(func(string) bool { return true }) // Nothing has said which values are NoEcho.
	}
	listedFrom := len(l.result.Changes)
	l.enter(op)
	out, err := l.awaitOutcome(ctx, op)
	if err == nil && op.Origin == plan.ThisRun {
		out, err = l.outlastNewRole(ctx, op, out)
	}

	if out == nil {
		op.Running = true
		if err == nil && l.Options.DryRun {
			l.history = append(l.history, op.Operation)
			return true, nil
		}
		return false, err
	}
	if l.Options.DryRun {
		return l.trackInDryRun(op, out, err)
	}
	l.history = append(l.history, op.Operation)
	l.result.Instances = append(l.result.Instances, out.instances...)
	l.result.addSkipped(out.skipped)
	if op.Origin == plan.ThisRun && err == nil {
		listed := l.result.Changes[listedFrom:]
		l.result.Changes = append(l.result.Changes[:listedFrom], l.changesMade(op, out, slices.Clone(listed))...)
	}
	if err = out.verdict(l.result, l.run.AllowPartialFailure, err); err != nil && op.Step.Definition != nil {
		err = fmt.Errorf("%w; the set keeps its new definition", err)
	}
	return err == nil, err
}

// trackInDryRun leaves it to the real run to report an earlier run's failure.
func (l *loop) trackInDryRun(op *operation, out *outcome, readErr error) (goOn bool, err error) {
	if out.verdict(&Result{}, l.run.AllowPartialFailure, nil) == nil {
		l.history = append(l.history, op.Operation)
		return readErr == nil, readErr
	}
	l.result.warn("operation %s of an earlier run has failed, which the call will report", op.ID)
	return op.Origin != plan.SameToken && !l.Previewing(), nil
}

// enter puts an operation in the result, with the changes that it is known to make.
func (l *loop) enter(op *operation) {
	if l.unconfirmed == op {
		l.unconfirmed = nil
	}
	if l.Options.DryRun {
		return
	}
	l.result.Operations = append(l.result.Operations, Operation{ID: op.ID, Action: op.Step.Action})
	if op.Origin == plan.ThisRun {
		l.listStep(op.Step)
	}
}

// awaitOutcome returns how the operation went, or nil if it has not ended.
// Beside an outcome, an error says why that is incomplete.
func (l *loop) awaitOutcome(ctx context.Context, op *operation) (*outcome, error) {
	if op.entry == nil {
		op.entry = l.log.Begin(l.name, &written{Operation: op.Operation, request: l.ids.requestKey()})
	}
	l.tracked = append(l.tracked, op.entry)
	name := l.operationName(op.Step, op.ID)
	if !l.Options.DryRun {
		l.Submitted(ctx, name)
	}
	if l.state != nil && l.state.Queues() && !l.needsIdleSet {
		l.endTurn() // The Client's other calls find the operation in the log, and AWS puts theirs behind it.
	}

	var err error
	waits := l.waits() && (!l.run.NoWait || op.Step.Awaited && op.Origin == plan.ThisRun)
	if waits && (op.seen == nil || !ended(op.seen.Status)) {
		op.seen, err = l.await(ctx, name)
	}
	if op.seen != nil && !l.Options.DryRun {
		l.result.Operations[len(l.result.Operations)-1].Status = op.seen.Status
	}
	l.learnTargets(op)
	if err != nil || op.seen == nil || !ended(op.seen.Status) {
		return nil, err
	}

	noteEnd(op.entry, op.seen)
	l.endedOps[op.ID], l.treeIsOld = true, true
	op.Ended = endOf(op.seen)
	out := &outcome{name: name, operation: op.seen}
	if err := l.readOutcome(ctx, out, op.Step, op.Origin == plan.ThisRun); err != nil {
		return out, err
	}
	op.Results, op.Whole = out.statuses(), out.whole
	amend(op.entry, func(w *written) { w.Results, w.Whole = op.Results, op.Whole })
	return out, nil
}

// isFinal reports whether the operation was all that was left to do. One that names OUs can show more work, and only
// the instances show what a stage has left OUTDATED.
func (l *loop) isFinal(op *operation) bool {
	return op.Origin == plan.ThisRun && len(l.latest.Steps) == 1 && sameRequest(op.Step, l.latest.Steps[0]) &&
		len(op.Step.OUs) == 0 && (op.Step.Definition == nil || len(op.Step.Regions) == 0)
}

// passedOverAny reports whether the operation lacks a result that it should have.
func (l *loop) passedOverAny(op *operation) bool {
	return op.Step.Definition == nil && slices.ContainsFunc(op.Step.Items, func(item plan.Item) bool {
		_, heard := op.Results[item.Place]
		in := l.state.At(item.Place)
		return !heard && (op.Whole || in != nil && !in.Current())
	})
}

// failIfMissed fails the call for the places that an operation had to reach and passed over, as for failed instances.
func (l *loop) failIfMissed() error {
	var errs []error
	for _, missed := range collect.GroupBy(l.latest.Missed, func(m plan.Miss) string { return m.Operation.ID }) {
		op := missed[0].Operation
		out := &outcome{
			name:      l.operationName(op.Step, op.ID),
			operation: &types.StackSetOperation{Status: types.StackSetOperationStatusSucceeded},
		}
		for _, miss := range missed {
			out.instances = append(out.instances, InstanceResult{
				Account:     miss.Account,
				Region:      miss.Region,
				OperationID: op.ID,
				Status:      types.StackInstanceDetailedStatusFailed,
				Reason:      miss.Reason,
			})
		}
		l.result.Instances = collect.Unique(append(l.result.Instances, out.instances...))
		errs = append(errs, out.verdict(l.result, l.run.AllowPartialFailure, nil))
	}
	if l.Options.DryRun {
		l.result.Instances = nil
		return nil
	}
	return errors.Join(errs...)
}

func (c *call) operationName(st plan.Step, id string) waiter.Operation {
	name := strings.TrimSpace(strings.ToLower(string(st.Action)) + " instances of")
	switch {
	case st.Definition != nil:
		name = "update"
	case st.Action == actionDetect:
		name = "detect drift of"
	}
	return waiter.Operation{Name: name, ID: id, Resource: c.name}
}
