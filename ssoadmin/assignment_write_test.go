package ssoadmin_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// Reported in https://github.com/aws-samples/iam-identity-center-team/issues/513
func TestAGrantOutlastsARevocationInProgress(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grant := w.seedGrant()
		require.NoError(t, w.plainUnassign(grant))
		assert.Equal(t, conflict, retry.Code(w.plainAssign(grant)))

		results, err := w.assign(grant)
		require.NoError(t, err)
		assert.Len(t, results[0].Changes, 1)
		time.Sleep(time.Minute)
		assert.True(t, w.assigned(grant))
	})
}

// Reported in https://github.com/aws-samples/iam-identity-center-team/issues/522
func TestAGrantThatFailsIsNotReportedAsMade(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grant := user(w.seed(fakeSet{}), sandbox, alice)
		w.FailOperations(ssoadmintest.Failure{Reason: "Cannot exceed quota for RolesPerAccount: 1000", Times: awstest.Always})
		require.NoError(t, w.plainAssign(grant))

		results, err := w.assign(grant)
		assert.Equal(t, sandbox, requireFailed(t, err).Failures[0].Account)
		assert.Empty(t, results[0].Changes)
		assert.False(t, w.assigned(grant))
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/19341
func TestAFailedRevocationSucceedsOnlyIfTheAssignmentIsGone(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grant := w.seedGrant()
		w.FailOperations(ssoadmintest.Failure{Reason: "no such user"})
		_, err := w.unassign(grant)
		_ = requireFailed(t, err)
		require.True(t, w.assigned(grant))

		w.Inject(awstest.Fault{
			Operation: "DescribeAccountAssignmentDeletionStatus", Times: awstest.Always, Effect: awstest.Rewrite,
			Rewrite: func(body string) string { return strings.Replace(body, "SUCCEEDED", "FAILED", 1) },
		})
		_, err = w.unassign(grant)
		assert.NoError(t, err, "FAILED, but it is gone")
		assert.False(t, w.assigned(grant))
	})
}

// Reported in https://github.com/fivexl/terraform-aws-sso-elevator/issues/101
func TestADeniedGrantMentionsTheDelegatedAdministrator(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.Inject(always(opAssign, denied))
		_, err := w.assign(user(w.seed(fakeSet{}), prod, alice))
		assert.Equal(t, denied, retry.Code(err))
		assert.ErrorContains(t, err, "delegated administrator")
		assert.Equal(t, 1, w.count(opAssign))
	})
}

func TestARevokeOverlapsAGrant(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grant := user(w.seed(fakeSet{}), prod, alice)
		require.NoError(t, w.plainAssign(grant))
		_, err := w.unassign(grant)
		require.NoError(t, err)
		time.Sleep(time.Minute)
		assert.False(t, w.assigned(grant))
	})
}

func TestARevokeOutlastsAGrantThatNobodyWatches(t *testing.T) {
	t.Run("in progress, and not listed", func(t *testing.T) {
		bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
			grant := user(w.AddPermissionSet(fakeSet{}), prod, alice)
			require.NoError(t, w.plainAssign(grant))
			w.Inject(always("ListAccountAssignmentCreationStatus", denied))

			_, err := w.unassign(grant)
			require.NoError(t, err)
			time.Sleep(time.Minute)
			assert.Empty(t, w.Assignments())
		})
	})
	t.Run("ended, and not yet shown", func(t *testing.T) {
		inVirtualTime(t, fakeOptions{OperationTime: 20 * time.Second}, func(t *testing.T, w *harness) {
			grant := user(w.AddPermissionSet(fakeSet{}), prod, alice)
			_, err := w.client.AssignAccounts(t.Context(), &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{grant}}, waitAtMost(time.Second))
			_ = requireTimeout(t, err)
			time.Sleep(20 * time.Second)
			w.Inject(awstest.Fault{Operation: "ListAccountAssignments", Times: 2, Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" }})

			_, err = w.unassign(grant)
			require.NoError(t, err)
			assert.Empty(t, w.Assignments())
		})
	})
}

func TestAFailedGrantIsSentAgainEvenIfItIsListed(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grant := user(w.AddPermissionSet(fakeSet{}), prod, alice)
		w.FailOperations(ssoadmintest.Failure{Reason: "no room for the role"})
		_, err := w.assign(grant)
		_ = requireFailed(t, err)
		w.AddAssignment(asFake(grant))

		_, err = w.assign(grant)
		require.NoError(t, err)
		assert.Equal(t, 2, w.started(opAssign))
	})
}

func TestAFailedRevocationIsNotHiddenByAListThatShowedItBegin(t *testing.T) {
	inVirtualTime(t, fakeOptions{Contrary: true, ReadLag: 2 * time.Second}, func(t *testing.T, w *harness) {
		grant := w.seedGrant()
		w.FailOperations(ssoadmintest.Failure{Reason: "stuck"})
		_, err := w.unassign(grant)
		assert.Equal(t, "stuck", requireFailed(t, err).FailureReason)
	})
}
