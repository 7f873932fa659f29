package awsteady_test

import (
	"context"
	"fmt"
	"log"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// One call makes IAM Identity Center match a list of grants, by name.
func Example_access() {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	fake.AddAccount(ssoadmintest.Account{ID: "111122223333", Name: "web", Parent: fake.AddOU(ssoadmintest.OU{Name: "Workloads"})})
	fake.AddGroup(ssoadmintest.Group{Name: "Security"})
	fake.AddPermissionSet(ssoadmintest.PermissionSet{Name: "Auditor"})
	ctx, cfg := context.Background(), fake.Config()

	client := ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) {
		o.Organization, o.Directory = organization.NewFromConfig(cfg), directory.NewFromConfig(cfg)
	})
	result, err := client.SyncAccess(ctx, &ssoadmin.SyncAccessInput{
		Access: ssoadmin.Access{
			Grants: []ssoadmin.Grant{{PermissionSet: "Auditor", Groups: []string{"Security"}, Targets: []string{"/Workloads"}}},
		},
		PruneAssignments: true, // Nothing is revoked until what replaces it has been granted.
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Changes)
	// Output: [add Auditor Assignments[111122223333]: GROUP 00000000-0000-4000-9000-000000000003 (Security) in web]
}

// A stack set's new parameter goes to one OU first, and then to every other instance.
func Example_rollout() {
	const sandbox, prod = "ou-1abc-sandbox1", "ou-1abc-workload"
	fake := stacksettest.New(func(o *stacksettest.Options) { o.Instant = true })
	fake.AddOU(sandbox, "r-1abc", "111111111111")
	fake.AddOU(prod, "r-1abc", "222222222222")
	fake.AddStackSet(stacksettest.StackSet{Name: "Baseline", ServiceManaged: true, Parameters: map[string]string{"Days": "30"}})
	fake.AddInstances("Baseline",
		stacksettest.Instance{OU: sandbox, Account: "111111111111", Region: "us-east-1"},
		stacksettest.Instance{OU: prod, Account: "222222222222", Region: "us-east-1"},
	)
	ctx, cfg := context.Background(), fake.Config()

	client := stackset.NewFromConfig(cfg, func(o *stackset.Options) { o.Organization = organization.NewFromConfig(cfg) })
	in := &stackset.UpdateStackSetInput{StackSetName: "Baseline", SetParameters: map[string]string{"Days": "90"}}
	for _, stage := range []*stackset.Scope{{Targets: []string{"ou-1abc-sandbox1"}}, nil} { // nil is every instance.
		in.Only = stage
		result, err := client.UpdateStackSet(ctx, in)
		if err != nil {
			log.Fatal(err) // It has each account and region that failed, with AWS's reason.
		}
		fmt.Println(len(result.Outdated), "left OUTDATED")
	}
	// Output:
	// 1 left OUTDATED
	// 0 left OUTDATED
}

// A tenant gets a user pool and an app client. The same calls again write nothing.
func Example_tenant() {
	ctx, cfg := context.Background(), cognitotest.New().Config()

	client := cognito.NewFromConfig(cfg)
	pool, err := client.ApplyUserPool(ctx, &cognito.ApplyUserPoolInput{Name: "acme"})
	if err != nil {
		log.Fatal(err)
	}
	web, err := client.ApplyClient(ctx, &cognito.ApplyClientInput{
		UserPoolID: *pool.UserPool.Id, Name: "web", // A lost reply never makes a second client.
		Edit: func(in *sdk.UpdateUserPoolClientInput) error {
			in.CallbackURLs = []string{"https://acme.example.com/callback"} // Every other setting is kept.
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.Created, web.Created)
	// Output: true true
}
