package stacksettest_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const lag = 5 * time.Second

func TestListsOfOperationsLagBehindTheirDescriptions(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		id := e.submit(ous(dev))
		listed, err := e.api.ListStackSetOperations(t.Context(), &cfn.ListStackSetOperationsInput{StackSetName: setName})
		require.NoError(t, err)
		assert.Empty(t, listed.Summaries)
		assert.Empty(t, e.results(id))
		assert.Equal(t, types.StackSetOperationStatusRunning, e.describe(id).Status)
		assert.Len(t, e.list(), 1, "ListLag leaves the reads of instances alone")

		time.Sleep(operationTime)
		assert.Equal(t, types.StackSetOperationStatusSucceeded, e.describe(id).Status)
		assert.Equal(t, values{inDev: "PENDING"}, e.results(id))

		time.Sleep(lag)
		assert.Equal(t, values{inDev: "SUCCEEDED"}, e.results(id))
	}, func(o *stacksettest.Options) { o.ListLag = lag })
}

func TestReadLagHoldsBackInstancesButNotTheSet(t *testing.T) {
	bothWays(t, selfManaged, func(t *testing.T, e *env) {
		fresh := aws.String("fresh")
		_, err := e.api.CreateStackSet(t.Context(), &cfn.CreateStackSetInput{
			StackSetName: fresh, TemplateBody: aws.String("{}"),
		})
		require.NoError(t, err)
		_, err = e.api.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: fresh})
		assert.NoError(t, err)
		_, err = e.api.ListStackInstances(t.Context(), &cfn.ListStackInstancesInput{StackSetName: fresh})
		assert.NoError(t, err, "a new set is empty, and not missing")

		e.submit(accounts(inDev))
		assert.Empty(t, e.list())
		time.Sleep(lag)
		assert.Equal(t, values{inDev: "OUTDATED/PENDING"}, e.statuses())
	}, func(o *stacksettest.Options) { o.ReadLag = lag })
}
