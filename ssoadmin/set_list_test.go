package ssoadmin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestListPermissionSets(t *testing.T) {
	inVirtualTime(t, fakeOptions{PageSize: 7, EmptyPages: true}, func(t *testing.T, w *harness) {
		arns := w.seedMany(25)
		sets, err := paging.Collect(w.client.ListPermissionSets(t.Context(), &ssoadmin.ListPermissionSetsInput{InstanceARN: *instance}))
		require.NoError(t, err)
		require.Len(t, sets, 25)
		assert.Equal(t, []string{arns[24], "Set25"}, []string{*sets[24].PermissionSetArn, *sets[24].Name})
	})
}
