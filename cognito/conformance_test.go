package cognito_test

import (
	"context"
	"errors"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/testing/conformance"
)

// row makes a conformance row of an update. mentioned are parts of the settings' paths that it may move.
func row(name string, act action, input any, changesAgain string, mentioned ...string) conformance.Row {
	return conformance.Row{Name: name, Setup: func(world conformance.World) conformance.Scenario {
		fake := cognitotest.New(func(o *cognitotest.Options) {
			o.PageSize, o.EmptyPages, o.ReadLag = world.PageSize, world.EmptyPages, world.ReadLag
			o.Contrary, o.ResetEverything = world.OtherWay, world.OtherWay
		})
		mustSeed(fake, with(poolBody, `"NewPoolSetting": {"On": true}`), clientBody, oidcBody, appleBody, serverBody)
		return conformance.Scenario{
			Server: fake.Server, Input: input,
			Call: func(ctx context.Context, options awsteady.Options) (conformance.Result, error) {
				return conformance.Outcome(act(ctx, cognito.NewFromConfig(fake.Config(), func(o *cognito.Options) { o.Options = options })))
			},
			State: fake.Settings, Mentions: mentioned, ChangesAgain: changesAgain,
			ThrottleCode: "TooManyRequestsException", BusyCode: "ConcurrentModificationException",
			Secrets: map[string][]string{
				"UpdateClient":                  {clientSecret},
				"UpdateIdentityProvider":        {oidcSecret, "plantedNewSecret0123"},
				"UpdateIdentityProviderOfApple": {appleKey, "plantedAppleKey0123"},
			}[name],
		}
	}}
}

func mustSeed(fake *cognitotest.Fake, bodies ...string) {
	var err error
	for _, body := range bodies {
		err = errors.Join(err, fake.Seed(body))
	}
	if err = errors.Join(err, fake.SeedMFAConfig(poolID, mfaBody)); err != nil {
		panic(err)
	}
}

func TestConformance(t *testing.T) {
	logoutURLs := []string{" https://b.example.com/out", "https://b.example.com/out", "https://c.example.com/out"}
	client := &cognito.UpdateClientInput{UserPoolID: poolID, ClientID: clientID, Edit: cognito.Edits(
		cognito.AddCallbackURLs("https://c.example.com/in"), do(func(in *clientInput) { in.LogoutURLs = logoutURLs }),
	)}
	pool := &cognito.UpdateUserPoolInput{UserPoolID: poolID, Edit: cognito.SetTrigger(cognito.PreTokenGeneration, function+"other")}
	provider := &cognito.UpdateIdentityProviderInput{UserPoolID: poolID, ProviderName: "Partner", Edit: do(func(in *providerInput) {
		in.ProviderDetails["client_secret"] = "plantedNewSecret0123"
	})}
	apple := &cognito.UpdateIdentityProviderInput{UserPoolID: poolID, ProviderName: "SignInWithApple", Edit: do(func(in *providerInput) {
		in.ProviderDetails["key_id"], in.ProviderDetails["private_key"] = "key2", appleKey
	})}
	server := &cognito.UpdateResourceServerInput{UserPoolID: poolID, Identifier: "orders", Edit: do(func(in *serverInput) {
		in.Scopes = append(in.Scopes, scope("refund", "Refund"))
	})}
	mfa := &cognito.UpdateMFAConfigInput{UserPoolID: poolID, Edit: do(func(in *mfaInput) { in.MfaConfiguration = types.UserPoolMfaTypeOn })}

	conformance.Run(t, []conformance.Row{
		row("UpdateClient", bind((*cognito.Client).UpdateClient, client), []any{client, logoutURLs}, "", "CallbackURLs", "LogoutURLs"),
		row("UpdateUserPool", bind((*cognito.Client).UpdateUserPool, pool), pool, "", "PreTokenGeneration =", "PreTokenGenerationConfig.LambdaArn"),
		row("UpdateIdentityProvider", bind((*cognito.Client).UpdateIdentityProvider, provider), provider, "", "Partner ProviderDetails.client_secret"),
		row("UpdateIdentityProviderOfApple", bind((*cognito.Client).UpdateIdentityProvider, apple), apple, "AWS never returns the private key", "key_id"),
		row("UpdateResourceServer", bind((*cognito.Client).UpdateResourceServer, server), server, "", "orders Scopes"),
		row("UpdateMFAConfig", bind((*cognito.Client).UpdateMFAConfig, mfa), mfa, "", " MfaConfiguration ="),
	})
}

func scope(name, description string) types.ResourceServerScopeType {
	return types.ResourceServerScopeType{ScopeName: &name, ScopeDescription: &description}
}
