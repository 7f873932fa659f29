package ssoadmin_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func (w *world) assigned(a ssoadmin.Assignment) bool {
	return slices.Contains(w.Assignments(), asFake(a))
}

func (w *world) seedGrant() ssoadmin.Assignment {
	grant := user(w.seed(fakeSet{}), prod, alice)
	w.AddAssignment(asFake(grant))
	return grant
}

func TestFailure07_AGrantOverlapsARevoke(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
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

func TestARevokeOverlapsAGrant(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		grant := user(w.seed(fakeSet{}), prod, alice)
		require.NoError(t, w.plainAssign(grant))
		_, err := w.unassign(grant)
		require.NoError(t, err)
		time.Sleep(time.Minute)
		assert.False(t, w.assigned(grant))
	})
}

func TestFailure10_AnAssignmentFailsWithTheReasonHidden(t *testing.T) {
	const reason = "An unexpected internal service exception was encountered"
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.FailOperations(ssoadmintest.Failure{AccountID: prod, Reason: reason}, ssoadmintest.Failure{AccountID: dev, Reason: reason, Times: awstest.Always})
		results, err := w.assign(user(arn, prod, alice), user(arn, dev, alice))
		assert.ErrorContains(t, err, reason+" (USER "+alice+" in account "+dev+")")
		assert.NoError(t, results[0].Err)
		assert.Equal(t, results[1].RequestID, requireFailed(t, results[1].Err).Operation.ID)
		assert.Equal(t, 2+3, w.count(opAssign))
	})
}

func TestFailure15_AccessIsReportedGrantedAtTheRoleQuota(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		grant := user(w.seed(fakeSet{}), sandbox, alice)
		w.FailOperations(ssoadmintest.Failure{Reason: "Cannot exceed quota for RolesPerAccount: 1000", Times: awstest.Always})
		require.NoError(t, w.plainAssign(grant))

		results, err := w.assign(grant)
		assert.Equal(t, sandbox, requireFailed(t, err).Failures[0].Account)
		assert.Empty(t, results[0].Changes)
		assert.False(t, w.assigned(grant))
	})
}

func TestFailure16_AssignmentsOutliveDeletedUsers(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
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

func TestFailure25_ADelegatedAdministratorIsDenied(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.Inject(always(opAssign, denied))
		_, err := w.assign(user(w.seed(fakeSet{}), prod, alice))
		assert.Equal(t, denied, retry.Code(err))
		assert.ErrorContains(t, err, "delegated administrator")
		assert.Equal(t, 1, w.count(opAssign))
	})
}

func TestFailure28_BulkAssignmentStops(t *testing.T) {
	for limit, throttles := range map[int]int{15: 0, 10: 30} {
		inWorld(t, fakeOptions{MaxAssignments: limit, OperationTime: 10 * time.Second}, func(t *testing.T, w *world) {
			var err error
			for _, grant := range inManyAccounts(w.AddPermissionSet(fakeSet{}), limit+1) {
				err = w.plainAssign(grant)
			}
			require.ErrorContains(t, err, "There are too many requests processing.")
			time.Sleep(time.Minute)
			w.ClearCalls()

			_, err = w.assign(inManyAccounts(w.AddPermissionSet(fakeSet{}), 72)...)
			require.NoError(t, err)
			assert.Len(t, w.Assignments(), limit+72)
			assert.LessOrEqual(t, w.count(opAssign)-72, throttles)
		})
	}
}

func TestAssignmentsThatAreAlreadySoCostNoWrite(t *testing.T) {
	bothWays(t, fakeOptions{PageSize: 1}, func(t *testing.T, w *world) {
		grant := w.seedGrant()
		results, err := w.assign(grant)
		require.NoError(t, err)
		assert.Equal(t, []ssoadmin.Result{{PermissionSetARN: grant.PermissionSetARN, AccountID: prod}}, results)

		asGroup := grant
		asGroup.PrincipalType = "GROUP"
		_, err = w.unassign(asGroup, user(grant.PermissionSetARN, dev, alice))
		require.NoError(t, err)
		assert.Empty(t, w.writes())
	})
}

func TestAssignmentsWarnIfOperationsInProgressCannotBeListed(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.Inject(always("ListAccountAssignmentCreationStatus", denied))
		results, err := w.assign(w.seedGrant())
		require.NoError(t, err)
		require.Len(t, results[0].Warnings, 1)
		assert.Contains(t, results[0].Warnings[0], denied)
	})
}

func TestUntidyAndRepeatedAssignmentsAreOne(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		grant := user(w.seed(fakeSet{}), prod, alice)
		untidy := ssoadmin.Assignment{PermissionSetARN: strings.ToUpper(grant.PermissionSetARN) + ",", AccountID: " 1111-2222-3333", PrincipalID: strings.ToUpper(alice), PrincipalType: "user "}
		var done []int
		results, err := w.client.AssignAccounts(t.Context(), &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{untidy, grant}}, func(o *ssoadmin.Options) {
			o.OnProgress = func(e awsteady.Event) {
				if e.Kind == awsteady.EventItem {
					done = append(done, e.Done, e.Total)
				}
			}
		})
		require.NoError(t, err)
		assert.Equal(t, []string{"add Assignments[" + prod + "]: USER " + alice}, lines(results[0].Changes))
		assert.Empty(t, results[1].Changes)
		assert.Equal(t, []int{1, 2, 2, 2}, done)
		assert.Equal(t, []string{opAssign}, w.writes())
		assert.True(t, w.assigned(grant))
	})
}

func TestAssignmentsOfAMissingSet(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		_, err := w.assign(user(missingSet, prod, alice))
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		results, err := w.unassign(user(missingSet, prod, alice))
		require.NoError(t, err)
		assert.Contains(t, results[0].Warnings[0], "does not exist")

		w.Inject(always("ListAccountAssignments", notFound))
		_, err = w.unassign(w.seedGrant())
		assert.Equal(t, notFound, retry.Code(err), "something else is missing, so the removal is not done")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	})
}

func TestASetsWholeLifeWhileReadsLag(t *testing.T) {
	bothWays(t, fakeOptions{ReadLag: 5 * time.Second, Instant: true}, func(t *testing.T, w *world) {
		wanted := spec{InstanceARN: *instance, Name: "Brief"}
		arn := w.mustApply(wanted).PermissionSetARN
		grant := user(arn, prod, alice)
		_, err := w.assign(grant)
		require.NoError(t, err)
		_, err = w.unassign(grant)
		require.NoError(t, err)
		assert.Empty(t, w.Assignments())
		_, err = w.client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: arn})
		require.NoError(t, err)
		assert.True(t, w.mustApply(wanted).Created)
	})
}

func TestWaitForAssignmentResumes(t *testing.T) {
	bothWays(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *world) {
		grant := user(w.seed(fakeSet{}), prod, alice)
		resume := func(call method[*ssoadmin.AssignmentsInput, []ssoadmin.Result]) (*ssoadmin.Result, error) {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			_, err := call(w.client, ctx, &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{grant}})
			op := requireTimeout(t, err).Operation
			return w.client.WaitForAssignment(t.Context(), &ssoadmin.WaitForAssignmentInput{PermissionSetARN: op.Resource, RequestID: op.ID, Unassign: op.Name == "unassign"})
		}
		result, err := resume((*ssoadmin.Client).AssignAccounts)
		require.NoError(t, err)
		assert.Equal(t, prod, result.AccountID)
		assert.True(t, w.assigned(grant))

		w.FailOperations(ssoadmintest.Failure{Reason: "stuck"})
		_, err = resume((*ssoadmin.Client).UnassignAccounts)
		assert.Equal(t, prod, requireFailed(t, err).Failures[0].Account)
	})
}

func TestListAssignments(t *testing.T) {
	inWorld(t, fakeOptions{PageSize: 1, EmptyPages: true}, func(t *testing.T, w *world) {
		first, second := w.AddPermissionSet(fakeSet{}), w.AddPermissionSet(fakeSet{})
		all := []ssoadmin.Assignment{user(first, prod, alice), user(first, prod, bob), user(first, dev, bob), user(second, dev, alice)}
		for _, a := range all {
			w.AddAssignment(asFake(a))
		}
		for in, want := range map[ssoadmin.ListAssignmentsInput][]ssoadmin.Assignment{
			{InstanceARN: *instance}:                   all,
			{InstanceARN: *instance, AccountID: dev}:   all[2:],
			{PermissionSetARN: first}:                  all[:3],
			{PermissionSetARN: first, AccountID: prod}: all[:2],
		} {
			got, err := paging.Collect(w.client.ListAssignments(t.Context(), &in))
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
		for a, err := range w.client.ListAssignments(t.Context(), &ssoadmin.ListAssignmentsInput{InstanceARN: *instance}) {
			require.NoError(t, err)
			assert.Equal(t, all[0], a)
			break
		}
		_, err := paging.Collect(w.client.ListAssignments(t.Context(), &ssoadmin.ListAssignmentsInput{PermissionSetARN: missingSet}))
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
	})
}
