package ssoadmin_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// failsWith shows that a provisioning fails for reason, and returns our error for it.
func failsWith(t *testing.T, w *harness, arn, account, reason string) error {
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

// Reported in https://github.com/pulumi/pulumi-aws/issues/1927
func TestAnInternalFailureIsSubmittedAgainAndThenReported(t *testing.T) {
	const reason = "An unexpected internal service exception was encountered"
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.FailOperations(ssoadmintest.Failure{AccountID: prod, Reason: reason}, ssoadmintest.Failure{AccountID: dev, Reason: reason, Times: awstest.Always})
		results, err := w.assign(user(arn, prod, alice), user(arn, dev, alice))
		assert.ErrorContains(t, err, reason+" (USER "+alice+" in account "+dev+")")
		assert.NoError(t, results[0].Err)
		assert.Equal(t, results[1].RequestID, requireFailed(t, results[1].Err).Operation.ID)
		assert.Equal(t, 2+3, w.count(opAssign))
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/27889
func TestAMissingCustomerPolicyGetsAHint(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		err := failsWith(t, w, w.seed(fakeSet{}), dev, "Received a 404 status error: Not supported policy Deploy.")
		assert.ErrorContains(t, err, "Hint: create the customer managed policy")
		assert.Equal(t, 1, w.count(opProvision))
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/33337
func TestAProvisioningThatRacesWithARevocationIsSubmittedAgain(t *testing.T) {
	for _, reason := range []string{
		"Received a 404 status error: Assignment not found.",
		"Received a 404 status error: Permission set provision not found in AWS account " + dev + ".",
	} {
		bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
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

// Reported in https://github.com/org-formation/aws-resource-providers/issues/66
func TestAnIAMDenialInTheManagementAccountGetsAHint(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		err := failsWith(t, w, w.seed(fakeSet{}), prod, "Received a 403 status error: Access denied by IAM. Please check your policy. IAM Error: not authorized to perform: iam:ListRolePolicies")
		assert.ErrorContains(t, err, "the caller's own IAM rights")
		assert.Equal(t, 1, w.count(opProvision))
	})
}
