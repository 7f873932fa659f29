package organization_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/stackset"
)

// setUp stands in for your AWS configuration: an organization with one account in /Workloads/Prod.
func setUp() (context.Context, aws.Config) {
	fake := ssoadmintest.New()
	workloads := fake.AddOU(ssoadmintest.OU{ID: "ou-ab12-workload", Name: "Workloads"})
	prod := fake.AddOU(ssoadmintest.OU{ID: "ou-ab12-prod0000", Name: "Prod", Parent: workloads})
	fake.AddAccount(ssoadmintest.Account{ID: "111122223333", Name: "web", Parent: prod})
	return context.Background(), fake.Config()
}

func Example() {
	_, cfg := setUp()

	org := organization.NewFromConfig(cfg)
	stacks := stackset.NewFromConfig(cfg, func(o *stackset.Options) { o.Organization = org })
	access := ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) { o.Organization = org })

	_, _ = stacks, access
}

func ExampleClient_ReadOrganization() {
	ctx, cfg := setUp()
	org := organization.NewFromConfig(cfg)

	tree, err := org.ReadOrganization(ctx, []string{"/Workloads"})
	if err != nil {
		log.Fatal(err)
	}
	for id, account := range tree.Accounts {
		fmt.Println(id, account.Name, account.Closed(), tree.Ancestors(id))
	}
	// Output: 111122223333 web false [ou-ab12-prod0000 ou-ab12-workload r-ab12]
}

func ExampleClient_FindID() {
	ctx, cfg := setUp()
	org := organization.NewFromConfig(cfg)

	id, err := org.FindID(ctx, &organization.FindIDInput{Name: "/Workloads/Prod"})

	fmt.Println(id, err)
	// Output: ou-ab12-prod0000 <nil>
}

func ExampleClient_GetName() {
	ctx, cfg := setUp()
	org := organization.NewFromConfig(cfg)

	name, err := org.GetName(ctx, &organization.GetNameInput{ID: "111122223333"})

	fmt.Println(name, err)
	// Output: web <nil>
}
