package cognito

import (
	"cmp"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
)

// sharedSettings are the three that both UpdateUserPool and SetUserPoolMfaConfig
// write, as text. One that a description does not show is "".
type sharedSettings [3]string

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
	}
}

func sharedOfMFA(in *mfaInput) sharedSettings {
	sms := valueOf(in.SmsMfaConfiguration)
	return sharedSettings{
		string(cmp.Or(in.MfaConfiguration, types.UserPoolMfaTypeOff)),
		valueOf(sms.SmsAuthenticationMessage), smsText(sms.SmsConfiguration, in.UserPoolId),
	}
}

func smsText(sms *types.SmsConfigurationType, poolID *string) string {
	if sms == nil || isZero(sms) {
		return ""
	}
	text, _ := json.Marshal(smsMeaning(sms, regionOf(valueOf(poolID)))) // It holds only strings.
	return string(text)
}
