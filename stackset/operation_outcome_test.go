package stackset_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestSucceededWithFailedInstances(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.FailAccount(a2, "no role")
		in := &createInput{StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east}, Run: tolerant()}
		result, err := e.client.CreateStackInstances(t.Context(), in)
		assert.Equal(t, "SUCCEEDED", requireFailed(t, err).Status)
		assert.ErrorContains(t, err, "FAILED in "+a2+"/us-east-1: no role")
		assert.Equal(t, strs{"add TestStackSet/" + a1 + "/us-east-1"}, lines(result.Changes))
		assert.False(t, result.Done)

		in.Run.AllowPartialFailure = true
		result = done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Contains(t, result.Warnings[0], "1 of its instances failed")
		assert.Equal(t, at(east, a2), e.Operations(name)[1].Instances, "only the failed one is tried again")

		e.Inject(awstest.Fault{Operation: "ListStackSetOperationResults", Times: awstest.Always, Code: "AccessDenied"})
		_, err = e.client.WaitForOperation(t.Context(), &stackset.WaitForOperationInput{
			StackSetName: name, OperationID: result.Operations[0].ID,
		})
		assert.Equal(t, "SUCCEEDED", requireFailed(t, err).Status)
		assert.Equal(t, "AccessDenied", retry.Code(err))
	})
}

func TestAThousandFailuresStayReadable(t *testing.T) {
	e := newEnv(selfManaged(), func(o *stacksettest.Options) { o.Instant = true })
	accounts := manyAccounts(1000)
	e.FailAccount(accounts[0], "the root cause")
	_, err := e.client.CreateStackInstances(t.Context(), &createInput{
		StackSetName: name, Targets: accounts, Regions: strs{east},
	})
	assert.Len(t, requireFailed(t, err).Failures, 1000)
	assert.Less(t, len(err.Error()), 1000)
	assert.Less(t, strings.Index(err.Error(), "the root cause"), strings.Index(err.Error(), "Cancelled since"))
}

func TestAnAilingInstanceWithNoResultIsAFailure(t *testing.T) {
	ailing := &cfn.ListStackInstancesOutput{
		Summaries: []types.StackInstanceSummary{{Account: aws.String(a1), Region: aws.String(east), Status: "INOPERABLE"}},
	}
	synctest.Test(t, func(t *testing.T) {
		stub := awstest.NewStub(t)
		awstest.Reply(stub, &cfn.DescribeStackSetOutput{StackSet: &types.StackSet{}})
		awstest.Reply(stub, ailing).Times(awstest.Always)
		awstest.Reply(stub, &cfn.DeleteStackInstancesOutput{})
		awstest.Reply(stub, &cfn.DescribeStackSetOperationOutput{
			StackSetOperation: &types.StackSetOperation{Status: "SUCCEEDED"},
		})
		awstest.Reply(stub, &cfn.ListStackSetOperationResultsOutput{})
		_, err := stackset.NewFromConfig(stub.Config()).DeleteStackInstances(t.Context(), deleteOf(a1))
		assert.Equal(t, a1, requireFailed(t, err).Failures[0].Account)
	})
}

func TestLaggingResultsNeitherHideNorInventAFailure(t *testing.T) {
	for _, counts := range []bool{true, false} {
		bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
			e.seed(team, east, nil, a3)
			e.seed(dev, east, nil, b1)
			assert.Len(t, done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, prod)))).Changes, 2)
			assert.Equal(t, at(east, b1), e.deleted())

			e.FailAccount(a2, "no room")
			in := updateOf(nil, a1, a2)
			in.Run = tolerant()
			result, err := e.client.UpdateStackInstances(t.Context(), in)
			assert.Equal(t, "no room", requireFailed(t, err).Failures[0].Reason)
			assert.Len(t, result.Instances, 2)
		}, func(o *stacksettest.Options) { o.ListLag, stackfacts.In(o).NoProgress = 8*time.Second, !counts })
	}
}

func TestResultsThatNeverComeDoNotUndoASuccess(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.emptyFor("ListStackSetOperationResults", time.Hour)
		assert.Len(t, done(t)(e.client.CreateStackInstances(t.Context(), createOf(a1))).Changes, 1)
	})
}
