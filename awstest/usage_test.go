package awstest_test

import (
	"testing"
	"testing/synctest"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// docs/testing.md shows these two tests.

const (
	setARN    = "arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-0123456789abcdef"
	policyARN = "arn:aws:iam::aws:policy/ReadOnlyAccess"
)

func TestProvisionSaysWhyItFailed(t *testing.T) {
	stub, reason := awstest.NewStub(t), "no room for the role"
	awstest.Reply(stub, &sdk.ProvisionPermissionSetOutput{
		PermissionSetProvisioningStatus: &types.PermissionSetProvisioningStatus{Status: "FAILED", FailureReason: &reason},
	})
	awstest.Reply(stub, &sdk.ListAccountsForProvisionedPermissionSetOutput{AccountIds: []string{"111122223333"}})

	_, err := ssoadmin.NewFromConfig(stub.Config()).Provision(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: setARN})
	require.ErrorContains(t, err, reason)
}

func TestAttachOutlivesALostReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := ssoadmintest.New()
		arn := fake.AddPermissionSet(ssoadmintest.PermissionSet{Accounts: []string{"111122223333"}})
		fake.MustInject(t, awstest.Fault{Operation: "AttachManagedPolicyToPermissionSet", Effect: awstest.LoseReply})

		client := ssoadmin.NewFromConfig(fake.Config())
		_, err := client.AttachManagedPolicy(t.Context(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policyARN})

		require.NoError(t, err)
		live, _ := fake.Provisioned(arn, "111122223333")
		require.Equal(t, []string{policyARN}, live.ManagedPolicies)
	})
}
