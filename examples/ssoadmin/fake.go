package main

import (
	"time"

	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// demoFake has the organization and the principals that the samples name.
// It also has their first set, with a policy and an assignment that they prune.
func demoFake() *ssoadmintest.Fake {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.OperationTime = 200 * time.Millisecond })
	workloads := fake.AddOU(ssoadmintest.OU{Name: "Workloads"})
	prod := fake.AddOU(ssoadmintest.OU{Name: "Prod", Parent: workloads})
	fake.AddAccount(ssoadmintest.Account{ID: "111122223333", Name: "prod-web", Parent: prod})
	fake.AddAccount(ssoadmintest.Account{ID: "044455556666", Name: "dev-web", Parent: workloads})
	fake.AddGroup(ssoadmintest.Group{ID: "f81d4fae-7dec-11d0-a765-00a0c91e6bf6", Name: "Security"})
	fake.AddGroup(ssoadmintest.Group{ID: "0a1b2c3d-7dec-11d0-a765-00a0c91e6bf6", Name: "Engineering"})
	fake.AddUser(ssoadmintest.User{Name: "ana"})

	auditor := fake.AddPermissionSet(ssoadmintest.PermissionSet{
		Name:            "Auditor",
		ManagedPolicies: []string{"arn:aws:iam::aws:policy/ReadOnlyAccess"},
	})
	fake.AddAssignment(ssoadmintest.Assignment{
		PermissionSetARN: auditor,
		AccountID:        "111122223333",
		PrincipalID:      fake.AddGroup(ssoadmintest.Group{Name: "Contractors"}),
		PrincipalType:    "GROUP",
	})
	return fake
}
