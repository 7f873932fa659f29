package cognitotest

import (
	"cmp"
	"slices"
)

//nolint:gosec // Members' names, not credentials.
const (
	needsSMS       = "SMS configuration is required when phone_number is selected for auto verification"
	noCodesWithMFA = "Only PASSWORD and WEB_AUTHN (if configured) can be enabled as an auth factor if MFA is enabled"
	smsFactor      = "SmsMfaConfiguration"
	totpFactor     = "SoftwareTokenMfaConfiguration"
	emailFactor    = "EmailMfaConfiguration"
	passkeyFactor  = "WebAuthnConfiguration.FactorConfiguration"
)

// The pool's description and its MFA settings share these members.
var smsMembers = []string{"SmsAuthenticationMessage", "SmsConfiguration"}

func hasFactor(config object) bool {
	return has(config, smsFactor) || has(config, emailFactor) || flag(config, totpFactor+".Enabled")
}

func passkeysSuffice(config object) bool {
	return text(config, passkeyFactor) == "MULTI_FACTOR_WITH_USER_VERIFICATION"
}

// signsInWith reports whether any of the factors is allowed as the pool's first.
func signsInWith(pool object, factors ...string) bool {
	allowed := texts(pool, "Policies.SignInPolicy.AllowedFirstAuthFactors")
	return slices.ContainsFunc(allowed, func(factor string) bool { return slices.Contains(factors, factor) })
}

// checkFirstFactors refuses a pool whose first factors come to clash with its MFA or SMS settings.
func (f *Fake) checkFirstFactors(old, pool object) error {
	config := f.latest(key{kind: mfaSettings, poolID: text(pool, "Id")})
	check := func(pool object) error {
		required := text(pool, "MfaConfiguration") == "ON"
		return firstRefusal(
			refusal{required && signsInWith(pool, "EMAIL_OTP", "SMS_OTP"), noCodesWithMFA},
			refusal{
				required && signsInWith(pool, "WEB_AUTHN") && !passkeysSuffice(config),
				"WEB_AUTHN cannot be used as an auth factor when MFA is enabled if not configured for MFA.",
			},
			refusal{
				signsInWith(pool, "SMS_OTP") && !has(pool, "SmsConfiguration"),
				"SMS_OTP can not be configured as AuthFactor as user pool is missing valid SMS configuration",
			},
		)
	}
	if check(old) == nil { // A pool that was seeded with a clash goes on with it.
		return check(pool)
	}
	return nil
}

// splitMFA moves into pool what config shares with it, and returns the rest.
func splitMFA(pool, config object) object {
	config = clone(config)
	pool["MfaConfiguration"] = cmp.Or(text(config, "MfaConfiguration"), "OFF")
	delete(config, "MfaConfiguration")
	delete(config, "UserPoolId")
	for _, name := range smsMembers {
		if value := at(config, smsFactor+"."+name); value != nil {
			pool[name] = value
			put(config, smsFactor+"."+name, nil)
		}
	}
	return config
}

// mfa returns a pool's MFA settings whole, with those that are kept in its description.
func (f *Fake) mfa(poolID string, read view) (object, error) {
	pool, err := f.find(key{kind: pools, poolID: poolID}, read)
	if err != nil {
		return nil, err
	}
	config := clone(read(key{kind: mfaSettings, poolID: poolID}))
	config["MfaConfiguration"] = cmp.Or(text(pool, "MfaConfiguration"), "OFF")
	if config["MfaConfiguration"] == "OFF" {
		delete(config, totpFactor)
		delete(config, emailFactor)
	}
	if has(pool, "SmsConfiguration") && (config["MfaConfiguration"] == "OFF" || !hasFactor(config)) {
		config[smsFactor] = object{}
	}
	if sms := child(config, smsFactor); sms != nil {
		inherit(sms, pool, smsMembers...)
	}
	return config, nil
}

func (f *Fake) getMFA(in object) (object, error) { return f.mfa(text(in, "UserPoolId"), f.visible) }

func (f *Fake) setMFA(in object) (object, error) {
	pool, err := f.find(pools.keyIn(in), f.latest)
	if err != nil {
		return nil, err
	}
	mode := cmp.Or(text(in, "MfaConfiguration"), "OFF")
	err = firstRefusal(
		refusal{
			mode == "OFF" && (has(in, smsFactor) || has(in, totpFactor) || has(in, emailFactor)),
			"Invalid MFA configuration given, can't turn off MFA and configure an MFA together.",
		},
		refusal{
			mode != "OFF" && !hasFactor(in),
			"Invalid MFA Configuration given. SMS MFA, Email MFA, or Software Token MFA must be enabled.",
		},
		refusal{
			has(in, smsFactor) && !has(in, smsFactor+".SmsConfiguration") && !has(pool, "SmsConfiguration"), needsSMS,
		},
		refusal{
			has(in, emailFactor) && text(pool, "EmailConfiguration.EmailSendingAccount") != "DEVELOPER",
			"Cannot set EmailMfaConfiguration when user pool EmailConfiguration contains an EmailSendingAccount of " +
				"COGNITO_DEFAULT",
		},
		refusal{
			f.options.Contrary && mode == "OFF" && slices.Contains(texts(pool, "AutoVerifiedAttributes"), "phone_number"),
			needsSMS,
		},
		refusal{mode == "ON" && signsInWith(pool, "EMAIL_OTP", "SMS_OTP"), noCodesWithMFA},
		refusal{
			mode == "ON" && !passkeysSuffice(in) && signsInWith(pool, "WEB_AUTHN"),
			"Cannot set WebAuthn factor configuration to SINGLE_FACTOR if MFA is required and WebAuthn is an allowed " +
				"first auth factor",
		},
	)
	if err != nil {
		return nil, err
	}
	pool = clone(pool)
	f.save(mfaSettings.keyIn(in), splitMFA(pool, in))
	f.showChoices(pool, pool)
	f.save(pools.keyIn(in), pool)
	return f.mfa(text(in, "UserPoolId"), f.latest)
}
