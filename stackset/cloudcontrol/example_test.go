package cloudcontrol_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// exampleFake stands in for AWS. It has the set "baseline", deployed to one account.
func exampleFake() *stacksettest.Fake {
	fake := stacksettest.New(func(o *stacksettest.Options) { o.Instant = true })
	fake.AddStackSet(stacksettest.StackSet{Name: "baseline", TemplateURL: "https://example.com/v1.yaml"})
	fake.AddInstances("baseline", stacksettest.Instance{Account: "222233334444", Region: "eu-west-1"})
	fake.AddTemplate("https://example.com/v2.yaml", "Resources: {}")
	return fake
}

func ExampleClient_PatchStackSet() {
	ctx, cfg := context.Background(), exampleFake().Config()

	client := cloudcontrol.NewFromConfig(cfg)
	result, err := client.PatchStackSet(ctx, &cloudcontrol.PatchStackSetInput{
		Identifier: "baseline",
		Patch:      `[{"op": "add", "path": "/TemplateURL", "value": "https://example.com/v2.yaml"}]`,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range result.Changes {
		fmt.Println(change)
	}
	// Output: update baseline TemplateURL: (none) -> https://example.com/v2.yaml
}

// A controller gives each pass little time. The Client's next pass joins the request that the last one left running.
func ExampleClient_PatchStackSet_rerun() {
	client := cloudcontrol.NewFromConfig(exampleFake().Config())
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()

	_, err := client.PatchStackSet(ctx, &cloudcontrol.PatchStackSetInput{
		Identifier: "baseline",
		Patch:      `[{"op": "add", "path": "/Tags/-", "value": {"Key": "team", "Value": "platform"}}]`,
		RoleARN:    "arn:aws:iam::111122223333:role/StackSetPatcher",
	})
	switch {
	case awsteady.Pending(err):
		fmt.Println("still running; make the same call later")
	case err != nil:
		fmt.Println("failed:", err)
	default:
		fmt.Println("live")
	}
	// Output: live
}

func ExampleClient_WaitForRequest() {
	ctx, fake := context.Background(), exampleFake()
	fake.FailAccount("222233334444", "the execution role is missing")
	started, err := sdk.NewFromConfig(fake.Config()).UpdateResource(ctx, &sdk.UpdateResourceInput{
		TypeName:      aws.String("AWS::CloudFormation::StackSet"),
		Identifier:    aws.String("baseline"),
		PatchDocument: aws.String(`[{"op": "add", "path": "/Description", "value": "Guardrails"}]`),
	})
	if err != nil {
		log.Fatal(err)
	}
	client, token := cloudcontrol.NewFromConfig(fake.Config()), *started.ProgressEvent.RequestToken

	_, err = client.WaitForRequest(ctx, &cloudcontrol.WaitForRequestInput{RequestToken: token})
	var failed *cloudcontrol.RequestError
	if errors.As(err, &failed) {
		fmt.Println(failed.ErrorCode, "in operation", failed.OperationID)
	}
	// Output: NotStabilized in operation 00000000-0000-4000-8000-000000000003
}

func ExampleRepairPatch() {
	model := `{"StackSetName": "baseline", "PermissionModel": "SELF_MANAGED", "TemplateBody": "Resources: {}"}`
	patch, err := cloudcontrol.RepairPatch(model, `[{"op": "replace", "path": "TemplateURL", "value": "https://example.com/v2.yaml"}]`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(patch)
	// Output: [{"op":"add","path":"/TemplateURL","value":"https://example.com/v2.yaml"},{"op":"remove","path":"/TemplateBody"}]
}
