package main

import (
	"context"
	"fmt"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/aws"
	ccsdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const (
	setName     = "TestStackSet"
	member      = "444455556666"
	ou          = "ou-1abc-abcdefg1"
	templateURL = "https://example-templates.s3.eu-west-1.amazonaws.com/baseline.yaml"
	oldTemplate = "Resources: {Topic: {Type: 'AWS::SNS::Topic'}}"
	newTemplate = "Resources: {Queue: {Type: 'AWS::SQS::Queue'}}"
)

var preferences = types.StackSetOperationPreferences{
	FailureTolerancePercentage: aws.Int32(100), MaxConcurrentPercentage: aws.Int32(100),
	ConcurrencyMode: types.ConcurrencyModeSoftFailureTolerance, RegionConcurrencyType: types.RegionConcurrencyTypeParallel,
}

func newOrganisation() *stacksettest.Fake {
	fake := stacksettest.New(func(o *stacksettest.Options) { o.Instant = true })
	fake.AddOU("r-ab12", "")
	fake.AddOU(ou, "r-ab12", member)
	fake.AddStackSet(stacksettest.StackSet{
		Name: setName, ServiceManaged: true, TemplateBody: oldTemplate, TemplateURL: templateURL,
	})
	fake.AddTemplate(templateURL, newTemplate)
	fake.AddInstances(setName, stacksettest.Instance{Account: member, Region: "us-east-1", OU: ou})
	return fake
}

func patchWithSDK(ctx context.Context) (string, error) {
	_, err := ccsdk.NewFromConfig(newOrganisation().Config()).UpdateResource(ctx, &ccsdk.UpdateResourceInput{
		TypeName:      aws.String("AWS::CloudFormation::StackSet"),
		Identifier:    aws.String(setName),
		PatchDocument: aws.String(templateURLPatch),
	})
	return refusal(err, "ValidationException")
}

func patchWithLibrary(ctx context.Context) (string, error) {
	fake := newOrganisation()
	client := cloudcontrol.NewFromConfig(fake.Config())
	result, err := client.PatchStackSet(ctx, &cloudcontrol.PatchStackSetInput{Identifier: setName, Patch: templateURLPatch})
	if err != nil {
		return "", err
	}
	if set, _ := fake.StackSet(setName); set.TemplateBody != newTemplate {
		return "", unexpected("the new template", set.TemplateBody)
	}
	return fmt.Sprintf("The patch also removes /TemplateBody, and its %d changes are live.", len(result.Changes)), nil
}

func instancesWithSDK(ctx context.Context) (string, error) {
	api := cloudformation.NewFromConfig(newOrganisation().Config())
	_, err := api.UpdateStackInstances(ctx, &cloudformation.UpdateStackInstancesInput{
		StackSetName:         aws.String(setName),
		Accounts:             []string{ou},
		Regions:              []string{"us-east-1"},
		OperationPreferences: &preferences,
	})
	return refusal(err, "ValidationError")
}

func instancesWithLibrary(ctx context.Context) (string, error) {
	fake := newOrganisation()
	id, err := stackset.ParseInstanceID(instanceID)
	if err != nil {
		return "", err
	}
	if _, err := stackset.NewFromConfig(fake.Config()).UpdateStackInstances(ctx, &stackset.UpdateStackInstancesInput{
		StackSetName: id.StackSetName,
		Targets:      id.Targets,
		Regions:      []string{id.Region},
		Run:          stackset.Run{Preferences: &preferences},
	}); err != nil {
		return "", err
	}
	operations := fake.Operations(setName)
	if len(operations) != 1 || len(operations[0].Instances) != 1 ||
		!reflect.DeepEqual(operations[0].Preferences, preferences) {
		return "", unexpected("one operation with the preferences", operations)
	}
	return fmt.Sprintf("The OU goes in DeploymentTargets, with the preferences unchanged: %s in %s.",
		operations[0].Status, operations[0].Instances[0]), nil
}
