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
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestErrNotFoundIsOnlyForTheSet(t *testing.T) {
	inVirtualTime(t, fakeOptions{UnknownPolicies: []string{power}}, func(t *testing.T, w *harness) {
		for _, missing := range []spec{{}, {RemoveBoundary: true}, {ForceProvision: true}, {SkipProvision: true}, {InlinePolicy: aws.String(readLogs)}} {
			missing.PermissionSetARN = missingSet
			result, err := w.apply(missing)
			assert.ErrorIs(t, err, awsteady.ErrNotFound)
			assert.Equal(t, notFound, retry.Code(err))
			assert.Nil(t, result)
		}
		_, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{InstanceARN: *instance, Name: "Missing"})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)

		for _, unknown := range []spec{{ManagedPolicies: managed{Attach: []string{power}}}, {Boundary: &types.PermissionsBoundary{ManagedPolicyArn: aws.String(power)}}} {
			unknown.PermissionSetARN = w.seed(fakeSet{})
			_, err := w.apply(unknown)
			assert.ErrorContains(t, err, "Policy does not exist")
			assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		}
	})
}

func TestAMissingKMSKeyIsNotAMissingSet(t *testing.T) {
	noKey := &types.ResourceNotFoundException{Reason: types.ResourceNotFoundExceptionReasonKmsNotFoundException}
	stub := awstest.NewStub(t)
	awstest.Fail[sdk.ListAccountsForProvisionedPermissionSetInput](stub, noKey)
	awstest.Fail[sdk.GetPermissionsBoundaryForPermissionSetInput](stub, noKey)
	client := ssoadmin.NewFromConfig(stub.Config())

	_, deleting := client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: subject})
	_, getting := client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: subject, Parts: ssoadmin.PartBoundary})
	for _, err := range []error{deleting, getting} {
		assert.ErrorIs(t, err, noKey)
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	}
}

func TestASetIsNotMissingInARegionThatDoesNotServeItsInstance(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grant := w.seedGrant()
		w.MustInject(t, always("", notFound))
		_, getting := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: grant.PermissionSetARN})
		_, deleting := w.client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: grant.PermissionSetARN})
		_, revoking := w.unassign(grant)
		for _, err := range []error{getting, deleting, revoking} {
			assert.ErrorContains(t, err, "primary region")
			assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		}
	})
}

func TestAMissingSetNeedsNoRightToListSets(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.MustInject(t, always("ListPermissionSets", denied))
		_, err := w.attach(missingSet, readOnly)
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		result, err := w.client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: missingSet})
		require.NoError(t, err)
		assert.Len(t, result.Warnings, 1)
	})
}

func TestAnErrorAboutTheKMSKeySaysSo(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &sdk.ListAccountAssignmentsOutput{})
	awstest.Fail[sdk.CreateAccountAssignmentInput](stub, &types.AccessDeniedException{Reason: types.AccessDeniedExceptionReasonKmsAccessDeniedException})
	_, err := ssoadmin.NewFromConfig(stub.Config()).AssignAccounts(t.Context(), batchOf(user(subject, prod, alice)))
	require.ErrorContains(t, err, "KMS_AccessDeniedException")
	assert.NotContains(t, err.Error(), "delegated administrator")
}
