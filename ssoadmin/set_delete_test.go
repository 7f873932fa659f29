package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
)

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/26757
func TestASetIsDeletedOnlyWhenItHasNoAssignment(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.AddPermissionSet(fakeSet{})
		in, grant := &ssoadmin.PermissionSetInput{PermissionSetARN: arn}, user(arn, prod, alice)
		w.AddAssignment(asFake(grant))
		assert.ErrorContains(t, w.plainDelete(arn), "ApplicationProfile")

		_, err := w.client.DeletePermissionSet(t.Context(), in)
		assert.ErrorIs(t, err, awsteady.ErrInUse)
		assert.ErrorContains(t, err, "USER "+alice+" in account "+prod)

		_, err = w.unassign(grant)
		require.NoError(t, err)
		w.Inject(awstest.Fault{Operation: "DeletePermissionSet", Code: conflict, Times: 5})
		result, err := w.client.DeletePermissionSet(t.Context(), in)
		require.NoError(t, err)
		assert.Equal(t, []string{"remove"}, lines(result.Changes))
		assert.Empty(t, w.PermissionSets())
		assert.Zero(t, w.count(opProvision))
	})
}

func TestADeleteThatAlwaysConflictsEnds(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.Inject(always("DeletePermissionSet", conflict))
		_, err := w.client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: w.AddPermissionSet(fakeSet{})})
		assert.Less(t, requireExhausted(t, err).Elapsed, 6*time.Minute)
		assert.NotErrorIs(t, err, awsteady.ErrInUse)
	})
}
