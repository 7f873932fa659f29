package cognito

import (
	"cmp"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
)

// sharedSettings are those that both UpdateUserPool and SetUserPoolMfaConfig write, as text: the MFA mode, the SMS
// message, the SMS settings and their SNS region. One that a description does not show is "".
type sharedSettings [4]string

func (s sharedSettings) contradict(other sharedSettings) bool {
	for i := range s {
		if s[i] != "" && other[i] != "" && s[i] != other[i] {
			return true
		}
	}
	return false
}

func sharedOfPool(in *poolInput) sharedSettings {
	const none = "none"
	return sharedSettings{
		string(cmp.Or(in.MfaConfiguration, types.UserPoolMfaTypeOff)),
		cmp.Or(valueOf(in.SmsAuthenticationMessage), none), cmp.Or(smsText(in.SmsConfiguration, in.UserPoolId), none),
		valueOf(valueOf(in.SmsConfiguration).SnsRegion),
	}
}

func sharedOfMFA(in *mfaInput) sharedSettings {
	sms := valueOf(in.SmsMfaConfiguration)
	return sharedSettings{
		string(cmp.Or(in.MfaConfiguration, types.UserPoolMfaTypeOff)),
		valueOf(sms.SmsAuthenticationMessage), smsText(sms.SmsConfiguration, in.UserPoolId),
		valueOf(valueOf(sms.SmsConfiguration).SnsRegion),
	}
}

func smsText(sms *types.SmsConfigurationType, poolID *string) string {
	if sms == nil || isZero(sms) {
		return ""
	}
	sms = copyOf(sms)
	sms.SnsRegion = nil
	text, _ := json.Marshal(smsMeaning(sms, regionOf(valueOf(poolID)))) // It holds only strings.
	return string(text)
}
