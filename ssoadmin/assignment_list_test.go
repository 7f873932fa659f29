package ssoadmin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/ssoadmin"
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
