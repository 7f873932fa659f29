package ssoadmin_test

import (
	"context"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/ssoadmin"
)

// Reported in https://github.com/aws-samples/aws-identitycenter-codepipeline-auto-assignment/issues/31
func TestAClosedAccountFailsAloneAndCanBeSkipped(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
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

func TestProvisionAccountsNeverCreatesARole(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		results, err := w.client.ProvisionAccounts(t.Context(), &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AccountIDs: []string{prod, sandbox}})
		assert.Equal(t, "AccountIDs[1]", requireInvalid(t, err).Field)
		assert.Nil(t, results)
		assert.Empty(t, w.writes())

		_, err = w.plain.ProvisionPermissionSet(t.Context(), &sdk.ProvisionPermissionSetInput{
			InstanceArn: instance, PermissionSetArn: &arn, TargetType: types.ProvisionTargetTypeAwsAccount, TargetId: aws.String(sandbox),
		})
		require.NoError(t, err)
		time.Sleep(time.Minute)
		assert.Contains(t, w.stored(arn).Accounts, sandbox, "the plain SDK does")
	})
}

func TestProvisionAccountsLooksAgainInALongRun(t *testing.T) {
	inVirtualTime(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *harness) {
		arn := w.AddPermissionSet(fakeSet{})
		grants := inManyAccounts(arn, 70)
		for _, grant := range grants {
			w.AddAssignment(asFake(grant))
		}
		last := grants[69]
		require.NoError(t, w.plainUnassign(last)) // It ends before the account's turn comes.

		results, err := w.client.ProvisionAccounts(t.Context(), &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AllAccounts: true})
		require.NoError(t, err)
		assert.False(t, results[69].Provisioned)
		assert.Len(t, results[69].Warnings, 1)
		assert.NotContains(t, w.stored(arn).Accounts, last.AccountID)
	})
}

func TestProvisionAccountsKeepsItsDeadlineWithAHugeInput(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		accounts := accountIDs(200_000)
		in := &ssoadmin.ProvisionAccountsInput{
			PermissionSetARN: w.seed(fakeSet{Accounts: accounts[:100]}), AccountIDs: accounts[:100_000], SkipAccountIDs: accounts[100_000:],
		}
		_, err := w.client.ProvisionAccounts(within(t, time.Second), in)
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		in.SkipAccountIDs = accounts[1:100_001]
		results, err := w.client.ProvisionAccounts(t.Context(), in)
		require.NoError(t, err)
		assert.Len(t, results, 1)
	})
}
