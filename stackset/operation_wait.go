package stackset

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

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
func (c *Client) WaitForOperation(ctx context.Context, in *WaitForOperationInput, optFns ...func(*Options)) (*Result, error) {
	if in == nil {
		return nil, service.Fail(ident.NilInput())
	}
	s, err := c.begin(in.StackSetName, in.CallAs, optFns)
	if err != nil {
		return nil, s.fail(err)
	}
	id := ident.Trim(in.OperationID)
	if !operationPattern.MatchString(id) {
		return nil, s.fail(ident.Invalid("OperationID", in.OperationID, "want 1 to 128 letters, digits and hyphens"))
	}
	op, err := s.await(ctx, waiter.Operation{Name: "operation on", ID: id, Resource: s.name})
	if op == nil {
		return nil, s.fail(err)
	}
	result := &Result{Operations: []Operation{{ID: id, Action: op.Action, Status: op.Status}}}
	if err != nil {
		return result, s.fail(err)
	}
	out := &outcome{name: s.operationName(op.Action, id), operation: op}
	err = s.readOutcome(ctx, out, func(*instance) bool { return false })
	result.Instances, result.Skipped = out.instances, out.skipped
	err = out.verdict(result, in.AllowPartialFailure, err)
	result.warnSkipped()
	result.Done = err == nil
	return result, s.fail(err)
}

func (s *call) operationName(action types.StackSetOperationAction, id string) waiter.Operation {
	return waiter.Operation{Name: strings.TrimSpace(strings.ToLower(string(action)) + " instances of"), ID: id, Resource: s.name}
}

func ended(status types.StackSetOperationStatus) bool {
	return status == types.StackSetOperationStatusSucceeded || status == types.StackSetOperationStatusFailed || status == types.StackSetOperationStatusStopped
}

// await polls until the operation has ended, well or not. It returns the last that it saw.
func (s *call) await(ctx context.Context, name waiter.Operation) (*types.StackSetOperation, error) {
	type poll = request.Poll[*types.StackSetOperation]
	counter := &counter{call: s, id: name.ID}
	return request.Wait(ctx, s.Call, name, func(ctx context.Context) (poll, error) {
		out, err := request.Once(ctx, s.Call, s.api.DescribeStackSetOperation, s.operationInput(name.ID))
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
	if d := op.StatusDetails; d != nil && d.TotalStackInstancesCount != nil && d.Stages != nil && d.Stages.StackInstancesDeployment != nil {
		return int(aws.ToInt32(d.Stages.StackInstancesDeployment.CompletedStackInstancesCount)), int(*d.TotalStackInstancesCount)
	}
	// Older endpoints give no counts. Counting rows costs, on average, a request a poll.
	c.rest--
	due := c.rest <= 0 || ended(op.Status)
	if c.Options.OnProgress == nil || !due {
		return c.done, c.total
	}
	if rows, err := c.results(ctx, c.id, request.Once); err == nil {
		c.total, c.done, c.rest = len(rows), len(where(rows, rowEnded)), len(rows)/pageSize+1
	}
	return c.done, c.total
}

func rowEnded(row types.StackSetOperationResultSummary) bool {
	return row.Status != types.StackSetOperationResultStatusPending && row.Status != types.StackSetOperationResultStatusRunning
}
