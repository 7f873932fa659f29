package cognito

import (
	"cmp"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

var poolSchema = &fielddiff.Schema[poolInput]{
	Defaults: poolInput{
		AcrConfiguration:       map[string]types.AcrLevelConfigType{},
		AdminCreateUserConfig:  &types.AdminCreateUserConfigType{},
		AutoVerifiedAttributes: []types.VerifiedAttributeType{},
		DeletionProtection:     types.DeletionProtectionTypeInactive,
		EmailConfiguration: &types.EmailConfigurationType{
			EmailSendingAccount: types.EmailSendingAccountTypeCognitoDefault,
		},
		IssuerConfiguration: &types.IssuerConfigurationType{Type: types.IssuerTypeOriginal},
		KeyConfiguration:    &types.KeyConfigurationType{KeyType: types.EncryptionKeyTypeAwsOwnedKey},
		LambdaConfig:        &types.LambdaConfigType{},
		MfaConfiguration:    types.UserPoolMfaTypeOff,
		Policies: &types.UserPoolPolicyType{
			PasswordPolicy: &types.PasswordPolicyType{
				MinimumLength: aws.Int32(8), PasswordHistorySize: aws.Int32(0), TemporaryPasswordValidityDays: 7,
				RequireLowercase: true, RequireNumbers: true, RequireSymbols: true, RequireUppercase: true,
			},
			SignInPolicy: &types.SignInPolicyType{
				AllowedFirstAuthFactors: []types.AuthFactorType{types.AuthFactorTypePassword},
			},
		},
		SmsConfiguration: &types.SmsConfigurationType{},
		UserAttributeUpdateSettings: &types.UserAttributeUpdateSettingsType{
			AttributesRequireVerificationBeforeUpdate: []types.VerifiedAttributeType{},
		},
		UserPoolAddOns: &types.UserPoolAddOnsType{AdvancedSecurityMode: types.AdvancedSecurityModeTypeOff},
		UserPoolTags:   map[string]string{},
		VerificationMessageTemplate: &types.VerificationMessageTemplateType{
			DefaultEmailOption: types.DefaultEmailOptionTypeConfirmWithCode,
		},
	},
	Switches: []string{"DeviceConfiguration"},
	Ignored:  []string{"UserPoolId"},
}

func poolSettings(pool *types.UserPoolType) *poolInput {
	in := deepcopy.View[poolInput](pool)
	in.UserPoolId, in.PoolName = pool.Id, pool.Name
	foldValidityDays(in)
	return in
}

func diffPool(_ *types.UserPoolType, before, after *poolInput) differences {
	region := regionOf(cmp.Or(valueOf(before.UserPoolId), valueOf(after.UserPoolId)))
	before, after = poolMeaning(before, region), poolMeaning(after, region)
	defaultIfEmptied(before, after)
	after.SmsConfiguration = withSNSRegion(after.SmsConfiguration, before.SmsConfiguration)
	return poolSchema.Compare(before, after)
}

// poolMeaning returns in with what AWS implies written out, and without what AWS ignores.
func poolMeaning(in *poolInput, region string) *poolInput {
	in = copyOf(in)
	foldValidityDays(in)
	mirrorMessages(in)
	in.LambdaConfig = mirrorPreToken(in.LambdaConfig)
	in.AcrConfiguration = customLevels(in.AcrConfiguration)
	in.UserPoolTags = ownTags(in.UserPoolTags)
	in.SmsConfiguration = smsMeaning(in.SmsConfiguration, region)

	// AWS audits custom authentication unless it is told otherwise.
	in.UserPoolAddOns = copyOf(in.UserPoolAddOns)
	flows := copyOf(in.UserPoolAddOns.AdvancedSecurityAdditionalFlows)
	flows.CustomAuthMode = cmp.Or(flows.CustomAuthMode, types.AdvancedSecurityEnabledModeTypeAudit)
	in.UserPoolAddOns.AdvancedSecurityAdditionalFlows = flows

	// In the grant lists nil means the defaults, and empty refuses all.
	dcr := copyOf(in.DcrConfiguration)
	dcr.EnableStatus = registration(in)
	if dcr.AuthenticatedGrantTypes == nil {
		dcr.AuthenticatedGrantTypes = []types.OAuthFlowType{types.OAuthFlowTypeCode, types.OAuthFlowTypeClientCredentials}
	}
	if dcr.OpenDcrGrantTypes == nil {
		dcr.OpenDcrGrantTypes = []types.OAuthFlowType{types.OAuthFlowTypeCode}
	}
	in.DcrConfiguration = dcr
	return in
}

// defaultIfEmptied handles the two fields whose absence from an old pool is not their default.
func defaultIfEmptied(before, after *poolInput) {
	if before.UserPoolTier != "" && after.UserPoolTier == "" {
		after.UserPoolTier = types.UserPoolTierTypeEssentials
	}
	hasRecovery := func(in *poolInput) bool { return len(valueOf(in.AccountRecoverySetting).RecoveryMechanisms) > 0 }
	if hasRecovery(before) && !hasRecovery(after) {
		after.AccountRecoverySetting = copyOf(after.AccountRecoverySetting)
		after.AccountRecoverySetting.RecoveryMechanisms = defaultRecovery()
	}
}

// defaultRecovery is what a new pool shows, although the SDK says that SMS is preferred.
func defaultRecovery() []types.RecoveryOptionType {
	return []types.RecoveryOptionType{
		{Name: types.RecoveryOptionNameTypeVerifiedEmail, Priority: aws.Int32(1)},
		{Name: types.RecoveryOptionNameTypeVerifiedPhoneNumber, Priority: aws.Int32(2)},
	}
}

// registration returns whether dynamic client registration is on. A block with no status turns it on.
func registration(in *poolInput) types.StatusType {
	if in.DcrConfiguration == nil {
		return types.StatusTypeDisabled
	}
	return cmp.Or(in.DcrConfiguration.EnableStatus, types.StatusTypeEnabled)
}

// customLevels leaves out the default names, which AWS describes even on a plan that may not send any.
func customLevels(levels map[string]types.AcrLevelConfigType) map[string]types.AcrLevelConfigType {
	levels = maps.Clone(levels)
	maps.DeleteFunc(levels, func(level string, config types.AcrLevelConfigType) bool {
		defaultName := "urn:cognito:loa:" + strings.TrimPrefix(level, "Level")
		if cmp.Or(valueOf(config.AcrValue), defaultName) == defaultName {
			config.AcrValue = nil
		}
		return isZero(&config)
	})
	return levels
}

func reservedTag(key string) bool { return strings.HasPrefix(key, "aws:") }

func ownTags(tags map[string]string) map[string]string {
	tags = maps.Clone(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool { return reservedTag(key) })
	return tags
}

func normalizePool(p *poolPlan) error {
	for key, value := range p.want.UserPoolTags {
		was, had := p.live.UserPoolTags[key]
		if edited := !had || was != value; edited && reservedTag(key) {
			return ident.Refuse("UserPoolTags", `%s: keys that start with "aws:" belong to AWS`, oneline.Quote(key))
		}
	}
	defaultIfEmptied(p.live, p.want)
	p.want.SmsConfiguration = withSNSRegion(p.want.SmsConfiguration, p.live.SmsConfiguration)
	return cmp.Or(tieMessages(p), tiePreToken(p), tieValidityDays(p))
}

func poolRequest(p *poolPlan) *poolInput {
	in := copyOf(p.want)
	mirrorMessages(in)
	// An empty map is sent only to clear one. Sending tags needs another IAM action, and ACR levels a higher tier.
	in.UserPoolTags, in.AcrConfiguration = ownTags(in.UserPoolTags), customLevels(in.AcrConfiguration)
	if len(in.UserPoolTags) == 0 && !p.changed.touch("UserPoolTags") {
		in.UserPoolTags = nil
	}
	if len(in.AcrConfiguration) == 0 && !p.changed.touch("AcrConfiguration") {
		in.AcrConfiguration = nil
	}
	if p.live.DcrConfiguration != nil || in.DcrConfiguration != nil {
		in.DcrConfiguration = copyOf(in.DcrConfiguration)
		in.DcrConfiguration.EnableStatus = registration(p.want)
	}
	if addOns := in.UserPoolAddOns; addOns != nil && addOns.AdvancedSecurityMode == "" {
		in.UserPoolAddOns = copyOf(addOns)
		in.UserPoolAddOns.AdvancedSecurityMode = types.AdvancedSecurityModeTypeOff
	}
	if in.DeviceConfiguration != nil && isZero(in.DeviceConfiguration) {
		// Two false flags mean "always remember". The SDK would send {}, which may mean "off".
		p.pinFalse("DeviceConfiguration.ChallengeRequiredOnNewDevice")
		p.pinFalse("DeviceConfiguration.DeviceOnlyRememberedOnUserPrompt")
	}
	return in
}

// acceptPoolDefaults accepts what AWS fills in where the pool had nothing and the edit said nothing.
func acceptPoolDefaults(_ *poolPlan, want, got *poolInput) {
	want.UserPoolTier = cmp.Or(want.UserPoolTier, got.UserPoolTier)
	want.AccountRecoverySetting = cmp.Or(want.AccountRecoverySetting, got.AccountRecoverySetting)
	want.SmsConfiguration = withSNSRegion(want.SmsConfiguration, got.SmsConfiguration)
}
