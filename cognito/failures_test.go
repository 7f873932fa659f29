package cognito_test

import (
	"context"
	"slices"
	"strings"
	"sync"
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

// plainClient sends a client update by the plain SDK.
func (w *world) plainClient(in clientInput) error {
	in.UserPoolId, in.ClientId = aws.String(poolID), aws.String(clientID)
	_, err := w.api.UpdateUserPoolClient(context.Background(), &in)
	return err
}

func (w *world) plainPool(in poolInput) error {
	in.UserPoolId = aws.String(poolID)
	_, err := w.api.UpdateUserPool(context.Background(), &in)
	return err
}

func (w *world) plainProvider(name string, details map[string]string) error {
	_, err := w.api.UpdateIdentityProvider(context.Background(), &providerInput{UserPoolId: aws.String(poolID), ProviderName: &name, ProviderDetails: details})
	return err
}

// plainSettings is the client as someone who had learnt of the analytics trap would send it.
func (w *world) plainSettings() clientInput {
	in := cognito.ClientSettings(w.Client(poolID, clientID))
	in.AnalyticsConfiguration = nil
	return *in
}

func (w *world) withoutMFA() {
	require.NoError(w.t, w.SeedMFAConfig(poolID, `{"MfaConfiguration": "OFF"}`))
}

var (
	addURL     = editClient(cognito.AddCallbackURLs("https://c.example.com/in"))
	urlAdded   = []string{`CallbackURLs = ["https://a.example.com/in","https://b.example.com/in","https://c.example.com/in"]`}
	addTrigger = editPool(cognito.SetTrigger(cognito.PostConfirmation, function+"confirm"))
	triggerSet = []string{"LambdaConfig.PostConfirmation = " + function + "confirm"}
)

func TestFailure01_ChangingURLsDropsTheAuthFlows(t *testing.T) {
	inWorld(t, modes["ResetEverything"], func(t *testing.T, w *world) {
		require.NoError(t, w.plainClient(clientInput{CallbackURLs: []string{"https://c.example.com/in"}}))
		assert.Empty(t, w.Client(poolID, clientID).ExplicitAuthFlows)
	})
	inEveryMode(t, func(t *testing.T, w *world) { assert.Equal(t, urlAdded, w.moves(addURL)) })
}

func TestFailure02_URLsComeBackInAnotherOrder(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		firsts := map[string]bool{}
		for range 10 {
			client, err := w.client.GetClient(t.Context(), &cognito.GetClientInput{UserPoolID: poolID, ClientID: clientID})
			require.NoError(t, err)
			firsts[client.CallbackURLs[0]] = true
			w.ignores(onClient(func(in *clientInput) { slices.Reverse(in.CallbackURLs) }))
		}
		assert.Len(t, firsts, 2)
	})
}

func TestFailure03_KeptValidityIsReadInDefaultUnits(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		assert.ErrorContains(t, w.plainClient(clientInput{CallbackURLs: []string{"https://c.example.com/in"}}), "Invalid range for token validity.")
		assert.Equal(t, urlAdded, w.moves(addURL))
	})
}

func TestFailure04_DroppingTheUnitsTurnsMinutesIntoHours(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		in := w.plainSettings()
		in.TokenValidityUnits = nil
		assert.ErrorContains(t, w.plainClient(in), "Invalid range for token validity.")

		w.refuses(onClient(func(in *clientInput) { in.TokenValidityUnits = nil }), "TokenValidityUnits", "from 1 hour into 60 hours")
		w.ignores(onClient(func(in *clientInput) { in.AccessTokenValidity, in.TokenValidityUnits.AccessToken = aws.Int32(1), "" }))
	})
}

func TestFailure05_UpdatesOfSeveralClientsConflict(t *testing.T) {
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

func TestFailure06_DisabledRotationReadsBackWithNoGrace(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		disable := onClient(func(in *clientInput) {
			in.RefreshTokenRotation = &types.RefreshTokenRotationType{Feature: types.FeatureTypeDisabled, RetryGracePeriodSeconds: aws.Int32(10)}
		})
		assert.Equal(t, []string{"RefreshTokenRotation.Feature = DISABLED", "RefreshTokenRotation.RetryGracePeriodSeconds = 0"}, w.moves(disable))
		w.ignores(disable)
	})
}

func TestFailure07_AnOmittedRotationBlockStays(t *testing.T) {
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

func TestFailure08_RemovingTheLastCallbackURL(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		in := w.plainSettings()
		in.CallbackURLs = nil
		assert.Equal(t, "InvalidOAuthFlowException", retry.Code(w.plainClient(in)))
		w.refuses(editClient(cognito.RemoveCallbackURLs("https://a.example.com/in", "https://b.example.com/in")), "CallbackURLs", "code or implicit")
	})
}

func TestFailure09_AClientIsWrittenBeforeItsProvider(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		result, err := w.try(onClient(func(in *clientInput) { in.SupportedIdentityProviders = append(in.SupportedIdentityProviders, "Okta") }))
		assert.ErrorContains(t, err, "The provider Okta does not exist")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		assert.Nil(t, result)
		assert.Len(t, w.Calls(), 2)
	})
}

func TestFailure10_RemovingTheLastWritableAttributeGrantsThemAll(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		empty := func(in *clientInput) { in.WriteAttributes = in.WriteAttributes[:0] }
		w.refuses(onClient(empty), "WriteAttributes", "AllowDefaultAttributes")
		result := w.must(onClient(empty, func(in *cognito.UpdateClientInput) { in.AllowDefaultAttributes = true }))
		assert.Equal(t, []string{"remove WriteAttributes: name", "add WriteAttributes: (the default attributes)"}, lines(result.Changes))
		assert.Nil(t, w.Client(poolID, clientID).WriteAttributes)
	})
}

func TestFailure11_AddingATriggerResetsThePool(t *testing.T) {
	inWorld(t, modes["ResetEverything"], func(t *testing.T, w *world) {
		require.NoError(t, w.plainPool(poolInput{LambdaConfig: &types.LambdaConfigType{PostConfirmation: aws.String(function + "confirm")}}))
		pool := w.UserPool(poolID)
		assert.NotContains(t, pool.UserPoolTags, "team")
		assert.EqualValues(t, 8, *pool.Policies.PasswordPolicy.MinimumLength)
		assert.False(t, pool.AdminCreateUserConfig.AllowAdminCreateUserOnly, "self sign-up opens")
	})
	inEveryMode(t, func(t *testing.T, w *world) { assert.Equal(t, triggerSet, w.moves(addTrigger)) })
}

func TestFailure12_AnOmittedVerifiedListCountsAsEmpty(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(poolBody, `"UserAttributeUpdateSettings": null`))
		settings := &types.UserAttributeUpdateSettingsType{AttributesRequireVerificationBeforeUpdate: []types.VerifiedAttributeType{"email"}}
		assert.ErrorContains(t, w.plainPool(poolInput{UserAttributeUpdateSettings: settings}), "must exist in AutoVerifiedAttributes")

		moves := w.moves(onPool(func(in *poolInput) { in.UserAttributeUpdateSettings = settings }))
		assert.Contains(t, moves, `UserAttributeUpdateSettings.AttributesRequireVerificationBeforeUpdate = ["email"]`)
		w.refuses(onPool(func(in *poolInput) { in.AutoVerifiedAttributes = nil }), "AutoVerifiedAttributes", "AttributesRequireVerificationBeforeUpdate")
	})
}

func TestFailure13_DeletionProtectionHasNoSafeRoundTrip(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"DeletionProtection = INACTIVE"}, w.moves(onPool(func(in *poolInput) { in.DeletionProtection = types.DeletionProtectionTypeInactive })))
	})
}

func TestFailure14_TwoTriggersInOneDeploy(t *testing.T) {
	inWorld(t, cognitotest.Options{WriteTime: time.Second}, func(t *testing.T, w *world) {
		w.SetLatency(100 * time.Millisecond)
		var deploys sync.WaitGroup
		for _, trigger := range []cognito.Trigger{cognito.PostConfirmation, cognito.CustomMessage} {
			deploys.Go(func() {
				_, err := editPool(cognito.SetTrigger(trigger, function+"new"))(t.Context(), cognito.New(w.api))
				assert.NoError(t, err)
			})
		}
		deploys.Wait()
		assert.Positive(t, w.answered("ConcurrentModificationException"))
		assert.NotNil(t, w.UserPool(poolID).LambdaConfig.PostConfirmation)
		assert.NotNil(t, w.UserPool(poolID).LambdaConfig.CustomMessage)
	})
	t.Run("UnderAnotherCode", func(t *testing.T) {
		inBestGuess(t, func(t *testing.T, w *world) {
			w.Inject(awstest.Fault{Operation: "UpdateUserPool", Code: "InvalidParameterException", Message: "Only one request to update this UserPool can be processed at a time"})
			assert.Equal(t, triggerSet, w.moves(addTrigger))
		})
	})
}

func TestFailure15_DescribeReturnsALegacyFieldThatUpdateRefuses(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		pool := w.UserPool(poolID)
		assert.ErrorContains(t, w.plainPool(poolInput{Policies: pool.Policies, AdminCreateUserConfig: pool.AdminCreateUserConfig}), "instead of UnusedAccountValidityDays")
		assert.Equal(t, triggerSet, w.moves(addTrigger))
	})
}

func TestFailure16_ChangingTheSMSExternalIDWhileMFAIsOff(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.withoutMFA()
		w.refuses(onMFA(func(in *mfaInput) { in.SmsMfaConfiguration.SmsConfiguration.ExternalId = aws.String("new") }), "SmsMfaConfiguration", "UpdateUserPool")
		assert.Equal(t, []string{"SmsConfiguration.ExternalId = new"}, w.moves(onPool(func(in *poolInput) { in.SmsConfiguration.ExternalId = aws.String("new") })))
	})
}

func TestFailure17_MFAIsTurnedOnBeforeAFactorExists(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(poolBody)
		w.withoutMFA()
		assert.ErrorContains(t, w.plainPool(poolInput{MfaConfiguration: "ON", AutoVerifiedAttributes: []types.VerifiedAttributeType{"email"}}), "required when MFA is required/optional")

		w.refuses(onPool(func(in *poolInput) { in.MfaConfiguration = "ON" }), "MfaConfiguration", "UpdateMFAConfig")
		assert.Equal(t, []string{"SoftwareTokenMfaConfiguration.Enabled = true", "MfaConfiguration = ON"}, w.moves(onMFA(func(in *mfaInput) {
			in.MfaConfiguration, in.SoftwareTokenMfaConfiguration = "ON", &types.SoftwareTokenMfaConfigType{Enabled: true}
		})))
		assert.Equal(t, triggerSet, w.moves(addTrigger), "a pool with TOTP alone can still be edited")
	})
}

func TestFailure18_AnOldLitePoolHasThreatProtection(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(with(poolBody, `"UserPoolTier": "LITE"`))
		assert.Contains(t, w.moves(addTrigger), triggerSet[0])
		assert.Equal(t, []string{"UserPoolAddOns.AdvancedSecurityMode = AUDIT"}, w.moves(onPool(func(in *poolInput) { in.UserPoolAddOns.AdvancedSecurityMode = "AUDIT" })))
		w.refuses(onPool(func(in *poolInput) { in.UserPoolTier = "ESSENTIALS" }), "UserPoolAddOns", "PLUS")
	})
}

var declareSAML = onProvider("Corp", func(in *providerInput) {
	in.ProviderDetails = map[string]string{"MetadataURL": "https://corp.example.com/metadata", "IDPSignout": "true", "IDPInit": "false"}
})

func TestFailure19_ASAMLProviderAlwaysDiffers(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		assert.Contains(t, w.IdentityProvider(poolID, "Corp").ProviderDetails, "ActiveEncryptionCertificate")
		w.ignores(declareSAML)
		assert.Equal(t, []string{"ProviderDetails.IDPSignout = false"}, w.moves(onProvider("Corp", func(in *providerInput) { in.ProviderDetails["IDPSignout"] = "false" })))
		assert.NotContains(t, w.lastWrite(), "ActiveEncryptionCertificate")
	})
}

func TestFailure20_AFalseDiffRevalidatesExpiredCertificates(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{
			Operation: "UpdateIdentityProvider", Times: awstest.Always, Code: "InvalidParameterException", Message: "Signing certificates are expired",
			When: func(call awstest.Call) bool { return strings.Contains(call.Body, "MetadataURL") },
		})
		w.ignores(declareSAML)

		result := w.must(onProvider("Corp", func(in *providerInput) { in.AttributeMapping["name"] = "cn" }))
		assert.Equal(t, "cn", w.IdentityProvider(poolID, "Corp").AttributeMapping["name"])
		assert.Equal(t, []string{"AWS says that the provider's signing certificates are expired"}, result.Warnings)

		_, err := w.try(onProvider("Corp", func(in *providerInput) { in.ProviderDetails["IDPInit"] = "true" }))
		assert.ErrorContains(t, err, "Signing certificates are expired")
	})
}

func TestFailure21_AppleAndGoogleAlwaysDiffer(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.ignores(onProvider("Google", func(in *providerInput) {
			in.ProviderDetails = map[string]string{"client_id": "shop", "client_secret": googleSecret, "authorize_scopes": "email openid"}
			in.AttributeMapping = map[string]string{"email": "email"}
		}))

		apple := w.IdentityProvider(poolID, "SignInWithApple")
		assert.ErrorContains(t, w.plainProvider("SignInWithApple", apple.ProviderDetails), "privateKey")
		assert.Empty(t, cognito.DiffIdentityProvider(apple.ProviderType, cognito.IdentityProviderSettings(apple), &providerInput{
			ProviderDetails: map[string]string{"client_id": "shop", "team_id": "team", "key_id": "key1", "authorize_scopes": "email name", "private_key": appleKey},
		}))
		assert.Equal(t, []string{"AttributeMapping.email = email"}, w.moves(onProvider("SignInWithApple", func(in *providerInput) { in.AttributeMapping["email"] = "email" })))
		w.refuses(onProvider("SignInWithApple", func(in *providerInput) { in.ProviderDetails["key_id"] = "key2" }), "ProviderDetails[private_key]", "never returns it")
	})
}

func TestFailure22_ASocialProviderNeedsItsWholeMap(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		partial := map[string]string{"authorize_scopes": "openid"}
		assert.ErrorContains(t, w.plainProvider("Google", partial), "are all required idp details")
		w.refuses(onProvider("Google", func(in *providerInput) { in.ProviderDetails = partial }), "ProviderDetails[client_id]", "is required")
		assert.Equal(t, []string{"ProviderDetails.authorize_scopes = openid"}, w.moves(onProvider("Google", func(in *providerInput) { in.ProviderDetails["authorize_scopes"] = "openid" })))
	})
}

func TestFailure24_AQuotaErrorIsRetried(t *testing.T) {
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
