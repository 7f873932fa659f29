package ssoadmin_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestFailure20_TwoInlinePoliciesOverwriteEachOther(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{Name: "Admin", InlinePolicy: fixtures.AssumeRolePolicy})
		require.NoError(t, w.plainPut(arn, readLogs))
		assert.JSONEq(t, readLogs, w.stored(arn).InlinePolicy)
		w.ClearCalls()

		_, err := w.client.ApplyPermissionSets(t.Context(), []spec{
			{PermissionSetARN: arn, InlinePolicy: aws.String(readLogs)},
			{InstanceARN: *instance, Name: "Admin", InlinePolicy: &fixtures.AssumeRolePolicy},
		})
		assert.Equal(t, "specs[1].Name", requireInvalid(t, err).Field)
		assert.Empty(t, w.writes())
	})
}

// refusedOffline shows that AWS refuses policy with awsSays, and that we do first, with weSay.
func refusedOffline(t *testing.T, policy, awsSays, weSay string) {
	t.Helper()
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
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

func TestFailure21_PutNamesNoCause(t *testing.T) {
	refusedOffline(t, withSid("read-logs"), "Invalid PermissionsPolicy Document", "Statement[0].Sid")
}

func TestFailure22_TheEchoHidesTheCause(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn, policy := w.seed(fakeSet{}), withSid("-"+strings.Repeat("a", 5000))
		assert.Greater(t, len(w.plainPut(arn, policy).Error()), 5000)

		_, err := w.client.PutInlinePolicyAndProvision(t.Context(), &ssoadmin.PutInlinePolicyInput{PermissionSetARN: arn, Policy: policy, SkipPolicyCheck: true})
		require.Error(t, err)
		assert.Less(t, len(err.Error()), 1024)
		assert.Contains(t, err.Error()[:150], "ValidationException: Invalid PermissionsPolicy Document")
	})
}

func TestFailure23_APastedHyphen(t *testing.T) {
	refusedOffline(t, strings.Replace(readLogs, "logs:Get*", "execute\u2011api:Invoke", 1), "regular expression pattern", "U+2011")
}

func TestFailure24_ALargePolicy(t *testing.T) {
	refusedOffline(t, policyOfSize(10241), "is 10241 bytes which has exceeded", "is 10241 bytes without whitespace; the limit is 10240")
	refusedOffline(t, readLogs+strings.Repeat(" ", 32768), "inlinePolicy", "with its whitespace; the limit is 32768")
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		indented, err := json.MarshalIndent(json.RawMessage(policyOfSize(10240)), "", "    ")
		require.NoError(t, err)
		_, err = w.put(w.seed(fakeSet{}), string(indented))
		assert.NoError(t, err)
	})
}
