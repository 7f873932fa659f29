package ssoadmin_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const malformed = "Received a 400 status error: Invalid input value for InlinePolicy."

func TestCase2_PlainSDKStoresTheBadPolicy(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{InlinePolicy: readLogs})
		require.NoError(t, w.plainPut(arn, fixtures.BadBucketPolicy))
		status := w.plainProvision(arn)
		assert.Equal(t, types.StatusValuesFailed, status.Status)
		assert.Equal(t, malformed, aws.ToString(status.FailureReason))
		assert.Nil(t, status.AccountId)
	})
}

func TestCase2_RefusedBeforeAnyRequest(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		result, err := w.put(w.seed(fakeSet{}), fixtures.BadBucketPolicy)
		assert.Nil(t, result)
		assert.Equal(t, "Policy", requireInvalid(t, err).Field)
		assert.ErrorContains(t, err, `ssoadmin: invalid Policy: Statement[2].Resource: "arn:aws:s3:us-east-1:111122223333:shop-*"`)
		assert.Empty(t, w.Calls())
	})
}

func TestFailure09_ProvisioningFailsAndTheReasonIsDropped(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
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

// failsWith shows that a provisioning fails for reason, and returns our error for it.
func failsWith(t *testing.T, w *world, arn, account, reason string) error {
	t.Helper()
	w.FailOperations(ssoadmintest.Failure{AccountID: account, Reason: reason, Times: awstest.Always})
	assert.Equal(t, reason, aws.ToString(w.plainProvision(arn).FailureReason))
	w.ClearCalls()
	_, err := w.client.AttachCustomerManagedPolicy(t.Context(), &ssoadmin.CustomerManagedPolicyInput{PermissionSetARN: arn, Policy: reference{Name: aws.String("Deploy")}})
	assert.Equal(t, reason, requireFailed(t, err).FailureReason)
	assert.ErrorContains(t, err, account)
	assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	return err
}

func TestFailure11_AccountLacksTheCustomerPolicy(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		err := failsWith(t, w, w.seed(fakeSet{}), dev, "Received a 404 status error: Not supported policy Deploy.")
		assert.ErrorContains(t, err, "Hint: create the customer managed policy")
		assert.Equal(t, 1, w.count(opProvision))
	})
}

func TestFailure12_ProvisioningRacesWithARemovedAssignment(t *testing.T) {
	for _, reason := range []string{
		"Received a 404 status error: Assignment not found.",
		"Received a 404 status error: Permission set provision not found in AWS account " + dev + ".",
	} {
		bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
			arn := w.seed(fakeSet{ManagedPolicies: []string{readOnly}})
			w.FailOperations(ssoadmintest.Failure{Reason: reason})
			_, err := w.detach(arn, readOnly)
			require.NoError(t, err)
			assert.Empty(t, w.live(arn).ManagedPolicies)
			assert.Equal(t, 2, w.count(opProvision))

			_ = failsWith(t, w, arn, dev, reason)
			assert.Equal(t, 3, w.count(opProvision), "the resubmits are bounded")
		})
	}
}

func TestFailure13_ClosedAccount(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{Accounts: []string{prod, dev, sandbox}})
		err := failsWith(t, w, arn, dev, "AWS SSO is unable to complete your request at this time. Obtaining permissions to manage your AWS account '"+dev+"' takes longer than usual.")
		assert.ErrorContains(t, err, "may be closed")

		in := &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AllAccounts: true}
		results, err := w.client.ProvisionAccounts(t.Context(), in)
		assert.Equal(t, dev, requireFailed(t, err).Failures[0].Account)
		require.Len(t, results, 3)
		for _, result := range results {
			assert.Equal(t, result.AccountID != dev, result.Provisioned)
			assert.Equal(t, result.AccountID == dev, result.Err != nil)
		}
		assert.Equal(t, []string{dev}, w.StaleAccounts(arn))

		in.SkipAccountIDs = []string{dev}
		results, err = w.client.ProvisionAccounts(t.Context(), in)
		require.NoError(t, err)
		assert.Len(t, results, 2)
	})
}

func TestFailure14_OnlyTheManagementAccountFails(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		err := failsWith(t, w, w.seed(fakeSet{}), prod, "Received a 403 status error: Access denied by IAM. Please check your policy. IAM Error: not authorized to perform: iam:ListRolePolicies")
		assert.ErrorContains(t, err, "the caller's own IAM rights")
		assert.Equal(t, 1, w.count(opProvision))
	})
}

func TestFailure17_AccountsKeepADetachedPermission(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{ManagedPolicies: []string{power}})
		_, err := w.plain.DetachManagedPolicyFromPermissionSet(t.Context(),
			&sdk.DetachManagedPolicyFromPermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn, ManagedPolicyArn: aws.String(power)})
		require.NoError(t, err)
		role, _ := w.Provisioned(arn, prod)
		require.Equal(t, []string{power}, role.ManagedPolicies)

		w.Inject(always("ListAccountsForProvisionedPermissionSet", denied)) // A revocation does not ask the filter.
		result, err := w.detach(arn, power)
		require.NoError(t, err)
		assert.Empty(t, result.Changes)
		role, _ = w.Provisioned(arn, prod)
		assert.Empty(t, role.ManagedPolicies)
	})
}
