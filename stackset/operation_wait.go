package stackset

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/waiter"
)

var operationPattern = regexp.MustCompile(`^[a-zA-Z0-9][-a-zA-Z0-9]{0,127}$`)

// WaitForOperationInput names an operation, whoever started it.
type WaitForOperationInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	OperationID  string
	// AllowPartialFailure accepts SUCCEEDED with failed instances.
	AllowPartialFailure bool
}

// WaitForOperation waits for an operation to end, and returns the outcome in each account
// and region. A failure is a [*waiter.FailedError], beside the result.
//
// It resumes one operation. A call that was cut off may have had more to run: to finish
// its work, run that call again.
func (c *Client) WaitForOperation(
	ctx context.Context, in *WaitForOperationInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Run(ctx, c.frame(), "WaitForOperation", in, optFns, (*call).waitForOperation)
}

func (c *call) waitForOperation(ctx context.Context, in *WaitForOperationInput) (*Result, error) {
	id, idErr := parseOperationID(in.OperationID)
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), idErr); err != nil {
		return nil, err
	}
	op, err := c.await(ctx, waiter.Operation{Name: "operation on", ID: id, Resource: c.name})
	if op == nil {
		return nil, err
	}
	result := &Result{Operations: []Operation{{ID: id, Action: op.Action, Status: op.Status}}}
	if err != nil {
		return result, err
	}
	out, err := c.outcomeOf(ctx, id, op)
	result.Instances, result.Skipped = out.instances, out.skipped
	err = out.verdict(result, in.AllowPartialFailure, err)
	result.warnSkipped()
	result.Done = err == nil
	return result, err
}

func parseOperationID(value string) (string, error) {
	id := ident.Trim(value)
	if !operationPattern.MatchString(id) {
		return "", ident.Invalid("OperationID", value, "want 1 to 128 letters, digits and hyphens")
	}
	return id, nil
}

// outcomeOf reads the outcome of an ended operation that any call may have started,
// and tells the Client's later reads of it.
func (c *call) outcomeOf(ctx context.Context, id string, op *types.StackSetOperation) (*outcome, error) {
	st := plan.Step{Action: op.Action}
	out := &outcome{name: c.operationName(st, id), operation: op}
	if err := c.readOutcome(ctx, out, st, false); err != nil {
		return out, err
	}
	entries := c.log.Of(c.name)
	i := slices.IndexFunc(entries, func(entry *logEntry) bool { return entry.Value().ID == id })
	if i < 0 {
		i, entries = 0, []*logEntry{c.log.Begin(c.name, &written{Operation: plan.Operation{ID: id, Step: st}})}
		defer entries[0].End()
	}
	noteEnd(entries[i], op)
	amend(entries[i], func(w *written) { w.Results, w.Whole = out.statuses(), out.whole })
	// The caller has now had a failure's reason, so a rerun of its call is to try again.
	if out.verdict(&Result{}, false, nil) != nil {
		entries[i].End()
	}
	return out, nil
}

func ended(status types.StackSetOperationStatus) bool {
	return status == types.StackSetOperationStatusSucceeded || status == types.StackSetOperationStatusFailed ||
		status == types.StackSetOperationStatusStopped
}

// await polls until the operation has ended, well or not. It returns the last that it saw.
func (c *call) await(ctx context.Context, name waiter.Operation) (*types.StackSetOperation, error) {
	type poll = request.Poll[*types.StackSetOperation]
	counter := &counter{call: c, id: name.ID}
	return request.Wait(ctx, c.Call, name, func(ctx context.Context) (poll, error) {
		out, err := request.ReadOnce(ctx, c.Call, c.api.DescribeStackSetOperation, c.operationInput(name.ID))
		switch {
		case retry.Code(err) == codeSetNotFound:
			return poll{Status: waiter.Status{State: waiter.Failed}}, err // Only the operation may be slow to appear.
		case err != nil:
			return poll{}, err
		case out.StackSetOperation == nil:
			return poll{}, retry.Mark(fmt.Errorf("DescribeStackSetOperation: %w", errOddReply), retry.Transient)
		}
		op := out.StackSetOperation
		seen := poll{Value: op, Status: waiter.Status{Name: string(op.Status)}}
		if ended(op.Status) {
			seen.Status.State = waiter.Succeeded // The verdict needs the operation's results.
		}
		seen.Done, seen.Total = counter.count(ctx, op)
		return seen, nil
	})
}

// counter says how many of an operation's instances are done.
type counter struct {
	*call
	id          string
	done, total int
	rest        int // polls until the results are counted again
}

func (c *counter) count(ctx context.Context, op *types.StackSetOperation) (done, total int) {
	details := orZero(op.StatusDetails)
	if stage := orZero(details.Stages).StackInstancesDeployment; stage != nil && details.TotalStackInstancesCount != nil {
		return int(aws.ToInt32(stage.CompletedStackInstancesCount)), int(*details.TotalStackInstancesCount)
	}
	// Older endpoints give no counts. Counting rows costs, on average, a request a poll.
	c.rest--
	due := c.rest <= 0 || ended(op.Status)
	if c.Options.OnProgress == nil || !due {
		return c.done, c.total
	}
	if rows, err := c.results(ctx, c.id, request.ReadOnce); err == nil {
		c.total, c.done, c.rest = len(rows), len(collect.Where(rows, rowEnded)), len(rows)/pageSize+1
	}
	return c.done, c.total
}

func rowEnded(row types.StackSetOperationResultSummary) bool {
	return row.Status != types.StackSetOperationResultStatusPending &&
		row.Status != types.StackSetOperationResultStatusRunning
}
