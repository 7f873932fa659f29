package awstest_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
)

// recorder is a test that keeps its failures.
type recorder struct {
	failures []string
	cleanup  func()
}

func (r *recorder) Helper()          {}
func (r *recorder) Cleanup(f func()) { r.cleanup = f }
func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func TestStubAnswersEachAttemptOfTheSDKsRetryer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stub := awstest.NewStub(t)
		awstest.Fail[sdk.ListInstancesInput](stub, awstest.Error("InternalFailure", "oops")).Times(2)
		awstest.Reply(stub, &sdk.ListInstancesOutput{NextToken: aws.String("next")})

		out, err := sdk.NewFromConfig(stub.Config()).ListInstances(t.Context(), &sdk.ListInstancesInput{MaxResults: aws.Int32(5)})

		require.NoError(t, err)
		assert.Equal(t, "next", *out.NextToken)
		inputs := awstest.Inputs[sdk.ListInstancesInput](stub)
		require.Len(t, inputs, 3)
		assert.EqualValues(t, 5, *inputs[2].MaxResults)
	})
}

func TestStubWrapsErrorsAsTheSDKDoes(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Fail[sdk.ListInstancesInput](stub, &types.ConflictException{}).Status(409)
	_, err := sdk.NewFromConfig(stub.Config()).ListInstances(t.Context(), nil)

	var conflict *types.ConflictException
	var reply *awshttp.ResponseError
	assert.ErrorAs(t, err, &conflict)
	require.ErrorAs(t, err, &reply)
	assert.Equal(t, 409, reply.HTTPStatusCode())
}

func TestStubHandlerSeesTheInput(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Handle(stub, func(in *sdk.ListInstancesInput) (*sdk.ListInstancesOutput, error) {
		return &sdk.ListInstancesOutput{NextToken: in.NextToken}, nil
	}).Times(awstest.Always)
	for _, token := range []string{"a", "b"} {
		out, err := sdk.NewFromConfig(stub.Config()).ListInstances(t.Context(), &sdk.ListInstancesInput{NextToken: &token})
		require.NoError(t, err)
		assert.Equal(t, token, *out.NextToken)
	}
}

func TestStubFailsTheTestOnAMismatch(t *testing.T) {
	test := &recorder{}
	stub := awstest.NewStub(test)
	awstest.Reply(stub, &sdk.CreateInstanceOutput{})
	awstest.Reply(stub, &sdk.CreateInstanceInput{}).Times(0)

	_, err := sdk.NewFromConfig(stub.Config()).ListInstances(t.Context(), nil)
	test.cleanup()

	require.ErrorContains(t, err, "unscripted")
	assert.Equal(t, []string{
		"awstest: ssoadmin.CreateInstanceInput is not an SDK operation's Output struct",
		"awstest: unscripted call to ssoadmin.ListInstances (the script answered 0 before it); add awstest.Reply(stub, &ssoadmin.ListInstancesOutput{})",
		"awstest: step 1 of the script, an answer to ssoadmin.CreateInstance, was never used",
	}, test.failures)
}
