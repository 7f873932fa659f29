package cognito

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/retry"
)

const (
	codeSMSRoleTrust  = "InvalidSmsRoleTrustRelationshipException"
	codeSMSRoleAccess = "InvalidSmsRoleAccessPolicyException"
)

// boundSMSRoleErrors returns an explain hook that ends the retries on the SMS role once it can no longer be merely new.
func boundSMSRoleErrors[S, I any]() func(context.Context, *call, *plan[S, I], error) error {
	var (
		refusals int
		since    time.Time
	)
	return func(_ context.Context, c *call, _ *plan[S, I], err error) error {
		if code := retry.Code(err); code != codeSMSRoleTrust && code != codeSMSRoleAccess {
			return err
		}
		if refusals++; refusals == 1 {
			since = time.Now()
		}
		if time.Since(since) < c.iamTimeout {
			return err
		}
		err = fmt.Errorf("%w; AWS checks the SMS role on every write, whatever was edited", err)
		return &retry.ExhaustedError{Attempts: refusals, Elapsed: time.Since(since), Err: err}
	}
}

// withSNSRegion returns sms with the region of other, if it has a role and names no region itself.
// AWS's choice is not always the pool's own region, so settings that name none accept any.
func withSNSRegion(sms, other *types.SmsConfigurationType) *types.SmsConfigurationType {
	if valueOf(valueOf(sms).SnsCallerArn) == "" || valueOf(sms.SnsRegion) != "" {
		return sms
	}
	sms = copyOf(sms)
	sms.SnsRegion = valueOf(other).SnsRegion
	return sms
}

// smsMeaning writes out the region of End User Messaging, which AWS takes from the pool.
func smsMeaning(sms *types.SmsConfigurationType, region string) *types.SmsConfigurationType {
	if valueOf(sms).EumsSms == nil || valueOf(sms.EumsSms.Region) != "" {
		return sms
	}
	sms = copyOf(sms)
	sms.EumsSms = copyOf(sms.EumsSms)
	sms.EumsSms.Region = &region
	return sms
}
