package ssoadmintest_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const (
	prod, dev = "111122223333", "444455556666"
	readOnly  = "arn:aws:iam::aws:policy/ReadOnlyAccess"
	alice     = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"
)

var instance = aws.String(ssoadmintest.InstanceARN)

// start returns a fake with one set in two accounts, and a client that never retries.
func start(opts ssoadmintest.Options) (*ssoadmintest.Fake, *sdk.Client, *string) {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { *o = opts })
	arn := fake.AddPermissionSet(ssoadmintest.PermissionSet{Accounts: []string{prod, dev}})
	return fake, sdk.NewFromConfig(fake.Config(), func(o *sdk.Options) { o.Retryer = aws.NopRetryer{} }), &arn
}

func attach(ctx context.Context, api *sdk.Client, arn *string, policy string) error {
	_, err := api.AttachManagedPolicyToPermissionSet(ctx, &sdk.AttachManagedPolicyToPermissionSetInput{InstanceArn: instance, PermissionSetArn: arn, ManagedPolicyArn: &policy})
	return err
}

func provision(ctx context.Context, api *sdk.Client, arn *string) error {
	_, err := api.ProvisionPermissionSet(ctx, &sdk.ProvisionPermissionSetInput{InstanceArn: instance, PermissionSetArn: arn, TargetType: types.ProvisionTargetTypeAllProvisionedAccounts})
	return err
}

func Example() {
	fake := ssoadmintest.New()
	arn := fake.AddPermissionSet(ssoadmintest.PermissionSet{Name: "Auditor", Accounts: []string{"111122223333"}})

	err := attach(context.Background(), sdk.NewFromConfig(fake.Config()), &arn, readOnly)

	fmt.Println(err, fake.StaleAccounts(arn))
	// Output: <nil> [111122223333]
}

func TestAProvisioningCarriesTheDefinitionThatItBeganWith(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake, api, arn := start(ssoadmintest.Options{})
		require.NoError(t, attach(t.Context(), api, arn, readOnly))
		require.NoError(t, provision(t.Context(), api, arn))
		require.NoError(t, attach(t.Context(), api, arn, readOnly+"2"))
		assert.Equal(t, "ConflictException", retry.Code(provision(t.Context(), api, arn)))

		time.Sleep(1999 * time.Millisecond)
		role, _ := fake.Provisioned(*arn, prod)
		assert.Empty(t, role.ManagedPolicies)
		time.Sleep(time.Millisecond)
		role, _ = fake.Provisioned(*arn, prod)
		assert.Equal(t, []string{readOnly}, role.ManagedPolicies)
		assert.Equal(t, []string{prod, dev}, fake.StaleAccounts(*arn))
	})
}

func TestAFailureInOneAccount(t *testing.T) {
	for contrary, stale := range map[bool][]string{false: {dev}, true: {prod, dev}} {
		fake, api, arn := start(ssoadmintest.Options{Instant: true, Contrary: contrary})
		fake.FailOperations(ssoadmintest.Failure{AccountID: dev, Reason: "closed", Times: 2})
		require.NoError(t, attach(t.Context(), api, arn, readOnly))
		require.NoError(t, provision(t.Context(), api, arn))
		assert.Equal(t, stale, fake.StaleAccounts(*arn))

		out, err := api.ListPermissionSetsProvisionedToAccount(t.Context(), &sdk.ListPermissionSetsProvisionedToAccountInput{
			InstanceArn: instance, AccountId: aws.String(dev), ProvisioningStatus: types.ProvisioningStatusLatestPermissionSetNotProvisioned,
		})
		require.NoError(t, err)
		assert.Equal(t, []string{*arn}, out.PermissionSets)

		fake.ClearFailures()
		require.NoError(t, provision(t.Context(), api, arn))
		assert.Empty(t, fake.StaleAccounts(*arn))
	}
}

func TestReadsLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, api, arn := start(ssoadmintest.Options{ReadLag: time.Second})
		require.NoError(t, attach(t.Context(), api, arn, readOnly))
		for _, want := range []int{0, 0, 1} {
			out, err := api.ListManagedPoliciesInPermissionSet(t.Context(), &sdk.ListManagedPoliciesInPermissionSetInput{InstanceArn: instance, PermissionSetArn: arn})
			require.NoError(t, err)
			assert.Len(t, out.AttachedManagedPolicies, want)
			time.Sleep(500 * time.Millisecond)
		}
	})
}

func TestTheRequestQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, api, _ := start(ssoadmintest.Options{Quotas: true})
		for i := range 21 {
			_, err := api.ListInstances(t.Context(), &sdk.ListInstancesInput{})
			assert.Equal(t, i == 20, retry.Code(err) == "ThrottlingException", i)
		}
	})
}

func TestTheLastRemovalDeletesTheRole(t *testing.T) {
	fake, api, arn := start(ssoadmintest.Options{Instant: true})
	const account = "777788889999"
	require.True(t, fake.AddAssignment(ssoadmintest.Assignment{PermissionSetARN: *arn, AccountID: account, PrincipalID: alice, PrincipalType: "USER"}))
	for _, want := range []types.StatusValues{types.StatusValuesSucceeded, types.StatusValuesFailed} {
		out, err := api.DeleteAccountAssignment(t.Context(), &sdk.DeleteAccountAssignmentInput{
			InstanceArn: instance, PermissionSetArn: arn, TargetType: types.TargetTypeAwsAccount, TargetId: aws.String(account),
			PrincipalType: types.PrincipalTypeUser, PrincipalId: aws.String(alice),
		})
		require.NoError(t, err)
		status, err := api.DescribeAccountAssignmentDeletionStatus(t.Context(),
			&sdk.DescribeAccountAssignmentDeletionStatusInput{InstanceArn: instance, AccountAssignmentDeletionRequestId: out.AccountAssignmentDeletionStatus.RequestId})
		require.NoError(t, err)
		assert.Equal(t, want, status.AccountAssignmentDeletionStatus.Status)
	}
	_, provisioned := fake.Provisioned(*arn, account)
	assert.False(t, provisioned)
}

func TestBadRequestsChangeNothing(t *testing.T) {
	fake, api, arn := start(ssoadmintest.Options{})
	_, err := api.PutPermissionsBoundaryToPermissionSet(t.Context(), &sdk.PutPermissionsBoundaryToPermissionSetInput{
		InstanceArn: instance, PermissionSetArn: arn, PermissionsBoundary: &types.PermissionsBoundary{ManagedPolicyArn: aws.String("ReadOnlyAccess")},
	})
	assert.Equal(t, "ValidationException", retry.Code(err))
	assert.Equal(t, "ValidationException", retry.Code(attach(t.Context(), api, aws.String("ps-1"), readOnly)))
	assert.Equal(t, "ResourceNotFoundException", retry.Code(attach(t.Context(), api, aws.String(strings.Replace(*arn, "ps-0", "ps-f", 1)), readOnly)))
	assert.Empty(t, fake.StaleAccounts(*arn))
}

func TestOnLoopback(t *testing.T) {
	fake, _, arn := start(ssoadmintest.Options{})
	server := httptest.NewServer(fake)
	defer server.Close()
	api := sdk.NewFromConfig(fake.Config(), func(o *sdk.Options) { o.HTTPClient, o.BaseEndpoint = server.Client(), &server.URL })

	require.NoError(t, attach(t.Context(), api, arn, readOnly))
	var duplicate *types.ConflictException
	require.ErrorAs(t, attach(t.Context(), api, arn, readOnly), &duplicate)
	assert.Contains(t, duplicate.ErrorMessage(), "typed link attachment to a manged policy")
}
