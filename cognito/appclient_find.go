package cognito

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/request"
)

var clientCatalog = catalog[types.UserPoolClientDescription]{
	noun: clientNoun, rows: (*call).clients,
	listing: func(row types.UserPoolClientDescription) listing { return listingOf(row.ClientId, row.ClientName) },
}

// ListClientsInput names a user pool.
type ListClientsInput struct {
	UserPoolID string
}

// ListClients yields the ID and name of each app client of a pool. An error is the last thing that it yields.
func (c *Client) ListClients(
	ctx context.Context, in *ListClientsInput, optFns ...func(*Options),
) iter.Seq2[types.UserPoolClientDescription, error] {
	return request.List(ctx, c.frame(), "ListClients", in, optFns, (*call).listClients)
}

func (c *call) listClients(ctx context.Context, in *ListClientsInput) iter.Seq2[types.UserPoolClientDescription, error] {
	return listPool(ctx, c, "app clients", in.UserPoolID, (*call).clients)
}

func (c *call) clients(ctx context.Context) iter.Seq2[types.UserPoolClientDescription, error] {
	return pages(ctx, c, c.client.api.ListUserPoolClients, func(token *string) *sdk.ListUserPoolClientsInput {
		return &sdk.ListUserPoolClientsInput{
			UserPoolId: aws.String(c.poolID), MaxResults: aws.Int32(pageSize), NextToken: token,
		}
	}, func(out *sdk.ListUserPoolClientsOutput) ([]types.UserPoolClientDescription, *string) {
		return out.UserPoolClients, out.NextToken
	})
}

// FindClientInput names an app client by its name, in which case matters.
type FindClientInput struct {
	UserPoolID, Name string
}

// FindClient returns the one app client that has a name. Names need not be unique: if
// several match, the error is an [*awsteady.InvalidInputError] that lists their IDs.
// If none does, the error matches [awsteady.ErrNotFound].
func (c *Client) FindClient(
	ctx context.Context, in *FindClientInput, optFns ...func(*Options),
) (*types.UserPoolClientDescription, error) {
	return request.Run(ctx, c.frame(), "FindClient", in, optFns, (*call).findClient)
}

func (c *call) findClient(ctx context.Context, in *FindClientInput) (*types.UserPoolClientDescription, error) {
	name, err := cleanName("Name", in.Name)
	if err = cmp.Or(c.usePool(in.UserPoolID), err); err != nil {
		return nil, err
	}
	c.announce("find app client "+oneline.Quote(name)+" in", c.poolID)
	return clientCatalog.only(ctx, c, name)
}

// refuseNameAsID keeps a delete that was given a client's name from passing for one whose client is gone already.
func (c *call) refuseNameAsID(ctx context.Context, given string) error {
	if awsClientID.MatchString(given) {
		return nil
	}
	ids, err := request.Retry(ctx, c.Call, "find "+clientNoun, func(ctx context.Context) ([]string, error) {
		rows, _, err := clientCatalog.named(ctx, c, given)
		return clientCatalog.idsOf(rows), err
	})
	switch {
	case isDenied(err):
		c.warn("ClientID is not like AWS's IDs; allow cognito-idp:ListUserPoolClients to check that it is no name")
		return nil
	case len(ids) > 0:
		return ident.Invalid("ClientID", given, "is the name of an app client; give its ID: "+shortList(ids))
	}
	return unlessMissing(err)
}

// refuseIfUsed returns [awsteady.ErrInUse] if any app client of the pool uses something, naming each that does.
// AWS lets a provider or a resource server be deleted under its clients, and only a read of each client finds them.
func (c *call) refuseIfUsed(ctx context.Context, uses func(*types.UserPoolClientType) bool) error {
	ids, err := clientCatalog.ids(ctx, c, "")
	if err != nil {
		return err
	}
	var users []string
	for _, id := range ids {
		client, err := clientKind(allowances{}).at(c, id).get(ctx)
		switch {
		case isMissing(err):
		case err != nil:
			return err
		case uses(client):
			users = append(users, fmt.Sprintf("%s (%s)", oneline.Quote(valueOf(client.ClientName)), id))
		}
	}
	if len(users) > 0 {
		return fmt.Errorf("%w by the app clients %s; remove it from each, or set Force",
			awsteady.ErrInUse, shortList(users))
	}
	return nil
}
