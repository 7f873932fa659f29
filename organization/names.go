package organization

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/orgname"
	"github.com/awsteady/awsteady/internal/request"
)

// FindIDInput is the input of [Client.FindID].
type FindIDInput struct {
	// Name is an account's name, or an OU's path, such as "/Workloads/Prod". The root's path is "/".
	// Both are matched exactly, case included.
	Name string
}

// FindID returns the ID of the account or OU that has a name. If none has, the error matches [awsteady.ErrNotFound].
// If several have, it is an [*awsteady.InvalidInputError] that lists their IDs.
func (c *Client) FindID(ctx context.Context, in *FindIDInput, optFns ...func(*Options)) (string, error) {
	return run(ctx, c, "FindID", in, optFns, (*call).findID)
}

func (c *call) findID(ctx context.Context, in *FindIDInput) (string, error) {
	name, err := checkTarget("Name", in.Name)
	if err != nil {
		return "", err
	}
	switch orgname.KindOf(name) {
	case orgname.Path:
		_, err = c.follow(ctx, name)
	case orgname.AccountName:
		err = c.addListedAccounts(ctx, nil, []string{name})
	default:
		err = ident.Invalid("Name", in.Name, "is an ID already")
	}
	if err != nil {
		return "", err
	}
	matches := orgname.NewIndex(c.tree).Matches(name)
	switch len(matches) {
	case 0:
		return "", notFound(name)
	case 1:
		return matches[0], nil
	}
	return "", ident.Invalid("Name", in.Name, orgname.Problem(name, matches))
}

// GetNameInput is the input of [Client.GetName].
type GetNameInput struct {
	// ID is that of an account, an OU or the root.
	ID string
}

// GetName returns an account's name, or an OU's whole path, since OUs under different parents can share a name.
// If the ID is not in the organization, the error matches [awsteady.ErrNotFound].
func (c *Client) GetName(ctx context.Context, in *GetNameInput, optFns ...func(*Options)) (string, error) {
	return run(ctx, c, "GetName", in, optFns, (*call).getName)
}

func (c *call) getName(ctx context.Context, in *GetNameInput) (string, error) {
	id := ident.Trim(in.ID)
	switch orgname.KindOf(id) {
	case orgname.RootID:
		return c.rootPath(ctx, id)
	case orgname.OUID:
		return c.ouPath(ctx, id)
	}
	id, err := ident.Account("ID", in.ID)
	if err != nil {
		return "", err
	}
	account, err := c.readAccount(ctx, id)
	if !isMissing(err) {
		return aws.ToString(account.Name), err
	}
	// AWS gives the same error to a caller who is in no organization.
	if _, err := c.readManagementAccount(ctx); err != nil {
		return "", err
	}
	return "", notFound(id)
}

func (c *call) rootPath(ctx context.Context, id string) (string, error) {
	root, err := c.readRoot(ctx)
	switch {
	case err != nil:
		return "", err
	case root != id:
		return "", notFound(id)
	}
	return "/", nil
}

func (c *call) ouPath(ctx context.Context, id string) (string, error) {
	if _, err := c.readParent(ctx, id); isMissing(err) {
		return "", notFound(id)
	} else if err != nil {
		return "", err
	}
	c.addOU(id, "")
	if err := c.addAncestors(ctx); err != nil {
		return "", err
	}
	path := ""
	for _, parent := range c.tree.Ancestors(id) {
		names, err := c.readOUNames(ctx, parent)
		if err != nil {
			return "", err
		}
		if names[id] == "" {
			return "", fmt.Errorf("%s does not list %s yet, so the organization is changing; try again", parent, id)
		}
		path = "/" + names[id] + path
		id = parent
	}
	return path, nil
}

func notFound(target string) error {
	return request.Reword(awsteady.ErrNotFound, oneline.Quote(target)+" "+orgname.Problem(target, nil))
}
