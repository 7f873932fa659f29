package stackset_test

import (
	"testing"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
)

func TestDeletedSetIsNotFoundByItsID(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &cfn.DescribeStackSetOutput{StackSet: &types.StackSet{Status: types.StackSetStatusDeleted}})
	_, err := stackset.NewFromConfig(stub.Config()).GetStackSet(t.Context(), &stackset.GetStackSetInput{
		StackSetName: "arn:aws-cn:cloudformation:us-east-1:111122223333:stackset/Old:1a",
	})
	assert.ErrorIs(t, err, awsteady.ErrNotFound)
	assert.Equal(t, "Old:1a", *awstest.Inputs[cfn.DescribeStackSetInput](stub)[0].StackSetName)
}
