package cognito_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/cognito"
)

// Each case runs in every mode, must move exactly the given settings, and must be no change the second time.
func TestEdits_MoveOnlyWhatTheyName(t *testing.T) {
	const config = "LambdaConfig.PreTokenGenerationConfig."
	preToken := func(name string) []string {
		return []string{"LambdaConfig.PreTokenGeneration = " + function + name, config + "LambdaArn = " + function + name}
	}
	noPreToken := []string{
		"LambdaConfig.PreTokenGeneration gone", config + "LambdaArn gone", config + "LambdaVersion gone",
	}
	message := []string{"EmailVerificationMessage = New {####}", "VerificationMessageTemplate.EmailMessage = New {####}"}
	noSubject := []string{"EmailVerificationSubject gone", "VerificationMessageTemplate.EmailSubject gone"}
	days := []string{
		"AdminCreateUserConfig.UnusedAccountValidityDays = 5",
		"Policies.PasswordPolicy.TemporaryPasswordValidityDays = 5",
	}

	for name, c := range map[string]struct {
		act   action
		moves []string
	}{
		"append with repeats and spaces": {
			onClient(func(in *clientInput) {
				in.CallbackURLs = append(in.CallbackURLs, " https://c.example.com/in\r\n", "https://a.example.com/in", "")
			}), urlAdded,
		},
		"remove the default redirect's URL": {
			editClient(cognito.RemoveCallbackURLs("https://a.example.com/in ", "https://absent.example.com")),
			[]string{`CallbackURLs = ["https://b.example.com/in"]`, "DefaultRedirectURI gone"},
		},
		"swap logout URLs": {
			editClient(cognito.Edits(cognito.AddLogoutURLs("myapp://out", "http://[::1]:80"),
				cognito.RemoveLogoutURLs("https://a.example.com/out"))),
			[]string{`LogoutURLs = ["http://[::1]:80","myapp://out"]`},
		},
		"lifetimes": {
			editClient(cognito.SetTokenLifetimes(cognito.TokenLifetimes{
				Access: 2 * time.Hour, Refresh: 150 * time.Minute,
			})),
			[]string{
				"AccessTokenValidity = 120", "RefreshTokenValidity = 150", "TokenValidityUnits.RefreshToken = minutes",
			},
		},
		"empty lifetimes": {
			onClient(func(in *clientInput) { in.IdTokenValidity, in.RefreshTokenValidity = nil, 0 }),
			[]string{"IdTokenValidity = 60", "RefreshTokenValidity = 720"},
		},
		"empty lifetimes and units": {
			onClient(func(in *clientInput) {
				in.AccessTokenValidity = nil
				in.IdTokenValidity = nil
				in.RefreshTokenValidity = 0
				in.TokenValidityUnits = nil
			}),
			[]string{
				"AccessTokenValidity = 1", "IdTokenValidity = 1", "RefreshTokenValidity = 30",
				"TokenValidityUnits.AccessToken = hours", "TokenValidityUnits.IdToken = hours",
				"TokenValidityUnits.RefreshToken = days",
			},
		},
		"empty what a client may keep": {
			onClient(func(in *clientInput) {
				in.AuthSessionValidity = nil
				in.EnableTokenRevocation = nil
				in.EnablePropagateAdditionalUserContextData = nil
				in.PreventUserExistenceErrors = ""
			}),
			[]string{
				"AuthSessionValidity = 3", "EnablePropagateAdditionalUserContextData = false",
				"EnableTokenRevocation = true", "PreventUserExistenceErrors = LEGACY",
			},
		},
		"stop sharing analytics": {
			onClient(func(in *clientInput) { in.AnalyticsConfiguration.UserDataShared = false }),
			[]string{"AnalyticsConfiguration.UserDataShared = false"},
		},

		"older pre-token field": {
			onPool(func(in *poolInput) { in.LambdaConfig.PreTokenGeneration = aws.String(function + "new") }),
			preToken("new"),
		},
		"newer pre-token field": {
			onPool(func(in *poolInput) {
				in.LambdaConfig.PreTokenGenerationConfig.LambdaArn = aws.String(function + "new")
			}),
			preToken("new"),
		},
		"declare one pre-token field": {
			onPool(func(in *poolInput) {
				in.LambdaConfig = &types.LambdaConfigType{
					PreSignUp: aws.String(function + "signup"), PreTokenGeneration: aws.String(function + "new"),
				}
			}), preToken("new"),
		},
		"remove the older pre-token field": {
			onPool(func(in *poolInput) { in.LambdaConfig.PreTokenGeneration = nil }), noPreToken,
		},
		"remove the newer pre-token field": {
			onPool(func(in *poolInput) { in.LambdaConfig.PreTokenGenerationConfig = nil }), noPreToken,
		},
		"RemoveTrigger": {editPool(cognito.RemoveTrigger(cognito.PreTokenGeneration)), noPreToken},
		"SetPreTokenTrigger": {
			editPool(cognito.SetPreTokenTrigger(function+"token", "V3_0")), []string{config + "LambdaVersion = V3_0"},
		},
		"SetTrigger with a version, in China": {
			editPool(cognito.SetTrigger(cognito.InboundFederation,
				"arn:aws-cn:lambda:cn-north-1:123456789012:function:f")),
			[]string{
				"LambdaConfig.InboundFederation.LambdaArn = arn:aws-cn:lambda:cn-north-1:123456789012:function:f",
				"LambdaConfig.InboundFederation.LambdaVersion = V1_0",
			},
		},
		"older message field": {
			onPool(func(in *poolInput) { in.EmailVerificationMessage = aws.String("New {####}") }), message,
		},
		"newer message field": {
			onPool(func(in *poolInput) { *in.VerificationMessageTemplate.EmailMessage = "New {####}" }), message,
		},
		"remove the older message field": {
			onPool(func(in *poolInput) { in.EmailVerificationSubject = aws.String("") }), noSubject,
		},
		"remove the newer message field": {
			onPool(func(in *poolInput) { in.VerificationMessageTemplate.EmailSubject = nil }), noSubject,
		},
		"older validity days": {
			onPool(func(in *poolInput) { in.AdminCreateUserConfig.UnusedAccountValidityDays = 5 }), days,
		},
		"newer validity days": {
			onPool(func(in *poolInput) { in.Policies.PasswordPolicy.TemporaryPasswordValidityDays = 5 }), days,
		},
		"empty the policies": {
			onPool(func(in *poolInput) { in.Policies = nil }),
			[]string{
				"AdminCreateUserConfig.UnusedAccountValidityDays = 7", "Policies.PasswordPolicy.MinimumLength = 8",
				"Policies.PasswordPolicy.PasswordHistorySize = 0",
				"Policies.PasswordPolicy.RequireSymbols = true",
				"Policies.PasswordPolicy.TemporaryPasswordValidityDays = 7",
			},
		},
		"empty what a pool keeps": {
			onPool(func(in *poolInput) {
				in.UserPoolTags = nil
				in.DeletionProtection = ""
				in.IssuerConfiguration = nil
				in.UserAttributeUpdateSettings = nil
				in.AcrConfiguration, in.AccountRecoverySetting, in.SmsConfiguration = nil, nil, nil
			}),
			[]string{
				`AccountRecoverySetting.RecoveryMechanisms = [{"Name":"verified_email","Priority":1},{"Name":"verified_phone_number","Priority":2}]`,
				"AcrConfiguration.Level1.AcrValue = urn:cognito:loa:1", "DeletionProtection = INACTIVE",
				"IssuerConfiguration.Type = ORIGINAL",
				"UserAttributeUpdateSettings.AttributesRequireVerificationBeforeUpdate = []",
				"SmsConfiguration.ExternalId gone", "SmsConfiguration.SnsCallerArn gone",
				"SmsConfiguration.SnsRegion gone", "UserPoolTags.team gone",
			},
		},
		"empty the plan and its feature": {
			onPool(func(in *poolInput) { in.UserPoolTier, in.UserPoolAddOns = "", nil }),
			[]string{"UserPoolAddOns.AdvancedSecurityMode = OFF", "UserPoolTier = ESSENTIALS"},
		},
		"forget devices": {
			onPool(func(in *poolInput) { in.DeviceConfiguration = nil }),
			[]string{
				"DeviceConfiguration.ChallengeRequiredOnNewDevice gone",
				"DeviceConfiguration.DeviceOnlyRememberedOnUserPrompt gone",
			},
		},
		"registration off": {
			onPool(func(in *poolInput) { in.DcrConfiguration = nil }),
			[]string{"DcrConfiguration.EnableStatus = Disabled", "DcrConfiguration.OpenDcrGrantTypes gone"},
		},
		"grants from none to the defaults": {
			onPool(func(in *poolInput) { in.DcrConfiguration.OpenDcrGrantTypes = nil }),
			[]string{"DcrConfiguration.OpenDcrGrantTypes gone"},
		},
		"grants from the defaults to none": {
			onPool(func(in *poolInput) { in.DcrConfiguration.AuthenticatedGrantTypes = []types.OAuthFlowType{} }),
			[]string{"DcrConfiguration.AuthenticatedGrantTypes = []"},
		},
		"a tag with no value": {
			onPool(func(in *poolInput) { in.UserPoolTags["flag"] = "" }), []string{"UserPoolTags.flag = "},
		},
		"an SMS role with no region": {
			onPool(func(in *poolInput) {
				in.SmsConfiguration = &types.SmsConfigurationType{
					SnsCallerArn: aws.String(smsRole), ExternalId: aws.String("new"),
				}
			}), []string{"SmsConfiguration.ExternalId = new"},
		},

		"metadata from a file": {
			onProvider("Corp", func(in *providerInput) { in.ProviderDetails["MetadataFile"] = "<xml/>" }),
			[]string{"ProviderDetails.MetadataFile = <xml/>", "ProviderDetails.MetadataURL gone"},
		},
		"empty what a provider keeps": {
			onProvider("Corp", func(in *providerInput) { in.IdpIdentifiers, in.AttributeMapping = nil, nil }),
			[]string{"AttributeMapping = {}", "IdpIdentifiers = []", "AttributeMapping.email gone"},
		},
		"empty a mapping that AWS adds to": {
			onProvider("Partner", func(in *providerInput) { in.AttributeMapping, in.AcrMapping = nil, nil }),
			[]string{"AcrMapping = {}", "AcrMapping.Level2 gone", "AttributeMapping.email gone"},
		},
		"no scopes": {onServer(func(in *serverInput) { in.Scopes = nil }), []string{"Scopes gone"}},

		"MFA off": {
			onMFA(func(in *mfaInput) { in.MfaConfiguration = "OFF" }),
			[]string{
				"MfaConfiguration = OFF", "EmailMfaConfiguration.Message gone", "EmailMfaConfiguration.Subject gone",
				"SmsMfaConfiguration gone", "SoftwareTokenMfaConfiguration.Enabled gone",
			},
		},
		"no TOTP": {
			onMFA(func(in *mfaInput) { in.SoftwareTokenMfaConfiguration = nil }),
			[]string{"SoftwareTokenMfaConfiguration.Enabled = false"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inEveryMode(t, func(t *testing.T, w *world) {
				assert.Equal(t, c.moves, w.moves(c.act))
				w.ignores(c.act)
			})
		})
	}
}

func TestEdits_ThatMeanTheSameSendNothing(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.ignores(editClient(cognito.SetTokenLifetimes(cognito.TokenLifetimes{
			Access: time.Hour, Refresh: 48 * time.Hour,
		})))
		w.ignores(onClient(func(in *clientInput) {
			in.RefreshTokenValidity, in.TokenValidityUnits.RefreshToken = 2, "days"
		}))
		w.ignores(onClient(func(in *clientInput) {
			in.AccessTokenValidity, in.AnalyticsConfiguration.RoleArn = nil, nil
		}))
		w.ignores(onPool(func(in *poolInput) { in.UserPoolTags = map[string]string{"team": "shop"} }))
		w.ignores(onPool(func(in *poolInput) { delete(in.AcrConfiguration, "Level2") }))
		w.ignores(editPool(cognito.RemoveTrigger(cognito.UserMigration)))
		w.ignores(onMFA(func(in *mfaInput) { in.WebAuthnConfiguration.FactorConfiguration = "SINGLE_FACTOR" }))

		w.seed(with(clientBody,
			`"ExplicitAuthFlows": null, "LogoutURLs": null, "AuthSessionValidity": 0, "RefreshTokenRotation": null`))
		w.ignores(onClient(func(in *clientInput) {
			in.LogoutURLs, in.AuthSessionValidity = []string{}, aws.Int32(3)
			in.ExplicitAuthFlows = []types.ExplicitAuthFlowsType{
				"ALLOW_USER_SRP_AUTH", "ALLOW_CUSTOM_AUTH", "ALLOW_REFRESH_TOKEN_AUTH",
			}
		}))
	})
}

func TestOldPools_KeepWhatOnlyTheLegacyFieldsHold(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(with(poolBody, `"VerificationMessageTemplate": null, "Policies": {"PasswordPolicy": {"MinimumLength": 6}},
			"LambdaConfig": {"PreTokenGeneration": "`+function+`token"}`))
		assert.Len(t, w.must(addTrigger).Changes, 1)
		pool := w.UserPool(poolID)
		assert.EqualValues(t, 2, pool.Policies.PasswordPolicy.TemporaryPasswordValidityDays)
		assert.False(t, pool.Policies.PasswordPolicy.RequireSymbols)
		assert.Equal(t, "Mail {####}", *pool.VerificationMessageTemplate.EmailMessage)
		assert.NotContains(t, w.lastWrite(), "LambdaVersion", "no version is guessed")
	})
}

func TestWarnings(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"self sign-up opens: anyone with an app client's ID can make a user"},
			w.must(onPool(func(in *poolInput) { in.AdminCreateUserConfig.AllowAdminCreateUserOnly = false })).Warnings)
		assert.Equal(t, []string{"oidc_issuer changes, but token_url stays as it was"},
			w.must(onProvider("Partner", func(in *providerInput) {
				in.ProviderDetails["oidc_issuer"] = "https://new.example.com"
			})).Warnings)
		assert.Equal(t, []string{`app clients that allow the removed scope "read" go on listing it, inactive`},
			w.must(onServer(func(in *serverInput) {
				in.Scopes = []types.ResourceServerScopeType{scope("write", "Write")}
			})).Warnings)
		w.withoutMFA()
		assert.Contains(t, w.must(everyUpdate["SetUserPoolMfaConfig"]).Warnings[0], "SMS becomes a factor")
	})
}

func TestADeletedScopeOnAClient(t *testing.T) {
	deleteScopes := onServer(func(in *serverInput) { in.Scopes = nil })
	inBestGuess(t, func(t *testing.T, w *world) {
		w.must(deleteScopes)
		assert.Equal(t, urlAdded, w.moves(addURL))
	})
	inWorld(t, modes["Contrary"], func(t *testing.T, w *world) {
		w.must(deleteScopes)
		_, err := w.try(addURL)
		assert.ErrorContains(t, err, "Invalid scope requested: orders/read")
		assert.ErrorContains(t, err, "remove it from AllowedOAuthScopes")
	})
}

func TestUpdateClient_RevocationIsTurnedOnInAClientThatShowsNoValue(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(with(clientBody, `"EnableTokenRevocation": null`))
		turnOn := onClient(func(in *clientInput) { in.EnableTokenRevocation = aws.Bool(true) })

		assert.Len(t, w.must(turnOn).Changes, 1)
		assert.Equal(t, aws.Bool(true), w.Client(poolID, clientID).EnableTokenRevocation)
		assert.Empty(t, w.must(turnOn).Changes)
	})
}
