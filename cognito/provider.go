package cognito

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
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
// A write by another process between its read and its write can be lost, unless [Options] has a Lock or Settle.
func (c *Client) UpdateIdentityProvider(
	ctx context.Context, in *UpdateIdentityProviderInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "UpdateIdentityProvider", in, optFns, (*call).updateIdentityProvider)
}

func (c *call) updateIdentityProvider(ctx context.Context, in *UpdateIdentityProviderInput) error {
	return providerKind().edit(ctx, c, in.UserPoolID, in.ProviderName, desire(in.Edit, in.DropUnknownMembers))
}

// ApplyIdentityProviderInput names an identity provider, and says how it should be.
type ApplyIdentityProviderInput struct {
	UserPoolID, ProviderName string
	// ProviderType is fixed when AWS creates the provider. It may be empty for one that exists.
	ProviderType types.IdentityProviderTypeType
	// Edit changes a copy of the provider's settings or, if there is none yet, of those of a bare provider, whose
	// ProviderDetails it must fill. An edit that gives Apple's private_key always writes, since AWS never returns the
	// key.
	Edit func(*sdk.UpdateIdentityProviderInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// ApplyIdentityProvider edits an identity provider, or creates it with the edit in it.
// The error matches [awsteady.ErrAlreadyExists] if a provider of another type has the name.
func (c *Client) ApplyIdentityProvider(
	ctx context.Context, in *ApplyIdentityProviderInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "ApplyIdentityProvider", in, optFns, (*call).applyIdentityProvider)
}

func (c *call) applyIdentityProvider(ctx context.Context, in *ApplyIdentityProviderInput) error {
	providerType, err := cleanProviderType(in.ProviderType)
	if err != nil {
		return err
	}
	k := providerKind()
	k.atCreation = setAtCreation("ProviderType", string(providerType))
	k.bare = func(name string) *types.IdentityProviderType {
		return &types.IdentityProviderType{
			ProviderName: &name, ProviderType: providerType, ProviderDetails: map[string]string{},
		}
	}
	k.checkExisting = func(_ context.Context, _ *call, _ string, provider *types.IdentityProviderType) error {
		if providerType != "" && provider.ProviderType != providerType {
			return fmt.Errorf("%w: its type is %s and not %s, and AWS cannot change that",
				awsteady.ErrAlreadyExists, provider.ProviderType, providerType)
		}
		return nil
	}
	return k.apply(ctx, c, in.UserPoolID, in.ProviderName, desire(in.Edit, in.DropUnknownMembers))
}

// DeleteIdentityProviderInput names an identity provider.
type DeleteIdentityProviderInput struct {
	UserPoolID, ProviderName string
	// Force deletes the provider without looking for app clients that still name it.
	Force bool
}

// DeleteIdentityProvider deletes an identity provider, whose users can then no longer sign in. One that is already
// gone is success. The error matches [awsteady.ErrInUse] if any app client has it in SupportedIdentityProviders.
func (c *Client) DeleteIdentityProvider(
	ctx context.Context, in *DeleteIdentityProviderInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "DeleteIdentityProvider", in, optFns, (*call).deleteIdentityProvider)
}

func (c *call) deleteIdentityProvider(ctx context.Context, in *DeleteIdentityProviderInput) error {
	k := providerKind()
	if !in.Force {
		k.inspectDelete = func(ctx context.Context, c *call, p *providerPlan) error {
			return c.refuseIfUsed(ctx, func(client *types.UserPoolClientType) bool {
				return slices.Contains(client.SupportedIdentityProviders, *p.live.ProviderName)
			})
		}
	}
	return k.remove(ctx, c, in.UserPoolID, in.ProviderName)
}

// ListIdentityProvidersInput names a user pool.
type ListIdentityProvidersInput struct {
	UserPoolID string
}

// ListIdentityProviders yields the name and type of each identity provider of a pool.
// An error is the last thing that it yields.
func (c *Client) ListIdentityProviders(
	ctx context.Context, in *ListIdentityProvidersInput, optFns ...func(*Options),
) iter.Seq2[types.ProviderDescription, error] {
	return request.List(ctx, c.frame(), "ListIdentityProviders", in, optFns, (*call).listIdentityProviders)
}

func (c *call) listIdentityProviders(
	ctx context.Context, in *ListIdentityProvidersInput,
) iter.Seq2[types.ProviderDescription, error] {
	return listPool(ctx, c, "identity providers", in.UserPoolID, (*call).providers)
}

func (c *call) providers(ctx context.Context) iter.Seq2[types.ProviderDescription, error] {
	return pages(ctx, c, c.client.api.ListIdentityProviders, func(token *string) *sdk.ListIdentityProvidersInput {
		return &sdk.ListIdentityProvidersInput{
			UserPoolId: aws.String(c.poolID), MaxResults: aws.Int32(pageSize), NextToken: token,
		}
	}, func(out *sdk.ListIdentityProvidersOutput) ([]types.ProviderDescription, *string) {
		return out.Providers, out.NextToken
	})
}

// GetIdentityProviderInput names an identity provider.
type GetIdentityProviderInput struct {
	UserPoolID, ProviderName string
}

// GetIdentityProvider describes an identity provider. The error matches [awsteady.ErrNotFound] if it or its pool is
// missing.
func (c *Client) GetIdentityProvider(
	ctx context.Context, in *GetIdentityProviderInput, optFns ...func(*Options),
) (*types.IdentityProviderType, error) {
	return request.Run(ctx, c.frame(), "GetIdentityProvider", in, optFns, (*call).getIdentityProvider)
}

func (c *call) getIdentityProvider(
	ctx context.Context, in *GetIdentityProviderInput,
) (*types.IdentityProviderType, error) {
	return providerKind().get(ctx, c, in.UserPoolID, in.ProviderName)
}

// IdentityProviderSettings returns a deep copy of a described provider as Edit would receive it.
func IdentityProviderSettings(provider *types.IdentityProviderType) *sdk.UpdateIdentityProviderInput {
	return deepcopy.Of(deepcopy.View[providerInput](provider))
}

// DiffIdentityProvider is [DiffClient] for a provider of the given type. The details that
// AWS derives are no difference, nor is a private_key on one side only. Secrets are Sensitive.
func DiffIdentityProvider(
	providerType types.IdentityProviderTypeType, before, after *sdk.UpdateIdentityProviderInput,
) []awsteady.Change {
	before, after = copyOf(before), copyOf(after)
	state := &types.IdentityProviderType{ProviderType: providerType}
	return diffProvider(state, before, after).changes(nameOf(before.UserPoolId, before.ProviderName))
}

type (
	providerInput = sdk.UpdateIdentityProviderInput
	providerPlan  = plan[types.IdentityProviderType, providerInput]
)

const codeDuplicateProvider = "DuplicateProviderException"

func providerKind() *kind[types.IdentityProviderType, providerInput] {
	return &kind[types.IdentityProviderType, providerInput]{
		noun: "identity provider", envelope: "IdentityProvider",
		key: "ProviderName", cleanKey: cleanName, idField: "ProviderName",

		read: func(ctx context.Context, c *call, name string, wire sdkOption) (*types.IdentityProviderType, error) {
			in := &sdk.DescribeIdentityProviderInput{UserPoolId: aws.String(c.poolID), ProviderName: &name}
			out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeIdentityProvider, in, wire)
			return valueOf(out).IdentityProvider, err
		},

		settings: deepcopy.View[providerInput, types.IdentityProviderType], normalize: normalizeProvider,
		diff: diffProvider, check: checkProvider, schema: providerSchema, request: providerRequest,

		inspect: requirePool[types.IdentityProviderType, providerInput],
		create: func(ctx context.Context, c *call, p *providerPlan, wire sdkOption) (*types.IdentityProviderType, error) {
			in := deepcopy.View[sdk.CreateIdentityProviderInput](p.request)
			in.ProviderType = p.state.ProviderType
			out, err := request.WriteOnce(ctx, c.Call, c.client.api.CreateIdentityProvider, in, wire)
			return valueOf(out).IdentityProvider, err
		},
		update: updateProvider,
		delete: func(ctx context.Context, c *call, name string) error {
			in := &sdk.DeleteIdentityProviderInput{UserPoolId: aws.String(c.poolID), ProviderName: &name}
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.DeleteIdentityProvider, in)
			return err
		},
		explain: func(_ context.Context, _ *call, p *providerPlan, err error) error {
			if retry.Code(err) == codeDuplicateProvider && len(p.want.IdpIdentifiers) > 0 {
				return fmt.Errorf("%w; another provider may have one of its IdpIdentifiers", err)
			}
			return err
		},
		overtaken: onCode[types.IdentityProviderType, providerInput](codeDuplicateProvider),

		acceptServerDefaults: acceptProviderDefaults,
		store: func(result *Result, provider *types.IdentityProviderType) {
			result.IdentityProvider = provider
		},

		modified: func(provider *types.IdentityProviderType) *time.Time { return provider.LastModifiedDate },
		secrets:  providerSecrets,
	}
}

func updateProvider(ctx context.Context, c *call, p *providerPlan, wire sdkOption) (*types.IdentityProviderType, error) {
	out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateIdentityProvider, p.request, wire)
	echoed := p.request.ProviderDetails != nil && !p.changed.touch("ProviderDetails")
	if echoed && messageHas(err, "certificates are expired") {
		// AWS checks SAML metadata whenever it is sent, and keeps the details when they are not.
		rest := copyOf(p.request)
		rest.ProviderDetails = nil
		p.warn("AWS says that the provider's signing certificates are expired")
		out, err = request.WriteOnce(ctx, c.Call, c.client.api.UpdateIdentityProvider, rest, wire)
	}
	return valueOf(out).IdentityProvider, err
}
