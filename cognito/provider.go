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

// UpdateIdentityProviderInput names an identity provider and how to change it.
type UpdateIdentityProviderInput struct {
	UserPoolID, ProviderName string
	// Edit changes a copy of the provider's settings, as the package's overview describes.
	// AWS never returns Apple's private_key, so an edit of Apple's ProviderDetails must
	// give it, and one that gives it always writes.
	Edit func(*sdk.UpdateIdentityProviderInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// UpdateIdentityProvider edits an identity provider, and keeps every setting that the edit leaves alone.
// A write by another process between its read and its write can be lost.
func (c *Client) UpdateIdentityProvider(
	ctx context.Context, in *UpdateIdentityProviderInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "UpdateIdentityProvider", in, optFns, (*call).updateIdentityProvider, (*Result).changes)
}

func (c *call) updateIdentityProvider(ctx context.Context, in *UpdateIdentityProviderInput, result *Result) error {
	return providerKind.run(ctx, c, in.UserPoolID, in.ProviderName, edit[providerInput]{apply: in.Edit, dropUnknown: in.DropUnknownMembers}, result)
}

// GetIdentityProviderInput names an identity provider.
type GetIdentityProviderInput struct {
	UserPoolID, ProviderName string
}

// GetIdentityProvider describes an identity provider. The error matches [awsteady.ErrNotFound] if it or its pool is missing.
func (c *Client) GetIdentityProvider(
	ctx context.Context, in *GetIdentityProviderInput, optFns ...func(*Options),
) (*types.IdentityProviderType, error) {
	return request.Run(ctx, c.frame(), "GetIdentityProvider", in, optFns, (*call).getIdentityProvider)
}

func (c *call) getIdentityProvider(ctx context.Context, in *GetIdentityProviderInput) (*types.IdentityProviderType, error) {
	return providerKind.get(ctx, c, in.UserPoolID, in.ProviderName)
}

// IdentityProviderSettings returns a deep copy of a described provider as Edit would receive it.
func IdentityProviderSettings(provider *types.IdentityProviderType) *sdk.UpdateIdentityProviderInput {
	return deepcopy.Of(deepcopy.View[providerInput](provider))
}

// DiffIdentityProvider is [DiffClient] for a provider of the given type. The details that
// AWS derives are no difference, nor is a private_key on one side only. Secrets are Sensitive.
func DiffIdentityProvider(providerType types.IdentityProviderTypeType, before, after *sdk.UpdateIdentityProviderInput) []awsteady.Change {
	before, after = copyOf(before), copyOf(after)
	state := &types.IdentityProviderType{ProviderType: providerType}
	return diffProvider(state, before, after).changes(nameOf(before.UserPoolId, before.ProviderName))
}

type (
	providerInput = sdk.UpdateIdentityProviderInput
	providerPlan  = plan[types.IdentityProviderType, providerInput]
)

var providerKind = &kind[types.IdentityProviderType, providerInput]{
	noun: "identity provider", envelope: "IdentityProvider",
	fixed:   []string{"UserPoolId", "ProviderName"},
	schema:  providerSchema,
	cleanID: cleanName, idField: "ProviderName",

	describe: func(ctx context.Context, c *call, name string, wire sdkOption) (*types.IdentityProviderType, error) {
		in := &sdk.DescribeIdentityProviderInput{UserPoolId: aws.String(c.poolID), ProviderName: &name}
		out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeIdentityProvider, in, wire)
		return valueOf(out).IdentityProvider, err
	},
	update: updateProvider,
	store:  func(result *Result, provider *types.IdentityProviderType) { result.IdentityProvider = provider },

	settings: deepcopy.View[providerInput, types.IdentityProviderType],
	diff:     diffProvider, normalize: normalizeProvider, check: checkProvider, request: providerRequest,
	modified: func(provider *types.IdentityProviderType) *time.Time { return provider.LastModifiedDate },
	secrets:  providerSecrets, acceptServerDefaults: acceptProviderDefaults,
}

func updateProvider(ctx context.Context, c *call, p *providerPlan, wire sdkOption) (*types.IdentityProviderType, error) {
	out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateIdentityProvider, p.request, wire)
	if messageHas(err, "certificates are expired") && p.request.ProviderDetails != nil && !p.changed.touch("ProviderDetails") {
		// AWS checks SAML metadata whenever it is sent, and keeps the details when they are not.
		rest := copyOf(p.request)
		rest.ProviderDetails = nil
		p.warn("AWS says that the provider's signing certificates are expired")
		out, err = request.WriteOnce(ctx, c.Call, c.client.api.UpdateIdentityProvider, rest, wire)
	}
	return valueOf(out).IdentityProvider, err
}
