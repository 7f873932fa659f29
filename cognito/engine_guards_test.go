package cognito_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito"
)

func numbered(format string, n int) []string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return items
}

func TestGuards_RefuseBeforeAnyWrite(t *testing.T) {
	const bare = `"ClientSecret": null, "ReadAttributes": null, "ExplicitAuthFlows": null, "RefreshTokenRotation": null, "EnablePropagateAdditionalUserContextData": null`
	lifetimes := func(l cognito.TokenLifetimes) action { return editClient(cognito.SetTokenLifetimes(l)) }
	addFlow := func(flow types.ExplicitAuthFlowsType) action {
		return onClient(func(in *clientInput) { in.ExplicitAuthFlows = append(in.ExplicitAuthFlows, flow) })
	}
	callback := func(url string) action { return editClient(cognito.AddCallbackURLs(url)) }
	detail := func(provider, key, value string) action {
		return onProvider(provider, func(in *providerInput) { in.ProviderDetails[key] = value })
	}
	for _, c := range []struct {
		field, reason, seed string
		act                 action
	}{
		{"Edit", "is nil", "", editClient(nil)},
		{"Edit", "is nil", "", editClient(cognito.Edits[clientInput](nil))},
		{"ClientId", "identifier", "", onClient(func(in *clientInput) { *in.ClientId = "other" })},
		{"UserPoolId", "identifier", "", onMFA(func(in *mfaInput) { *in = mfaInput{} })},
		{"ProviderName", "identifier", "", onProvider("Corp", func(in *providerInput) { *in.ProviderName = "other" })},
		{"Identifier", "identifier", "", onServer(func(in *serverInput) { in.Identifier = nil })},
		{
			"PublishSecretsInAWSSecretsManager", "rotates", "",
			onClient(func(in *clientInput) { in.PublishSecretsInAWSSecretsManager = aws.Bool(false) }),
		},

		{"ClientName", "no default", "", onClient(func(in *clientInput) { *in.ClientName = "" })},
		{"LogoutURLs", "only blank", "", onClient(func(in *clientInput) { in.LogoutURLs = strings.Split("", ",") })},
		{"LogoutURLs", "blank", "", editClient(cognito.RemoveLogoutURLs(" "))},
		{"CallbackURLs", "loopback", "", callback("http://example.com")},
		{"CallbackURLs", "scheme", "", callback("example.com/in")},
		{"CallbackURLs", "fragment", "", callback("https://example.com/#in")},
		{"CallbackURLs", "100", "", editClient(cognito.AddCallbackURLs(numbered("https://%d.example.com", 99)...))},
		{"LogoutURLs", "100", "", editClient(cognito.AddLogoutURLs(numbered("https://%d.example.com", 100)...))},
		{
			"ReadAttributes", "the limit is 2000", "",
			onClient(func(in *clientInput) { in.ReadAttributes = make([]string, 100_000) }),
		},
		{
			"AllowedOAuthScopes", "50", "",
			onClient(func(in *clientInput) { in.AllowedOAuthScopes = numbered("orders/%d", 51) }),
		},
		{
			"DefaultRedirectURI", "one of the CallbackURLs", "",
			onClient(func(in *clientInput) { in.CallbackURLs = []string{"https://b.example.com/in"} }),
		},
		{"AllowedOAuthFlows", "cannot be empty", "", onClient(func(in *clientInput) { in.AllowedOAuthFlows = nil })},
		{"AllowedOAuthScopes", "cannot be empty", "", onClient(func(in *clientInput) { in.AllowedOAuthScopes = nil })},
		{
			"AllowedOAuthFlows", "mixed", "",
			onClient(func(in *clientInput) { in.AllowedOAuthFlows = append(in.AllowedOAuthFlows, "client_credentials") }),
		},
		{
			"AllowedOAuthFlows", "secret", with(clientBody, bare),
			onClient(func(in *clientInput) { in.AllowedOAuthFlows[0] = "client_credentials" }),
		},
		{
			"EnablePropagateAdditionalUserContextData", "secret", with(clientBody, bare),
			onClient(func(in *clientInput) { in.EnablePropagateAdditionalUserContextData = aws.Bool(true) }),
		},
		{"ExplicitAuthFlows", "mixed", "", addFlow("ADMIN_NO_SRP_AUTH")},
		{"ExplicitAuthFlows", "RefreshTokenRotation", "", addFlow("ALLOW_REFRESH_TOKEN_AUTH")},
		{"ExplicitAuthFlows", "AllowFirstAuthFlow", with(clientBody, bare), addFlow("ALLOW_USER_AUTH")},
		{
			"ExplicitAuthFlows", "turns on ALLOW_CUSTOM_AUTH;", "",
			onClient(func(in *clientInput) { in.ExplicitAuthFlows = nil }),
		},
		{"ReadAttributes", "AllowDefaultAttributes", "", onClient(func(in *clientInput) { in.ReadAttributes = nil })},
		{
			"ReadAttributes", "AllowFirstAttribute", with(clientBody, bare),
			onClient(func(in *clientInput) { in.ReadAttributes = append(in.ReadAttributes, "email") }),
		},
		{
			"RefreshTokenRotation.RetryGracePeriodSeconds", "60", "",
			onClient(func(in *clientInput) { *in.RefreshTokenRotation.RetryGracePeriodSeconds = 61 }),
		},
		{"RefreshTokenRotation.Feature", "needed", "", onClient(func(in *clientInput) {
			in.RefreshTokenRotation = &types.RefreshTokenRotationType{RetryGracePeriodSeconds: aws.Int32(5)}
		})},
		{"AuthSessionValidity", "3 to 15", "", onClient(func(in *clientInput) { *in.AuthSessionValidity = 0 })},
		{
			"AnalyticsConfiguration", "either", "",
			onClient(func(in *clientInput) { in.AnalyticsConfiguration.RoleArn = aws.String(smsRole) }),
		},
		{
			"AnalyticsConfiguration", "either", "",
			onClient(func(in *clientInput) { in.AnalyticsConfiguration.ApplicationArn = nil }),
		},
		{"AccessTokenValidity", "set it to nil", "", onClient(func(in *clientInput) { *in.AccessTokenValidity = 0 })},
		{
			"AccessTokenValidity", "is 60 hours", "",
			onClient(func(in *clientInput) { in.TokenValidityUnits.AccessToken = "hours" }),
		},
		{
			"RefreshTokenValidity", "to 3650 days", "",
			onClient(func(in *clientInput) { in.RefreshTokenValidity = 1<<31 - 1 }),
		},
		{
			"TokenValidityUnits.IdToken", "weeks", "",
			onClient(func(in *clientInput) { in.TokenValidityUnits.IdToken = "weeks" }),
		},
		{"IdTokenValidity", "is 60ns", "", lifetimes(cognito.TokenLifetimes{ID: 60})},
		{"IdTokenValidity", "whole number", "", lifetimes(cognito.TokenLifetimes{ID: time.Hour + time.Millisecond})},
		{
			"AccessTokenValidity", "longer than", "",
			lifetimes(cognito.TokenLifetimes{Access: 3 * time.Hour, Refresh: 2 * time.Hour}),
		},

		{"PoolName", "no default", "", onPool(func(in *poolInput) { in.PoolName = nil })},
		{
			"AdminCreateUserConfig.AllowAdminCreateUserOnly", "self sign-up", "",
			onPool(func(in *poolInput) { in.AdminCreateUserConfig = nil }),
		},
		{"DcrConfiguration.EnableStatus", "turns dynamic client registration on",
			with(poolBody, `"DcrConfiguration": null`), onPool(func(in *poolInput) {
				in.DcrConfiguration = &types.DcrConfigurationType{}
			})},
		{"UserPoolTags", "belong to AWS", "", onPool(func(in *poolInput) { in.UserPoolTags["aws:mine"] = "" })},
		{"EmailVerificationSubject", "equal", "", onPool(func(in *poolInput) {
			*in.EmailVerificationSubject, *in.VerificationMessageTemplate.EmailSubject = "one", "other"
		})},
		{"LambdaConfig.PreTokenGeneration", "equal", "", onPool(func(in *poolInput) {
			*in.LambdaConfig.PreTokenGeneration, *in.LambdaConfig.PreTokenGenerationConfig.LambdaArn = "one", "other"
		})},
		{"LambdaConfig.PreTokenGenerationConfig.LambdaArn", "needed", "", onPool(func(in *poolInput) {
			in.LambdaConfig.PreTokenGenerationConfig = &types.PreTokenGenerationVersionConfigType{LambdaVersion: "V3_0"}
		})},
		{"AdminCreateUserConfig.UnusedAccountValidityDays", "differs", "", onPool(func(in *poolInput) {
			in.AdminCreateUserConfig.UnusedAccountValidityDays = 3
			in.Policies.PasswordPolicy.TemporaryPasswordValidityDays = 4
		})},
		{
			"VerificationMessageTemplate.SmsMessage", "{####}", "",
			onPool(func(in *poolInput) { *in.SmsVerificationMessage = "no code" }),
		},
		{
			"VerificationMessageTemplate.EmailMessageByLink", "link", "",
			onPool(func(in *poolInput) { *in.VerificationMessageTemplate.EmailMessageByLink = "{####" }),
		},
		{
			"Policies.PasswordPolicy.MinimumLength", "6 to 99", "",
			onPool(func(in *poolInput) { *in.Policies.PasswordPolicy.MinimumLength = 5 }),
		},
		{
			"SmsConfiguration", "phone_number", poolBody,
			onPool(func(in *poolInput) { in.AutoVerifiedAttributes = append(in.AutoVerifiedAttributes, "phone_number") }),
		},
		{"SmsConfiguration", "not both", "", onPool(func(in *poolInput) {
			in.SmsConfiguration.EumsSms = &types.EumsSmsConfigurationType{CallerArn: aws.String(smsRole)}
		})},
		{
			"KeyConfiguration", "CUSTOMER_MANAGED_KEY", "",
			onPool(func(in *poolInput) { in.KeyConfiguration.KeyType = "" }),
		},
		{
			"AcrConfiguration", "ESSENTIALS", "",
			onPool(func(in *poolInput) { in.UserPoolTier, in.UserPoolAddOns = "LITE", nil }),
		},
		{
			"DcrConfiguration", "ESSENTIALS", "",
			onPool(func(in *poolInput) { in.UserPoolTier, in.UserPoolAddOns, in.AcrConfiguration = "LITE", nil, nil }),
		},
		{"LambdaConfig.PreSignUp", "RemoveTrigger", "", editPool(cognito.SetTrigger(cognito.PreSignUp, ""))},
		{"Trigger", "not a trigger", "", editPool(cognito.RemoveTrigger("KMSKeyID"))},
		{"Trigger", "not a trigger", "", editPool(cognito.SetTrigger("presignup", function+"f"))},

		{"ProviderDetails[token_url]", "worked out by AWS", "", detail("Google", "token_url", "https://example.com")},
		{"ProviderDetails[oidc_issuer]", "required", "", detail("Partner", "oidc_issuer", "")},
		{"ProviderDetails", "needs MetadataURL", "", detail("Corp", "MetadataURL", "")},
		{"ProviderDetails", "not both", "", onProvider("Corp", func(in *providerInput) {
			in.ProviderDetails["MetadataURL"], in.ProviderDetails["MetadataFile"] = "a", "b"
		})},
		{
			"AcrMapping", "OIDC", "",
			onProvider("Corp", func(in *providerInput) { in.AcrMapping = map[string]string{"Level1": "x"} }),
		},

		{"Name", "no default", "", onServer(func(in *serverInput) { in.Name = nil })},
		{
			"Scopes", "twice", "",
			onServer(func(in *serverInput) { in.Scopes = append(in.Scopes, scope("read", "Other")) }),
		},
		{
			"Scopes", "ScopeDescription", "",
			onServer(func(in *serverInput) { in.Scopes = append(in.Scopes, scope("new", "")) }),
		},
		{
			"Identifier", "Cognito manages", with(serverBody, `"ManagedBy": "COGNITO"`),
			everyUpdate["UpdateResourceServer"],
		},

		{"MfaConfiguration", "need", "", onMFA(func(in *mfaInput) {
			in.SmsMfaConfiguration, in.EmailMfaConfiguration, in.SoftwareTokenMfaConfiguration.Enabled = nil, nil, false
		})},
		{"SoftwareTokenMfaConfiguration", "OFF", poolBody, onMFA(func(in *mfaInput) {
			in.SoftwareTokenMfaConfiguration = &types.SoftwareTokenMfaConfigType{Enabled: true}
		})},
		{
			"EmailMfaConfiguration", "OFF", poolBody,
			onMFA(func(in *mfaInput) { in.EmailMfaConfiguration = &types.EmailMfaConfigType{} }),
		},
		{
			"EmailMfaConfiguration.Message", "{####}", "",
			onMFA(func(in *mfaInput) { *in.EmailMfaConfiguration.Message = "no code" }),
		},
	} {
		t.Run(c.field, func(t *testing.T) {
			inBestGuess(t, func(_ *testing.T, w *world) {
				if c.seed != "" {
					w.seed(c.seed)
				}
				w.refuses(c.act, c.field, c.reason)
			})
		})
	}
}

func TestGuards_YieldToTheirOwnFlag(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(clientBody, `"ReadAttributes": null, "RefreshTokenRotation": null`))
		assert.Equal(t, []string{`ReadAttributes = ["email"]`}, w.moves(onClient(
			func(in *clientInput) { in.ReadAttributes = []string{"email"} },
			func(in *cognito.UpdateClientInput) { in.AllowFirstAttribute = true },
		)))
		assert.Equal(t, []string{"ExplicitAuthFlows gone"}, w.moves(onClient(
			func(in *clientInput) { in.ExplicitAuthFlows = nil },
			func(in *cognito.UpdateClientInput) { in.AllowImpliedAuthFlows = true },
		)))
		result := w.must(onClient(
			func(in *clientInput) { in.ExplicitAuthFlows = []types.ExplicitAuthFlowsType{"ALLOW_USER_SRP_AUTH"} },
			func(in *cognito.UpdateClientInput) { in.AllowFirstAuthFlow = true },
		))
		assert.Equal(t,
			[]string{
				"remove ExplicitAuthFlows: ALLOW_CUSTOM_AUTH", "remove ExplicitAuthFlows: ALLOW_REFRESH_TOKEN_AUTH",
			}, lines(result.Changes))
	})
}

func TestGuards_LeaveLiveStateThatBreaksTheRulesAlone(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(clientBody,
			`"CallbackURLs": ["http://old.example.com "], "AllowedOAuthScopes": null, "AccessTokenValidity": 1, "ClientSecret": null`))
		result, err := w.try(addURL, func(o *cognito.Options) { o.DryRun = true })
		require.ErrorContains(t, err, "DefaultRedirectURI", "a rule on the edited field still holds")
		assert.Nil(t, result)

		result, err = w.try(onClient(func(in *clientInput) { in.ClientName = aws.String("new") }),
			func(o *cognito.Options) { o.DryRun = true })
		require.NoError(t, err)
		assert.Equal(t, []string{"update ClientName: web -> new"}, lines(result.Changes))
	})
}
