//go:build moto

package moto_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
)

func newPool(t *testing.T) (api *sdk.Client, poolID string) {
	t.Helper()
	api = sdk.NewFromConfig(cfg)
	out, err := api.CreateUserPool(t.Context(), &sdk.CreateUserPoolInput{
		PoolName:              aws.String("people"),
		AdminCreateUserConfig: &types.AdminCreateUserConfigType{AllowAdminCreateUserOnly: true},
	})
	require.NoError(t, err)
	return api, *out.UserPool.Id
}

func TestPoolKeepsSignUpClosed(t *testing.T) {
	const function = "arn:aws:lambda:us-east-1:444455556666:function:check"
	api, poolID := newPool(t)
	closed := func() bool {
		out, err := api.DescribeUserPool(t.Context(), &sdk.DescribeUserPoolInput{UserPoolId: &poolID})
		require.NoError(t, err)
		return out.UserPool.AdminCreateUserConfig.AllowAdminCreateUserOnly
	}

	result, err := cognito.NewFromConfig(cfg).UpdateUserPool(t.Context(), &cognito.UpdateUserPoolInput{
		UserPoolID: poolID, Edit: cognito.SetTrigger(cognito.PreSignUp, function),
	})
	require.NoError(t, err)
	assert.Equal(t, function, *result.UserPool.LambdaConfig.PreSignUp)
	assert.True(t, closed())

	_, err = api.UpdateUserPool(t.Context(), &sdk.UpdateUserPoolInput{
		UserPoolId: &poolID, LambdaConfig: &types.LambdaConfigType{PreSignUp: aws.String(function)},
	})
	require.NoError(t, err)
	assert.False(t, closed(), "the plain update opens it")
}

func TestAppClient(t *testing.T) {
	ctx, client := t.Context(), cognito.NewFromConfig(cfg)
	api, poolID := newPool(t)
	_, err := api.CreateUserPoolClient(ctx, &sdk.CreateUserPoolClientInput{
		UserPoolId: &poolID, ClientName: aws.String("web"), GenerateSecret: true,
		CallbackURLs: []string{"https://a.example.com"},
	})
	require.NoError(t, err)
	found, err := client.FindClient(ctx, &cognito.FindClientInput{UserPoolID: poolID, Name: "web"})
	require.NoError(t, err)

	in := &cognito.UpdateClientInput{
		UserPoolID: poolID, ClientID: *found.ClientId, Edit: cognito.AddCallbackURLs("https://b.example.com"),
	}
	for _, changes := range []int{1, 0} {
		result, err := client.UpdateClient(ctx, in)
		require.NoError(t, err)
		assert.Len(t, result.Changes, changes)
		assert.ElementsMatch(t, []string{"https://a.example.com", "https://b.example.com"}, result.Client.CallbackURLs)
	}
	in.ClientID = "nosuchclient"
	_, err = client.UpdateClient(ctx, in)
	assert.ErrorIs(t, err, awsteady.ErrNotFound)
}

func TestIdentityProvider(t *testing.T) {
	api, poolID := newPool(t)
	details := map[string]string{"client_id": "id", "client_secret": "dummy-secret", "authorize_scopes": "openid"}
	_, err := api.CreateIdentityProvider(t.Context(), &sdk.CreateIdentityProviderInput{
		UserPoolId: &poolID, ProviderName: aws.String("Google"), ProviderType: types.IdentityProviderTypeTypeGoogle,
		ProviderDetails: details,
	})
	require.NoError(t, err)

	result, err := cognito.NewFromConfig(cfg).UpdateIdentityProvider(t.Context(), &cognito.UpdateIdentityProviderInput{
		UserPoolID: poolID, ProviderName: "Google",
		Edit: func(in *sdk.UpdateIdentityProviderInput) error {
			in.ProviderDetails["authorize_scopes"] = "openid email"
			return nil
		},
	})
	require.NoError(t, err)
	details["authorize_scopes"] = "openid email"
	assert.Equal(t, details, result.IdentityProvider.ProviderDetails)
}

func TestMFAConfig(t *testing.T) {
	_, poolID := newPool(t)
	result, err := cognito.NewFromConfig(cfg).UpdateMFAConfig(t.Context(), &cognito.UpdateMFAConfigInput{
		UserPoolID: poolID,
		Edit: func(in *sdk.SetUserPoolMfaConfigInput) error {
			in.MfaConfiguration, in.SoftwareTokenMfaConfiguration = types.UserPoolMfaTypeOn, &types.SoftwareTokenMfaConfigType{Enabled: true}
			return nil
		},
	})
	require.NoError(t, err)
	assert.Equal(t, types.UserPoolMfaTypeOn, result.MFAConfig.MfaConfiguration)
}
