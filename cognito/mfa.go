package cognito

import (
	"context"
	"fmt"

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
// A write by another process between its read and its write can be lost, unless [Options] has a Lock or Settle.
func (c *Client) UpdateMFAConfig(
	ctx context.Context, in *UpdateMFAConfigInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "UpdateMFAConfig", in, optFns, (*call).updateMFAConfig)
}

func (c *call) updateMFAConfig(ctx context.Context, in *UpdateMFAConfigInput) error {
	return mfaKind().edit(ctx, c, in.UserPoolID, "", desire(in.Edit, in.DropUnknownMembers))
}

// GetMFAConfigInput names a user pool.
type GetMFAConfigInput struct {
	UserPoolID string
}

// GetMFAConfig returns a pool's MFA and passkey settings. The error matches [awsteady.ErrNotFound] if the pool is
// missing.
func (c *Client) GetMFAConfig(
	ctx context.Context, in *GetMFAConfigInput, optFns ...func(*Options),
) (*sdk.GetUserPoolMfaConfigOutput, error) {
	return request.Run(ctx, c.frame(), "GetMFAConfig", in, optFns, (*call).getMFAConfig)
}

func (c *call) getMFAConfig(ctx context.Context, in *GetMFAConfigInput) (*sdk.GetUserPoolMfaConfigOutput, error) {
	return mfaKind().get(ctx, c, in.UserPoolID, "")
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

func mfaKind() *kind[mfaState, mfaInput] {
	boundSMSRole := boundSMSRoleErrors[mfaState, mfaInput]()
	return &kind[mfaState, mfaInput]{
		noun: "MFA configuration",

		read: describeMFA,

		settings: deepcopy.View[mfaInput, mfaState], normalize: normalizeMFA, diff: diffMFA,
		check: checkMFA, schema: mfaSchema, request: mfaRequest,

		inspect: inspectMFAFactors,
		update: func(ctx context.Context, c *call, p *mfaPlan, wire sdkOption) (*mfaState, error) {
			out, err := request.WriteOnce(ctx, c.Call, c.client.api.SetUserPoolMfaConfig, p.request, wire)
			if err != nil || out.MfaConfiguration == "" {
				return nil, err
			}
			return deepcopy.View[mfaState](out), nil
		},
		explain: func(ctx context.Context, c *call, p *mfaPlan, err error) error {
			if mfaOff(p.want.MfaConfiguration) && messageHas(err, "SMS configuration is required") {
				return fmt.Errorf("%w; AWS refuses SMS settings beside OFF too, "+
					"so set MfaConfiguration by UpdateUserPool", err)
			}
			return boundSMSRole(ctx, c, p, err)
		},

		acceptServerDefaults: acceptMFADefaults,
		store:                func(result *Result, config *mfaState) { result.MFAConfig = config },

		shared: sharedOfMFA,
	}
}

func describeMFA(ctx context.Context, c *call, _ string, wire sdkOption) (*mfaState, error) {
	in := &sdk.GetUserPoolMfaConfigInput{UserPoolId: aws.String(c.poolID)}
	config, err := request.ReadOnce(ctx, c.Call, c.client.api.GetUserPoolMfaConfig, in, wire)
	if err != nil || config.MfaConfiguration != "" {
		return config, err
	}
	// No mode means OFF. If the reply is merely incomplete, writing it back would turn MFA off, so the pool must agree.
	pool, err := describePool(ctx, c, "", unchanged)
	if err != nil || pool == nil || isZero(pool) || !mfaOff(pool.MfaConfiguration) {
		return nil, err
	}
	config.MfaConfiguration = types.UserPoolMfaTypeOff
	return config, nil
}
