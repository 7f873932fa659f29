package stackset_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// One call creates the set and deploys it. The same call again finds nothing to do.
func ExampleClient_ApplyStackSet() {
	fake := stacksettest.New(func(o *stacksettest.Options) { o.Instant = true })
	fake.AddOU("ou-1abc-sandbox1", "r-1abc", "333333333333")
	ctx, cfg := context.Background(), fake.Config()

	client := stackset.NewFromConfig(cfg, func(o *stackset.Options) { o.Organization = organization.NewFromConfig(cfg) })
	baseline := &stackset.ApplyStackSetInput{
		UpdateStackSetInput: stackset.UpdateStackSetInput{
			StackSetName:   "Baseline",
			TemplateBody:   `{"Parameters": {"Days": {"Type": "Number"}}, "Resources": {}}`,
			SetParameters:  map[string]string{"Days": "365"},
			AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(false)},
		},
		PermissionModel: types.PermissionModelsServiceManaged,
		Groups:          []stackset.Group{{Targets: []string{"ou-1abc-sandbox1"}, Regions: []string{"us-east-1"}}},
	}
	result, err := client.ApplyStackSet(ctx, baseline)
	printChanges(result, err)
	printChanges(client.ApplyStackSet(ctx, baseline))
	// Output:
	// add Baseline: 61 bytes, sha256 89ca1f0f
	// add Baseline Parameters.Days: 365
	// add Baseline PermissionModel: SERVICE_MANAGED
	// add Baseline/333333333333/us-east-1
}

// A change goes to one account first, and then to the others.
func ExampleClient_UpdateStackSet_stages() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	in := &stackset.UpdateStackSetInput{StackSetName: "TestStackSet", SetParameters: map[string]string{"Days": "90"}}
	for _, in.Only = range []*stackset.Scope{{Targets: []string{"111111111111"}}, nil} {
		result, err := client.UpdateStackSet(ctx, in)
		printChanges(result, err)
		fmt.Println("left OUTDATED:", len(result.Outdated))
	}
	// Output:
	// update TestStackSet (only 111111111111) Parameters.Days: 30 -> 90
	// left OUTDATED: 1
	// update TestStackSet/222222222222/us-east-1 Status: OUTDATED -> CURRENT
	// left OUTDATED: 0
}

func ExampleClient_StopOperation() {
	fake := exampleFake()
	fake.StartOperation("TestStackSet", time.Minute)
	ctx, client := context.Background(), stackset.NewFromConfig(fake.Config())

	result, err := client.StopOperation(ctx, &stackset.StopOperationInput{StackSetName: "TestStackSet", All: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, in := range result.Instances {
		fmt.Println(in.Account, in.Region, in.Status) // SUCCEEDED or FAILED where it had started, and CANCELLED elsewhere.
	}
}

func ExampleClient_DetectDrift() {
	fake := exampleFake()
	fake.SetDrift("TestStackSet", "222222222222", "us-east-1", types.StackInstanceResourceDriftsSummary{LogicalResourceId: aws.String("Trail")})
	ctx, client := context.Background(), stackset.NewFromConfig(fake.Config())

	drift, err := client.DetectDrift(ctx, &stackset.DetectDriftInput{StackSetName: "TestStackSet"})
	if err != nil {
		log.Fatal(err)
	}
	for _, in := range drift.Instances {
		for _, resource := range in.Resources {
			fmt.Println(in.Account, in.Region, *resource.LogicalResourceId, resource.StackResourceDriftStatus)
		}
	}
	// Output: 222222222222 us-east-1 Trail MODIFIED
}

// A dry run lists every stack that would go.
func ExampleClient_RetireStackSet() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	in := &stackset.RetireStackSetInput{StackSetName: "TestStackSet", RetainStacks: aws.Bool(false)}
	printChanges(client.RetireStackSet(ctx, in, func(o *stackset.Options) { o.DryRun = true }))
	// Output:
	// remove TestStackSet
	// remove TestStackSet/111111111111/us-east-1: instance and stack
	// remove TestStackSet/222222222222/us-east-1: instance and stack
}

func ExampleClient_ListStackSets() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	for set, err := range client.ListStackSets(ctx, &stackset.ListStackSetsInput{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(*set.StackSetName, set.PermissionModel)
	}
	// Output: TestStackSet SERVICE_MANAGED
}
