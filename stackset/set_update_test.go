package stackset_test

import (
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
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

// AWS refuses to change ManagedExecution beside a template, even an unchanged one.
// https://github.com/hashicorp/terraform-provider-aws/issues/35031
func TestManagedExecutionGetsAnOperationOfItsOwn(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		_, err := e.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{StackSetName: setName, TemplateBody: aws.String(body), ManagedExecution: &types.ManagedExecution{Active: aws.Bool(true)}})
		require.ErrorContains(t, err, "Cannot update ManagedExecution while updating StackSet Template or Parameters.")

		want := e.definition()
		want.ManagedExecution, want.Parameters["Env"] = true, "test"
		result := done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, TemplateBody: body, SetParameters: values{"Env": "test"}, ManagedExecution: aws.Bool(true)}))
		assert.Equal(t, want, e.definition())
		assert.Len(t, result.Operations, 2)
	})
}

// An update that leaves out a custom administration role is denied.
// https://github.com/aws-cloudformation/aws-cloudformation-templates/issues/188
func TestCustomRolesAreSentAgain(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		_, err := e.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{StackSetName: setName, UsePreviousTemplate: aws.Bool(true), Capabilities: iam})
		require.ErrorContains(t, err, "iam:PassRole")

		want := e.definition()
		want.Description = "new"
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, Description: aws.String("new")}))
		assert.Equal(t, want, e.definition())
	})
}

// AWS describes roles for a service-managed set that it refuses in a request.
// https://github.com/hashicorp/terraform-provider-aws/issues/23464
func TestTheRolesOfAServiceManagedSetAreNotSentBack(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		live, err := e.client.GetStackSet(t.Context(), &stackset.GetStackSetInput{StackSetName: name})
		require.NoError(t, err)
		_, err = e.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{
			StackSetName: setName, UsePreviousTemplate: aws.Bool(true), Capabilities: iam, AdministrationRoleARN: live.AdministrationRoleARN,
		})
		require.Equal(t, "ValidationError", retry.Code(err))

		in := &setInput{StackSetName: name, AdministrationRoleARN: *live.AdministrationRoleARN, ExecutionRoleName: *live.ExecutionRoleName}
		assert.Empty(t, done(t)(e.client.UpdateStackSet(t.Context(), in)).Changes)
		in.SetTags = values{"cost": "43"}
		done(t)(e.client.UpdateStackSet(t.Context(), in))
		assert.NotContains(t, e.sent("UpdateStackSet")[1].Encode(), "Role")
	})
}

// A NoEcho value reads as ****, and AWS stores that if it is sent.
// https://github.com/hashicorp/terraform-provider-aws/issues/29405
func TestAMaskedValueIsNeverSentBack(t *testing.T) {
	plain := twin(serviceManaged(), func(*env) {})
	live, err := plain.sdk.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: setName})
	require.NoError(t, err)
	_, err = plain.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{StackSetName: setName, UsePreviousTemplate: aws.Bool(true), Capabilities: iam, Parameters: live.StackSet.Parameters})
	require.NoError(t, err)
	require.Equal(t, "****", plain.definition().Parameters["Password"])

	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		_, err := e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetParameters: values{"Password": stackset.Masked}})
		e.requireRefused(t, err, `SetParameters["Password"]`, "mask")
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetTags: values{"cost": "43"}}))
		assert.Equal(t, secret, e.definition().Parameters["Password"])
	})
}

// AWS refuses an update as stale when another operation came first.
// https://github.com/jenkinsci/pipeline-aws-plugin/pull/129
func TestAStaleUpdateIsPlannedAgain(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.Inject(awstest.Fault{Operation: "UpdateStackSet", Code: "StaleRequestException", Status: http.StatusConflict})
		var rival sync.Once
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetTags: values{"ours": "1"}}, func(o *stackset.Options) {
			o.OnProgress = func(awsteady.Event) {
				rival.Do(func() {
					done(t)(stackset.NewFromConfig(e.Config()).UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetTags: values{"theirs": "1"}}))
				})
			}
		}))
		assert.Equal(t, values{"team": "platform", "cost": "42", "ours": "1", "theirs": "1"}, e.definition().Tags)
	})
}

func TestAPresignedSignatureIsHiddenHoweverAWSEchoesIt(t *testing.T) {
	const signed = "https://templates.s3.amazonaws.com/v2.yaml?X-Amz-Expires=900&X-Amz-Signature=c2ln%2BbmF0dXJl"
	e := newEnv(serviceManaged())
	e.Inject(awstest.Fault{
		Operation: "GetTemplateSummary", Times: awstest.Always,
		Code: "ValidationError", Message: "cannot read v2.yaml?X-Amz-Expires=900&amp;X-Amz-Signature=c2ln+bmF0dXJl",
	})

	_, updateErr := e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, TemplateURL: signed})
	_, createErr := e.client.CreateStackSet(t.Context(), &stackset.CreateStackSetInput{StackSetName: "New", TemplateURL: signed})

	for _, err := range []error{updateErr, createErr} {
		require.ErrorContains(t, err, "cannot read")
		assert.NotContains(t, err.Error(), "bmF0dXJl")
	}
}

func TestPruneTagsRemovesAllButAWSsOwn(t *testing.T) {
	set := selfManaged()
	set.Tags["aws:createdBy"] = "somebody"
	bothWays(t, set, func(t *testing.T, e *env) {
		in := &setInput{StackSetName: name, SetTags: values{"team": "platform"}, PruneTags: true}
		result := done(t)(e.client.UpdateStackSet(t.Context(), in))
		assert.Equal(t, strs{"remove " + name + " Tags.cost: 42"}, lines(result.Changes))
		assert.Equal(t, values{"team": "platform", "aws:createdBy": "somebody"}, e.definition().Tags)
		assert.Empty(t, done(t)(e.client.UpdateStackSet(t.Context(), in)).Operations)
	})
}

func TestAChangeOfTheDefinitionSaysHowManyInstancesItReaches(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2, b1)
		in := &setInput{StackSetName: name, SetTags: values{"cost": "43"}, ManagedExecution: aws.Bool(true)}
		planned, err := e.client.UpdateStackSet(t.Context(), in, dryRun)
		require.NoError(t, err)
		assert.Equal(t, 3, planned.Reach)
		assert.Equal(t, 3, done(t)(e.client.UpdateStackSet(t.Context(), in)).Reach)
		assert.Zero(t, done(t)(e.client.UpdateStackSet(t.Context(), in)).Reach)
	})
}

func TestATokenFindsItsUpdateUnderAnotherSignature(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		for _, signature := range (strs{"first", "second"}) {
			e.AddTemplate(templateURL+signature, body)
			in := &setInput{StackSetName: name, TemplateURL: templateURL + signature, Run: stackset.Run{IdempotencyToken: "7"}}
			done(t)(stackset.NewFromConfig(e.Config()).UpdateStackSet(t.Context(), in))
		}
		assert.Len(t, e.Operations(name), 1)
	})
}

func TestASavedPlanWithAURLOutlastsItsFirstRun(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.AddTemplate(templateURL, body+"# new\n")
		in := &setInput{StackSetName: name, TemplateURL: templateURL}
		planned, err := e.client.UpdateStackSet(t.Context(), in, dryRun)
		require.NoError(t, err)
		reviewed := func(o *stackset.Options) { o.Approve = awsteady.Expect(planned.Changes) }
		for range 2 {
			done(t)(e.client.UpdateStackSet(t.Context(), in, reviewed))
		}

		in.TemplateURL = strings.Replace(templateURL, "v2", "v3", 1)
		e.AddTemplate(in.TemplateURL, body)
		_, err = e.client.UpdateStackSet(t.Context(), in, reviewed)
		assert.ErrorIs(t, err, awsteady.ErrPlanChanged)
	})
}

func TestATemplateMayBeASystemsManagerDocument(t *testing.T) {
	const address = "ssm-doc://arn:aws:ssm:us-east-1:111122223333:document/Baseline"
	bestGuess(t, selfManaged(), func(t *testing.T, e *env) {
		e.AddTemplate(address, smallerBody)
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, TemplateURL: address}))
		assert.Equal(t, smallerBody, e.definition().TemplateBody)
	})
}

// A set whose auto-deployment is off fails validation if RetainStacksOnAccountRemoval is sent.
// https://github.com/hashicorp/terraform-provider-aws/issues/19015
func TestAutoDeploymentIsTurnedOffWithNoOtherMember(t *testing.T) {
	bestGuess(t, autoDeploying(), func(t *testing.T, e *env) {
		off := &types.AutoDeployment{Enabled: aws.Bool(false), RetainStacksOnAccountRemoval: aws.Bool(false)}
		_, err := e.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{
			StackSetName: setName, UsePreviousTemplate: aws.Bool(true), Capabilities: iam, AutoDeployment: off,
		})
		require.ErrorContains(t, err, "only if Enabled is true")

		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, AutoDeployment: off}))
		assert.False(t, e.definition().AutoDeployment)
	}, otherWay)
}
