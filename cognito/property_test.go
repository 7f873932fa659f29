package cognito_test

import (
	"flag"
	"log"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

// A group is the members of a description that AWS ties together, in each of several valid forms that differ in meaning.
type group []string

var (
	clientGroups = []group{
		{`"ClientName": "a"`, `"ClientName": "b"`},
		{
			`"CallbackURLs": ["x://1"]`, `"CallbackURLs": ["x://2", "x://1", "x://3"], "DefaultRedirectURI": "x://2"`,
			`"CallbackURLs": ["x://2"], "DefaultRedirectURI": "x://2"`,
		},
		{`"LogoutURLs": null`, `"LogoutURLs": ["x://1"]`, `"LogoutURLs": ["x://2", "x://1"]`},
		{
			`"AllowedOAuthFlowsUserPoolClient": false`,
			`"AllowedOAuthFlowsUserPoolClient": true, "AllowedOAuthFlows": ["code", "implicit"], "AllowedOAuthScopes": ["openid", "email"]`,
		},
		{`"SupportedIdentityProviders": null`, `"SupportedIdentityProviders": ["Google", "COGNITO", "Corp"]`},
		{`"ReadAttributes": null`, `"ReadAttributes": ["name", "email"]`, `"ReadAttributes": ["email"]`},
		{`"WriteAttributes": null`, `"WriteAttributes": ["name", "email"]`},
		{
			`"ExplicitAuthFlows": null`, `"ExplicitAuthFlows": ["ADMIN_NO_SRP_AUTH"]`,
			`"ExplicitAuthFlows": ["ALLOW_USER_AUTH", "ALLOW_CUSTOM_AUTH"]`,
		},
		{
			`"RefreshTokenRotation": null`, `"RefreshTokenRotation": {"Feature": "ENABLED"}`,
			`"RefreshTokenRotation": {"Feature": "ENABLED", "RetryGracePeriodSeconds": 9}`,
		},
		{
			`"RefreshTokenValidity": 30`, `"AccessTokenValidity": 2, "RefreshTokenValidity": 7, "TokenValidityUnits": {}`,
			`"AccessTokenValidity": 15, "IdTokenValidity": 600, "RefreshTokenValidity": 9, "TokenValidityUnits": {"AccessToken": "minutes", "IdToken": "seconds", "RefreshToken": "hours"}`,
		},
		{`"AuthSessionValidity": null`, `"AuthSessionValidity": 9`},
		{`"EnableTokenRevocation": null`, `"EnableTokenRevocation": false`},
		{`"PreventUserExistenceErrors": null`, `"PreventUserExistenceErrors": "ENABLED"`},
		{`"EnablePropagateAdditionalUserContextData": null`, `"EnablePropagateAdditionalUserContextData": true`},
		{
			`"AnalyticsConfiguration": {"ApplicationArn": "arn", "RoleArn": "` + linkedRole + `"}`,
			`"AnalyticsConfiguration": {"ApplicationId": "app", "RoleArn": "own", "ExternalId": "x", "UserDataShared": true}`,
		},
	}
	poolGroups = []group{
		{`"Name": "a"`, `"Name": "b"`},
		{
			`"LambdaConfig": null`, `"LambdaConfig": {"PreSignUp": "f", "PreTokenGeneration": "g"}`,
			`"LambdaConfig": {"PreTokenGeneration": "h", "PreTokenGenerationConfig": {"LambdaArn": "h", "LambdaVersion": "V2_0"}}`,
		},
		{
			`"AdminCreateUserConfig": {}`,
			`"AdminCreateUserConfig": {"AllowAdminCreateUserOnly": true, "UnusedAccountValidityDays": 3}, "Policies": {"PasswordPolicy": {"MinimumLength": 6}}`,
			`"AdminCreateUserConfig": {"UnusedAccountValidityDays": 4}, "Policies": {"PasswordPolicy": {"MinimumLength": 9, "RequireSymbols": true, "PasswordHistorySize": 2, "TemporaryPasswordValidityDays": 4},
				"SignInPolicy": {"AllowedFirstAuthFactors": ["PASSWORD", "WEB_AUTHN"]}}`,
		},
		{
			`"VerificationMessageTemplate": null`, `"SmsVerificationMessage": "old {####}"`,
			`"EmailVerificationSubject": "s", "VerificationMessageTemplate": {"EmailSubject": "s", "DefaultEmailOption": "CONFIRM_WITH_LINK", "EmailMessageByLink": "{##x##}"}`,
		},
		{
			`"DeviceConfiguration": null`, `"DeviceConfiguration": {}`,
			`"DeviceConfiguration": {"ChallengeRequiredOnNewDevice": true}`,
		},
		{
			`"DcrConfiguration": null`, `"DcrConfiguration": {"EnableStatus": "Enabled"}`,
			`"DcrConfiguration": {"EnableStatus": "Enabled", "AuthenticatedGrantTypes": [], "OpenDcrEnabled": true}`,
		},
		{
			`"AcrConfiguration": {"Level2": {"AcrValue": "urn:cognito:loa:2"}}`,
			`"AcrConfiguration": {"Level2": {"AcrValue": "two"}}`,
			`"AcrConfiguration": {"Level3": {"AcrValue": "three"}}`,
		},
		{`"UserPoolTags": {}`, `"UserPoolTags": {"a": "1", "b": ""}`, `"UserPoolTags": {"a": "2"}`},
		{
			`"AutoVerifiedAttributes": null`,
			`"AutoVerifiedAttributes": ["email"], "UserAttributeUpdateSettings": {"AttributesRequireVerificationBeforeUpdate": ["email"]}`,
		},
		{
			`"SmsConfiguration": null`,
			`"SmsConfiguration": {"SnsCallerArn": "role"}, "SmsAuthenticationMessage": "{####}"`,
		},
		{`"UserPoolTier": "ESSENTIALS"`, `"UserPoolTier": "PLUS", "UserPoolAddOns": {"AdvancedSecurityMode": "AUDIT"}`},
		{`"EmailConfiguration": null`, `"EmailConfiguration": {"EmailSendingAccount": "DEVELOPER", "SourceArn": "ses"}`},
		{`"KeyConfiguration": null`, `"KeyConfiguration": {"KeyType": "CUSTOMER_MANAGED_KEY", "KmsKeyArn": "key"}`},
		{`"DeletionProtection": null`, `"DeletionProtection": "ACTIVE"`},
	}
	providerGroups = []group{
		{`"IdpIdentifiers": null`, `"IdpIdentifiers": ["b", "a"]`},
		{`"AttributeMapping": {"username": "sub"}`, `"AttributeMapping": {"username": "login", "email": "mail"}`},
		{`"AcrMapping": null`, `"AcrMapping": {"Level1": "low"}`},
		{
			`"ProviderDetails": {"client_id": "a", "authorize_scopes": "openid", "oidc_issuer": "i", "attributes_request_method": "GET", "attributes_url_add_attributes": "true"}`,
			`"ProviderDetails": {"client_id": "b", "client_secret": "s", "authorize_scopes": "openid email", "oidc_issuer": "i", "attributes_request_method": "GET", "token_url": "t"}`,
		},
	}
	serverGroups = []group{
		{`"Name": "a"`, `"Name": "b"`},
		{
			`"Scopes": null`,
			`"Scopes": [{"ScopeName": "x", "ScopeDescription": "1"}, {"ScopeName": "y", "ScopeDescription": "2"}]`,
			`"Scopes": [{"ScopeName": "y", "ScopeDescription": "3"}]`,
		},
	}
	mfaGroups = []group{
		{
			`"WebAuthnConfiguration": null`,
			`"WebAuthnConfiguration": {"RelyingPartyId": "a", "UserVerification": "required"}`,
		},
		{
			`"MfaConfiguration": "OFF"`, `"MfaConfiguration": "ON", "SoftwareTokenMfaConfiguration": {"Enabled": true}`,
			`"MfaConfiguration": "OPTIONAL", "EmailMfaConfiguration": {}`,
			`"MfaConfiguration": "ON", "EmailMfaConfiguration": {"Subject": "s"}, "SoftwareTokenMfaConfiguration": {"Enabled": true}`,
		},
	}
)

// subject is one kind of resource under the property.
type subject[Input any] struct {
	base     string // a body with only the identifiers
	groups   []group
	seed     func(w *world, body string)
	settings func(*world) *Input
	update   func(func(*Input)) action
	diff     func(before, after *Input) []awsteady.Change
}

// check draws a state and another form for some of its groups, and has Edit assign only the fields
// that then differ. The update must leave exactly the second state, and nothing for a rerun to do.
func (s subject[Input]) check(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		options := cognitotest.Options{
			ResetEverything: rapid.Bool().Draw(t, "reset"), Contrary: rapid.Bool().Draw(t, "contrary"),
		}
		from, to := with(s.base, `"NewMember": {"On": true}`), s.base
		differs := false
		for _, forms := range s.groups {
			was := rapid.SampledFrom(forms).Draw(t, "was")
			is := was
			if rapid.IntRange(0, 2).Draw(t, "edited") == 0 {
				is = rapid.SampledFrom(forms).Draw(t, "is")
			}
			from, to, differs = with(from, was), with(to, is), differs || is != was
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			w := newWorld(t, options)
			s.seed(w, to)
			want := s.settings(w)
			s.seed(w, from)
			had := s.settings(w)
			edit := s.update(func(in *Input) {
				for _, name := range fieldNames(reflect.TypeFor[Input]()) {
					field := func(in *Input) reflect.Value { return reflect.ValueOf(in).Elem().FieldByName(name) }
					if !reflect.DeepEqual(field(had).Interface(), field(want).Interface()) {
						field(in).Set(field(want))
					}
				}
			})

			result := w.must(edit)
			require.Equal(t, differs, len(result.Changes) > 0)
			require.Equal(t, differs, len(w.Calls().Writes()) == 1)
			require.Equal(t, lines(s.diff(had, want)), lines(result.Changes))
			require.Empty(t, s.diff(s.settings(w), want))
			require.Contains(t, strings.Join(w.Settings(), "\n"), "NewMember.On = true")
			w.ignores(edit)
		})
	})
}

func TestProperty_AnEditGivesTheWantedStateAndNoOther(t *testing.T) {
	const ids = `"UserPoolId": "` + poolID + `"`
	seed := func(w *world, body string) { w.seed(body) }
	allowAll := func(in *cognito.UpdateClientInput) {
		in.AllowDefaultAttributes = true
		in.AllowFirstAttribute = true
		in.AllowImpliedAuthFlows = true
		in.AllowFirstAuthFlow = true
	}
	t.Run("Client", subject[clientInput]{
		base:   `{"UserPoolClient": {` + ids + `, "ClientId": "` + clientID + `", "ClientSecret": "s"}}`,
		groups: clientGroups, seed: seed, diff: cognito.DiffClient,
		settings: func(w *world) *clientInput { return cognito.ClientSettings(w.Client(poolID, clientID)) },
		update:   func(change func(*clientInput)) action { return onClient(change, allowAll) },
	}.check)
	t.Run("UserPool", subject[poolInput]{
		base: `{"UserPool": {"Id": "` + poolID + `"}}`, groups: poolGroups, seed: seed, diff: cognito.DiffUserPool,
		update:   onPool,
		settings: func(w *world) *poolInput { return cognito.UserPoolSettings(w.UserPool(poolID)) },
	}.check)
	t.Run("IdentityProvider", subject[providerInput]{
		base:   `{"IdentityProvider": {` + ids + `, "ProviderName": "Partner", "ProviderType": "OIDC"}}`,
		groups: providerGroups, seed: seed,
		settings: func(w *world) *providerInput {
			return cognito.IdentityProviderSettings(w.IdentityProvider(poolID, "Partner"))
		},
		update: func(change func(*providerInput)) action { return onProvider("Partner", change) },
		diff: func(before, after *providerInput) []awsteady.Change {
			return cognito.DiffIdentityProvider("OIDC", before, after)
		},
	}.check)
	t.Run("ResourceServer", subject[serverInput]{
		base: `{"ResourceServer": {` + ids + `, "Identifier": "orders"}}`, groups: serverGroups, seed: seed,
		diff: cognito.DiffResourceServer, update: onServer,
		settings: func(w *world) *serverInput {
			return cognito.ResourceServerSettings(w.ResourceServer(poolID, "orders"))
		},
	}.check)
	t.Run("MFAConfig", subject[mfaInput]{
		base: `{"Config": {}}`, groups: mfaGroups, diff: cognito.DiffMFAConfig, update: onMFA,
		seed: func(w *world, body string) {
			w.seed(poolBody)
			require.NoError(w.t, w.SeedMFAConfig(poolID, body[len(`{"Config":`):len(body)-1]))
		},
		settings: func(w *world) *mfaInput { return cognito.MFAConfigSettings(w.MFAConfig(poolID)) },
	}.check)
}

// With no oracle of ours in it: one edit of a random state leaves every line of the fake's own account but one.
func TestProperty_OneEditLosesNoOtherSetting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		options := cognitotest.Options{
			ResetEverything: rapid.Bool().Draw(t, "reset"), Contrary: rapid.Bool().Draw(t, "contrary"),
		}
		draw := func(body string, groups []group) string {
			for _, forms := range groups {
				body = with(body, rapid.SampledFrom(forms).Draw(t, "form"))
			}
			return body
		}
		client := draw(`{"UserPoolClient": {"UserPoolId": "`+poolID+`", "ClientId": "`+clientID+`", "ClientSecret": "s"}}`, clientGroups)
		pool := draw(`{"UserPool": {"Id": "`+poolID+`"}}`, poolGroups)
		rapid.SyncTest(t, func(t *rapid.T) {
			w := newWorld(t, options)
			w.seed(pool, client)
			before := w.Settings()
			w.must(onClient(func(in *clientInput) { in.ClientName = aws.String("edited") }))
			w.must(onPool(func(in *poolInput) { in.PoolName = aws.String("edited") }))
			after := w.Settings()
			lost := slices.DeleteFunc(before, func(line string) bool {
				return slices.Contains(after, line) || strings.HasSuffix(line, " = {}")
			})
			require.Len(t, lost, 2)
			require.Contains(t, lost[0], " Name = ")
			require.Contains(t, lost[1], " ClientName = ")
		})
	})
}

// TestMain makes the properties repeatable, unless the command line gives another seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
