package cognito

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/internal/request"
)

const (
	maxServerScopes = 100
	serversPerPage  = 50
)

// UpdateResourceServerInput names a resource server and how to change it.
type UpdateResourceServerInput struct {
	UserPoolID, Identifier string
	// Edit changes a copy of the server's settings, as the package's overview describes.
	// Scopes are told apart by ScopeName.
	Edit func(*sdk.UpdateResourceServerInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// UpdateResourceServer edits a resource server, and keeps every scope that the edit leaves alone.
// A write by another process between its read and its write can be lost, unless [Options] has a Lock or Settle.
func (c *Client) UpdateResourceServer(
	ctx context.Context, in *UpdateResourceServerInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "UpdateResourceServer", in, optFns, (*call).updateResourceServer)
}

func (c *call) updateResourceServer(ctx context.Context, in *UpdateResourceServerInput) error {
	return serverKind().edit(ctx, c, in.UserPoolID, in.Identifier, desire(in.Edit, in.DropUnknownMembers))
}

// ApplyResourceServerInput names a resource server, and says how it should be.
type ApplyResourceServerInput struct {
	UserPoolID, Identifier string
	// Edit, which may be nil, changes a copy of the server's settings, or those of a bare server if there is none yet.
	// A new server that is given no Name is named by its Identifier, unless that has characters which a name may not.
	Edit func(*sdk.UpdateResourceServerInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// ApplyResourceServer edits a resource server, or creates it with the edit in it.
func (c *Client) ApplyResourceServer(
	ctx context.Context, in *ApplyResourceServerInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "ApplyResourceServer", in, optFns, (*call).applyResourceServer)
}

func (c *call) applyResourceServer(ctx context.Context, in *ApplyResourceServerInput) error {
	return serverKind().apply(ctx, c, in.UserPoolID, in.Identifier, desire(in.Edit, in.DropUnknownMembers))
}

// DeleteResourceServerInput names a resource server.
type DeleteResourceServerInput struct {
	UserPoolID, Identifier string
	// Force deletes the server without looking for app clients that still allow its scopes.
	Force bool
}

// DeleteResourceServer deletes a resource server, whose scopes no token then gets. One that is already gone
// is success. The error matches [awsteady.ErrInUse] if any app client has one of its scopes in AllowedOAuthScopes.
func (c *Client) DeleteResourceServer(
	ctx context.Context, in *DeleteResourceServerInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "DeleteResourceServer", in, optFns, (*call).deleteResourceServer)
}

func (c *call) deleteResourceServer(ctx context.Context, in *DeleteResourceServerInput) error {
	k := serverKind()
	k.inspectDelete = func(ctx context.Context, c *call, p *serverPlan) error {
		if err := refuseManaged(p); err != nil || in.Force {
			return err
		}
		ownScope := func(scope string) bool {
			// An identifier may hold slashes, but the name of a scope may not.
			name, ok := strings.CutPrefix(scope, *p.live.Identifier+"/")
			return ok && !strings.Contains(name, "/")
		}
		return c.refuseIfUsed(ctx, func(client *types.UserPoolClientType) bool {
			return slices.ContainsFunc(client.AllowedOAuthScopes, ownScope)
		})
	}
	return k.remove(ctx, c, in.UserPoolID, in.Identifier)
}

// ListResourceServersInput names a user pool.
type ListResourceServersInput struct {
	UserPoolID string
}

// ListResourceServers yields each resource server of a pool, with its scopes. An error is the last thing that it yields.
func (c *Client) ListResourceServers(
	ctx context.Context, in *ListResourceServersInput, optFns ...func(*Options),
) iter.Seq2[types.ResourceServerType, error] {
	return request.List(ctx, c.frame(), "ListResourceServers", in, optFns, (*call).listResourceServers)
}

func (c *call) listResourceServers(
	ctx context.Context, in *ListResourceServersInput,
) iter.Seq2[types.ResourceServerType, error] {
	return listPool(ctx, c, "resource servers", in.UserPoolID, (*call).servers)
}

func (c *call) servers(ctx context.Context) iter.Seq2[types.ResourceServerType, error] {
	return pages(ctx, c, c.client.api.ListResourceServers, func(token *string) *sdk.ListResourceServersInput {
		return &sdk.ListResourceServersInput{
			UserPoolId: aws.String(c.poolID), MaxResults: aws.Int32(serversPerPage), NextToken: token,
		}
	}, func(out *sdk.ListResourceServersOutput) ([]types.ResourceServerType, *string) {
		return out.ResourceServers, out.NextToken
	})
}

// GetResourceServerInput names a resource server.
type GetResourceServerInput struct {
	UserPoolID, Identifier string
}

// GetResourceServer describes a resource server. The error matches [awsteady.ErrNotFound] if it or its pool is missing.
func (c *Client) GetResourceServer(
	ctx context.Context, in *GetResourceServerInput, optFns ...func(*Options),
) (*types.ResourceServerType, error) {
	return request.Run(ctx, c.frame(), "GetResourceServer", in, optFns, (*call).getResourceServer)
}

func (c *call) getResourceServer(ctx context.Context, in *GetResourceServerInput) (*types.ResourceServerType, error) {
	return serverKind().get(ctx, c, in.UserPoolID, in.Identifier)
}

// ResourceServerSettings returns a deep copy of a described server as Edit would receive it.
func ResourceServerSettings(server *types.ResourceServerType) *sdk.UpdateResourceServerInput {
	return deepcopy.Of(deepcopy.View[serverInput](server))
}

// DiffResourceServer is [DiffClient] for a resource server.
func DiffResourceServer(before, after *sdk.UpdateResourceServerInput) []awsteady.Change {
	before, after = copyOf(before), copyOf(after)
	return diffServer(nil, before, after).changes(nameOf(before.UserPoolId, before.Identifier))
}

type (
	serverInput = sdk.UpdateResourceServerInput
	serverPlan  = plan[types.ResourceServerType, serverInput]
)

func serverKind() *kind[types.ResourceServerType, serverInput] {
	return &kind[types.ResourceServerType, serverInput]{
		noun: "resource server", envelope: "ResourceServer",
		key: "Identifier", cleanKey: cleanName, idField: "Identifier",

		read: func(ctx context.Context, c *call, id string, wire sdkOption) (*types.ResourceServerType, error) {
			in := &sdk.DescribeResourceServerInput{UserPoolId: aws.String(c.poolID), Identifier: &id}
			out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeResourceServer, in, wire)
			return valueOf(out).ResourceServer, err
		},

		bare:     func(id string) *types.ResourceServerType { return &types.ResourceServerType{Identifier: &id} },
		settings: deepcopy.View[serverInput, types.ResourceServerType], normalize: nameNewServer, diff: diffServer,
		check: checkServer, schema: serverSchema,

		inspect: requirePool[types.ResourceServerType, serverInput],
		create: func(ctx context.Context, c *call, p *serverPlan, wire sdkOption) (*types.ResourceServerType, error) {
			in := deepcopy.View[sdk.CreateResourceServerInput](p.request)
			out, err := request.WriteOnce(ctx, c.Call, c.client.api.CreateResourceServer, in, wire)
			return valueOf(out).ResourceServer, err
		},
		update: func(ctx context.Context, c *call, p *serverPlan, wire sdkOption) (*types.ResourceServerType, error) {
			out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateResourceServer, p.request, wire)
			return valueOf(out).ResourceServer, err
		},
		delete: func(ctx context.Context, c *call, id string) error {
			in := &sdk.DeleteResourceServerInput{UserPoolId: aws.String(c.poolID), Identifier: &id}
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.DeleteResourceServer, in)
			return err
		},
		// AWS declares no code of its own for a second server.
		overtaken: onCode[types.ResourceServerType, serverInput](codeInvalid),

		store: func(result *Result, server *types.ResourceServerType) { result.ResourceServer = server },
	}
}
