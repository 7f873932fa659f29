package stackset_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func (e *env) setNames(t *testing.T, callAs types.CallAs) (names []string) {
	t.Helper()
	for set, err := range e.client.ListStackSets(t.Context(), &stackset.ListStackSetsInput{CallAs: callAs}) {
		require.NoError(t, err)
		names = append(names, *set.StackSetName)
	}
	return names
}

func TestListStackSetsFollowsPagesAndLeavesOutDeletedSets(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.AddStackSet(definition{Name: "Gone"})
		e.AddStackSet(definition{Name: "Other"})
		done(t)(e.client.DeleteStackSet(t.Context(), &stackset.DeleteStackSetInput{StackSetName: "Gone"}))
		assert.ElementsMatch(t, strs{name, "Other"}, e.setNames(t, ""))
	}, func(o *stacksettest.Options) { o.PageSize, o.EmptyPages = 1, true })
}

func TestListStackSetsOfADelegatedAdministrator(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		assert.Empty(t, e.setNames(t, ""))
		assert.Equal(t, strs{name}, e.setNames(t, "delegated_admin"))

		_, err := paging.Collect(e.client.ListStackSets(t.Context(), &stackset.ListStackSetsInput{CallAs: "admin"}))
		e.requireRefused(t, err, "CallAs", "want one of")
	}, delegated)
}
