package stackset_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestCreateStackSetAgain(t *testing.T) {
	type input = stackset.CreateStackSetInput
	same := func() input {
		return input{
			StackSetName: name, TemplateURL: templateURL, Capabilities: iam, Tags: values{"a": "b"}, Description: "d",
			Parameters: values{"Env": "x", "Size": "large", "Password": secret}, ExecutionRoleName: "CustomExec",
		}
	}
	bothWays(t, definition{}, func(t *testing.T, e *env) {
		e.AddTemplate(templateURL, body)
		e.AddTemplate("https://other", body+"  Topic: {Type: 'AWS::SNS::Topic'}")
		in := same()
		first, err := e.client.CreateStackSet(t.Context(), &in)
		require.NoError(t, err)
		again, err := e.client.CreateStackSet(t.Context(), &in)
		require.NoError(t, err)
		assert.Contains(t, first.StackSetID, name+":")
		assert.Equal(t, first.StackSetID, again.StackSetID)
		assert.True(t, first.Done && again.Done)
		assert.Empty(t, again.Changes)
		assert.Contains(t, again.Warnings[0], "Parameters.Password, the template at the URL cannot be compared")

		for path, change := range map[string]func(*input){
			"Parameters.Size":   func(in *input) { delete(in.Parameters, "Size") },
			"Tags":              func(in *input) { in.Tags = nil },
			"Tags.a":            func(in *input) { in.Tags["a"] = "c" },
			"Description":       func(in *input) { in.Description = "" },
			"ExecutionRoleName": func(in *input) { in.ExecutionRoleName = "" },
			"ManagedExecution":  func(in *input) { in.ManagedExecution = true },
			"Template;":         func(in *input) { in.TemplateURL = "https://other" },
			"Template":          func(in *input) { in.TemplateURL, in.TemplateBody = "", body+"# edited" },
		} {
			in = same()
			change(&in)
			_, err = e.client.CreateStackSet(t.Context(), &in)
			assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
			assert.ErrorContains(t, err, "differs in "+path)
		}
		assert.Len(t, e.Calls().Writes(), 1)
	}, func(o *stacksettest.Options) { o.ReadLag = time.Second })
}

// A set needs its own value for each parameter, and an empty one counts.
// https://github.com/boto/botocore/issues/1597
func TestANewSetNeedsAValueForEachParameter(t *testing.T) {
	bothWays(t, stacksettest.StackSet{}, func(t *testing.T, e *env) {
		_, err := e.sdk.CreateStackSet(t.Context(), &cfn.CreateStackSetInput{StackSetName: setName, TemplateBody: aws.String(body), Capabilities: iam})
		require.ErrorContains(t, err, "Parameters: [Env, Password] must have values")
		e.ClearCalls()

		in := &stackset.CreateStackSetInput{StackSetName: name, TemplateBody: body, Capabilities: iam, Parameters: values{"Password": secret}}
		_, err = e.client.CreateStackSet(t.Context(), in)
		e.requireRefused(t, err, "Parameters", "Env: no value and no default")
		in.Parameters["Env"], in.Parameters["Size"] = "", ""
		_, err = e.client.CreateStackSet(t.Context(), in)
		require.NoError(t, err)
		assert.Equal(t, in.Parameters, e.definition().Parameters)
	})
}

// AWS's refusals of a delegated administrator name neither CallAs nor the missing IAM action.
// https://github.com/hashicorp/terraform-provider-aws/issues/32536
func TestADelegatedAdministratorIsToldWhatIsMissing(t *testing.T) {
	bothWays(t, stacksettest.StackSet{}, func(t *testing.T, e *env) {
		_, err := e.client.CreateStackSet(t.Context(), &stackset.CreateStackSetInput{
			StackSetName: name, TemplateBody: "Resources: {}", PermissionModel: types.PermissionModelsServiceManaged, AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(true)},
		})
		assert.ErrorContains(t, err, "You must be the management account or delegated admin account")
		assert.ErrorContains(t, err, "set CallAs to DELEGATED_ADMIN")

		e.Inject(awstest.Fault{Code: "ValidationError", Message: "Account used is not a delegated administrator"})
		_, err = e.client.DeleteStackSet(t.Context(), &stackset.DeleteStackSetInput{StackSetName: name, CallAs: types.CallAsDelegatedAdmin})
		assert.ErrorContains(t, err, "organizations:ListDelegatedAdministrators")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	}, func(o *stacksettest.Options) { o.DelegatedAdmin = true })
}
