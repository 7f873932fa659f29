package stacksettest_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
)

func TestHandlerRunsWithTheRoleThatItIsGiven(t *testing.T) {
	const narrow, wide = "arn:aws:iam::100000000009:role/Narrow", "arn:aws:iam::100000000009:role/Wide"
	bothWays(t, selfManaged, func(t *testing.T, e *env) {
		e.DenyRole(narrow, "UpdateStackSet")
		api := cloudcontrol.NewFromConfig(e.Config())
		patch := func(role string) string {
			out, err := api.UpdateResource(t.Context(), &cloudcontrol.UpdateResourceInput{
				TypeName: aws.String("AWS::CloudFormation::StackSet"), Identifier: setName, RoleArn: &role,
				PatchDocument: aws.String(`[{"op": "add", "path": "/Description", "value": "new"}]`),
			})
			if err != nil {
				return retry.Code(err)
			}
			time.Sleep(operationTime)
			status, err := api.GetResourceRequestStatus(t.Context(),
				&cloudcontrol.GetResourceRequestStatusInput{RequestToken: out.ProgressEvent.RequestToken})
			require.NoError(t, err)
			return string(status.ProgressEvent.OperationStatus) + " " + string(status.ProgressEvent.ErrorCode)
		}

		assert.Equal(t, "ValidationException", patch("Narrow"))
		assert.Equal(t, "FAILED AccessDenied", patch(narrow))
		assert.Empty(t, e.Operations(name))
		assert.Equal(t, "SUCCESS ", patch(wide))
	})
}
