package cognito

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// secretRules are the hooks that depend on whether an app client has a secret.
//
// A description shows only the secret that was made with the client. Once a rotation has deleted that one,
// it shows none for good, and only ListUserPoolClientSecrets tells the client from one that never had a secret.
type secretRules struct {
	wanted bool // the input's GenerateSecret
}

// has reports whether the client has a secret. If the caller may not find out, it warns, and known is false.
func (secretRules) has(
	ctx context.Context, c *call, client *types.UserPoolClientType, id *string,
) (has, known bool, err error) {
	if valueOf(client.ClientSecret) != "" || valueOf(client.ClientSecretArn) != "" {
		return true, true, nil
	}
	secrets, err := paging.Collect(paging.All(func(token *string) ([]types.ClientSecretDescriptorType, *string, error) {
		in := &sdk.ListUserPoolClientSecretsInput{UserPoolId: aws.String(c.poolID), ClientId: id, NextToken: token}
		out, err := request.ReadOnce(ctx, c.Call, c.client.api.ListUserPoolClientSecrets, in)
		return valueOf(out).ClientSecrets, valueOf(out).NextToken, err
	}))
	switch code := retry.Code(err); {
	case isDenied(err):
		c.warn("whether the app client has a secret is not known; " +
			"allow cognito-idp:ListUserPoolClientSecrets to find out")
		return false, false, nil
	case code == codeInvalid || code == codeNotFound:
		return false, true, nil // It is not known whether AWS refuses a client with no secret, or lists none.
	}
	return len(secrets) > 0, true, err
}

func (s secretRules) checkExisting(ctx context.Context, c *call, id string, client *types.UserPoolClientType) error {
	has, known, err := s.has(ctx, c, client, &id)
	switch {
	case err != nil || !known || has == s.wanted:
		return err
	case has:
		return fmt.Errorf("%w: app client %s has a secret, and GenerateSecret is false", awsteady.ErrAlreadyExists, id)
	}
	return fmt.Errorf("%w: app client %s has no secret, and GenerateSecret is true", awsteady.ErrAlreadyExists, id)
}

// inspect refuses an edit that needs a secret, in a client that has none.
func (s secretRules) inspect(ctx context.Context, c *call, p *clientPlan) error {
	const reason = "needs a client that has a secret"
	refusal := p.enforce([]rule{
		{
			slices.Contains(p.want.AllowedOAuthFlows, types.OAuthFlowTypeClientCredentials),
			"AllowedOAuthFlows", "client_credentials " + reason,
		},
		{valueOf(p.want.EnablePropagateAdditionalUserContextData), "EnablePropagateAdditionalUserContextData", reason},
	})
	if refusal == nil || s.wanted {
		return nil
	}
	if p.action == updates {
		if has, known, err := s.has(ctx, c, p.state, p.live.ClientId); err != nil || has || !known {
			return err
		}
	}
	return refusal
}

func (s secretRules) create(
	ctx context.Context, c *call, p *clientPlan, wire sdkOption,
) (*types.UserPoolClientType, error) {
	in := deepcopy.View[sdk.CreateUserPoolClientInput](p.request)
	in.GenerateSecret = s.wanted
	out, err := request.WriteOnce(ctx, c.Call, c.client.api.CreateUserPoolClient, in, wire)
	return valueOf(out).UserPoolClient, err
}
