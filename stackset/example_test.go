package stackset_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
	"github.com/awsteady/awsteady/waiter"
)

// exampleFake has a service-managed set, deployed to the two accounts of one OU.
func exampleFake() *stacksettest.Fake {
	fake := stacksettest.New(func(o *stacksettest.Options) { o.Instant = true })
	fake.AddOU("ou-1abc-sandbox1", "r-1abc", "333333333333", "444444444444")
	fake.AddStackSet(stacksettest.StackSet{Name: "TestStackSet", ServiceManaged: true, Parameters: map[string]string{"Days": "30", "Env": "prod"}})
	fake.AddInstances("TestStackSet",
		stacksettest.Instance{OU: "ou-1abc-abcdefg1", Account: "111111111111", Region: "us-east-1", Overrides: map[string]string{"Env": "test"}},
		stacksettest.Instance{OU: "ou-1abc-abcdefg1", Account: "222222222222", Region: "us-east-1"},
	)
	return fake
}

func printChanges(result *stackset.Result, err error) {
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range result.Changes {
		fmt.Println(change)
	}
}

func ExampleClient_UpdateStackInstances() {
	ctx, cfg := context.Background(), exampleFake().Config()

	client := stackset.NewFromConfig(cfg)
	id, err := stackset.ParseInstanceID("TestStackSet,ou-1abc-abcdefg1,us-east-1")
	if err != nil {
		log.Fatal(err)
	}
	result, err := client.UpdateStackInstances(ctx, &stackset.UpdateStackInstancesInput{
		StackSetName: id.StackSetName,
		CallAs:       id.CallAs,
		Targets:      id.Targets,
		Regions:      []string{id.Region},
		SetOverrides: map[string]string{"Days": "90"}, // Other overrides stay.
	})
	printChanges(result, err)
	// Output:
	// add TestStackSet/111111111111/us-east-1 Overrides.Days: 90
	// add TestStackSet/222222222222/us-east-1 Overrides.Days: 90
}

func ExampleClient_CreateStackInstances() {
	ctx, fake := context.Background(), exampleFake()
	client := stackset.NewFromConfig(fake.Config())
	fake.FailAccount("444444444444", "Bucket logs already exists")

	_, err := client.CreateStackInstances(ctx, &stackset.CreateStackInstancesInput{
		StackSetName: "TestStackSet",
		Targets:      []string{"ou-1abc-sandbox1"},
		Regions:      []string{"us-east-1"},
	})
	var failed *waiter.FailedError
	if errors.As(err, &failed) {
		for _, f := range failed.Failures {
			fmt.Println(f.Account, f.Region, f.Reason)
		}
	}
	// Output: 444444444444 us-east-1 Bucket logs already exists
}

func ExampleClient_DeleteStackInstances() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	printChanges(client.DeleteStackInstances(ctx, &stackset.DeleteStackInstancesInput{
		StackSetName: "TestStackSet",
		Targets:      []string{"222222222222"},
		Regions:      []string{"us-east-1"},
		RetainStacks: aws.Bool(true),
	}))
	// Output: remove TestStackSet/222222222222/us-east-1: instance; its stack stays
}

func ExampleClient_SyncStackInstances() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	result, err := client.SyncStackInstances(ctx, &stackset.SyncStackInstancesInput{
		StackSetName: "TestStackSet",
		Groups: []stackset.Group{{
			Targets:       []string{"ou-1abc-abcdefg1", "222222222222"},
			AccountFilter: types.AccountFilterTypeDifference,
			Regions:       []string{"us-east-1"},
		}, {
			Targets: []string{"ou-1abc-sandbox1"},
			Regions: []string{"eu-west-1"},
		}},
		Prune:        true,
		RetainStacks: aws.Bool(false),
	}, func(o *stackset.Options) { o.DryRun = true })
	printChanges(result, err)
	// Output:
	// remove TestStackSet/222222222222/us-east-1: instance and stack
	// add TestStackSet/ou-1abc-sandbox1/eu-west-1
}

func ExampleClient_UpdateStackSet() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	result, err := client.UpdateStackSet(ctx, &stackset.UpdateStackSetInput{
		StackSetName:  "TestStackSet",
		SetParameters: map[string]string{"Days": "90"},
		SetTags:       map[string]string{"team": "platform"},
	})
	printChanges(result, err)
	// Output:
	// update TestStackSet Parameters.Days: 30 -> 90
	// add TestStackSet Tags.team: platform
}

func ExampleClient_CreateStackSet() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	in := &stackset.CreateStackSetInput{StackSetName: "Alerts", TemplateBody: "Resources: {Topic: {Type: AWS::SNS::Topic}}"}
	for _, description := range []string{"v1", "v1", "v2"} {
		in.Description = description
		_, err := client.CreateStackSet(ctx, in)
		fmt.Println(err)
	}
	// Output:
	// <nil>
	// <nil>
	// stackset: stack set Alerts already exists, and differs in Description; use UpdateStackSet or ApplyStackSet
}

func ExampleClient_DeleteStackSet() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	_, err := client.DeleteStackSet(ctx, &stackset.DeleteStackSetInput{StackSetName: "TestStackSet"})
	fmt.Println(errors.Is(err, awsteady.ErrInUse))
	// Output: true
}

func ExampleClient_ListStackInstances() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	for instance, err := range client.ListStackInstances(ctx, &stackset.ListStackInstancesInput{StackSetName: "TestStackSet"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(*instance.Account, *instance.Region, instance.Status)
	}
	// Output:
	// 111111111111 us-east-1 CURRENT
	// 222222222222 us-east-1 CURRENT
}

func ExampleClient_GetStackInstances() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	deployment, err := client.GetStackInstances(ctx, &stackset.ListStackInstancesInput{
		StackSetName: "TestStackSet", Targets: []string{"111111111111"}, Regions: []string{"us-east-1"}, WithOverrides: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(deployment.Current, deployment.Overrides)
	// Output: true map[Env:test]
}

func ExampleClient_WaitForOperation() {
	ctx, fake := context.Background(), exampleFake()
	id := fake.StartOperation("TestStackSet", 0)

	result, err := stackset.NewFromConfig(fake.Config()).WaitForOperation(ctx, &stackset.WaitForOperationInput{StackSetName: "TestStackSet", OperationID: id})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Operations[0].Status)
	// Output: SUCCEEDED
}

// A function with a short life, such as a Lambda, is called until it reports that the update is done.
func ExampleRun() {
	ctx, client := context.Background(), stackset.NewFromConfig(exampleFake().Config())

	handler := func(executionID string) (done bool, err error) {
		result, err := client.UpdateStackSet(ctx, &stackset.UpdateStackSetInput{
			StackSetName:  "TestStackSet",
			SetParameters: map[string]string{"Days": "90"},
			Run:           stackset.Run{IdempotencyToken: executionID, NoWait: true},
		})
		return err == nil && result.Done, err
	}
	fmt.Println(handler("release-42"))
	fmt.Println(handler("release-42"))
	// Output:
	// false <nil>
	// true <nil>
}
