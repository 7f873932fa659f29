package cognito

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
)

const clientsPerPage = 60

var errNameless = errors.New("AWS listed an app client without its name or ID")

// ListClientsInput names a user pool.
type ListClientsInput struct {
	UserPoolID string
}

// ListClients yields the ID and name of each app client of a pool. An error is the last thing that it yields.
func (c *Client) ListClients(ctx context.Context, in *ListClientsInput, optFns ...func(*Options)) iter.Seq2[types.UserPoolClientDescription, error] {
	return request.List(ctx, c.frame(), "ListClients", in, optFns, (*call).listClients)
}

func (c *call) listClients(ctx context.Context, in *ListClientsInput) iter.Seq2[types.UserPoolClientDescription, error] {
	if err := c.open("list the app clients of", in.UserPoolID, ""); err != nil {
		return func(yield func(types.UserPoolClientDescription, error) bool) {
			yield(types.UserPoolClientDescription{}, err)
		}
	}
	return c.clients(ctx)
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
	if err = cmp.Or(err, c.open("find app client "+oneline.Quote(name)+" in", in.UserPoolID, "")); err != nil {
		return nil, err
	}
	clients, err := paging.Collect(c.clients(ctx))
	if err != nil {
		return nil, err
	}
	return onlyNamed(clients, name)
}

func onlyNamed(clients []types.UserPoolClientDescription, name string) (*types.UserPoolClientDescription, error) {
	var (
		found *types.UserPoolClientDescription
		ids   []string
	)
	for _, client := range clients {
		if client.ClientName == nil || client.ClientId == nil {
			return nil, errNameless
		}
		if ident.TrimSpace(*client.ClientName) == name && !slices.Contains(ids, *client.ClientId) {
			found, ids = &client, append(ids, *client.ClientId)
		}
	}
	switch len(ids) {
	case 0:
		return nil, awsteady.ErrNotFound
	case 1:
		return found, nil
	}
	slices.Sort(ids)
	const maxList = 600
	return nil, ident.Invalid("Name", name, fmt.Sprintf("%d app clients have this name; use one's ID: %s", len(ids), oneline.Clip(strings.Join(ids, ", "), maxList)))
}

func (c *call) clients(ctx context.Context) iter.Seq2[types.UserPoolClientDescription, error] {
	return paging.All(func(token *string) ([]types.UserPoolClientDescription, *string, error) {
		in := &sdk.ListUserPoolClientsInput{UserPoolId: aws.String(c.poolID), MaxResults: aws.Int32(clientsPerPage), NextToken: token}
		out, err := request.Read(ctx, c.Call, c.client.api.ListUserPoolClients, in)
		return valueOf(out).UserPoolClients, valueOf(out).NextToken, c.asNotFound(err)
	})
}
