package cognito

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
)

const (
	minPasswordLength = 6
	maxPasswordLength = 99

	needsCode = "must hold the placeholder {####}"
)

var linkPlaceholder = regexp.MustCompile(`(?s)\{##.*##\}`)

func checkPool(p *poolPlan) error {
	open := !valueOf(p.want.AdminCreateUserConfig).AllowAdminCreateUserOnly
	if open && p.changed.touch("AdminCreateUserConfig.AllowAdminCreateUserOnly") {
		p.warn("self sign-up opens: anyone with an app client's ID can make a user")
	}
	return p.enforce(slices.Concat(
		nameRules(p, "PoolName", p.want.PoolName, maxShortName),
		openingRules(p), poolRules(p), messageRules(p.want), tierRules(p),
	))
}

// openingRules refuse an omission that opens the pool to strangers.
func openingRules(p *poolPlan) []rule {
	dcr := p.want.DcrConfiguration
	return []rule{
		{
			p.action == updates && p.want.AdminCreateUserConfig == nil, "AdminCreateUserConfig.AllowAdminCreateUserOnly",
			"emptying AdminCreateUserConfig opens self sign-up; if that is meant, keep the block and set this to false",
		},
		{
			dcr != nil && dcr.EnableStatus == "", "DcrConfiguration.EnableStatus",
			"an empty status turns dynamic client registration on; set Enabled or Disabled",
		},
	}
}

func poolRules(p *poolPlan) []rule {
	in := p.want
	sms, triggers, key := valueOf(in.SmsConfiguration), valueOf(in.LambdaConfig), valueOf(in.KeyConfiguration)
	canText := sms.SnsCallerArn != nil || sms.EumsSms != nil || triggers.CustomSMSSender != nil
	notVerified := func(attribute types.VerifiedAttributeType) bool {
		return !slices.Contains(in.AutoVerifiedAttributes, attribute)
	}
	verifiedFirst := valueOf(in.UserAttributeUpdateSettings).AttributesRequireVerificationBeforeUpdate
	ownedByAWS := key.KeyType == "" || key.KeyType == types.EncryptionKeyTypeAwsOwnedKey
	return []rule{
		{
			slices.ContainsFunc(verifiedFirst, notVerified),
			"AutoVerifiedAttributes UserAttributeUpdateSettings",
			"must hold every attribute of UserAttributeUpdateSettings.AttributesRequireVerificationBeforeUpdate",
		},
		{
			!canText && !notVerified(types.VerifiedAttributeTypePhoneNumber),
			"SmsConfiguration AutoVerifiedAttributes", "is needed while AutoVerifiedAttributes has phone_number",
		},
		{sms.SnsCallerArn != nil && sms.EumsSms != nil, "SmsConfiguration", "takes SnsCallerArn or EumsSms, not both"},
		{
			p.action == creates && !mfaOff(in.MfaConfiguration) && sms.SnsCallerArn == nil && sms.EumsSms == nil,
			"MfaConfiguration", "AWS creates a pool with no other factor than SMS; first ApplyUserPool with MFA off, " +
				"then turn on MFA with TOTP or email by UpdateMFAConfig, before the pool has an app client",
		},
		{
			!canText && slices.Contains(firstFactors(in), types.AuthFactorTypeSmsOtp),
			firstFactorsPath + " SmsConfiguration", "SMS_OTP needs an SmsConfiguration",
		},
		{
			!canText && mfaOff(p.live.MfaConfiguration) && !mfaOff(in.MfaConfiguration),
			"MfaConfiguration",
			"needs a factor, and the pool has no SmsConfiguration; " +
				"turn MFA on together with TOTP or email by UpdateMFAConfig",
		},
		{
			outside(valueOf(valueOf(in.Policies).PasswordPolicy).MinimumLength, minPasswordLength, maxPasswordLength),
			"Policies.PasswordPolicy.MinimumLength", "must be from 6 to 99",
		},
		{
			key.KmsKeyArn != nil && ownedByAWS,
			"KeyConfiguration", "has a KmsKeyArn, so its KeyType must be CUSTOMER_MANAGED_KEY",
		},
	}
}

func messageRules(in *poolInput) []rule {
	template := valueOf(in.VerificationMessageTemplate)
	return []rule{
		{lacksCode(template.EmailMessage), "VerificationMessageTemplate.EmailMessage", needsCode},
		{lacksCode(template.SmsMessage), "VerificationMessageTemplate.SmsMessage", needsCode},
		{lacksCode(in.SmsAuthenticationMessage), "SmsAuthenticationMessage", needsCode},
		{
			template.EmailMessageByLink != nil && !linkPlaceholder.MatchString(*template.EmailMessageByLink),
			"VerificationMessageTemplate.EmailMessageByLink", "must hold the link's text, as in {##Verify##}",
		},
	}
}

func lacksCode(message *string) bool { return message != nil && !strings.Contains(*message, "{####}") }

func tierRules(p *poolPlan) []rule {
	in := p.want
	lite := in.UserPoolTier == types.UserPoolTierTypeLite
	belowPlus := lite || in.UserPoolTier == types.UserPoolTierTypeEssentials
	protected := func(in *poolInput) bool {
		mode := valueOf(in.UserPoolAddOns).AdvancedSecurityMode
		return mode != "" && mode != types.AdvancedSecurityModeTypeOff
	}
	return []rule{
		{
			// An old Lite pool that has threat protection may keep it, in either mode.
			belowPlus && protected(in) && (!protected(p.live) || p.live.UserPoolTier != in.UserPoolTier),
			"UserPoolAddOns UserPoolTier", "threat protection needs the UserPoolTier PLUS",
		},
		{
			lite && len(customLevels(in.AcrConfiguration)) > 0,
			"AcrConfiguration UserPoolTier", "custom level names need the UserPoolTier ESSENTIALS or PLUS",
		},
		{
			lite && registration(in) == types.StatusTypeEnabled,
			"DcrConfiguration UserPoolTier", "dynamic client registration needs the UserPoolTier ESSENTIALS or PLUS",
		},
	}
}
