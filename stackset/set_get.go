package stackset

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// GetStackSetInput names a set.
type GetStackSetInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
}

// GetStackSet returns a set as AWS describes it, with PermissionModel always filled in.
// NoEcho values read as [Masked]. A missing or deleted set is [awsteady.ErrNotFound].
func (c *Client) GetStackSet(ctx context.Context, in *GetStackSetInput, optFns ...func(*Options)) (*types.StackSet, error) {
	if in == nil {
		return nil, service.Fail(ident.NilInput())
	}
	s, err := c.begin(in.StackSetName, in.CallAs, optFns)
	if err != nil {
		return nil, s.fail(err)
	}
	set, err := s.describeSet(ctx)
	if err != nil {
		return nil, s.fail(err)
	}
	set.PermissionModel = cmp.Or(set.PermissionModel, types.PermissionModelsSelfManaged)
	return set, nil
}
