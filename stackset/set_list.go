package stackset

import (
	"context"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// ListStackSetsInput says whose sets to list.
type ListStackSetsInput struct {
	// CallAs DELEGATED_ADMIN lists the management account's service-managed sets. Otherwise they are the caller's own.
	CallAs types.CallAs
}

// ListStackSets yields the sets of the Client's region, following every page. It leaves out deleted sets, which AWS goes
// on listing. An error is the last thing that it yields.
func (c *Client) ListStackSets(
	ctx context.Context, in *ListStackSetsInput, optFns ...func(*Options),
) iter.Seq2[types.StackSetSummary, error] {
	return request.List(ctx, c.frame(), "ListStackSets", in, optFns, (*call).listStackSets)
}

func (c *call) listStackSets(ctx context.Context, in *ListStackSetsInput) iter.Seq2[types.StackSetSummary, error] {
	return paging.All(func(token *string) (_ []types.StackSetSummary, _ *string, err error) {
		if c.callAs, err = setinput.Enum("CallAs", in.CallAs); err != nil {
			return nil, nil, err
		}
		out, err := request.Read(ctx, c.Call, c.api.ListStackSets, &cloudformation.ListStackSetsInput{
			CallAs: c.callAs, Status: types.StackSetStatusActive, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		// An emulator may ignore the filter.
		isDeleted := func(set types.StackSetSummary) bool { return set.Status == types.StackSetStatusDeleted }
		return slices.DeleteFunc(out.Summaries, isDeleted), out.NextToken, nil
	})
}
