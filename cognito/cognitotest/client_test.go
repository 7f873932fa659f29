package cognitotest_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func TestRotationAndTheLitePlanExcludeEachOther(t *testing.T) {
	const tooLow = "LITE pricing tier configured: Refresh Token Rotation"
	rotating := &sdk.CreateUserPoolClientInput{
		UserPoolId: pool, ClientName: aws.String("app"),
		RefreshTokenRotation: &types.RefreshTokenRotationType{Feature: "ENABLED"},
	}
	toLite := &sdk.UpdateUserPoolInput{UserPoolId: pool, UserPoolTier: "LITE"}

	_, api := seeded(t, cognitotest.Options{})
	accepted(t)(api.UpdateUserPool(t.Context(), toLite))
	refused(t, tooLow)(api.CreateUserPoolClient(t.Context(), rotating))

	_, api = seeded(t, cognitotest.Options{})
	accepted(t)(api.CreateUserPoolClient(t.Context(), rotating))
	refused(t, tooLow)(api.UpdateUserPool(t.Context(), toLite))
}

func TestARotatedSecretIsListedButNotDescribed(t *testing.T) {
	fake, api := seeded(t, cognitotest.Options{})
	made, err := api.CreateUserPoolClient(t.Context(), &sdk.CreateUserPoolClientInput{
		UserPoolId: pool, ClientName: aws.String("jobs"), GenerateSecret: true,
	})
	require.NoError(t, err)
	assert.NotEmpty(t, made.UserPoolClient.ClientSecret)
	id := made.UserPoolClient.ClientId
	list := func() []types.ClientSecretDescriptorType {
		out, err := api.ListUserPoolClientSecrets(t.Context(), &sdk.ListUserPoolClientSecretsInput{
			UserPoolId: pool, ClientId: id,
		})
		require.NoError(t, err)
		return out.ClientSecrets
	}
	deleteFirst := &sdk.DeleteUserPoolClientSecretInput{
		UserPoolId: pool, ClientId: id, ClientSecretId: list()[0].ClientSecretId,
	}

	refused(t, "only secret")(api.DeleteUserPoolClientSecret(t.Context(), deleteFirst))
	accepted(t)(api.AddUserPoolClientSecret(t.Context(), &sdk.AddUserPoolClientSecretInput{
		UserPoolId: pool, ClientId: id,
	}))
	accepted(t)(api.DeleteUserPoolClientSecret(t.Context(), deleteFirst))
	assert.Nil(t, fake.Client(poolID, *id).ClientSecret)
	assert.Len(t, list(), 1)
	accepted(t)(api.UpdateUserPoolClient(t.Context(), &sdk.UpdateUserPoolClientInput{
		UserPoolId: pool, ClientId: id, EnablePropagateAdditionalUserContextData: aws.Bool(true),
	}))
}
