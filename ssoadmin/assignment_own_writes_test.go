package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestAProvisioningWaitsForAGrantThatCarriesTheOldDefinition(t *testing.T) {
	bothWays(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{ManagedPolicies: []string{power}})
		_, err := w.client.AssignAccounts(within(t, time.Second), batchOf(user(arn, sandbox, alice)))
		require.True(t, awsteady.Pending(err))
		w.SetOperationTime(time.Second)

		_, err = w.detach(arn, power)
		require.NoError(t, err)
		time.Sleep(time.Hour)
		assert.Contains(t, w.live(arn).Accounts, sandbox)
	})
}

func TestProvisionAccountsFollowsTheClientsOwnAssignments(t *testing.T) {
	bothWays(t, lagging, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{Accounts: []string{prod}})
		w.AddAssignment(asFake(user(arn, dev, alice)))
		_, err := w.assign(user(arn, sandbox, alice))
		require.NoError(t, err)
		_, err = w.unassign(user(arn, dev, alice))
		require.NoError(t, err)
		w.mustApply(spec{PermissionSetARN: arn, InlinePolicy: aws.String(readLogs), SkipProvision: true})

		_, err = w.client.ProvisionAccounts(t.Context(), &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AllAccounts: true})
		require.NoError(t, err)
		assert.Equal(t, []string{prod, sandbox}, w.live(arn).Accounts)
	})
}

func TestADeleteFollowsTheClientsOwnAssignments(t *testing.T) {
	bothWays(t, fakeOptions{ReadLag: 4 * time.Second}, func(t *testing.T, w *harness) {
		in := &ssoadmin.PermissionSetInput{PermissionSetARN: w.AddPermissionSet(fakeSet{})}
		grant := batchOf(user(in.PermissionSetARN, prod, alice))
		_, _ = w.client.AssignAccounts(within(t, time.Second), grant)
		_, err := w.client.DeletePermissionSet(t.Context(), in)
		assert.ErrorIs(t, err, awsteady.ErrInUse)

		_, _ = w.client.UnassignAccounts(within(t, time.Second), grant)
		_, err = w.client.DeletePermissionSet(t.Context(), in)
		require.NoError(t, err)
		assert.Empty(t, w.PermissionSets())
	})
}

func TestARevocationThatWasCutOffDoesNotHideAnEarlierGrant(t *testing.T) {
	for cut := 10 * time.Millisecond; cut < time.Second; cut += 110 * time.Millisecond {
		inVirtualTime(t, fakeOptions{ReadLag: 3 * time.Second}, func(t *testing.T, w *harness) {
			w.SetLatency(latency)
			grant := batchOf(user(w.AddPermissionSet(fakeSet{}), prod, alice))
			_, _ = w.client.AssignAccounts(within(t, cut+latency), grant)
			time.Sleep(2 * time.Second)
			_, _ = w.client.UnassignAccounts(within(t, cut), grant)

			_, err := w.client.UnassignAccounts(t.Context(), grant)
			require.NoError(t, err)
			time.Sleep(time.Minute)
			assert.Empty(t, w.Assignments())
		})
	}
}

func TestAGrantThatNeverLandedLeavesNoChangeToRevoke(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grant := user(w.AddPermissionSet(fakeSet{}), prod, alice)
		w.MustInject(t, awstest.Fault{Operation: opAssign, Effect: awstest.Drop})
		_, err := w.client.AssignAccounts(t.Context(), batchOf(grant), giveUpAtOnce)
		require.Error(t, err)

		results, err := w.unassign(grant)
		require.NoError(t, err)
		assert.Empty(t, results[0].Changes)
	})
}
