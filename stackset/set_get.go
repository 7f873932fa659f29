package stackset

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/request"
)

// GetStackSetInput names a set.
type GetStackSetInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
}

// GetStackSet returns a set as AWS describes it, with PermissionModel always filled in.
// NoEcho values read as [Masked]. A missing or deleted set is [awsteady.ErrNotFound].
func (c *Client) GetStackSet(ctx context.Context, in *GetStackSetInput, optFns ...func(*Options)) (*types.StackSet, error) {
	return request.Run(ctx, c.frame(), "GetStackSet", in, optFns, (*call).getStackSet)
}

func (c *call) getStackSet(ctx context.Context, in *GetStackSetInput) (*types.StackSet, error) {
	if err := c.on(in.StackSetName, in.CallAs); err != nil {
		return nil, err
	}
	set, err := c.describeSet(ctx)
	if err != nil {
		return nil, err
	}
	set.PermissionModel = cmp.Or(set.PermissionModel, types.PermissionModelsSelfManaged)
	return set, nil
}
