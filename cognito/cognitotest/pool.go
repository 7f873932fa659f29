package cognitotest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

var (
	fixedInPool = []string{
		"Id", "Name", "AliasAttributes", "Arn", "CustomDomain", "Domain", "EstimatedNumberOfUsers",
		"SchemaAttributes", "Status", "UsernameAttributes", "UsernameConfiguration",
	}
	keptInPool = []string{
		"Policies.PasswordPolicy", "Policies.SignInPolicy", "UserPoolTags", "AccountRecoverySetting", "SmsConfiguration",
		"MfaConfiguration", "UserPoolTier", "IssuerConfiguration", "DeletionProtection", "UserAttributeUpdateSettings",
	}
	poolDefaults = object{
		"AdminCreateUserConfig.AllowAdminCreateUserOnly": false,
		"DeletionProtection":                             "INACTIVE",
		"EmailConfiguration.EmailSendingAccount":         "COGNITO_DEFAULT",
		"IssuerConfiguration.Type":                       "ORIGINAL",
		"KeyConfiguration.KeyType":                       "AWS_OWNED_KEY",
		"LambdaConfig":                                   object{},
		"MfaConfiguration":                               "OFF",
		"Policies.SignInPolicy.AllowedFirstAuthFactors":  []any{"PASSWORD"},
		"VerificationMessageTemplate.DefaultEmailOption": "CONFIRM_WITH_CODE",
	}
	mirroredMessages = map[string]string{
		"EmailVerificationMessage": "VerificationMessageTemplate.EmailMessage",
		"EmailVerificationSubject": "VerificationMessageTemplate.EmailSubject",
		"SmsVerificationMessage":   "VerificationMessageTemplate.SmsMessage",
	}
)

//nolint:gosec // Members' names, not credentials.
const (
	legacyDays    = "AdminCreateUserConfig.UnusedAccountValidityDays"
	temporaryDays = "Policies.PasswordPolicy.TemporaryPasswordValidityDays"
	preToken      = "LambdaConfig.PreTokenGeneration"
	preTokenARN   = "LambdaConfig.PreTokenGenerationConfig.LambdaArn"
	threatMode    = "UserPoolAddOns.AdvancedSecurityMode"
	acrLevels     = 4
)

func (f *Fake) createPool(in object) (object, error) {
	id := fmt.Sprintf("us-east-1_Fake%05d", f.serial)
	fill(in, object{"UserPoolTier": "ESSENTIALS"})
	fixed := object{"Id": id, "Arn": "arn:aws:cognito-idp:us-east-1:123456789012:userpool/" + id}
	return f.write(key{kind: pools, poolID: id}, f.nextPool, fixed, in)
}

func (f *Fake) updatePool(in object) (object, error) {
	_, err := f.updater(pools, f.nextPool)(in)
	return object{}, err
}

func (f *Fake) deletePool(in object) (object, error) {
	pool, err := f.find(pools.keyIn(in), f.latest)
	if err != nil {
		return nil, err
	}
	if text(pool, "DeletionProtection") == "ACTIVE" {
		return nil, refuse("The user pool cannot be deleted because deletion protection is activated.")
	}
	for k := range f.records {
		if k.poolID == text(in, "UserPoolId") {
			f.save(k, nil)
		}
	}
	return object{}, nil
}

func (f *Fake) nextPool(old, pool object) (object, error) {
	if err := f.checkPoolRequest(pool); err != nil {
		return nil, err
	}
	put(pool, "Name", pool["PoolName"])
	delete(pool, "PoolName")
	delete(pool, "UserPoolId")
	inherit(pool, old, fixedInPool...)
	inherit(pool, old, "DcrConfiguration")
	switch {
	case !f.options.ResetEverything:
		inherit(pool, old, keptInPool...)
		if f.options.Contrary {
			inherit(pool, old, "AcrConfiguration")
		}
	case has(old, "UserPoolTier"):
		fill(pool, object{"UserPoolTier": "ESSENTIALS"})
	}
	for tag, value := range child(old, "UserPoolTags") {
		if strings.HasPrefix(tag, "aws:") {
			fill(pool, object{"UserPoolTags": object{}})
			child(pool, "UserPoolTags")[tag] = value
		}
	}
	f.mirrorFields(pool)
	if devices := child(pool, "DeviceConfiguration"); f.options.Contrary && len(devices) == 0 {
		delete(pool, "DeviceConfiguration")
	}
	fillPool(pool)
	return pool, cmp.Or(checkTier(old, pool), f.checkPool(pool))
}

func (f *Fake) checkPoolRequest(in object) error {
	sendsDefaultLevel, sendsReservedTag := false, false
	for level := range child(in, "AcrConfiguration") {
		sendsDefaultLevel = sendsDefaultLevel || text(in, "AcrConfiguration."+level+".AcrValue") == defaultACR(level)
	}
	for tag := range child(in, "UserPoolTags") {
		sendsReservedTag = sendsReservedTag || strings.HasPrefix(tag, "aws:")
	}
	return firstRefusal(
		refusal{
			has(in, legacyDays) && (has(in, temporaryDays) || f.options.Contrary),
			"Please use TemporaryPasswordValidityDays in PasswordPolicy instead of UnusedAccountValidityDays",
		},
		refusal{
			has(in, preToken) && has(in, preTokenARN) && text(in, preToken) != text(in, preTokenARN),
			"Cannot use PreTokenGenerationLambda and PreTokenGeneration with different Lambda function ARN's",
		},
		refusal{has(in, "SmsConfiguration.SnsCallerArn") && has(in, "SmsConfiguration.EumsSms"), "SnsCallerArn and EumsSms cannot be used together."},
		refusal{f.options.Contrary && sendsDefaultLevel, "A default ACR name cannot be set."},
		refusal{f.options.Contrary && sendsReservedTag, "Tag keys that start with aws: are reserved."},
	)
}

func defaultACR(level string) string { return "urn:cognito:loa:" + strings.TrimPrefix(level, "Level") }

func (f *Fake) mirrorFields(pool object) {
	mirror := func(winner, loser string) {
		value := cmp.Or(at(pool, winner), at(pool, loser))
		put(pool, winner, value)
		put(pool, loser, value)
	}
	for legacy, template := range mirroredMessages {
		if f.options.Contrary {
			mirror(legacy, template)
		} else {
			mirror(template, legacy)
		}
	}
	if mirror(preTokenARN, preToken); has(pool, preToken) {
		fill(pool, object{"LambdaConfig.PreTokenGenerationConfig.LambdaVersion": "V1_0"})
	}
}

// fillPool adds what AWS describes when nothing was sent for it.
func fillPool(pool object) {
	dropEmpty(pool)
	fill(pool, poolDefaults)
	strict := !has(pool, "Policies.PasswordPolicy")
	for _, class := range []string{"Lowercase", "Uppercase", "Numbers", "Symbols"} {
		fill(pool, object{"Policies.PasswordPolicy.Require" + class: strict})
	}
	fill(pool, object{"Policies.PasswordPolicy.MinimumLength": 8.0})
	days := cmp.Or(number(pool, legacyDays), number(pool, temporaryDays), 7)
	put(pool, legacyDays, days)
	put(pool, temporaryDays, days)
	for i := range acrLevels {
		level := fmt.Sprint("Level", i+1)
		fill(pool, object{"AcrConfiguration." + level + ".AcrValue": defaultACR(level)})
	}
	if devices := child(pool, "DeviceConfiguration"); devices != nil {
		fill(devices, object{"ChallengeRequiredOnNewDevice": false, "DeviceOnlyRememberedOnUserPrompt": false})
	}
	if dcr := child(pool, "DcrConfiguration"); dcr != nil {
		fill(dcr, object{"EnableStatus": "Enabled"})
	}
	fillSMS(pool)
}

func fillSMS(pool object) {
	if len(child(pool, "SmsConfiguration")) == 0 {
		delete(pool, "SmsConfiguration")
	} else if has(pool, "SmsConfiguration.SnsCallerArn") {
		region, _, _ := strings.Cut(text(pool, "Id"), "_")
		fill(pool, object{"SmsConfiguration.SnsRegion": region})
	}
}

func checkTier(old, pool object) error {
	protected := func(pool object) bool { return cmp.Or(text(pool, threatMode), "OFF") != "OFF" }
	tier := text(pool, "UserPoolTier")
	grandfathered := protected(old) && tier == text(old, "UserPoolTier")
	if protected(pool) && (tier == "LITE" || tier == "ESSENTIALS") && !grandfathered {
		return wire.Errorf("FeatureUnavailableInTierException", "The following features need to be disabled for the %s pricing tier configured: Threat Protection", tier)
	}
	return nil
}

func (f *Fake) checkPool(pool object) error {
	verified, link := texts(pool, "AutoVerifiedAttributes"), text(pool, "VerificationMessageTemplate.EmailMessageByLink")
	unverified := func(attribute string) bool { return !slices.Contains(verified, attribute) }
	return firstRefusal(
		refusal{
			slices.ContainsFunc(texts(pool, "UserAttributeUpdateSettings.AttributesRequireVerificationBeforeUpdate"), unverified),
			"All attributes in AttributesRequireVerificationBeforeUpdate must exist in AutoVerifiedAttributes",
		},
		refusal{!unverified("phone_number") && !has(pool, "SmsConfiguration"), needsSMS},
		refusal{
			text(pool, "MfaConfiguration") != "OFF" && !has(pool, "SmsConfiguration") && !hasFactor(f.latest(key{kind: mfaSettings, poolID: text(pool, "Id")})),
			"SMS configuration and Auto verification for phone_number are required when MFA is required/optional",
		},
		refusal{link != "" && !strings.Contains(link, "{##"), "The message is invalid."},
	)
}
