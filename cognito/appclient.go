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

// UpdateClientInput names an app client and how to change it.
//
// An empty list of attributes or auth flows stands for a default set, so filling or
// emptying one changes access by more than the entry. Each Allow flag permits one such edit.
type UpdateClientInput struct {
	UserPoolID, ClientID string
	// Edit changes a copy of the client's settings, as the package's overview describes.
	// It may not set PublishSecretsInAWSSecretsManager.
	Edit func(*sdk.UpdateUserPoolClientInput) error

	// AllowDefaultAttributes lets Edit empty ReadAttributes or WriteAttributes,
	// which grants every standard attribute.
	AllowDefaultAttributes bool
	// AllowFirstAttribute lets Edit fill an empty ReadAttributes or WriteAttributes,
	// which takes away every attribute that it does not list.
	AllowFirstAttribute bool
	// AllowImpliedAuthFlows lets Edit empty ExplicitAuthFlows where that turns on
	// refresh, SRP or custom authentication.
	AllowImpliedAuthFlows bool
	// AllowFirstAuthFlow lets Edit fill an empty ExplicitAuthFlows without listing
	// the three flows that it implied, which turns them off.
	AllowFirstAuthFlow bool
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// UpdateClient edits an app client, and keeps every setting that the edit leaves alone.
// A write by another process between its read and its write can be lost.
func (c *Client) UpdateClient(
	ctx context.Context, in *UpdateClientInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "UpdateClient", in, optFns, (*call).updateClient, (*Result).changes)
}

func (c *call) updateClient(ctx context.Context, in *UpdateClientInput, result *Result) error {
	return clientKind.run(ctx, c, in.UserPoolID, in.ClientID, edit[clientInput]{
		apply: in.Edit, dropUnknown: in.DropUnknownMembers,
		allow: allowances{
			defaultAttributes: in.AllowDefaultAttributes, firstAttribute: in.AllowFirstAttribute,
			impliedAuthFlows: in.AllowImpliedAuthFlows, firstAuthFlow: in.AllowFirstAuthFlow,
		},
	}, result)
}

// GetClientInput names an app client.
type GetClientInput struct {
	UserPoolID, ClientID string
}

// GetClient describes an app client. The error matches [awsteady.ErrNotFound] if the client or its pool is missing.
func (c *Client) GetClient(
	ctx context.Context, in *GetClientInput, optFns ...func(*Options),
) (*types.UserPoolClientType, error) {
	return request.Run(ctx, c.frame(), "GetClient", in, optFns, (*call).getClient)
}

func (c *call) getClient(ctx context.Context, in *GetClientInput) (*types.UserPoolClientType, error) {
	return clientKind.get(ctx, c, in.UserPoolID, in.ClientID)
}

// ClientSettings returns a deep copy of a described client as Edit would receive it.
func ClientSettings(client *types.UserPoolClientType) *sdk.UpdateUserPoolClientInput {
	return deepcopy.Of(clientSettings(client))
}

// DiffClient returns what differs in meaning between two sets of a client's settings,
// with no I/O. Order, units and spelt-out defaults are no difference. Nil is all defaults.
func DiffClient(before, after *sdk.UpdateUserPoolClientInput) []awsteady.Change {
	before, after = copyOf(before), copyOf(after)
	return diffClient(nil, before, after).changes(nameOf(before.UserPoolId, before.ClientId))
}

type (
	clientInput = sdk.UpdateUserPoolClientInput
	clientPlan  = plan[types.UserPoolClientType, clientInput]
)

const publishSecrets = "PublishSecretsInAWSSecretsManager"

var clientKind = &kind[types.UserPoolClientType, clientInput]{
	noun: "app client", envelope: "UserPoolClient",
	fixed:   []string{"UserPoolId", "ClientId", publishSecrets},
	schema:  clientSchema,
	cleanID: cleanClientID, idField: "ClientID",

	describe: func(ctx context.Context, c *call, id string, wire sdkOption) (*types.UserPoolClientType, error) {
		in := &sdk.DescribeUserPoolClientInput{UserPoolId: aws.String(c.poolID), ClientId: &id}
		out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeUserPoolClient, in, wire)
		return valueOf(out).UserPoolClient, err
	},
	update: func(ctx context.Context, c *call, p *clientPlan, wire sdkOption) (*types.UserPoolClientType, error) {
		out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateUserPoolClient, p.request, wire)
		return valueOf(out).UserPoolClient, err
	},
	store: func(result *Result, client *types.UserPoolClientType) { result.Client = client },

	settings: clientSettings, diff: diffClient, normalize: normalizeClient, check: checkClient, request: clientRequest,
	modified: func(client *types.UserPoolClientType) *time.Time { return client.LastModifiedDate },
	secrets: func(client *types.UserPoolClientType, _ *clientInput) []string {
		return []string{valueOf(client.ClientSecret)}
	},
}
