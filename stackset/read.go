package stackset

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

const (
	pageSize = 100 // AWS's largest
	readers  = 8   // per-instance reads in flight
)

func (c *call) describeSet(ctx context.Context) (*types.StackSet, error) {
	in := &cloudformation.DescribeStackSetInput{StackSetName: c.ref, CallAs: c.callAs}
	out, err := request.Read(ctx, c.Call, c.api.DescribeStackSet, in)
	switch {
	case err != nil:
		return nil, err
	case out.StackSet == nil:
		return nil, fmt.Errorf("DescribeStackSet: %w", errOddReply)
	case out.StackSet.Status == types.StackSetStatusDeleted:
		// A deleted set is still described by its ID.
		return nil, fmt.Errorf("stack set %s is deleted: %w", c.name, awsteady.ErrNotFound)
	}
	return out.StackSet, nil
}

// listTargets returns the OUs and regions to which the set deploys new accounts. Just after an operation of the Client's,
// it reads until they show it.
func (c *call) listTargets(ctx context.Context) (map[plan.Place]bool, error) {
	const name = "ListStackSetAutoDeploymentTargets"
	page := func(token *string) ([]types.StackSetAutoDeploymentTargetSummary, *string, error) {
		in := &cloudformation.ListStackSetAutoDeploymentTargetsInput{
			StackSetName: c.ref, CallAs: c.callAs, MaxResults: aws.Int32(pageSize), NextToken: token,
		}
		out, err := request.Read(ctx, c.Call, c.api.ListStackSetAutoDeploymentTargets, in)
		return orZero(out).Summaries, orZero(out).NextToken, err
	}
	return request.Retry(ctx, c.WhileBusy(), name, func(context.Context) (map[plan.Place]bool, error) {
		writes, targets := c.recentWrites(), map[plan.Place]bool{}
		for target, err := range paging.All(page) {
			if err != nil {
				return nil, err
			}
			for _, region := range target.Regions {
				targets[plan.Place{Account: aws.ToString(target.OrganizationalUnitId), Region: region}] = true
			}
		}
		if !targetsShow(writes, targets) {
			return nil, errBehind
		}
		return targets, nil
	})
}
