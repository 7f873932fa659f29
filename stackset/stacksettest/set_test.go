package stacksettest_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func (e *env) listSets(in cfn.ListStackSetsInput) values {
	out, err := e.api.ListStackSets(e.t.Context(), &in)
	require.NoError(e.t, err)
	statuses := values{}
	for _, set := range out.Summaries {
		statuses[*set.StackSetName] = string(set.Status)
	}
	return statuses
}

func TestDeletedSetIsListedAndDescribedByID(t *testing.T) {
	bothWays(t, selfManaged, func(t *testing.T, e *env) {
		old := aws.String("old")
		id := e.AddStackSet(stacksettest.StackSet{Name: *old})

		for range 2 { // The second time it does not exist.
			_, err := e.api.DeleteStackSet(t.Context(), &cfn.DeleteStackSetInput{StackSetName: old})
			require.NoError(t, err)
		}

		assert.Equal(t, values{name: "ACTIVE", "old": "DELETED"}, e.listSets(cfn.ListStackSetsInput{}))
		assert.Equal(t, values{name: "ACTIVE"}, e.listSets(cfn.ListStackSetsInput{Status: types.StackSetStatusActive}))
		out, err := e.api.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: &id})
		require.NoError(t, err)
		assert.Equal(t, types.StackSetStatusDeleted, out.StackSet.Status)
		_, err = e.api.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: old})
		assert.Equal(t, "StackSetNotFoundException", retry.Code(err))
	})
}

func TestDelegatedAdministratorListsByCallAs(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.AddStackSet(stacksettest.StackSet{Name: "own"})
		assert.Equal(t, values{"own": "ACTIVE"}, e.listSets(cfn.ListStackSetsInput{}))
		assert.Equal(t, values{name: "ACTIVE"}, e.listSets(cfn.ListStackSetsInput{CallAs: types.CallAsDelegatedAdmin}))
	}, func(o *stacksettest.Options) { o.DelegatedAdmin = true })
}

func TestDeleteOfASetWithATargetAndNoInstance(t *testing.T) {
	bothWays(t, automatic, func(t *testing.T, e *env) {
		e.AddTargets(name, east, vacant)
		_, err := e.api.DeleteStackSet(t.Context(), &cfn.DeleteStackSetInput{StackSetName: setName})
		assert.Equal(t, either(e, "", "StackSetNotEmptyException"), retry.Code(err))
	})
}

func TestTextBeyondASCII(t *testing.T) {
	bothWays(t, selfManaged, func(t *testing.T, e *env) {
		swiss := aws.String("swiss")
		_, err := e.api.CreateStackSet(t.Context(), &cfn.CreateStackSetInput{
			StackSetName: swiss, Description: aws.String("Zürich"),
			TemplateBody: aws.String("{\t" + `"Parameters": {"Icon": {"Default": "\ud83d\ude80"}, "Size": {"Default": 10000000}}}`),
		})
		require.NoError(t, err)

		out, err := e.api.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: swiss})

		require.NoError(t, err)
		assert.Equal(t, either(e, "Zürich", "Z?rich"), *out.StackSet.Description)
		stored, _ := e.StackSet(*swiss)
		assert.Equal(t, values{"Icon": "🚀", "Size": "10000000"}, stored.Parameters)
	})
}
