package ssoadmin_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// setUpCompany stands in for your AWS configuration: an organization in which contractors are auditors of one account.
func setUpCompany() (context.Context, aws.Config) {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	workloads := fake.AddOU(ssoadmintest.OU{Name: "Workloads"})
	web := fake.AddAccount(ssoadmintest.Account{ID: "111122223333", Name: "web", Parent: workloads})
	fake.AddGroup(ssoadmintest.Group{Name: "Security"})
	fake.AddAssignment(ssoadmintest.Assignment{
		PermissionSetARN: fake.AddPermissionSet(ssoadmintest.PermissionSet{Name: "Auditor"}),
		AccountID:        web,
		PrincipalID:      fake.AddGroup(ssoadmintest.Group{Name: "Contractors"}),
		PrincipalType:    "GROUP",
	})
	return context.Background(), fake.Config()
}

func clientWithNames(cfg aws.Config) *ssoadmin.Client {
	return ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) {
		o.Organization = organization.NewFromConfig(cfg)
		o.Directory = directory.NewFromConfig(cfg)
	})
}

func ExampleClient_SyncAccess() {
	ctx, cfg := setUpCompany()

	client := ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) {
		o.Organization = organization.NewFromConfig(cfg)
		o.Directory = directory.NewFromConfig(cfg)
	})
	result, err := client.SyncAccess(ctx, &ssoadmin.SyncAccessInput{
		Access: ssoadmin.Access{
			PermissionSets: []ssoadmin.PermissionSetSpec{{
				Name:            "Auditor",
				ManagedPolicies: ssoadmin.Attachments[string]{Attach: []string{"arn:aws:iam::aws:policy/SecurityAudit"}},
			}},
			Grants: []ssoadmin.Grant{{PermissionSet: "Auditor", Groups: []string{"Security"}, Targets: []string{"/Workloads"}}},
		},
		PruneAssignments: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range result.Changes {
		fmt.Println(change)
	}
	// Output:
	// add Auditor ManagedPolicies: arn:aws:iam::aws:policy/SecurityAudit
	// add Auditor Assignments[111122223333]: GROUP 00000000-0000-4000-9000-000000000003 (Security) in web
	// remove Auditor Assignments[111122223333]: GROUP 00000000-0000-4000-9000-000000000004 (Contractors) in web
}

func ExampleClient_SyncAccess_revoke() {
	ctx, cfg := setUpCompany()
	client := clientWithNames(cfg)

	result, err := client.SyncAccess(ctx, &ssoadmin.SyncAccessInput{
		Revoke: []ssoadmin.Grant{{PermissionSet: "Auditor", Groups: []string{"Contractors"}, Targets: []string{"/"}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, revoked := range result.Revocations {
		fmt.Println(revoked.PrincipalName, "lost", revoked.PermissionSetName, "in", revoked.AccountName)
	}
	// Output: Contractors lost Auditor in web
}

func ExampleClient_GetAccess() {
	ctx, cfg := setUpCompany()
	client := clientWithNames(cfg)

	access, err := client.GetAccess(ctx, &ssoadmin.GetAccessInput{})
	if err != nil {
		log.Fatal(err)
	}
	for _, grant := range access.Grants {
		fmt.Println(grant.PermissionSet, grant.Groups, grant.Users, grant.Targets)
	}
	// Output: Auditor [Contractors] [] [web]
}

func ExampleClient_GetInstance() {
	ctx, cfg := setUpCompany()

	instance, err := ssoadmin.NewFromConfig(cfg).GetInstance(ctx, &ssoadmin.GetInstanceInput{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*instance.InstanceArn, *instance.IdentityStoreId)
	// Output: arn:aws:sso:::instance/ssoins-0123456789abcdef d-0123456789
}
