package stackset

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// findOperation returns nil if AWS knows no operation of that ID.
func (c *call) findOperation(ctx context.Context, id string) (*types.StackSetOperation, error) {
	out, err := request.Read(ctx, c.Call, c.api.DescribeStackSetOperation, c.operationInput(id))
	switch {
	case retry.Code(err) == codeOperationNotFound:
		return nil, nil
	case err != nil:
		return nil, err
	case out.StackSetOperation == nil:
		return nil, fmt.Errorf("DescribeStackSetOperation: %w", errOddReply)
	case aws.ToString(out.StackSetOperation.OperationId) != id:
		// A stub answers for any ID. To submit is safe either way, since AWS takes an ID once.
		return nil, nil
	}
	return out.StackSetOperation, nil
}

func (c *call) operationInput(id string) *cloudformation.DescribeStackSetOperationInput {
	return &cloudformation.DescribeStackSetOperationInput{StackSetName: c.ref, CallAs: c.callAs, OperationId: &id}
}

// recentOperations returns at least the set's newest operations, the newest first. It only saves work and waiting, so
// a caller who may not list them gets nil.
func (c *call) recentOperations(ctx context.Context) ([]types.StackSetOperationSummary, error) {
	const enough = 20
	newestFirst := func(a, b types.StackSetOperationSummary) int {
		return aws.ToTime(b.CreationTimestamp).Compare(aws.ToTime(a.CreationTimestamp))
	}
	recent := []types.StackSetOperationSummary{}
	for op, err := range c.operations(ctx) {
		if isRefusal(err) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if op.OperationId != nil {
			recent = append(recent, op)
		}
		// AWS promises no order, so the list is cut short only if it shows that the newest came first.
		if len(recent) == enough && slices.IsSortedFunc(recent, newestFirst) && newestFirst(recent[0], op) < 0 {
			break
		}
	}
	slices.SortStableFunc(recent, newestFirst)
	return recent, nil
}

// operations yields the set's operations. The list may be behind.
func (c *call) operations(ctx context.Context) iter.Seq2[types.StackSetOperationSummary, error] {
	return paging.All(func(token *string) ([]types.StackSetOperationSummary, *string, error) {
		out, err := request.Read(ctx, c.Call, c.api.ListStackSetOperations, &cloudformation.ListStackSetOperationsInput{
			StackSetName: c.ref, CallAs: c.callAs, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		return orZero(out).Summaries, orZero(out).NextToken, err
	})
}

// results reads an operation's rows through send, which is request.Read or request.ReadOnce.
func (c *call) results(ctx context.Context, id string, send resultsSender) ([]types.StackSetOperationResultSummary, error) {
	return paging.Collect(paging.All(func(token *string) ([]types.StackSetOperationResultSummary, *string, error) {
		out, err := send(ctx, c.Call, c.api.ListStackSetOperationResults, &resultsInput{
			StackSetName: c.ref, CallAs: c.callAs, OperationId: &id, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.Summaries, out.NextToken, nil
	}))
}

type (
	resultsInput  = cloudformation.ListStackSetOperationResultsInput
	resultsOutput = cloudformation.ListStackSetOperationResultsOutput

	resultsSender func(
		context.Context, *request.Call[cloudformation.Options], request.Method[resultsInput, resultsOutput, cloudformation.Options],
		*resultsInput, ...func(*cloudformation.Options),
	) (*resultsOutput, error)
)
