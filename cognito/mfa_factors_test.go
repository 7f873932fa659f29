package cognito_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
)

var requireMFA = onMFA(func(in *mfaInput) { in.MfaConfiguration = types.UserPoolMfaTypeOn })

func addFirstFactor(factor types.AuthFactorType) action {
	return onPool(func(in *poolInput) {
		in.Policies.SignInPolicy.AllowedFirstAuthFactors = append(in.Policies.SignInPolicy.AllowedFirstAuthFactors,
			factor)
	})
}

// Reported in https://github.com/go-to-k/cdkd/issues/1975.
func TestRequiredMFA_IsRefusedBesideAOneTimeCodeInEitherOrder(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.must(addFirstFactor("EMAIL_OTP"))
		w.refuses(requireMFA, "MfaConfiguration", "EMAIL_OTP")
		w.refuses(onPool(func(in *poolInput) { in.MfaConfiguration = "ON" }), "MfaConfiguration", "EMAIL_OTP")
	})
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.must(requireMFA)
		w.refuses(addFirstFactor("SMS_OTP"), "Policies.SignInPolicy.AllowedFirstAuthFactors", "SMS_OTP")
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/50110.
func TestRequiredMFA_TakesPasskeysOnceTheyCountAsTwoFactors(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.must(requireMFA)
		w.refuses(addFirstFactor("WEB_AUTHN"), "Policies.SignInPolicy.AllowedFirstAuthFactors", "FactorConfiguration")

		w.must(onMFA(func(in *mfaInput) {
			in.WebAuthnConfiguration.FactorConfiguration = "MULTI_FACTOR_WITH_USER_VERIFICATION"
		}))
		w.must(addFirstFactor("WEB_AUTHN"))
		assert.Equal(t, []string{"EmailMfaConfiguration.Subject = Sign in1"},
			w.moves(appendMark("SetUserPoolMfaConfig", "1")))
		w.refuses(onMFA(func(in *mfaInput) { in.WebAuthnConfiguration = nil }), "MfaConfiguration", "FactorConfiguration")
	})
}

func TestRequiredMFA_IsLeftToAWSIfThePoolMayNotBeRead(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(
			awstest.Fault{Operation: "DescribeUserPool", Times: awstest.Always, Code: "AccessDeniedException"},
			awstest.Fault{Operation: "SetUserPoolMfaConfig", Code: "ConcurrentModificationException"},
		)
		warnings := w.must(requireMFA).Warnings
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], "cognito-idp:DescribeUserPool")
	})
}
