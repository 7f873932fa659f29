package cognito

import (
	"context"
	"encoding/base64"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// ApplyBrandingInput names an app client, and says how its managed login pages should look.
type ApplyBrandingInput struct {
	UserPoolID, ClientID string
	// Edit changes a copy of the client's style, or of Cognito's default style if it has none yet. With no Edit, a
	// new style is that default. Settings holds only what was customised, and [MergeBrandingSettings] changes a part
	// of it. Assets are told apart by Category, ColorMode and ResourceId, and the last for each place wins.
	//
	// Giving Settings or Assets turns UseCognitoProvidedValues off. Setting that flag alone returns to the default
	// style. AWS may keep a single setting or asset that Edit removes, and the error is then a [*MismatchError].
	Edit func(*sdk.UpdateManagedLoginBrandingInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know.
	DropUnknownMembers bool
}

// ApplyBranding edits an app client's managed login style, or creates it with the edit in it.
// Under a domain whose ManagedLoginVersion is 2, a client has no pages until it has a style.
// A style that is too large for one request is sent in several.
func (c *Client) ApplyBranding(ctx context.Context, in *ApplyBrandingInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "ApplyBranding", in, optFns, (*call).applyBranding)
}

func (c *call) applyBranding(ctx context.Context, in *ApplyBrandingInput) error {
	return brandingKind().apply(ctx, c, in.UserPoolID, in.ClientID, desire(in.Edit, in.DropUnknownMembers))
}

// GetBrandingInput names an app client.
type GetBrandingInput struct {
	UserPoolID, ClientID string
}

// GetBranding describes an app client's managed login style, without the defaults for what was not customised.
// The error matches [awsteady.ErrNotFound] if the client has no style, or if it or its pool is missing.
func (c *Client) GetBranding(
	ctx context.Context, in *GetBrandingInput, optFns ...func(*Options),
) (*types.ManagedLoginBrandingType, error) {
	return request.Run(ctx, c.frame(), "GetBranding", in, optFns, (*call).getBranding)
}

func (c *call) getBranding(ctx context.Context, in *GetBrandingInput) (*types.ManagedLoginBrandingType, error) {
	return brandingKind().get(ctx, c, in.UserPoolID, in.ClientID)
}

type (
	brandingState = types.ManagedLoginBrandingType
	brandingInput = sdk.UpdateManagedLoginBrandingInput
	brandingPlan  = plan[brandingState, brandingInput]
)

// brandingKind knows a style by its client's ID. The style's own ID is only needed to update it.
func brandingKind() *kind[brandingState, brandingInput] {
	return &kind[brandingState, brandingInput]{
		noun: "managed login style", envelope: "ManagedLoginBranding",
		key: "ClientID", cleanKey: cleanClientID, fixed: []string{"ManagedLoginBrandingId"},

		read: describeBranding,

		bare:     func(string) *brandingState { return &brandingState{UseCognitoProvidedValues: true} },
		settings: deepcopy.View[brandingInput, brandingState], normalize: normalizeBranding, diff: diffBranding,
		check: checkBranding, schema: &fielddiff.Schema[brandingInput]{}, request: brandingRequest,

		inspect: func(ctx context.Context, c *call, p *brandingPlan) error {
			if p.action == creates {
				return requireClient(ctx, c, p.id) // AWS has one code for a missing style and a missing client.
			}
			return nil
		},
		create: sendBranding, update: sendBranding,
		overtaken: onCode[brandingState, brandingInput]("ManagedLoginBrandingExistsException"), splitsWrites: true,

		store: func(result *Result, style *brandingState) { result.Branding = style },

		modified: func(style *brandingState) *time.Time { return style.LastModifiedDate },
	}
}

func describeBranding(ctx context.Context, c *call, clientID string, wire sdkOption) (*brandingState, error) {
	// A style goes with its client, so it must not outlive one that this Client has just deleted.
	if write, ok := c.lastWrite(clientNoun, clientID, time.Now()); ok && write.action == deletes {
		if err := requireClient(ctx, c, clientID); err != nil {
			return nil, err
		}
	}
	// The merged defaults are not asked for, since sending them back would pin them.
	in := &sdk.DescribeManagedLoginBrandingByClientInput{UserPoolId: aws.String(c.poolID), ClientId: &clientID}
	out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeManagedLoginBrandingByClient, in, wire)
	return valueOf(out).ManagedLoginBranding, err
}

func requireClient(ctx context.Context, c *call, id string) error {
	_, err := clientKind(allowances{}).at(c, id).readFresh(ctx)
	return err
}

// sendBranding creates or updates a style, and returns the last reply if that is the only one.
func sendBranding(ctx context.Context, c *call, p *brandingPlan, wire sdkOption) (*brandingState, error) {
	var style *brandingState
	styleID, parts := p.live.ManagedLoginBrandingId, splitBranding(p)
	err := inParts(parts, func(part *brandingInput) error {
		if p.action == creates && part == parts[0] {
			in := deepcopy.View[sdk.CreateManagedLoginBrandingInput](part)
			in.ClientId = aws.String(p.id)
			out, err := request.WriteOnce(ctx, c.Call, c.client.api.CreateManagedLoginBranding, in, wire)
			style = valueOf(out).ManagedLoginBranding
			styleID = valueOf(style).ManagedLoginBrandingId
			return err
		}
		if part.ManagedLoginBrandingId = styleID; styleID == nil {
			return retry.Mark(errNoState, retry.Transient)
		}
		out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateManagedLoginBranding, part, wire)
		style = valueOf(out).ManagedLoginBranding
		return err
	})
	if len(parts) > 1 {
		return nil, err
	}
	return style, err
}

// splitBranding returns the requests for a plan. It is not known whether AWS merges the assets of an update with those
// that it has, so all are sent if they fit. AWS says to send a larger style in parts, which then hold only what changed.
func splitBranding(p *brandingPlan) []*brandingInput {
	const maxRequest = 2_000_000 - 10_000 // less room for the rest of the request
	sizeOf := func(asset types.AssetType) int { return base64.StdEncoding.EncodedLen(len(asset.Bytes)) + 200 }
	split := func(assets []types.AssetType) []*brandingInput {
		parts, size := []*brandingInput{copyOf(p.request)}, len(encodeSettings(p.request.Settings))
		parts[0].Assets = nil
		for _, asset := range assets {
			last := parts[len(parts)-1]
			if size += sizeOf(asset); size > maxRequest || len(last.Assets) == maxAssets {
				last, size = &brandingInput{UserPoolId: p.request.UserPoolId}, sizeOf(asset)
				parts = append(parts, last)
			}
			last.Assets = append(last.Assets, asset)
		}
		return parts
	}
	if whole := split(p.request.Assets); len(whole) == 1 {
		return []*brandingInput{copyOf(p.request)}
	}
	return split(slices.DeleteFunc(slices.Clone(p.request.Assets), func(asset types.AssetType) bool {
		return !p.changed.touch(assetPath(asset))
	}))
}
