package stackset_test

import (
	"encoding/json"
	"regexp"
	"testing"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/stackset"
)

// replay answers every request for an action with the response that AWS published for it.
func replay[Out any](t *testing.T, stub *awstest.Stub, action string) {
	t.Helper()
	raw := fixtures.ReadOutside(t, "responses", "cloudformation."+action+".json")
	out := new(Out)
	require.NoError(t, json.Unmarshal(regexp.MustCompile(`Timestamp": [0-9.]+`).ReplaceAll(raw, []byte(`Timestamp": null`)), out))
	awstest.Reply(stub, out).Times(awstest.Always)
}

// These responses have no permission model, detailed status or failure count.
func TestPublishedResponses(t *testing.T) {
	stub := awstest.NewStub(t)
	replay[cfn.DescribeStackSetOutput](t, stub, "DescribeStackSet")
	replay[cfn.ListStackInstancesOutput](t, stub, "ListStackInstances")
	replay[cfn.DescribeStackSetOperationOutput](t, stub, "DescribeStackSetOperation")
	replay[cfn.ListStackSetOperationResultsOutput](t, stub, "ListStackSetOperationResults")
	awstest.Reply(stub, &cfn.UpdateStackInstancesOutput{})

	_, err := stackset.NewFromConfig(stub.Config()).UpdateStackInstances(t.Context(), &updateInput{StackSetName: "my-stack-set", Targets: strs{"123456789012"}, Regions: strs{"us-west-2"}})
	assert.Equal(t, strs{"123456789012"}, awstest.Inputs[cfn.UpdateStackInstancesInput](stub)[0].Accounts)
	assert.Len(t, requireFailed(t, err).Failures, 1)
	assert.ErrorContains(t, err, "CANCELLED in 223456789012/ap-south-1")
}
