package stackset_test

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// The whole organization gets the set, but for one account, and one OU has a value of its own.
func ExampleClient_SyncStackInstances_organization() {
	fake := stacksettest.New(func(o *stacksettest.Options) { o.Instant = true })
	fake.AddOU("r-1abc", "")
	fake.AddOU("ou-1abc-workload", "r-1abc", "111111111111", "222222222222")
	fake.AddOU("ou-1abc-sandbox1", "r-1abc", "333333333333")
	fake.AddStackSet(stacksettest.StackSet{Name: "Baseline", ServiceManaged: true, Parameters: map[string]string{"Days": "365"}})
	fake.AddInstances("Baseline", stacksettest.Instance{OU: "ou-1abc-workload", Account: "222222222222", Region: "us-east-1"})
	ctx, cfg := context.Background(), fake.Config()

	client := stackset.NewFromConfig(cfg, func(o *stackset.Options) { o.Organization = organization.NewFromConfig(cfg) })
	result, err := client.SyncStackInstances(ctx, &stackset.SyncStackInstancesInput{
		StackSetName: "Baseline",
		Groups: []stackset.Group{
			{Targets: []string{"r-1abc", "222222222222"}, AccountFilter: "DIFFERENCE", Regions: []string{"us-east-1"}},
			{Targets: []string{"ou-1abc-sandbox1"}, Regions: []string{"us-east-1"}, SetOverrides: map[string]string{"Days": "7"}},
		},
		Prune:        true,
		RetainStacks: aws.Bool(false),
	})
	printChanges(result, err)
	fmt.Println(result.Done)
	// Output:
	// add Baseline/111111111111/us-east-1
	// remove Baseline/222222222222/us-east-1: instance and stack
	// add Baseline/333333333333/us-east-1
	// add Baseline/333333333333/us-east-1 Overrides.Days: 7
	// true
}
