package ssoadmin_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin"
)

// refusedOffline shows that AWS refuses policy with awsSays, and that we do first, with weSay.
func refusedOffline(t *testing.T, policy, awsSays, weSay string) {
	t.Helper()
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		assert.ErrorContains(t, w.plainPut(arn, policy), awsSays)
		w.ClearCalls()
		_, err := w.put(arn, policy)
		assert.Contains(t, requireInvalid(t, err).Error(), weSay)
		assert.Empty(t, w.Calls())
		_, offline := ssoadmin.CheckInlinePolicy(policy)
		assert.EqualError(t, err, "ssoadmin: "+offline.Error())
	})
}

func withSid(sid string) string {
	return strings.Replace(readLogs, `"Effect"`, `"Sid":"`+sid+`","Effect"`, 1)
}

// policyOfSize returns a valid policy of n bytes, with no whitespace.
func policyOfSize(n int) string { return withSid(strings.Repeat("a", n-len(withSid("")))) }

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/20767
func TestABadSidIsNamedBeforeAnyRequest(t *testing.T) {
	refusedOffline(t, withSid("read-logs"), "Invalid PermissionsPolicy Document", "Statement[0].Sid")
}

// Reported in https://github.com/aws-cloudformation/cloudformation-coverage-roadmap/issues/1986
func TestAnEchoedPolicyIsShortenedAndTheCauseComesFirst(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn, policy := w.seed(fakeSet{}), withSid("-"+strings.Repeat("a", 5000))
		assert.Greater(t, len(w.plainPut(arn, policy).Error()), 5000)

		_, err := w.client.PutInlinePolicyAndProvision(t.Context(), &ssoadmin.PutInlinePolicyInput{PermissionSetARN: arn, Policy: policy, SkipPolicyCheck: true})
		require.Error(t, err)
		assert.Less(t, len(err.Error()), 1024)
		assert.Contains(t, err.Error()[:150], "ValidationException: Invalid PermissionsPolicy Document")
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/32010
func TestAPastedHyphenIsNamedBeforeAnyRequest(t *testing.T) {
	refusedOffline(t, strings.Replace(readLogs, "logs:Get*", "execute\u2011api:Invoke", 1), "regular expression pattern", "U+2011")
}

// Reported in https://github.com/LBHackney-IT/Data-Platform/pull/2789
func TestAPolicyThatIsTooLargeIsRefusedBeforeAnyRequest(t *testing.T) {
	refusedOffline(t, policyOfSize(10241), "is 10241 bytes which has exceeded", "is 10241 bytes without whitespace; the limit is 10240")
	refusedOffline(t, readLogs+strings.Repeat(" ", 32768), "inlinePolicy", "with its whitespace; the limit is 32768")
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		indented, err := json.MarshalIndent(json.RawMessage(policyOfSize(10240)), "", "    ")
		require.NoError(t, err)
		_, err = w.put(w.seed(fakeSet{}), string(indented))
		assert.NoError(t, err)
	})
}

func TestThePlainSDKStoresAPolicyThatIAMRefuses(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{InlinePolicy: readLogs})
		require.NoError(t, w.plainPut(arn, fixtures.BadBucketPolicy))
		status := w.plainProvision(arn)
		assert.Equal(t, types.StatusValuesFailed, status.Status)
		assert.Equal(t, malformed, aws.ToString(status.FailureReason))
		assert.Nil(t, status.AccountId)
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/31456
func TestARegionInABucketARNIsRefusedBeforeAnyRequest(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		result, err := w.put(w.seed(fakeSet{}), fixtures.BadBucketPolicy)
		assert.Nil(t, result)
		assert.Equal(t, "Policy", requireInvalid(t, err).Field)
		assert.ErrorContains(t, err, `ssoadmin: invalid Policy: Statement[2].Resource: "arn:aws:s3:us-east-1:111122223333:shop-*"`)
		assert.Empty(t, w.Calls())
	})
}

func TestAFailedReadDoesNotHideABadPolicy(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.Inject(always("GetInlinePolicyForPermissionSet", denied))
		_, err := w.apply(spec{PermissionSetARN: w.seed(fakeSet{}), InlinePolicy: aws.String(`{"Statement": []}`)})
		assert.Equal(t, "InlinePolicy", requireInvalid(t, err).Field)
	})
}

func TestAStoredPolicyThatNoCheckWouldPassCanBeAppliedAsItIs(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		stored := "{\r\n\"Version\": \"2012-10-17\", \"Version\": \"2012-10-17\"}"
		assert.Empty(t, w.mustApply(spec{PermissionSetARN: w.seed(fakeSet{InlinePolicy: stored}), InlinePolicy: &stored}).Changes)
	})
}
