package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/waiter"
)

// stopPause is the longest pause between two looks at an operation that cannot be stopped until it runs.
// It deploys to more instances with each second that passes.
const stopPause = time.Second

// StopOperationInput names the operations to stop. Give OperationID or All.
type StopOperationInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	OperationID  string
	// All stops whatever is running or queued. AWS's list of operations lags, so the call watches it for 10 seconds, or
	// for half the time that the context has left, and also stops what starts meanwhile.
	All bool
}

// StopOperation stops an operation, whoever started it, and returns when it has stopped, with the outcome in each
// account and region. An operation that has ended is success, however it ended. The call does not wait behind the
// Client's other calls, and one whose operation it stops fails with the status STOPPED.
//
// AWS lets the instances that have started finish, and cancels the others. It rolls nothing back, and the set keeps its
// new definition. Cancelling another call's context stops nothing at AWS; only this call does.
func (c *Client) StopOperation(ctx context.Context, in *StopOperationInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "StopOperation", in, optFns, (*call).stopOperation, (*Result).changes)
}

// stopper is a StopOperation under way.
type stopper struct {
	*call
	all        bool
	watchUntil time.Time // until then, the list may not show an operation that was under way when the call began
	// described has the IDs that have been looked up, and instancesReadAt is when the instances were last asked for more.
	described       map[string]bool
	instancesReadAt time.Time
	toStop          []*stopping // the oldest first
}

// stopping is an operation that is to stop.
type stopping struct {
	id   string
	seen *types.StackSetOperation // as last read
	// sent means that a request to stop it may have landed, and accepted that one has.
	sent, accepted bool
	// refusedWhileQueued means that it can be stopped only once it runs.
	refusedWhileQueued bool
}

func (op *stopping) needsStop() bool {
	return !op.accepted && !ended(op.seen.Status) && op.seen.Status != types.StackSetOperationStatusStopping
}

func (c *call) stopOperation(ctx context.Context, in *StopOperationInput, result *Result) error {
	id, idErr := parseStopTarget(in)
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), idErr); err != nil {
		return err
	}
	s := &stopper{call: c, all: in.All, watchUntil: c.listsCatchUp(ctx), described: map[string]bool{}}
	if !s.all {
		if err := s.findByID(ctx, id); err != nil {
			return err
		}
	}
	err := s.stopAll(ctx)
	if err == nil && !c.Options.DryRun {
		err = s.awaitAll(ctx, result)
	}

	result.Done = err == nil
	for _, op := range s.toStop {
		status := op.seen.Status
		endedAnyway := ended(status) && status != types.StackSetOperationStatusStopped
		if c.Options.DryRun && op.needsStop() || op.sent && !endedAnyway {
			result.Changes = append(result.Changes, s.changeOf(op))
		}
		if !c.Options.DryRun {
			result.Operations = append(result.Operations, Operation{ID: op.id, Action: op.seen.Action, Status: status})
		}
		result.Done = result.Done && ended(status)
	}
	result.sortChanges()
	return err
}

func parseStopTarget(in *StopOperationInput) (string, error) {
	switch {
	case in.All && in.OperationID != "":
		return "", ident.Refuse("All", "is set beside OperationID; give one")
	case in.All:
		return "", nil
	case in.OperationID == "":
		return "", ident.Refuse("OperationID", "is empty; name an operation, or set All to stop whatever is running or queued")
	}
	return parseOperationID(in.OperationID)
}

// changeOf reads the same whether the operation is queued or running, so that a reviewed plan outlasts its start.
func (s *stopper) changeOf(op *stopping) awsteady.Change {
	return change.Update(s.name, "Operations."+op.id, "under way", string(types.StackSetOperationStatusStopped))
}

// stopAll returns when every operation is stopping or has ended. A dry run only finds them.
func (s *stopper) stopAll(ctx context.Context) error {
	type poll = request.Poll[struct{}]
	call := *s.Call
	if call.Options.Wait.MinDelay <= 0 && call.Options.Wait.MaxDelay <= 0 {
		call.Options.Wait.MaxDelay = stopPause
	}
	var failure error
	_, err := request.Wait(ctx, &call, waiter.Operation{Name: "stop operations on", Resource: s.name}, func(ctx context.Context) (poll, error) {
		done, err := s.findAndStop(ctx)
		if err != nil && ctx.Err() != nil {
			return poll{}, err
		}
		seen := poll{Status: waiter.Status{Name: "watching"}}
		// Each request has had its own retries, so an error ends the wait.
		if failure = err; done || failure != nil {
			seen.Status = waiter.Status{Name: "stopping", State: waiter.Succeeded}
		}
		return seen, nil
	})
	return cmp.Or(err, failure)
}

// findAndStop makes one pass, and reports whether no other is needed.
func (s *stopper) findAndStop(ctx context.Context) (done bool, err error) {
	listIsWhole := !s.all || !time.Now().Before(s.watchUntil)
	if s.all {
		complete, err := s.findUnderWay(ctx)
		if err != nil {
			return false, err
		}
		listIsWhole = listIsWhole && complete
	}
	todo := collect.Where(s.toStop, (*stopping).needsStop)
	if len(todo) == 0 {
		return listIsWhole, nil
	}
	changes := make([]awsteady.Change, len(todo))
	for i, op := range todo {
		changes[i] = s.changeOf(op)
	}
	if err := s.Intend(changes...); err != nil || s.Options.DryRun {
		return true, err
	}
	// Stopping one operation lets the next in the queue start, so the queue goes first.
	for _, op := range slices.Backward(todo) {
		if err := s.stop(ctx, op); err != nil {
			return false, err
		}
	}
	return listIsWhole && !slices.ContainsFunc(todo, (*stopping).needsStop), nil
}

// stop asks AWS to stop the operation. AWS refuses one that has ended or is stopping, and may refuse one that is queued.
// The refusals share a code, so only the operation's status tells them apart.
func (s *stopper) stop(ctx context.Context, op *stopping) error {
	const queued = types.StackSetOperationStatusQueued
	if op.refusedWhileQueued {
		if err := s.refresh(ctx, op); err != nil || op.seen.Status == queued || !op.needsStop() {
			return err
		}
	}
	write := s.For(s.name)
	_, err := request.Write(ctx, write, s.api.StopStackSetOperation, &cloudformation.StopStackSetOperationInput{
		StackSetName: s.ref, CallAs: s.callAs, OperationId: &op.id,
	})
	op.sent, op.accepted = op.sent || write.Wrote(), err == nil
	if retry.Code(err) != codeInvalidOperation {
		return err
	}
	wasQueued := op.seen.Status == queued
	if err := s.refresh(ctx, op); err != nil || !op.needsStop() {
		return err
	}
	if op.refusedWhileQueued = wasQueued; wasQueued {
		return nil
	}
	return err
}

func (s *stopper) refresh(ctx context.Context, op *stopping) error {
	seen, err := s.findOperation(ctx, op.id)
	if seen == nil {
		return cmp.Or(err, fmt.Errorf("operation %s: DescribeStackSetOperation: %w", op.id, errOddReply))
	}
	op.seen = seen
	return nil
}

// awaitAll waits for each operation to end, and adds its outcome to the result.
func (s *stopper) awaitAll(ctx context.Context, result *Result) error {
	for _, op := range s.toStop {
		if !ended(op.seen.Status) {
			name := waiter.Operation{Name: "stop operation on", ID: op.id, Resource: s.name}
			s.Submitted(ctx, name)
			seen, err := s.await(ctx, name)
			if op.seen = cmp.Or(seen, op.seen); err != nil {
				return err
			}
		}
		out, err := s.outcomeOf(ctx, op.id, op.seen)
		if err != nil {
			return fmt.Errorf("operation %s is %s, but the outcome of its instances cannot be read: %w", op.id, op.seen.Status, err)
		}
		result.Instances = append(result.Instances, out.instances...)
		result.addSkipped(out.skipped)
	}
	return nil
}
