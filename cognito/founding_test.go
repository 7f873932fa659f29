package cognito_test

import (
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
)

const (
	casePool   = "us-east-2_Example01"
	caseClient = "1example23456789abcdefghij"
)

func TestCase4_PlainSDKSeesAChangeAndWipesTheRest(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(fixtures.AppClient)
		written := []string{"ExampleADFS", "COGNITO"}
		reordered := false
		for range 10 {
			out, err := w.api.DescribeUserPoolClient(t.Context(), &sdk.DescribeUserPoolClientInput{
				UserPoolId: aws.String(casePool), ClientId: aws.String(caseClient),
			})
			require.NoError(t, err)
			reordered = reordered || !slices.Equal(written, out.UserPoolClient.SupportedIdentityProviders)
		}
		assert.True(t, reordered)

		_, err := w.api.UpdateUserPoolClient(t.Context(), &sdk.UpdateUserPoolClientInput{
			UserPoolId: aws.String(casePool), ClientId: aws.String(caseClient), SupportedIdentityProviders: written,
		})
		require.NoError(t, err)
		client := w.Client(casePool, caseClient)
		assert.Empty(t, client.CallbackURLs)
		assert.Empty(t, client.AllowedOAuthFlows)
		assert.Empty(t, client.AllowedOAuthScopes)
		assert.Empty(t, client.ExplicitAuthFlows)
	})
}

func TestCase4_OrderIsNoChangeAndOneChangeMovesNothingElse(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(fixtures.AppClient)
		setProviders := func(providers ...string) *cognito.Result {
			result, err := w.client.UpdateClient(t.Context(), &cognito.UpdateClientInput{
				UserPoolID: casePool, ClientID: caseClient,
				Edit: do(func(in *clientInput) { in.SupportedIdentityProviders = providers }),
			})
			require.NoError(t, err)
			return result
		}
		assert.Empty(t, setProviders("ExampleADFS", "COGNITO").Changes)
		assert.Empty(t, setProviders("COGNITO", "ExampleADFS").Changes)
		assert.Empty(t, w.Calls().Writes())

		want := w.Client(casePool, caseClient)
		want.SupportedIdentityProviders = []string{"ExampleADFS"}
		result := setProviders("ExampleADFS")
		assert.Equal(t, want, w.Client(casePool, caseClient))
		assert.Equal(t, []awsteady.Change{{
			Resource: casePool + "/" + caseClient, Path: "SupportedIdentityProviders", Action: awsteady.Remove,
			Before: "COGNITO",
		}}, result.Changes)
		assert.Equal(t, want.SupportedIdentityProviders, result.Client.SupportedIdentityProviders)
	})
}
