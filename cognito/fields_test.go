package cognito_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito"
)

// reviewed lists every field whose default, whose nil and empty forms, and whose ties
// to other fields have been worked out. A new field is carried and compared by
// reflection without being listed, but clearing it needs a rule.
var reviewed = map[string]string{
	"UpdateUserPoolClientInput": "AccessTokenValidity AllowedOAuthFlows AllowedOAuthFlowsUserPoolClient " +
		"AllowedOAuthScopes AnalyticsConfiguration AuthSessionValidity CallbackURLs ClientId ClientName " +
		"DefaultRedirectURI EnablePropagateAdditionalUserContextData EnableTokenRevocation ExplicitAuthFlows " +
		"IdTokenValidity LogoutURLs PreventUserExistenceErrors PublishSecretsInAWSSecretsManager ReadAttributes " +
		"RefreshTokenRotation RefreshTokenValidity SupportedIdentityProviders TokenValidityUnits UserPoolId " +
		"WriteAttributes",
	"AnalyticsConfigurationType": "ApplicationArn ApplicationId ExternalId RoleArn UserDataShared",
	"RefreshTokenRotationType":   "Feature RetryGracePeriodSeconds",
	"TokenValidityUnitsType":     "AccessToken IdToken RefreshToken",
	"UpdateUserPoolInput": "AccountRecoverySetting AcrConfiguration AdminCreateUserConfig " +
		"AutoVerifiedAttributes DcrConfiguration DeletionProtection DeviceConfiguration EmailConfiguration " +
		"EmailVerificationMessage EmailVerificationSubject IssuerConfiguration KeyConfiguration LambdaConfig " +
		"MfaConfiguration Policies PoolName SmsAuthenticationMessage SmsConfiguration SmsVerificationMessage " +
		"UserAttributeUpdateSettings UserPoolAddOns UserPoolId UserPoolTags UserPoolTier VerificationMessageTemplate",
	"AccountRecoverySettingType": "RecoveryMechanisms",
	"RecoveryOptionType":         "Name Priority",
	"AcrLevelConfigType":         "AcrValue",
	"AdminCreateUserConfigType":  "AllowAdminCreateUserOnly InviteMessageTemplate UnusedAccountValidityDays",
	"MessageTemplateType":        "EmailMessage EmailSubject SMSMessage",
	"DcrConfigurationType": "AllowedScopes AuthenticatedGrantTypes EnableStatus OpenDcrEnabled " +
		"OpenDcrGrantTypes",
	"DeviceConfigurationType": "ChallengeRequiredOnNewDevice DeviceOnlyRememberedOnUserPrompt",
	"EmailConfigurationType":  "ConfigurationSet EmailSendingAccount From ReplyToEmailAddress SourceArn",
	"IssuerConfigurationType": "Type",
	"KeyConfigurationType":    "KeyType KmsKeyArn",
	"LambdaConfigType": "CreateAuthChallenge CustomEmailSender CustomMessage CustomSMSSender " +
		"DefineAuthChallenge InboundFederation KMSKeyID PostAuthentication PostConfirmation PreAuthentication " +
		"PreSignUp PreTokenGeneration PreTokenGenerationConfig UserMigration VerifyAuthChallengeResponse",
	"CustomEmailLambdaVersionConfigType":  "LambdaArn LambdaVersion",
	"CustomSMSLambdaVersionConfigType":    "LambdaArn LambdaVersion",
	"InboundFederationLambdaType":         "LambdaArn LambdaVersion",
	"PreTokenGenerationVersionConfigType": "LambdaArn LambdaVersion",
	"UserPoolPolicyType":                  "PasswordPolicy SignInPolicy",
	"PasswordPolicyType": "MinimumLength PasswordHistorySize RequireLowercase RequireNumbers " +
		"RequireSymbols RequireUppercase TemporaryPasswordValidityDays",
	"SignInPolicyType":     "AllowedFirstAuthFactors",
	"SmsConfigurationType": "EumsSms ExternalId SnsCallerArn SnsRegion",
	"EumsSmsConfigurationType": "CallerArn ConfigurationSetName ExternalId InEntityId InTemplateId " +
		"OriginationIdentity Region",
	"UserAttributeUpdateSettingsType":     "AttributesRequireVerificationBeforeUpdate",
	"UserPoolAddOnsType":                  "AdvancedSecurityAdditionalFlows AdvancedSecurityMode",
	"AdvancedSecurityAdditionalFlowsType": "CustomAuthMode",
	"VerificationMessageTemplateType": "DefaultEmailOption EmailMessage EmailMessageByLink EmailSubject " +
		"EmailSubjectByLink SmsMessage",
	"UpdateIdentityProviderInput": "AcrMapping AttributeMapping IdpIdentifiers ProviderDetails ProviderName UserPoolId",
	"UpdateResourceServerInput":   "Identifier Name Scopes UserPoolId",
	"ResourceServerScopeType":     "ScopeDescription ScopeName",
	"SetUserPoolMfaConfigInput": "EmailMfaConfiguration MfaConfiguration SmsMfaConfiguration " +
		"SoftwareTokenMfaConfiguration UserPoolId WebAuthnConfiguration",
	"EmailMfaConfigType":         "Message Subject",
	"SmsMfaConfigType":           "SmsAuthenticationMessage SmsConfiguration",
	"SoftwareTokenMfaConfigType": "Enabled",
	"WebAuthnConfigurationType":  "FactorConfiguration RelyingPartyId UserVerification",
}

// describedOnly lists the fields of a description that no update takes.
var describedOnly = map[string]string{
	"UserPoolClientType": "ClientSecret ClientSecretArn ClientType CreationDate LastModifiedDate",
	"UserPoolType": "AliasAttributes Arn CreationDate CustomDomain Domain EmailConfigurationFailure " +
		"EstimatedNumberOfUsers Id LastModifiedDate Name SchemaAttributes SmsConfigurationFailure Status " +
		"UsernameAttributes UsernameConfiguration",
	"IdentityProviderType":       "CreationDate LastModifiedDate ProviderType",
	"ResourceServerType":         "ManagedBy",
	"GetUserPoolMfaConfigOutput": "ResultMetadata",
}

func fieldNames(t reflect.Type) []string {
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() {
			names = append(names, field.Name)
		}
	}
	slices.Sort(names)
	return names
}

func collectStructs(t reflect.Type, found map[string]string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return
	}
	found[t.Name()] = strings.Join(fieldNames(t), " ")
	for _, name := range fieldNames(t) {
		field, _ := t.FieldByName(name)
		collectStructs(field.Type, found)
	}
}

func TestEveryFieldOfTheSDKHasARule(t *testing.T) {
	inputs, leftOver := map[string]string{}, map[string]string{}
	for state, input := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[types.UserPoolClientType]():       reflect.TypeFor[clientInput](),
		reflect.TypeFor[types.UserPoolType]():             reflect.TypeFor[poolInput](),
		reflect.TypeFor[types.IdentityProviderType]():     reflect.TypeFor[providerInput](),
		reflect.TypeFor[types.ResourceServerType]():       reflect.TypeFor[serverInput](),
		reflect.TypeFor[sdk.GetUserPoolMfaConfigOutput](): reflect.TypeFor[mfaInput](),
	} {
		collectStructs(input, inputs)
		taken := fieldNames(input)
		leftOver[state.Name()] = strings.Join(slices.DeleteFunc(fieldNames(state), func(name string) bool {
			return slices.Contains(taken, name)
		}), " ")
	}
	assert.Equal(t, reviewed, inputs,
		"the SDK's update inputs changed: give each new field its default in the kind's schema, then list it here")
	assert.Equal(t, describedOnly, leftOver,
		"the SDK's descriptions changed: check that no update takes the new field under another name")
}

// fillAll gives every field of v a value that is no default.
func fillAll(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillAll(v.Elem())
	case reflect.Struct:
		for _, name := range fieldNames(v.Type()) {
			fillAll(v.FieldByName(name))
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fillAll(v.Index(0))
	case reflect.Map:
		entry := reflect.New(v.Type().Elem()).Elem()
		fillAll(entry)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), entry)
	case reflect.String:
		v.SetString("value")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int32:
		v.SetInt(9)
	}
}

func uncopied[State, Input any](settings func(*State) *Input) []string {
	state := new(State)
	fillAll(reflect.ValueOf(state).Elem())
	in := reflect.ValueOf(settings(state)).Elem()
	return slices.DeleteFunc(fieldNames(in.Type()), func(name string) bool { return !in.FieldByName(name).IsZero() })
}

func TestSettings_CopyEveryField(t *testing.T) {
	assert.Equal(t, []string{"PublishSecretsInAWSSecretsManager"}, uncopied(cognito.ClientSettings))
	assert.Empty(t, uncopied(cognito.UserPoolSettings))
	assert.Empty(t, uncopied(cognito.IdentityProviderSettings))
	assert.Empty(t, uncopied(cognito.ResourceServerSettings))
	assert.Equal(t, []string{"UserPoolId"}, uncopied(cognito.MFAConfigSettings))
}

func TestEveryTriggerCanBeSetAndRemoved(t *testing.T) {
	for _, name := range fieldNames(reflect.TypeFor[types.LambdaConfigType]()) {
		if name == "KMSKeyID" || name == "PreTokenGenerationConfig" {
			continue
		}
		in := &poolInput{}
		require.NoError(t, cognito.SetTrigger(cognito.Trigger(name), function+"f")(in))
		assert.Contains(t, lines(cognito.DiffUserPool(nil, in))[0], "add LambdaConfig."+name)
		require.NoError(t, cognito.RemoveTrigger(cognito.Trigger(name))(in))
		assert.Empty(t, cognito.DiffUserPool(nil, in))
	}
}
