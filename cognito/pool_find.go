package cognito

import (
	"context"
	"iter"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
)

var poolCatalog = catalog[types.UserPoolDescriptionType]{
	noun: poolNoun, rows: (*call).pools,
	listing: func(row types.UserPoolDescriptionType) listing { return listingOf(row.Id, row.Name) },
}

// ListUserPoolsInput has no fields yet.
type ListUserPoolsInput struct{}

// ListUserPools yields each user pool of the Client's account and region. An error is the last thing that it yields.
func (c *Client) ListUserPools(
	ctx context.Context, in *ListUserPoolsInput, optFns ...func(*Options),
) iter.Seq2[types.UserPoolDescriptionType, error] {
	return request.List(ctx, c.frame(), "ListUserPools", in, optFns, (*call).listUserPools)
}

func (c *call) listUserPools(ctx context.Context, _ *ListUserPoolsInput) iter.Seq2[types.UserPoolDescriptionType, error] {
	c.announce("list the user pools of", c.region())
	return c.pools(ctx)
}

func (c *call) pools(ctx context.Context) iter.Seq2[types.UserPoolDescriptionType, error] {
	return paging.All(func(token *string) ([]types.UserPoolDescriptionType, *string, error) {
		in := &sdk.ListUserPoolsInput{MaxResults: aws.Int32(pageSize), NextToken: token}
		out, err := request.Read(ctx, c.Call, c.client.api.ListUserPools, in)
		return valueOf(out).UserPools, valueOf(out).NextToken, err
	})
}

// FindUserPoolInput names a user pool by its name, in which case matters.
type FindUserPoolInput struct {
	Name string
}

// FindUserPool returns the one user pool that has a name. Names need not be unique: if
// several match, the error is an [*awsteady.InvalidInputError] that lists their IDs.
// If none does, the error matches [awsteady.ErrNotFound].
func (c *Client) FindUserPool(
	ctx context.Context, in *FindUserPoolInput, optFns ...func(*Options),
) (*types.UserPoolDescriptionType, error) {
	return request.Run(ctx, c.frame(), "FindUserPool", in, optFns, (*call).findUserPool)
}

func (c *call) findUserPool(ctx context.Context, in *FindUserPoolInput) (*types.UserPoolDescriptionType, error) {
	name, err := cleanName("Name", in.Name)
	if err != nil {
		return nil, err
	}
	c.announce("find user pool "+oneline.Quote(name)+" in", c.region())
	return poolCatalog.only(ctx, c, name)
}
