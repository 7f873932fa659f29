package cognito

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// While MFA is required, AWS lets users begin to sign in only with a password, or with a passkey that counts as two
// factors. That rule spans the pool's settings and its MFA configuration, so an edit of either may need to read the
// other.

const (
	firstFactorsPath    = "Policies.SignInPolicy.AllowedFirstAuthFactors"
	webAuthnFactorsPath = "WebAuthnConfiguration.FactorConfiguration"

	twoFactors = types.WebAuthnFactorConfigurationTypeMultiFactorWithUserVerification
)

func firstFactors(in *poolInput) []types.AuthFactorType {
	return valueOf(valueOf(in.Policies).SignInPolicy).AllowedFirstAuthFactors
}

func passkeysAreTwoFactors(in *mfaInput) bool {
	return valueOf(in.WebAuthnConfiguration).FactorConfiguration == twoFactors
}

// checkRequiredMFA refuses first factors that AWS does not allow while MFA is required. The error names field.
// With a nil config, passkeys are not judged.
func checkRequiredMFA(field string, factors []types.AuthFactorType, config *mfaInput) error {
	for _, factor := range factors {
		switch {
		case factor == types.AuthFactorTypeEmailOtp || factor == types.AuthFactorTypeSmsOtp:
			return ident.Refuse(field, "MFA cannot be ON while the pool's AllowedFirstAuthFactors has %s; "+
				"remove that factor, or make MFA OPTIONAL", factor)
		case factor == types.AuthFactorTypeWebAuthn && config != nil && !passkeysAreTwoFactors(config):
			return ident.Refuse(field, "MFA can be ON beside the first factor WEB_AUTHN only if %s is %s; "+
				"set that first, by UpdateMFAConfig", webAuthnFactorsPath, twoFactors)
		}
	}
	return nil
}

func inspectMFAFactors(ctx context.Context, c *call, p *mfaPlan) error {
	if p.want.MfaConfiguration != types.UserPoolMfaTypeOn || !p.changed.touch("MfaConfiguration", webAuthnFactorsPath) {
		return nil
	}
	pool, err := poolKind().at(c, "").readFresh(ctx)
	if err != nil {
		return c.warnIfDenied(err, "DescribeUserPool")
	}
	return checkRequiredMFA("MfaConfiguration", firstFactors(pool.live), p.want)
}

func inspectPoolFactors(ctx context.Context, c *call, p *poolPlan) error {
	if p.want.MfaConfiguration != types.UserPoolMfaTypeOn || !p.changed.touch("MfaConfiguration", firstFactorsPath) {
		return nil
	}
	field, factors := firstFactorsPath, firstFactors(p.want)
	if !p.changed.touch(firstFactorsPath) {
		field = "MfaConfiguration"
	}
	if p.action == creates {
		return checkRequiredMFA(field, factors, &mfaInput{})
	}
	err := checkRequiredMFA(field, factors, nil)
	if err != nil || !slices.Contains(factors, types.AuthFactorTypeWebAuthn) {
		return err
	}
	config, err := mfaKind().at(c, "").readFresh(ctx)
	if err != nil {
		return c.warnIfDenied(err, "GetUserPoolMfaConfig")
	}
	return checkRequiredMFA(field, factors, config.live)
}

// warnIfDenied leaves the rule to AWS, for a caller who may not make the read that it needs.
func (c *call) warnIfDenied(err error, action string) error {
	if !isDenied(err) {
		return err
	}
	c.warn("whether the pool's first factors allow required MFA was not checked; " +
		"allow cognito-idp:" + action + " to check it")
	return nil
}
