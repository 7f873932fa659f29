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

// defaultRecovery is what a new pool gets. Pools of 2019 and before show no recovery setting.
var defaultRecovery = object{"AccountRecoverySetting.RecoveryMechanisms": []any{
	object{"Name": "verified_email", "Priority": 1.0},
	object{"Name": "verified_phone_number", "Priority": 2.0},
}}

// createPool makes a pool whether or not another has the name.
func (f *Fake) createPool(in object) (object, error) {
	schema, err := f.newSchema(objects(in, "Schema"))
	err = cmp.Or(err, f.checkQuota(pools, ""), firstRefusal(refusal{
		len(texts(in, "AliasAttributes")) > 0 && len(texts(in, "UsernameAttributes")) > 0,
		"Only one of the aliasAttributes or usernameAttributes can be set in a User pool.",
	}))
	if err != nil {
		return nil, err
	}
	delete(in, "Schema")
	fill(in, defaultRecovery)
	fill(in, object{"UserPoolTier": "ESSENTIALS"})
	id := fmt.Sprintf("%s_Fake%05d", f.region, f.serial)
	fixed := object{
		"Id":                     id,
		"Arn":                    "arn:aws:cognito-idp:" + f.region + ":" + accountID + ":userpool/" + id,
		"SchemaAttributes":       schema,
		"EstimatedNumberOfUsers": 0.0,
	}
	return f.write(key{kind: pools, poolID: id}, f.nextPool, fixed, in)
}

func (f *Fake) updatePool(in object) (object, error) {
	_, err := f.updater(pools, f.nextPool)(in)
	return object{}, err
}

// deletePool asks no question about users, who go with the pool.
func (f *Fake) deletePool(in object) (object, error) {
	pool, err := f.find(pools.keyIn(in), f.latest)
	if err != nil {
		return nil, err
	}
	err = firstRefusal(
		refusal{
			text(pool, "DeletionProtection") == "ACTIVE",
			"The user pool cannot be deleted because deletion protection is activated. " +
				"Deletion protection must be inactivated first.",
		},
		refusal{
			has(pool, prefixDomain) || has(pool, customDomain),
			"User pool cannot be deleted. It has a domain configured that should be deleted first.",
		},
	)
	if err != nil {
		return nil, err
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
	if has(old, "AccountRecoverySetting") {
		fill(pool, defaultRecovery)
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
	f.showChoices(old, pool)
	return pool, cmp.Or(f.checkTier(old, pool), f.checkPool(pool), f.checkFirstFactors(old, pool))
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
		badName(in, "PoolName", namePattern, 128),
		refusal{
			has(in, legacyDays) && (has(in, temporaryDays) || f.options.Contrary),
			"Please use TemporaryPasswordValidityDays in PasswordPolicy instead of UnusedAccountValidityDays",
		},
		refusal{
			has(in, preToken) && has(in, preTokenARN) && text(in, preToken) != text(in, preTokenARN),
			"Cannot use PreTokenGenerationLambda and PreTokenGeneration with different Lambda function ARN's",
		},
		refusal{
			has(in, "SmsConfiguration.SnsCallerArn") && has(in, "SmsConfiguration.EumsSms"),
			"SnsCallerArn and EumsSms cannot be used together.",
		},
		refusal{f.options.Contrary && sendsDefaultLevel, "A default ACR name cannot be set."},
		refusal{f.options.Contrary && sendsReservedTag, "Tag keys that start with aws: are reserved."},
	)
}

func defaultACR(level string) string { return "urn:cognito:loa:" + strings.TrimPrefix(level, "Level") }

// mirrorFields gives one value to each pair of fields that AWS keeps equal.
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
	if len(child(pool, "SmsConfiguration")) == 0 {
		delete(pool, "SmsConfiguration")
	}
}

// showChoices adds the values that AWS picks when the caller gives none. Whether it shows them is not known.
func (f *Fake) showChoices(old, pool object) {
	if f.options.Contrary {
		return
	}
	if has(pool, "SmsConfiguration.SnsCallerArn") {
		region, _, _ := strings.Cut(text(pool, "Id"), "_")
		if region == "ap-northeast-2" { // Seoul must send its messages through Tokyo.
			region = "ap-northeast-1"
		}
		fill(pool, object{"SmsConfiguration.SnsRegion": region})
	}
	// An old pool shows no CustomAuthMode, and goes on without one until its add-ons change.
	if hasThreatProtection(pool) && encode(pool["UserPoolAddOns"]) != encode(old["UserPoolAddOns"]) {
		fill(pool, object{"UserPoolAddOns.AdvancedSecurityAdditionalFlows.CustomAuthMode": "AUDIT"})
	}
}

func hasThreatProtection(pool object) bool { return cmp.Or(text(pool, threatMode), "OFF") != "OFF" }

func notInTier(tier, feature string) error {
	return wire.Errorf("FeatureUnavailableInTierException",
		"The following features need to be disabled for the %s pricing tier configured: %s", tier, feature)
}

// checkTier refuses a feature that the pool's tier lacks. An old pool keeps one that it has already.
func (f *Fake) checkTier(old, pool object) error {
	tier := text(pool, "UserPoolTier")
	moves := tier != text(old, "UserPoolTier")
	if hasThreatProtection(pool) && (tier == "LITE" || tier == "ESSENTIALS") && (moves || !hasThreatProtection(old)) {
		return notInTier(tier, "Threat Protection")
	}
	if tier != "LITE" || !moves {
		return nil
	}
	for _, k := range f.keys(clients, text(pool, "Id"), f.latest) {
		if rotates(f.latest(k)) {
			return notInTier(tier, rotationFeature)
		}
	}
	return nil
}

// checkAboveLite refuses a feature, if it is being turned on, in a pool on the Lite plan.
func (f *Fake) checkAboveLite(poolID, feature string, turnedOn bool) error {
	if turnedOn && text(f.latest(key{kind: pools, poolID: poolID}), "UserPoolTier") == "LITE" {
		return notInTier("LITE", feature)
	}
	return nil
}

func (f *Fake) checkPool(pool object) error {
	verified := texts(pool, "AutoVerifiedAttributes")
	verifiedFirst := texts(pool, "UserAttributeUpdateSettings.AttributesRequireVerificationBeforeUpdate")
	link := text(pool, "VerificationMessageTemplate.EmailMessageByLink")
	config := f.latest(key{kind: mfaSettings, poolID: text(pool, "Id")})
	unverified := func(attribute string) bool { return !slices.Contains(verified, attribute) }
	return firstRefusal(
		refusal{
			slices.ContainsFunc(verifiedFirst, unverified),
			"All attributes in AttributesRequireVerificationBeforeUpdate must exist in AutoVerifiedAttributes",
		},
		refusal{!unverified("phone_number") && !has(pool, "SmsConfiguration"), needsSMS},
		refusal{
			text(pool, "MfaConfiguration") != "OFF" && !has(pool, "SmsConfiguration") && !hasFactor(config),
			"SMS configuration and Auto verification for phone_number are required when MFA is required/optional",
		},
		refusal{link != "" && !strings.Contains(link, "{##"), "The message is invalid."},
	)
}
