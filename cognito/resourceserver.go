package cognito

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/request"
)

const maxServerScopes = 100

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
// A write by another process between its read and its write can be lost.
func (c *Client) UpdateResourceServer(
	ctx context.Context, in *UpdateResourceServerInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "UpdateResourceServer", in, optFns, (*call).updateResourceServer, (*Result).changes)
}

func (c *call) updateResourceServer(ctx context.Context, in *UpdateResourceServerInput, result *Result) error {
	return serverKind.run(ctx, c, in.UserPoolID, in.Identifier, edit[serverInput]{apply: in.Edit, dropUnknown: in.DropUnknownMembers}, result)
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
	return serverKind.get(ctx, c, in.UserPoolID, in.Identifier)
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

var serverSchema = &fielddiff.Schema[serverInput]{
	Defaults: serverInput{Scopes: []types.ResourceServerScopeType{}},
	Ignored:  []string{"UserPoolId", "Identifier"},
}

var serverKind = &kind[types.ResourceServerType, serverInput]{
	noun: "resource server", envelope: "ResourceServer",
	fixed:   []string{"UserPoolId", "Identifier"},
	schema:  serverSchema,
	cleanID: cleanName, idField: "Identifier",

	describe: func(ctx context.Context, c *call, id string, wire sdkOption) (*types.ResourceServerType, error) {
		in := &sdk.DescribeResourceServerInput{UserPoolId: aws.String(c.poolID), Identifier: &id}
		out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeResourceServer, in, wire)
		return valueOf(out).ResourceServer, err
	},
	update: func(ctx context.Context, c *call, p *serverPlan, wire sdkOption) (*types.ResourceServerType, error) {
		out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateResourceServer, p.request, wire)
		return valueOf(out).ResourceServer, err
	},
	store: func(result *Result, server *types.ResourceServerType) { result.ResourceServer = server },

	settings: deepcopy.View[serverInput, types.ResourceServerType], diff: diffServer, check: checkServer,
	normalize: func(*serverPlan) error { return nil },
	request:   func(p *serverPlan) *serverInput { return copyOf(p.want) },
}

func diffServer(_ *types.ResourceServerType, before, after *serverInput) differences {
	return serverSchema.Compare(before, after)
}

func checkServer(p *serverPlan) error {
	if p.state.ManagedBy != "" {
		return ident.Invalid("Identifier", *p.live.Identifier, "is a resource server that Cognito manages (ManagedBy is set)")
	}
	for _, d := range p.changed {
		if d.Action == awsteady.Remove && d.Path[len(d.Path)-1] == ']' {
			p.warn("app clients that allow the removed scope %s go on listing it, inactive", oneline.Quote(d.Path[len("Scopes["):len(d.Path)-1]))
		}
	}
	incomplete := func(scope types.ResourceServerScopeType) bool {
		return valueOf(scope.ScopeName) == "" || valueOf(scope.ScopeDescription) == ""
	}
	return p.enforce([]rule{
		{p.want.Name == nil, "Name", "has no default, so it cannot be emptied"},
		{slices.ContainsFunc(p.want.Scopes, incomplete), "Scopes", "each scope needs a ScopeName and a ScopeDescription"},
		{outgrows(p.live.Scopes, p.want.Scopes, maxServerScopes), "Scopes", "holds at most 100 scopes"},
	})
}
