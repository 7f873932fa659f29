package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const malformed = "Received a 400 status error: Invalid input value for InlinePolicy."

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/31456
func TestAFailedProvisioningGivesItsReasonAndTheStaleAccounts(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{InlinePolicy: readLogs})
		in := &ssoadmin.PutInlinePolicyInput{PermissionSetARN: arn, Policy: fixtures.BadBucketPolicy, SkipPolicyCheck: true}
		result, err := w.client.PutInlinePolicyAndProvision(t.Context(), in)
		assert.EqualError(t, err, "ssoadmin: provision ps-0000000000000001 (request "+result.RequestID+"): FAILED: "+malformed+
			" The policy is still stored; 2 accounts are stale: "+prod+", "+dev)
		failed := requireFailed(t, err)
		assert.Equal(t, []string{malformed, arn, result.RequestID}, []string{failed.FailureReason, failed.Operation.Resource, failed.Operation.ID})
		require.Len(t, failed.Failures, 2)
		assert.Equal(t, prod, failed.Failures[0].Account)
		assert.Len(t, result.Changes, 1)
		assert.False(t, result.Provisioned)

		for _, client := range []*ssoadmin.Client{w.client, ssoadmin.NewFromConfig(w.Config())} {
			result, err = client.PutInlinePolicyAndProvision(t.Context(), in)
			_ = requireFailed(t, err)
			assert.Empty(t, result.Changes)
		}
	})
}

func TestStaleAccountsAreListedAfterTheClientsOwnWrites(t *testing.T) {
	inVirtualTime(t, lagging, func(t *testing.T, w *harness) {
		in := &ssoadmin.PermissionSetInput{PermissionSetARN: w.seed(fakeSet{})}
		stale := func() []string {
			accounts, err := paging.Collect(w.client.ListStaleAccounts(t.Context(), in))
			require.NoError(t, err)
			return accounts
		}
		w.mustApply(spec{PermissionSetARN: in.PermissionSetARN, InlinePolicy: aws.String(readLogs), SkipProvision: true})
		assert.Equal(t, []string{prod, dev}, stale())
		_, err := w.client.Provision(t.Context(), in)
		require.NoError(t, err)
		assert.Empty(t, stale())

		time.Sleep(time.Minute)
		w.FailOperations(ssoadmintest.Failure{Reason: "broken"})
		_, err = w.attach(in.PermissionSetARN, power)
		assert.Len(t, requireFailed(t, err).Failures, 2)
	})
}
