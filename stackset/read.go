package stackset

import (
	"context"
	"fmt"
	"iter"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"golang.org/x/sync/errgroup"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

const (
	pageSize = 100 // AWS's largest
	readers  = 8   // per-instance reads in flight
)

func (s *call) describeSet(ctx context.Context) (*types.StackSet, error) {
	out, err := request.Do(ctx, s.Call, s.api.DescribeStackSet, &cloudformation.DescribeStackSetInput{StackSetName: s.ref, CallAs: s.callAs})
	switch {
	case err != nil:
		return nil, err
	case out.StackSet == nil:
		return nil, fmt.Errorf("DescribeStackSet: %w", errOddReply)
	case out.StackSet.Status == types.StackSetStatusDeleted:
		// A deleted set is still described by its ID.
		return nil, fmt.Errorf("stack set %s is deleted: %w", s.name, awsteady.ErrNotFound)
	}
	return out.StackSet, nil
}

// listing narrows a list of instances. AWS takes one value of each.
type listing struct {
	account, region string
	detail          types.StackInstanceDetailedStatus
}

func (s *call) summaries(ctx context.Context, only listing) iter.Seq2[types.StackInstanceSummary, error] {
	return paging.All(func(token *string) ([]types.StackInstanceSummary, *string, error) {
		in := &cloudformation.ListStackInstancesInput{
			StackSetName: s.ref, CallAs: s.callAs, MaxResults: aws.Int32(pageSize), NextToken: token,
			StackInstanceAccount: request.Optional(only.account), StackInstanceRegion: request.Optional(only.region),
		}
		if only.detail != "" {
			in.Filters = []types.StackInstanceFilter{{Name: types.StackInstanceFilterNameDetailedStatus, Values: aws.String(string(only.detail))}}
		}
		out, err := request.Do(ctx, s.Call, s.api.ListStackInstances, in)
		if err != nil {
			return nil, nil, err
		}
		for _, summary := range out.Summaries {
			if aws.ToString(summary.Account) == "" || aws.ToString(summary.Region) == "" {
				return nil, nil, fmt.Errorf("ListStackInstances: %w", errOddReply)
			}
		}
		return out.Summaries, out.NextToken, nil
	})
}

func (s *call) listInstances(ctx context.Context, only listing) ([]*instance, error) {
	var instances []*instance
	for summary, err := range s.summaries(ctx, only) {
		if err != nil {
			return nil, err
		}
		if in := newInstance(summary); only.detail == "" || in.detail == only.detail {
			instances = append(instances, in)
		}
	}
	return instances, nil
}

func (s *call) describeInstance(ctx context.Context, p place) (*types.StackInstance, error) {
	out, err := request.Do(ctx, s.Call, s.api.DescribeStackInstance, &cloudformation.DescribeStackInstanceInput{
		StackSetName: s.ref, CallAs: s.callAs, StackInstanceAccount: &p.account, StackInstanceRegion: &p.region,
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("instance %s: %w", p, err)
	case out.StackInstance == nil:
		return nil, fmt.Errorf("instance %s: DescribeStackInstance: %w", p, errOddReply)
	}
	return out.StackInstance, nil
}

// describeInstances gives found each of the places that still has an instance, a few at a time.
func (s *call) describeInstances(ctx context.Context, places []place, found func(i int, in *types.StackInstance)) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, p := range places {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error {
			described, err := s.describeInstance(groupCtx, p)
			if err == nil {
				found(i, described)
			} else if retry.Code(err) != codeInstanceNotFound {
				return err
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// findOperation returns nil if AWS knows no operation of that ID.
func (s *call) findOperation(ctx context.Context, id string) (*types.StackSetOperation, error) {
	out, err := request.Do(ctx, s.Call, s.api.DescribeStackSetOperation, s.operationInput(id))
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

func (s *call) operationInput(id string) *cloudformation.DescribeStackSetOperationInput {
	return &cloudformation.DescribeStackSetOperationInput{StackSetName: s.ref, CallAs: s.callAs, OperationId: &id}
}

// recentOperations returns the head of the set's history, where AWS puts the newest.
// It only saves work and waiting, so a caller who may not list them gets none.
func (s *call) recentOperations(ctx context.Context) ([]types.StackSetOperationSummary, error) {
	const enough = 20
	var recent []types.StackSetOperationSummary
	for op, err := range paging.All(func(token *string) ([]types.StackSetOperationSummary, *string, error) {
		out, err := request.Do(ctx, s.Call, s.api.ListStackSetOperations, &cloudformation.ListStackSetOperationsInput{
			StackSetName: s.ref, CallAs: s.callAs, MaxResults: aws.Int32(enough), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.Summaries, out.NextToken, nil
	}) {
		if refused := retry.Code(err) != "" && retry.Classify(err, nil) == retry.Permanent; refused {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		recent = append(recent, op)
		if len(recent) == enough {
			break
		}
	}
	return recent, nil
}

// results reads an operation's rows through send, which is request.Do or request.Once.
func (s *call) results(ctx context.Context, id string, send resultsSender) ([]types.StackSetOperationResultSummary, error) {
	return paging.Collect(paging.All(func(token *string) ([]types.StackSetOperationResultSummary, *string, error) {
		out, err := send(ctx, s.Call, s.api.ListStackSetOperationResults, &cloudformation.ListStackSetOperationResultsInput{
			StackSetName: s.ref, CallAs: s.callAs, OperationId: &id, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.Summaries, out.NextToken, nil
	}))
}

type resultsSender func(
	context.Context, *request.Call[cloudformation.Options],
	request.Method[cloudformation.ListStackSetOperationResultsInput, cloudformation.ListStackSetOperationResultsOutput, cloudformation.Options],
	*cloudformation.ListStackSetOperationResultsInput, ...func(*cloudformation.Options),
) (*cloudformation.ListStackSetOperationResultsOutput, error)
