package cognito

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

const maxGroupDescription = 2048

// ApplyGroupInput names a group, and says how it should be.
type ApplyGroupInput struct {
	UserPoolID, GroupName string
	// Edit, which may be nil, changes a copy of the group's settings, or those of a bare group if there is none yet.
	// AWS cannot clear a field of a group, so an edit that empties one is refused.
	Edit func(*sdk.UpdateGroupInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know.
	DropUnknownMembers bool
}

// ApplyGroup edits a group, or creates it with the edit in it. The error matches [awsteady.ErrAlreadyExists]
// if AWS refuses the name because another group has it in another case.
func (c *Client) ApplyGroup(ctx context.Context, in *ApplyGroupInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "ApplyGroup", in, optFns, (*call).applyGroup)
}

func (c *call) applyGroup(ctx context.Context, in *ApplyGroupInput) error {
	return groupKind().apply(ctx, c, in.UserPoolID, in.GroupName, desire(in.Edit, in.DropUnknownMembers))
}

// DeleteGroupInput names a group.
type DeleteGroupInput struct {
	UserPoolID, GroupName string
}

// DeleteGroup deletes a group, whose members stay as users. A group that is already gone is success.
func (c *Client) DeleteGroup(ctx context.Context, in *DeleteGroupInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "DeleteGroup", in, optFns, (*call).deleteGroup)
}

func (c *call) deleteGroup(ctx context.Context, in *DeleteGroupInput) error {
	return groupKind().remove(ctx, c, in.UserPoolID, in.GroupName)
}

// GetGroupInput names a group.
type GetGroupInput struct {
	UserPoolID, GroupName string
}

// GetGroup describes a group. The error matches [awsteady.ErrNotFound] if the group or its pool is missing.
func (c *Client) GetGroup(ctx context.Context, in *GetGroupInput, optFns ...func(*Options)) (*types.GroupType, error) {
	return request.Run(ctx, c.frame(), "GetGroup", in, optFns, (*call).getGroup)
}

func (c *call) getGroup(ctx context.Context, in *GetGroupInput) (*types.GroupType, error) {
	return groupKind().get(ctx, c, in.UserPoolID, in.GroupName)
}

// ListGroupsInput names a user pool.
type ListGroupsInput struct {
	UserPoolID string
}

// ListGroups yields each group of a pool, with those that Cognito makes for the users of each identity provider.
// An error is the last thing that it yields.
func (c *Client) ListGroups(
	ctx context.Context, in *ListGroupsInput, optFns ...func(*Options),
) iter.Seq2[types.GroupType, error] {
	return request.List(ctx, c.frame(), "ListGroups", in, optFns, (*call).listGroups)
}

func (c *call) listGroups(ctx context.Context, in *ListGroupsInput) iter.Seq2[types.GroupType, error] {
	return listPool(ctx, c, "groups", in.UserPoolID, (*call).groups)
}

func (c *call) groups(ctx context.Context) iter.Seq2[types.GroupType, error] {
	return pages(ctx, c, c.client.api.ListGroups, func(token *string) *sdk.ListGroupsInput {
		return &sdk.ListGroupsInput{UserPoolId: aws.String(c.poolID), Limit: aws.Int32(pageSize), NextToken: token}
	}, func(out *sdk.ListGroupsOutput) ([]types.GroupType, *string) { return out.Groups, out.NextToken })
}

type (
	groupInput = sdk.UpdateGroupInput
	groupPlan  = plan[types.GroupType, groupInput]
)

const codeGroupExists = "GroupExistsException"

var groupSchema = &fielddiff.Schema[groupInput]{Ignored: []string{poolIDField, "GroupName"}}

func groupKind() *kind[types.GroupType, groupInput] {
	return &kind[types.GroupType, groupInput]{
		noun: "group", envelope: "Group",
		key: "GroupName", cleanKey: cleanName, idField: "GroupName",

		read: func(ctx context.Context, c *call, name string, wire sdkOption) (*types.GroupType, error) {
			in := &sdk.GetGroupInput{UserPoolId: aws.String(c.poolID), GroupName: &name}
			out, err := request.ReadOnce(ctx, c.Call, c.client.api.GetGroup, in, wire)
			return valueOf(out).Group, err
		},

		bare:     func(name string) *types.GroupType { return &types.GroupType{GroupName: &name} },
		settings: deepcopy.View[groupInput, types.GroupType],
		diff: func(_ *types.GroupType, before, after *groupInput) differences {
			return groupSchema.Compare(before, after)
		},
		check: checkGroup, schema: groupSchema, request: groupRequest,

		inspect: requirePool[types.GroupType, groupInput],
		create: func(ctx context.Context, c *call, p *groupPlan, wire sdkOption) (*types.GroupType, error) {
			in := deepcopy.View[sdk.CreateGroupInput](p.request)
			out, err := request.WriteOnce(ctx, c.Call, c.client.api.CreateGroup, in, wire)
			return valueOf(out).Group, err
		},
		update: func(ctx context.Context, c *call, p *groupPlan, wire sdkOption) (*types.GroupType, error) {
			out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateGroup, p.request, wire)
			return valueOf(out).Group, err
		},
		delete: func(ctx context.Context, c *call, name string) error {
			in := &sdk.DeleteGroupInput{UserPoolId: aws.String(c.poolID), GroupName: &name}
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.DeleteGroup, in)
			return err
		},
		explain: explainGroup, overtaken: onCode[types.GroupType, groupInput](codeGroupExists),

		// An update sends only what it changes, so whatever else has moved is another writer's doing.
		acceptServerDefaults: func(p *groupPlan, want, got *groupInput) {
			for _, field := range groupFields {
				if !p.changed.touch(field) {
					fieldOf(want, field).Set(fieldOf(got, field))
				}
			}
		},
		store: func(result *Result, group *types.GroupType) { result.Group = group },

		modified: func(group *types.GroupType) *time.Time { return group.LastModifiedDate },
	}
}

var groupFields = []string{"Description", "Precedence", "RoleArn"}

func checkGroup(p *groupPlan) error {
	for _, d := range p.changed {
		if d.Action == awsteady.Remove {
			return ident.Refuse(d.Path, "AWS cannot clear a field of a group; give it another value, or delete the group")
		}
	}
	in := p.want
	return p.enforce([]rule{
		{
			longerThan(*in.GroupName, maxShortName) || strings.ContainsFunc(*in.GroupName, unicode.IsSpace),
			"GroupName", "must be 1 to 128 characters, with no space",
		},
		{longerThan(valueOf(in.Description), maxGroupDescription), "Description", "holds at most 2048 characters"},
		{valueOf(in.Precedence) < 0, "Precedence", "cannot be negative"},
		{
			in.RoleArn != nil && (!arn.IsARN(*in.RoleArn) || len(*in.RoleArn) > ident.MaxLength),
			"RoleArn", "is not an ARN",
		},
	})
}

// groupRequest leaves out what is unchanged. AWS keeps that, and asks for iam:PassRole whenever it is sent a role.
func groupRequest(p *groupPlan) *groupInput {
	in := copyOf(p.want)
	for _, field := range groupFields {
		if !p.changed.touch(field) {
			fieldOf(in, field).SetZero()
		}
	}
	return in
}

// explainGroup names the group whose name differs only in case, if that is why AWS refused a create.
func explainGroup(ctx context.Context, c *call, p *groupPlan, err error) error {
	if retry.Code(err) != codeGroupExists {
		return err
	}
	name := *p.want.GroupName
	for group, listErr := range c.groups(ctx) {
		if other := valueOf(group.GroupName); listErr == nil && other != name && strings.EqualFold(other, name) {
			return fmt.Errorf("%w as %s, which differs only in case: %w",
				awsteady.ErrAlreadyExists, oneline.Quote(other), err)
		}
	}
	return err
}
