package directory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// This offboards one user from every set in every account. What the user has through a group is not the user's own,
// and ends when the user leaves the group.
func Example() {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	fake.AddAssignment(ssoadmintest.Assignment{
		PermissionSetARN: fake.AddPermissionSet(ssoadmintest.PermissionSet{Name: "Admin"}),
		AccountID:        "111122223333",
		PrincipalID:      fake.AddUser(ssoadmintest.User{Name: "ana"}),
		PrincipalType:    "USER",
	})
	ctx, cfg := context.Background(), fake.Config() // or config.LoadDefaultConfig
	client := ssoadmin.NewFromConfig(cfg)

	instance, err := client.GetInstance(ctx, &ssoadmin.GetInstanceInput{})
	if err != nil {
		log.Fatal(err)
	}
	ids, err := directory.NewFromConfig(cfg).UserIDs(ctx, *instance.IdentityStoreId, []string{"ana"})
	if err != nil || ids["ana"] == "" {
		log.Fatal("ana was not found: ", err)
	}
	var own ssoadmin.AssignmentsInput
	for assignment, err := range client.ListAssignments(ctx, &ssoadmin.ListAssignmentsInput{
		InstanceARN: *instance.InstanceArn, PrincipalID: ids["ana"], PrincipalType: "USER",
	}) {
		if err != nil {
			log.Fatal(err)
		}
		own.Assignments = append(own.Assignments, assignment)
	}
	results, err := client.UnassignAccounts(ctx, &own)

	fmt.Println(results[0].AccountID, err)
	// Output: 111122223333 <nil>
}
