package ssoadmin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestListAssignments(t *testing.T) {
	inVirtualTime(t, fakeOptions{PageSize: 1, EmptyPages: true}, func(t *testing.T, w *harness) {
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

// Reported in https://github.com/noqdev/iambic/issues/587 and https://github.com/noqdev/iambic/pull/568
func TestAssignmentsOfADeletedUserAndAClosedAccountAreListedAndRevoked(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		grant := user(w.AddPermissionSet(fakeSet{}), prod, w.AddUser(ssoadmintest.User{}))
		w.AddAssignment(asFake(grant))
		w.RemovePrincipal(grant.PrincipalID)
		w.AddAccount(ssoadmintest.Account{ID: prod, State: "CLOSED"})

		listed, err := paging.Collect(w.client.ListAssignments(t.Context(), &ssoadmin.ListAssignmentsInput{InstanceARN: *instance}))
		require.NoError(t, err)
		require.Equal(t, []ssoadmin.Assignment{grant}, listed)
		_, err = w.unassign(listed...)
		require.NoError(t, err)
		assert.Empty(t, w.Assignments())
	})
}

func TestAListThatIsLeftEarlyReadsLittle(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		in := &ssoadmin.ListAssignmentsInput{PermissionSetARN: w.seed(fakeSet{Accounts: accountIDs(90)})}
		for _, err := range w.client.ListAssignments(t.Context(), in) {
			require.NoError(t, err)
			break
		}
		assert.Len(t, w.Calls(), 2)
	})
}
