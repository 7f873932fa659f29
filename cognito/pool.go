package cognito

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/internal/request"
)

// UpdateUserPoolInput names a user pool and how to change it.
type UpdateUserPoolInput struct {
	UserPoolID string
	// Edit changes a copy of the pool's settings, as the package's overview describes.
	Edit func(*sdk.UpdateUserPoolInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// UpdateUserPool edits a user pool, and keeps every setting that the edit leaves alone.
// A write by another process between its read and its write can be lost.
func (c *Client) UpdateUserPool(
	ctx context.Context, in *UpdateUserPoolInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "UpdateUserPool", in, optFns, (*call).updateUserPool, (*Result).changes)
}

func (c *call) updateUserPool(ctx context.Context, in *UpdateUserPoolInput, result *Result) error {
	return poolKind.run(ctx, c, in.UserPoolID, "", edit[poolInput]{apply: in.Edit, dropUnknown: in.DropUnknownMembers}, result)
}

// GetUserPoolInput names a user pool.
type GetUserPoolInput struct {
	UserPoolID string
}

// GetUserPool describes a user pool. The error matches [awsteady.ErrNotFound] if it is missing.
func (c *Client) GetUserPool(
	ctx context.Context, in *GetUserPoolInput, optFns ...func(*Options),
) (*types.UserPoolType, error) {
	return request.Run(ctx, c.frame(), "GetUserPool", in, optFns, (*call).getUserPool)
}

func (c *call) getUserPool(ctx context.Context, in *GetUserPoolInput) (*types.UserPoolType, error) {
	return poolKind.get(ctx, c, in.UserPoolID, "")
}

// UserPoolSettings returns a deep copy of a described pool as Edit would receive it.
// The legacy UnusedAccountValidityDays is moved into TemporaryPasswordValidityDays.
func UserPoolSettings(pool *types.UserPoolType) *sdk.UpdateUserPoolInput {
	return deepcopy.Of(poolSettings(copyOf(pool)))
}

// DiffUserPool is [DiffClient] for a pool. Where AWS holds a setting in two fields, either stands for both.
// Tags that start with "aws:" are no difference.
func DiffUserPool(before, after *sdk.UpdateUserPoolInput) []awsteady.Change {
	before, after = copyOf(before), copyOf(after)
	keepPreTokenVersion(before, after)
	return diffPool(nil, before, after).changes(valueOf(before.UserPoolId))
}

type (
	poolInput = sdk.UpdateUserPoolInput
	poolPlan  = plan[types.UserPoolType, poolInput]
)

var poolKind = &kind[types.UserPoolType, poolInput]{
	noun: "user pool", envelope: "UserPool",
	fixed:  []string{"UserPoolId"},
	schema: poolSchema,

	describe: describePool,
	update: func(ctx context.Context, c *call, p *poolPlan, wire sdkOption) (*types.UserPoolType, error) {
		_, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateUserPool, p.request, wire)
		return nil, err
	},
	store: func(result *Result, pool *types.UserPoolType) { result.UserPool = pool },

	settings: poolSettings, diff: diffPool, normalize: normalizePool, check: checkPool, request: poolRequest,
	modified:       func(pool *types.UserPoolType) *time.Time { return pool.LastModifiedDate },
	mirroredFields: mirroredValues, acceptServerDefaults: acceptPoolDefaults, shared: sharedOfPool,
}

func describePool(ctx context.Context, c *call, _ string, wire sdkOption) (*types.UserPoolType, error) {
	out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeUserPool, &sdk.DescribeUserPoolInput{UserPoolId: aws.String(c.poolID)}, wire)
	return valueOf(out).UserPool, err
}
