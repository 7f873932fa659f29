package cognito

import (
	"cmp"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
)

var mfaSchema = &fielddiff.Schema[mfaInput]{
	Defaults: mfaInput{
		MfaConfiguration:              types.UserPoolMfaTypeOff,
		SoftwareTokenMfaConfiguration: &types.SoftwareTokenMfaConfigType{},
		WebAuthnConfiguration: &types.WebAuthnConfigurationType{
			FactorConfiguration: types.WebAuthnFactorConfigurationTypeSingleFactor,
			UserVerification:    types.UserVerificationTypePreferred,
		},
	},
	Switches: []string{"EmailMfaConfiguration", "SmsMfaConfiguration"},
	Ignored:  []string{"UserPoolId"},
}

func mfaOff(mode types.UserPoolMfaType) bool { return mode == "" || mode == types.UserPoolMfaTypeOff }

func diffMFA(_ *mfaState, before, after *mfaInput) differences {
	region := regionOf(cmp.Or(valueOf(before.UserPoolId), valueOf(after.UserPoolId)))
	meaning := func(in *mfaInput) *mfaInput {
		in = withoutIdleFactors(in)
		if in.SmsMfaConfiguration != nil {
			in.SmsMfaConfiguration = copyOf(in.SmsMfaConfiguration)
			in.SmsMfaConfiguration.SmsConfiguration = smsMeaning(in.SmsMfaConfiguration.SmsConfiguration, region)
		}
		return in
	}
	before, after = meaning(before), meaning(after)
	keepSNSRegion(after, before)
	return mfaSchema.Compare(before, after)
}

// keepSNSRegion is withSNSRegion for the SMS settings inside in.
func keepSNSRegion(in, other *mfaInput) {
	if in.SmsMfaConfiguration != nil {
		sms := copyOf(in.SmsMfaConfiguration)
		sms.SmsConfiguration = withSNSRegion(sms.SmsConfiguration, valueOf(other.SmsMfaConfiguration).SmsConfiguration)
		in.SmsMfaConfiguration = sms
	}
}

// withoutIdleFactors drops the blocks that AWS refuses beside OFF, even disabled.
func withoutIdleFactors(in *mfaInput) *mfaInput {
	in = copyOf(in)
	if mfaOff(in.MfaConfiguration) {
		in.SmsMfaConfiguration, in.SoftwareTokenMfaConfiguration, in.EmailMfaConfiguration = nil, nil, nil
	}
	return in
}

// normalizeMFA refuses a factor that the edit sets while MFA is off, since dropping it would ignore the edit.
func normalizeMFA(p *mfaPlan) error {
	keepSNSRegion(p.want, p.live)
	const off = "cannot be set while MfaConfiguration is OFF"
	switch live, want := p.live, p.want; {
	case !mfaOff(want.MfaConfiguration):
	case configured(live.SmsMfaConfiguration, want.SmsMfaConfiguration):
		return ident.Refuse("SmsMfaConfiguration", off+"; change the pool's SMS settings by UpdateUserPool")
	case valueOf(want.SoftwareTokenMfaConfiguration).Enabled && !valueOf(live.SoftwareTokenMfaConfiguration).Enabled:
		return ident.Refuse("SoftwareTokenMfaConfiguration", off)
	case configured(live.EmailMfaConfiguration, want.EmailMfaConfiguration):
		return ident.Refuse("EmailMfaConfiguration", off)
	}
	return nil
}

// configured reports whether an edit adds a block, or changes one without emptying it.
func configured[T any](was, is *T) bool {
	return is != nil && (was == nil || !isZero(is) && !reflect.DeepEqual(was, is))
}

func checkMFA(p *mfaPlan) error {
	in := p.want
	turnsOn := mfaOff(p.live.MfaConfiguration) && !mfaOff(in.MfaConfiguration)
	if turnsOn && p.live.SmsMfaConfiguration != nil && in.SmsMfaConfiguration != nil {
		p.warn("SMS becomes a factor, since the pool has SMS settings; set SmsMfaConfiguration to nil if it should not")
	}
	sms, email := valueOf(in.SmsMfaConfiguration), valueOf(in.EmailMfaConfiguration)
	hasFactor := in.SmsMfaConfiguration != nil || in.EmailMfaConfiguration != nil ||
		valueOf(in.SoftwareTokenMfaConfiguration).Enabled || passkeysAreTwoFactors(in)
	return p.enforce([]rule{
		{
			!mfaOff(in.MfaConfiguration) && !hasFactor,
			"MfaConfiguration SmsMfaConfiguration SoftwareTokenMfaConfiguration EmailMfaConfiguration",
			"ON and OPTIONAL need SmsMfaConfiguration, EmailMfaConfiguration or an enabled SoftwareTokenMfaConfiguration",
		},
		{lacksCode(sms.SmsAuthenticationMessage), "SmsMfaConfiguration.SmsAuthenticationMessage", needsCode},
		{lacksCode(email.Message), "EmailMfaConfiguration.Message", needsCode},
		{
			valueOf(sms.SmsConfiguration).SnsCallerArn != nil && valueOf(sms.SmsConfiguration).EumsSms != nil,
			"SmsMfaConfiguration.SmsConfiguration", "takes SnsCallerArn or EumsSms, not both",
		},
	})
}

func mfaRequest(p *mfaPlan) *mfaInput { return withoutIdleFactors(p.want) }

// acceptMFADefaults accepts what AWS fills into a factor that the edit turns on: the pool's SMS settings, or a default
// text.
func acceptMFADefaults(p *mfaPlan, want, got *mfaInput) {
	if p.live.SmsMfaConfiguration == nil && want.SmsMfaConfiguration != nil {
		sms, filled := copyOf(want.SmsMfaConfiguration), valueOf(got.SmsMfaConfiguration)
		sms.SmsAuthenticationMessage = cmp.Or(sms.SmsAuthenticationMessage, filled.SmsAuthenticationMessage)
		sms.SmsConfiguration = cmp.Or(sms.SmsConfiguration, filled.SmsConfiguration)
		want.SmsMfaConfiguration = sms
	}
	keepSNSRegion(want, got)
	if p.live.EmailMfaConfiguration == nil && want.EmailMfaConfiguration != nil {
		email, filled := copyOf(want.EmailMfaConfiguration), valueOf(got.EmailMfaConfiguration)
		email.Message, email.Subject = cmp.Or(email.Message, filled.Message), cmp.Or(email.Subject, filled.Subject)
		want.EmailMfaConfiguration = email
	}
}
