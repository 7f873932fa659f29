package ssoadmin_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
)

// Reported in https://github.com/aws-samples/aws-iam-identity-center-extensions/issues/87
func TestABulkGrantKeepsWithinTheOutstandingLimit(t *testing.T) {
	for limit, throttles := range map[int]int{15: 0, 10: 30} {
		inVirtualTime(t, fakeOptions{MaxAssignments: limit, OperationTime: 10 * time.Second}, func(t *testing.T, w *harness) {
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
	bothWays(t, fakeOptions{PageSize: 1}, func(t *testing.T, w *harness) {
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
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.Inject(always("ListAccountAssignmentCreationStatus", denied))
		results, err := w.assign(w.seedGrant())
		require.NoError(t, err)
		require.Len(t, results[0].Warnings, 1)
		assert.Contains(t, results[0].Warnings[0], denied)
	})
}

func TestUntidyAndRepeatedAssignmentsAreOne(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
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
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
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
	bothWays(t, fakeOptions{ReadLag: 5 * time.Second, Instant: true}, func(t *testing.T, w *harness) {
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

func TestAssignmentsUnderApproveAreReadAgainOnlyIfTheyChange(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grants := inManyAccounts(w.AddPermissionSet(fakeSet{}), 10)
		for _, grant := range grants[2:] {
			w.AddAssignment(asFake(grant))
		}
		asked := 0
		results, err := w.client.AssignAccounts(t.Context(), batchOf(grants...), approving(func(changes []awsteady.Change) {
			asked++
			assert.Len(t, changes, 2)
			w.ClearCalls()
		}))
		require.NoError(t, err)
		assert.Len(t, results, 10)
		assert.Equal(t, []int{1, 2, 2}, []int{asked, w.count("ListAccountAssignments"), w.count(opAssign)})
	})
}

func TestAnAssignmentKeepsItsOwnTimeoutsBehindAnotherCall(t *testing.T) {
	inVirtualTime(t, fakeOptions{OperationTime: 100 * time.Hour}, func(t *testing.T, w *harness) {
		grants := inManyAccounts(w.AddPermissionSet(fakeSet{}), 16)
		var stuck sync.WaitGroup
		defer stuck.Wait()
		stuck.Go(func() { _, _ = w.assign(grants[:15]...) })
		time.Sleep(time.Minute)

		for _, grant := range []ssoadmin.Assignment{grants[0], grants[15]} { // behind its turn, and behind the window
			start := time.Now()
			_, err := w.client.AssignAccounts(t.Context(), batchOf(grant), fiveSeconds)
			assert.Equal(t, retry.Busy, retry.Classify(requireExhausted(t, err), nil))
			assert.Equal(t, 10*time.Second, time.Since(start))
		}
	})
}

func TestABatchDoesNotTimeOutBehindItself(t *testing.T) {
	inVirtualTime(t, fakeOptions{OperationTime: 3 * time.Second}, func(t *testing.T, w *harness) {
		_, err := w.client.AssignAccounts(t.Context(), batchOf(inManyAccounts(w.AddPermissionSet(fakeSet{}), 70)...), fiveSeconds)
		assert.NoError(t, err)
	})
}
