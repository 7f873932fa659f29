// An outside program: it attaches a policy twice, and checks that the account has it.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func main() {
	const account, policy = "111122223333", "arn:aws:iam::aws:policy/ReadOnlyAccess"
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	arn := fake.AddPermissionSet(ssoadmintest.PermissionSet{Accounts: []string{account}})

	client := ssoadmin.NewFromConfig(fake.Config())
	for range 2 {
		if _, err := client.AttachManagedPolicy(context.Background(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policy}); err != nil {
			log.Fatal(err)
		}
	}
	live, _ := fake.Provisioned(arn, account)
	if len(live.ManagedPolicies) != 1 {
		log.Fatalf("the account has %v", live.ManagedPolicies)
	}
	fmt.Println("the account has", live.ManagedPolicies[0])
}
