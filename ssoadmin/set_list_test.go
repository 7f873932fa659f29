package ssoadmin_test

import (
	"iter"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/retry"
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

// Reported in https://github.com/common-fate/glide/pull/229
func TestListsGoOnPastASetThatIsDenied(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		hidden := w.seedMany(3)[0]
		w.MustInject(t, awstest.Fault{Code: denied, Times: awstest.Always, When: mentioning(hidden)})
		check := func(want, yielded int, last error) {
			assert.Equal(t, want, yielded)
			assert.ErrorContains(t, last, hidden)
			assert.Equal(t, denied, retry.Code(last))
		}
		yielded, last := drain(t, w.client.ListPermissionSets(t.Context(), &ssoadmin.ListPermissionSetsInput{InstanceARN: *instance}))
		check(2, yielded, last)
		for account, want := range map[string]int{"": 4, prod: 2} {
			yielded, last = drain(t, w.client.ListAssignments(t.Context(), &ssoadmin.ListAssignmentsInput{InstanceARN: *instance, AccountID: account}))
			check(want, yielded, last)
		}
	})
}

// drain counts a list's items, and returns its error, which must come last.
func drain[T any](t *testing.T, list iter.Seq2[T, error]) (yielded int, last error) {
	for _, err := range list {
		require.NoError(t, last)
		if last = err; err == nil {
			yielded++
		}
	}
	return yielded, last
}
