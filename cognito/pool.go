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
// A write by another process between its read and its write can be lost, unless [Options] has a Lock or Settle.
func (c *Client) UpdateUserPool(
	ctx context.Context, in *UpdateUserPoolInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "UpdateUserPool", in, optFns, (*call).updateUserPool)
}

func (c *call) updateUserPool(ctx context.Context, in *UpdateUserPoolInput) error {
	return poolKind().edit(ctx, c, in.UserPoolID, "", desire(in.Edit, in.DropUnknownMembers))
}

// ApplyUserPoolInput names a user pool by its name, and says how it should be.
type ApplyUserPoolInput struct {
	Name string
	// Create, which may be nil, sets what AWS fixes when it creates a pool: AliasAttributes, Schema, UsernameAttributes
	// and UsernameConfiguration. It also runs for a pool that exists, which must agree with whatever it sets.
	Create func(*sdk.CreateUserPoolInput) error
	// Edit, which may be nil, changes a copy of the pool's settings, or those of a bare pool if there is none yet.
	// It may not change PoolName.
	Edit func(*sdk.UpdateUserPoolInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// ApplyUserPool edits the user pool that has a name, or creates it with the edit in it. The pool's ID is in
// Result.UserPool. A lost reply never makes a second pool.
//
// The error matches [awsteady.ErrAlreadyExists] if several pools have the name, or if the one that has it
// differs from what Create sets. Two processes can both create the pool unless they share a Lock.
func (c *Client) ApplyUserPool(ctx context.Context, in *ApplyUserPoolInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "ApplyUserPool", in, optFns, (*call).applyUserPool)
}

func (c *call) applyUserPool(ctx context.Context, in *ApplyUserPoolInput) error {
	name, err := cleanName("Name", in.Name)
	if err != nil {
		return err
	}
	fixed, err := fixedSettingsOf(name, in.Create)
	if err != nil {
		return err
	}
	k := poolKind()
	k.fixed = append(k.fixed, "PoolName")
	k.checkExisting, k.atCreation, k.create = fixed.checkExisting, fixed.changes(), fixed.create
	return k.applyByName(ctx, c, name, desire(in.Edit, in.DropUnknownMembers))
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
	return poolKind().get(ctx, c, in.UserPoolID, "")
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

const poolNoun = "user pool"

func poolKind() *kind[types.UserPoolType, poolInput] {
	return &kind[types.UserPoolType, poolInput]{
		noun: poolNoun, envelope: "UserPool", topLevel: true,

		find: poolCatalog.ids, read: describePool,

		bare: barePool, settings: poolSettings, normalize: normalizePool, diff: diffPool,
		check: checkPool, schema: poolSchema, request: poolRequest,

		inspect: inspectPoolFactors,
		update: func(ctx context.Context, c *call, p *poolPlan, wire sdkOption) (*types.UserPoolType, error) {
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateUserPool, p.request, wire)
			return nil, err
		},
		delete: func(ctx context.Context, c *call, id string) error {
			in := &sdk.DeleteUserPoolInput{UserPoolId: &id}
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.DeleteUserPool, in)
			return err
		},
		explain: boundSMSRoleErrors[types.UserPoolType, poolInput](),

		acceptServerDefaults: acceptPoolDefaults,
		store:                func(result *Result, pool *types.UserPoolType) { result.UserPool = pool },

		identify: func(in *poolInput) listing { return listingOf(in.UserPoolId, in.PoolName) },
		modified: func(pool *types.UserPoolType) *time.Time { return pool.LastModifiedDate },
		shared:   sharedOfPool,
	}
}

func describePool(ctx context.Context, c *call, _ string, wire sdkOption) (*types.UserPoolType, error) {
	in := &sdk.DescribeUserPoolInput{UserPoolId: aws.String(c.poolID)}
	out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeUserPool, in, wire)
	return valueOf(out).UserPool, err
}
