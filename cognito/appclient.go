package cognito

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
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
// A write by another process between its read and its write can be lost, unless [Options] has a Lock or Settle.
func (c *Client) UpdateClient(
	ctx context.Context, in *UpdateClientInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "UpdateClient", in, optFns, (*call).updateClient)
}

func (c *call) updateClient(ctx context.Context, in *UpdateClientInput) error {
	k := clientKind(allowances{
		defaultAttributes: in.AllowDefaultAttributes, firstAttribute: in.AllowFirstAttribute,
		impliedAuthFlows: in.AllowImpliedAuthFlows, firstAuthFlow: in.AllowFirstAuthFlow,
	})
	return k.edit(ctx, c, in.UserPoolID, in.ClientID, desire(in.Edit, in.DropUnknownMembers))
}

// ApplyClientInput names an app client by its name, and says how it should be.
type ApplyClientInput struct {
	UserPoolID, Name string
	// GenerateSecret says whether the client has a secret, which AWS fixes when it creates one.
	GenerateSecret bool
	// Edit, which may be nil, changes a copy of the client's settings, or those of a bare client if there is none yet.
	// It may not change ClientName, nor set PublishSecretsInAWSSecretsManager.
	Edit func(*sdk.UpdateUserPoolClientInput) error

	// These are as in [UpdateClientInput]. A new client may be given its first attributes and flows with no flag.
	AllowDefaultAttributes, AllowFirstAttribute bool
	AllowImpliedAuthFlows, AllowFirstAuthFlow   bool
	DropUnknownMembers                          bool
}

// ApplyClient edits the app client that has a name, or creates it with the edit in it. The client's ID and
// secret are in Result.Client. A lost reply never makes a second client.
//
// The error matches [awsteady.ErrAlreadyExists] if several clients have the name, or if the one that has it
// differs from GenerateSecret. Two processes can both create the client unless they share a Lock.
func (c *Client) ApplyClient(ctx context.Context, in *ApplyClientInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "ApplyClient", in, optFns, (*call).applyClient)
}

func (c *call) applyClient(ctx context.Context, in *ApplyClientInput) error {
	name, err := cleanName("Name", in.Name)
	if err = cmp.Or(c.usePool(in.UserPoolID), err); err != nil {
		return err
	}
	k := clientKind(allowances{
		defaultAttributes: in.AllowDefaultAttributes, firstAttribute: in.AllowFirstAttribute,
		impliedAuthFlows: in.AllowImpliedAuthFlows, firstAuthFlow: in.AllowFirstAuthFlow,
	})
	secret := secretRules{wanted: in.GenerateSecret}
	k.fixed = append(k.fixed, "ClientName")
	k.checkExisting, k.inspect, k.create = secret.checkExisting, secret.inspect, secret.create
	if in.GenerateSecret {
		k.atCreation = setAtCreation("GenerateSecret", "true")
	}
	return k.applyByName(ctx, c, name, desire(in.Edit, in.DropUnknownMembers))
}

// DeleteClientInput names an app client.
type DeleteClientInput struct {
	UserPoolID, ClientID string
}

// DeleteClient deletes an app client, whose ID can never be had again. A client that is already gone is success.
// A client's name in place of its ID is refused; [Client.FindClient] looks the ID up.
func (c *Client) DeleteClient(ctx context.Context, in *DeleteClientInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "DeleteClient", in, optFns, (*call).deleteClient)
}

func (c *call) deleteClient(ctx context.Context, in *DeleteClientInput) error {
	err := clientKind(allowances{}).remove(ctx, c, in.UserPoolID, in.ClientID)
	if err != nil || len(c.result.Changes) > 0 {
		return err
	}
	return c.refuseNameAsID(ctx, ident.Trim(in.ClientID))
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
	return clientKind(allowances{}).get(ctx, c, in.UserPoolID, in.ClientID)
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

const (
	clientNoun     = "app client"
	publishSecrets = "PublishSecretsInAWSSecretsManager"
)

func clientKind(allow allowances) *kind[types.UserPoolClientType, clientInput] {
	return &kind[types.UserPoolClientType, clientInput]{
		noun: clientNoun, envelope: "UserPoolClient",
		key: "ClientID", cleanKey: cleanClientID, idField: "ClientId",

		find: clientCatalog.ids,
		read: func(ctx context.Context, c *call, id string, wire sdkOption) (*types.UserPoolClientType, error) {
			in := &sdk.DescribeUserPoolClientInput{UserPoolId: aws.String(c.poolID), ClientId: &id}
			out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeUserPoolClient, in, wire)
			return valueOf(out).UserPoolClient, err
		},

		bare: bareClient, settings: clientSettings, normalize: normalizeClient, diff: diffClient,
		check: allow.check, schema: clientSchema, request: clientRequest,

		inspect: secretRules{}.inspect,
		update: func(ctx context.Context, c *call, p *clientPlan, wire sdkOption) (*types.UserPoolClientType, error) {
			out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateUserPoolClient, p.request, wire)
			return valueOf(out).UserPoolClient, err
		},
		delete: func(ctx context.Context, c *call, id string) error {
			in := &sdk.DeleteUserPoolClientInput{UserPoolId: aws.String(c.poolID), ClientId: &id}
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.DeleteUserPoolClient, in)
			return err
		},
		explain: explainClient,
		store:   func(result *Result, client *types.UserPoolClientType) { result.Client = client },

		identify: func(in *clientInput) listing { return listingOf(in.ClientId, in.ClientName) },
		modified: func(client *types.UserPoolClientType) *time.Time { return client.LastModifiedDate },
		secrets: func(client *types.UserPoolClientType, _ *clientInput) []string {
			return []string{valueOf(client.ClientSecret)}
		},
	}
}

func bareClient(name string) *types.UserPoolClientType {
	return &types.UserPoolClientType{
		ClientName:                               &name,
		AllowedOAuthFlowsUserPoolClient:          aws.Bool(false),
		AuthSessionValidity:                      aws.Int32(3),
		EnablePropagateAdditionalUserContextData: aws.Bool(false),
		EnableTokenRevocation:                    aws.Bool(true),
		RefreshTokenValidity:                     30,
		TokenValidityUnits:                       &types.TokenValidityUnitsType{},
	}
}

// explainClient says what to do about a scope or a provider that the pool lacks.
func explainClient(_ context.Context, _ *call, p *clientPlan, err error) error {
	var owner, field string
	switch {
	case retry.Code(err) == "ScopeDoesNotExistException":
		owner, field = "the resource server that has the scope", "AllowedOAuthScopes"
	case messageHas(err, "does not exist for User Pool"):
		owner, field = "the identity provider", "SupportedIdentityProviders"
	default:
		return err
	}
	if p.action == creates {
		return fmt.Errorf("%w; apply %s first", err, owner)
	}
	return fmt.Errorf("%w; apply %s first or, if it was deleted and stays on the client, remove it from %s",
		err, owner, field)
}
