package stackset_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestOperationIsPolledByTheIDInTheReply(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &cfn.DescribeStackSetOutput{StackSet: &types.StackSet{}})
	awstest.Reply(stub, &cfn.ListStackInstancesOutput{}).Times(2)
	awstest.Reply(stub, &cfn.CreateStackInstancesOutput{OperationId: aws.String("theirs")})
	awstest.Reply(stub, &cfn.DescribeStackSetOperationOutput{StackSetOperation: &types.StackSetOperation{Status: "SUCCEEDED"}})
	awstest.Reply(stub, &cfn.ListStackSetOperationResultsOutput{})
	done(t)(stackset.NewFromConfig(stub.Config()).CreateStackInstances(t.Context(), createOf(a1)))
	assert.Equal(t, "theirs", *awstest.Inputs[cfn.DescribeStackSetOperationInput](stub)[0].OperationId)
}

func TestLostReplyThenBusyWithItself(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.FailAccount(a1, "no role")
		e.Inject(
			awstest.Fault{Operation: "CreateStackInstances", Effect: awstest.LoseReply},
			awstest.Fault{Operation: "CreateStackInstances", Code: "OperationInProgressException", Status: http.StatusConflict},
		)
		_, err := e.client.CreateStackInstances(t.Context(), createOf(a1))
		assert.Equal(t, "no role", requireFailed(t, err).Failures[0].Reason)
		assert.Len(t, e.Operations(name), 1)
	}, func(o *stacksettest.Options) { o.ReadLag = time.Second })
}
