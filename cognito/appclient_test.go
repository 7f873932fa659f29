package cognito_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/retry"
)

// Reported in https://github.com/boto/boto3/issues/1607.
func TestUpdateClient_ChangingURLsKeepsTheAuthFlows(t *testing.T) {
	inWorld(t, modes["ResetEverything"], func(t *testing.T, w *world) {
		require.NoError(t, w.plainClient(clientInput{CallbackURLs: []string{"https://c.example.com/in"}}))
		assert.Empty(t, w.Client(poolID, clientID).ExplicitAuthFlows)
	})
	inEveryMode(t, func(t *testing.T, w *world) { assert.Equal(t, urlAdded, w.moves(addURL)) })
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/4550.
func TestUpdateClient_TheOrderOfURLsIsNoChange(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		firsts := map[string]bool{}
		for range 10 {
			client, err := w.client.GetClient(t.Context(), &cognito.GetClientInput{
				UserPoolID: poolID, ClientID: clientID,
			})
			require.NoError(t, err)
			firsts[client.CallbackURLs[0]] = true
			w.ignores(onClient(func(in *clientInput) { slices.Reverse(in.CallbackURLs) }))
		}
		assert.Len(t, firsts, 2)
	})
}

// Reported in https://github.com/aws-samples/cloudfront-authorization-at-edge/issues/144.
func TestUpdateClient_SendsEachValidityWithItsUnit(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		assert.ErrorContains(t, w.plainClient(clientInput{CallbackURLs: []string{"https://c.example.com/in"}}),
			"Invalid range for token validity.")
		assert.Equal(t, urlAdded, w.moves(addURL))
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/32504.
func TestUpdateClient_DroppingAUnitCannotTurnMinutesIntoHours(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		in := w.plainSettings()
		in.TokenValidityUnits = nil
		assert.ErrorContains(t, w.plainClient(in), "Invalid range for token validity.")

		w.refuses(onClient(func(in *clientInput) { in.TokenValidityUnits = nil }), "TokenValidityUnits",
			"from 1 hour into 60 hours")
		w.ignores(onClient(func(in *clientInput) {
			in.AccessTokenValidity, in.TokenValidityUnits.AccessToken = aws.Int32(1), ""
		}))
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/19794.
func TestUpdateClient_WaitsOutAnUpdateOfAnotherClient(t *testing.T) {
	inWorld(t, cognitotest.Options{WriteTime: 3 * time.Second}, func(t *testing.T, w *world) {
		w.seed(with(clientBody, `"ClientId": "other"`))
		other := w.plainSettings()
		other.ClientId = aws.String("other")
		_, err := w.api.UpdateUserPoolClient(t.Context(), &other)
		require.NoError(t, err)
		assert.Equal(t, "ConcurrentModificationException", retry.Code(w.plainClient(w.plainSettings())))

		assert.Equal(t, urlAdded, w.moves(addURL))
		assert.Greater(t, w.answered("ConcurrentModificationException"), 1)
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/45646.
func TestUpdateClient_IgnoresTheGracePeriodOfADisabledRotation(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		disable := onClient(func(in *clientInput) {
			in.RefreshTokenRotation = &types.RefreshTokenRotationType{
				Feature: types.FeatureTypeDisabled, RetryGracePeriodSeconds: aws.Int32(10),
			}
		})
		assert.Equal(t,
			[]string{"RefreshTokenRotation.Feature = DISABLED", "RefreshTokenRotation.RetryGracePeriodSeconds = 0"},
			w.moves(disable))
		w.ignores(disable)
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/47196.
func TestUpdateClient_RemovingTheRotationBlockDisablesRotation(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		in := w.plainSettings()
		in.RefreshTokenRotation = nil
		require.NoError(t, w.plainClient(in))
		assert.Equal(t, types.FeatureTypeEnabled, w.Client(poolID, clientID).RefreshTokenRotation.Feature)

		remove := onClient(func(in *clientInput) { in.RefreshTokenRotation = nil })
		assert.Contains(t, w.moves(remove), "RefreshTokenRotation.Feature = DISABLED")
		w.ignores(remove)
	})
}

// Reported in https://github.com/cisagov/crossfeed/pull/440.
func TestUpdateClient_RefusesToRemoveTheLastCallbackURLOfACodeFlow(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		in := w.plainSettings()
		in.CallbackURLs = nil
		assert.Equal(t, "InvalidOAuthFlowException", retry.Code(w.plainClient(in)))
		w.refuses(editClient(cognito.RemoveCallbackURLs("https://a.example.com/in", "https://b.example.com/in")),
			"CallbackURLs", "code or implicit")
	})
}

// Reported in https://github.com/lgallard/terraform-aws-cognito-user-pool/pull/72.
func TestUpdateClient_NamesAMissingProviderWithNoRetry(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		result, err := w.try(onClient(func(in *clientInput) {
			in.SupportedIdentityProviders = append(in.SupportedIdentityProviders, "Okta")
		}))
		assert.ErrorContains(t, err, "The provider Okta does not exist")
		assert.ErrorContains(t, err, "apply the identity provider first")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		assert.Nil(t, result)
		assert.Len(t, w.Calls(), 2)
	})
}

// Reported in https://github.com/aws/aws-cdk/issues/30608.
func TestUpdateClient_RefusesToRemoveTheLastWritableAttribute(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		empty := func(in *clientInput) { in.WriteAttributes = in.WriteAttributes[:0] }
		w.refuses(onClient(empty), "WriteAttributes", "AllowDefaultAttributes")
		result := w.must(onClient(empty, func(in *cognito.UpdateClientInput) { in.AllowDefaultAttributes = true }))
		assert.Equal(t, []string{"remove WriteAttributes: name", "add WriteAttributes: (the default attributes)"},
			lines(result.Changes))
		assert.Nil(t, w.Client(poolID, clientID).WriteAttributes)
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/49837.
func TestUpdateClient_DoesNotRetryAQuotaError(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "UpdateUserPoolClient", Times: awstest.Always, Code: "LimitExceededException"})
		require.Error(t, w.plainClient(w.plainSettings()))
		assert.Len(t, w.Calls().Writes(), 3)

		w.ClearCalls()
		_, err := w.try(addURL)
		var limit *types.LimitExceededException
		assert.ErrorAs(t, err, &limit)
		assert.Len(t, w.Calls().Writes(), 1)
	})
}

// Reported in https://github.com/crossplane-contrib/provider-upjet-aws/issues/1049.
func TestApplyClient_ARestartMakesNoSecondClient(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "CreateUserPoolClient", Effect: awstest.FailAfter})
		first := w.must(applyClient("backend", true, nil))
		assert.NotEmpty(t, *first.Client.ClientSecret, "the secret of a create whose reply was lost")

		again, err := w.elsewhere(applyClient("backend", true, nil))
		require.NoError(t, err)
		assert.Equal(t, first.Client.ClientId, again.Client.ClientId)
		assert.Len(t, w.Clients(poolID), 2)
	})
}

func TestApplyClient_ANewClientHasItsEditAndNeedsNoFlagForAFirstEntry(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		var logged strings.Builder
		act := applyClient("backend", true, do(func(in *clientInput) {
			in.ReadAttributes = []string{"email"}
			in.ExplicitAuthFlows = []types.ExplicitAuthFlowsType{"ALLOW_USER_SRP_AUTH"}
			in.TokenValidityUnits.AccessToken, in.AccessTokenValidity = "minutes", aws.Int32(5)
			in.EnableTokenRevocation = aws.Bool(false)
		}))
		result, err := w.try(act, func(o *cognito.Options) {
			o.Logger = slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
		})
		require.NoError(t, err)
		assert.Equal(t, []string{
			"add: app client", "add GenerateSecret: true", "update EnableTokenRevocation: true -> false",
			"remove ExplicitAuthFlows: ALLOW_CUSTOM_AUTH", "remove ExplicitAuthFlows: ALLOW_REFRESH_TOKEN_AUTH",
			"remove ReadAttributes: (the default attributes)", "add ReadAttributes: email",
			"update AccessTokenValidity: 1 hour -> 5 minutes",
		}, lines(result.Changes))
		assert.Equal(t, poolID+"/backend", result.Changes[0].Resource)
		assert.NotContains(t, logged.String(), *result.Client.ClientSecret)
		assert.Equal(t, []string{"CreateUserPoolClient"}, w.Calls().Writes().Operations())
		w.ignores(act)

		w.refuses(applyClient("backend", true, do(func(in *clientInput) {
			in.WriteAttributes = []string{"name"}
		})), "WriteAttributes", "AllowFirstAttribute")
	})
}

func TestApplyClient_Refusals(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(_ *testing.T, w *world) {
		w.refuses(applyClient("new", false, do(func(in *clientInput) { *in.ClientName = "other" })), "ClientName",
			"identifier")
		w.refuses(applyClient("new/one", false, nil), "ClientName", "may hold only")
		w.refuses(applyClient("new", false, useClientCredentials), "AllowedOAuthFlows", "secret")

		w.must(applyClient("public", false, nil))
		w.fails(applyClient("public", true, nil), awsteady.ErrAlreadyExists, "has no secret")
		w.fails(applyClient("web", false, nil), awsteady.ErrAlreadyExists, "has a secret")
		w.seed(with(clientBody, `"ClientId": "z9"`))
		w.fails(applyClient("web", true, nil), awsteady.ErrAlreadyExists, clientID+", z9")
	})
}

var useClientCredentials = do(func(in *clientInput) {
	in.AllowedOAuthFlowsUserPoolClient, in.AllowedOAuthScopes = true, []string{"orders/read"}
	in.AllowedOAuthFlows = []types.OAuthFlowType{types.OAuthFlowTypeClientCredentials}
})

func TestClient_ARotatedSecretIsStillASecret(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "DescribeUserPoolClient", Times: awstest.Always, Effect: awstest.Rewrite,
			Rewrite: func(body string) string {
				return with(body, `"ClientSecret": null`)
			}})
		w.ignores(applyClient("web", true, nil))
		w.fails(applyClient("web", false, nil), awsteady.ErrAlreadyExists, "has a secret")
		result, err := w.try(editClient(useClientCredentials), dryRun)
		require.NoError(t, err)
		assert.Empty(t, result.Warnings)

		w.Inject(awstest.Fault{
			Operation: "ListUserPoolClientSecrets", Times: awstest.Always, Code: "AccessDeniedException",
		})
		warnings := w.must(editClient(useClientCredentials)).Warnings
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], "ListUserPoolClientSecrets")
	})
}
