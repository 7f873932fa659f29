package stackset_test

import (
	"reflect"
	"regexp"
	"strings"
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

const (
	templateURL = "https://templates.s3.amazonaws.com/v2.yaml?X-Amz-Signature=0123456789"
	dependency  = "arn:aws-us-gov:cloudformation:us-gov-west-1:111122223333:stackset/Base:1"
	smallerBody = "Parameters:\n  Password: {Type: String, NoEcho: true}\n  Zone: {Type: String, Default: a}\nResources: {}\n"
)

type definition = stacksettest.StackSet

func TestUpdateStackSetChangesOnlyWhatItIsTold(t *testing.T) {
	set := serviceManaged()
	set.AutoDeployment, set.RetainStacksOnAccountRemoval, set.DependsOn = true, true, strs{dependency}
	smaller := values{"Password": secret, "Zone": "a"}
	for title, c := range map[string]struct {
		in   setInput
		want func(*definition)
	}{
		"parameter":       {setInput{SetParameters: values{"Env": ""}}, func(s *definition) { s.Parameters["Env"] = "" }},
		"reset":           {setInput{ResetParameters: strs{"Size"}}, func(s *definition) { s.Parameters["Size"] = "small" }},
		"tags":            {setInput{SetTags: values{"new": "1"}, RemoveTags: strs{"cost", "absent"}}, func(s *definition) { s.Tags = values{"team": "platform", "new": "1"} }},
		"last tags":       {setInput{RemoveTags: strs{"cost", "team"}}, func(s *definition) { s.Tags = values{} }},
		"body":            {setInput{TemplateBody: "\uFEFF" + strings.ReplaceAll(smallerBody, "\n", "\r\n")}, func(s *definition) { s.TemplateBody, s.Parameters = smallerBody, smaller }},
		"URL":             {setInput{TemplateURL: templateURL}, func(s *definition) { s.TemplateBody, s.TemplateURL, s.Parameters = smallerBody, templateURL, smaller }},
		"auto-deployment": {setInput{AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(false), DependsOn: strs{}}}, func(s *definition) { s.AutoDeployment, s.RetainStacksOnAccountRemoval = false, false }},
		"dependency":      {setInput{RemoveDependsOn: strs{dependency}}, func(s *definition) { s.DependsOn = strs{} }},
		"queueing":        {setInput{ManagedExecution: aws.Bool(true)}, func(s *definition) { s.ManagedExecution = true }},
		"capabilities":    {setInput{Capabilities: []types.Capability{"capability_named_iam"}}, func(s *definition) { s.Capabilities = []types.Capability{"CAPABILITY_NAMED_IAM"} }},
	} {
		t.Run(title, func(t *testing.T) {
			bothWays(t, set, func(t *testing.T, e *env) {
				e.AddTemplate(templateURL, smallerBody)
				want := e.definition()
				c.want(&want)
				c.in.StackSetName = name
				result := done(t)(e.client.UpdateStackSet(t.Context(), &c.in))
				assert.Equal(t, want, e.definition())
				assert.Len(t, result.Operations, 1)
				assert.NotContains(t, strings.Join(lines(result.Changes), " "), "Signature")
				assert.Equal(t, title == "URL", len(done(t)(e.client.UpdateStackSet(t.Context(), &c.in)).Operations) > 0, "only a URL deploys again")
			}, func(o *stacksettest.Options) { o.Instant = true })
		})
	}
}

func TestResetOfTheOnlyParameter(t *testing.T) {
	bothWays(t, definition{Name: name, TemplateBody: "Parameters: {Size: {Default: small}}", Parameters: values{"Size": "large"}}, func(t *testing.T, e *env) {
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, ResetParameters: strs{"Size"}}))
		assert.Equal(t, "small", e.definition().Parameters["Size"])
	})
}

func TestLargeDescribedBodyIsNeverSent(t *testing.T) {
	set := selfManaged()
	set.TemplateBody += "#" + strings.Repeat("x", 60_000)
	bothWays(t, set, func(t *testing.T, e *env) {
		_, err := e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, TemplateBody: set.TemplateBody + "y"})
		e.requireRefused(t, err, "TemplateBody", "give TemplateURL")
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, TemplateBody: set.TemplateBody, SetTags: values{"a": "b"}}))
	})
}

func TestBlankSummaryDropsNoParameter(t *testing.T) {
	e := newEnv(selfManaged())
	e.Inject(awstest.Fault{Operation: "GetTemplateSummary", Effect: awstest.Rewrite, Rewrite: func(reply string) string {
		return regexp.MustCompile(`<Parameters>.*</Version>`).ReplaceAllString(reply, "")
	}})
	_, err := e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, TemplateBody: smallerBody})
	assert.ErrorContains(t, err, "lacks a member")
	assert.Empty(t, e.Calls().Writes())
}

func TestUpdateStackSetRefusals(t *testing.T) {
	e := newEnv(serviceManaged())
	for field, in := range map[string]setInput{
		`SetParameters["Zone"]`:                       {SetParameters: values{"Zone": "a"}},
		`SetParameters["Env"]`:                        {SetParameters: values{"Env": "a"}, TemplateBody: smallerBody},
		"SetParameters":                               {TemplateBody: "Parameters: {Fresh: {Type: String}}"},
		`ResetParameters["Env"]`:                      {ResetParameters: strs{"Env"}},
		`ResetParameters["Absent"]`:                   {ResetParameters: strs{"Absent"}},
		"ResetParameters[0]":                          {ResetParameters: strs{"Env"}, SetParameters: values{"Env": "a"}},
		`SetTags["cost"]`:                             {SetTags: values{"cost": ""}},
		"Description":                                 {Description: aws.String("")},
		"TemplateBody":                                {TemplateBody: body, TemplateURL: templateURL},
		"TemplateURL":                                 {TemplateURL: "s3://bucket/key"},
		"AdministrationRoleARN":                       {AdministrationRoleARN: "arn:aws:iam::111122223333:role/Mine"},
		"ExecutionRoleName":                           {ExecutionRoleName: "Mine"},
		"AutoDeployment.RetainStacksOnAccountRemoval": {AutoDeployment: &types.AutoDeployment{RetainStacksOnAccountRemoval: aws.Bool(true)}},
	} {
		in.StackSetName = name
		_, err := e.client.UpdateStackSet(t.Context(), &in)
		e.requireRefused(t, err, field, "")
	}
}

// A new member of the SDK's request may be one that AWS resets when it is left out.
func TestEveryMemberOfUpdateStackSetHasARule(t *testing.T) {
	rules := strings.Fields(`
		StackSetName CallAs OperationId OperationPreferences
		TemplateBody TemplateURL UsePreviousTemplate Parameters Capabilities Description AdministrationRoleARN ExecutionRoleName
		Tags AutoDeployment ManagedExecution ExecutionRoleTemplateBody ExecutionRoleTemplateUrl StackSetOutputBucket
		Accounts Regions DeploymentTargets PermissionModel UseAdminExecutionRole
		DependsOn Enabled RetainStacksOnAccountRemoval`)
	for _, request := range []reflect.Type{reflect.TypeFor[cfn.UpdateStackSetInput](), reflect.TypeFor[types.AutoDeployment]()} {
		for _, field := range reflect.VisibleFields(request) {
			if field.IsExported() {
				assert.Contains(t, rules, field.Name, "decide whether an update must carry it over")
			}
		}
	}
}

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

func TestDeleteStackSetNeverCascades(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		in := &stackset.DeleteStackSetInput{StackSetName: name}
		_, err := e.client.DeleteStackSet(t.Context(), in)
		assert.ErrorIs(t, err, awsteady.ErrInUse)
		assert.Empty(t, e.Calls().Writes())

		remove := &deleteInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}, RetainStacks: destroy}
		for range 2 {
			done(t)(e.client.DeleteStackInstances(t.Context(), remove))
			done(t)(e.client.DeleteStackSet(t.Context(), in))
		}
		_, err = e.client.GetStackSet(t.Context(), &stackset.GetStackSetInput{StackSetName: name})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.Len(t, e.Calls().Writes(), 2)
	}, func(o *stacksettest.Options) { o.ReadLag = time.Second })
}

func TestDeletedSetIsNotFoundByItsID(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &cfn.DescribeStackSetOutput{StackSet: &types.StackSet{Status: types.StackSetStatusDeleted}})
	_, err := stackset.NewFromConfig(stub.Config()).GetStackSet(t.Context(), &stackset.GetStackSetInput{
		StackSetName: "arn:aws-cn:cloudformation:us-east-1:111122223333:stackset/Old:1a",
	})
	assert.ErrorIs(t, err, awsteady.ErrNotFound)
	assert.Equal(t, "Old:1a", *awstest.Inputs[cfn.DescribeStackSetInput](stub)[0].StackSetName)
}
