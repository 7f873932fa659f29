package cognito

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/internal/request"
)

// UpdateMFAConfigInput names a user pool and how to change its MFA settings.
type UpdateMFAConfigInput struct {
	UserPoolID string
	// Edit changes a copy of the settings, as the package's overview describes.
	// Turning MFA off drops the SMS, TOTP and email blocks, as AWS demands.
	Edit func(*sdk.SetUserPoolMfaConfigInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// UpdateMFAConfig edits a pool's MFA and passkey settings, and keeps those that the edit leaves alone.
// A write by another process between its read and its write can be lost.
func (c *Client) UpdateMFAConfig(
	ctx context.Context, in *UpdateMFAConfigInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "UpdateMFAConfig", in, optFns, (*call).updateMFAConfig, (*Result).changes)
}

func (c *call) updateMFAConfig(ctx context.Context, in *UpdateMFAConfigInput, result *Result) error {
	return mfaKind.run(ctx, c, in.UserPoolID, "", edit[mfaInput]{apply: in.Edit, dropUnknown: in.DropUnknownMembers}, result)
}

// GetMFAConfigInput names a user pool.
type GetMFAConfigInput struct {
	UserPoolID string
}

// GetMFAConfig returns a pool's MFA and passkey settings. The error matches [awsteady.ErrNotFound] if the pool is missing.
func (c *Client) GetMFAConfig(
	ctx context.Context, in *GetMFAConfigInput, optFns ...func(*Options),
) (*sdk.GetUserPoolMfaConfigOutput, error) {
	return request.Run(ctx, c.frame(), "GetMFAConfig", in, optFns, (*call).getMFAConfig)
}

func (c *call) getMFAConfig(ctx context.Context, in *GetMFAConfigInput) (*sdk.GetUserPoolMfaConfigOutput, error) {
	return mfaKind.get(ctx, c, in.UserPoolID, "")
}

// MFAConfigSettings returns a deep copy of config as Edit would receive it, but for the pool's ID, which config lacks.
func MFAConfigSettings(config *sdk.GetUserPoolMfaConfigOutput) *sdk.SetUserPoolMfaConfigInput {
	return deepcopy.Of(deepcopy.View[mfaInput](config))
}

// DiffMFAConfig is [DiffClient] for MFA settings. While MFA is off, the factor blocks are no difference.
func DiffMFAConfig(before, after *sdk.SetUserPoolMfaConfigInput) []awsteady.Change {
	before, after = copyOf(before), copyOf(after)
	return diffMFA(nil, before, after).changes(valueOf(before.UserPoolId))
}

type (
	mfaState = sdk.GetUserPoolMfaConfigOutput
	mfaInput = sdk.SetUserPoolMfaConfigInput
	mfaPlan  = plan[mfaState, mfaInput]
)

var mfaKind = &kind[mfaState, mfaInput]{
	noun:   "MFA configuration",
	fixed:  []string{"UserPoolId"},
	schema: mfaSchema,

	describe: describeMFA,
	update: func(ctx context.Context, c *call, p *mfaPlan, wire sdkOption) (*mfaState, error) {
		out, err := request.WriteOnce(ctx, c.Call, c.client.api.SetUserPoolMfaConfig, p.request, wire)
		if err != nil || out.MfaConfiguration == "" {
			return nil, err
		}
		return deepcopy.View[mfaState](out), nil
	},
	store: func(result *Result, config *mfaState) { result.MFAConfig = config },

	settings: deepcopy.View[mfaInput, mfaState], diff: diffMFA, normalize: normalizeMFA, check: checkMFA, request: mfaRequest,
	acceptServerDefaults: acceptMFADefaults, shared: sharedOfMFA,
}

func describeMFA(ctx context.Context, c *call, _ string, wire sdkOption) (*mfaState, error) {
	config, err := request.ReadOnce(ctx, c.Call, c.client.api.GetUserPoolMfaConfig, &sdk.GetUserPoolMfaConfigInput{UserPoolId: aws.String(c.poolID)}, wire)
	if err != nil || config.MfaConfiguration != "" {
		return config, err
	}
	// No mode means OFF. If the reply is merely incomplete, writing it back would turn MFA off, so the pool must agree.
	pool, err := describePool(ctx, c, "", func(*sdk.Options) {})
	if err != nil || pool == nil || isZero(pool) || !mfaOff(pool.MfaConfiguration) {
		return nil, err
	}
	config.MfaConfiguration = types.UserPoolMfaTypeOff
	return config, nil
}
