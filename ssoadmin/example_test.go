package ssoadmin_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/waiter"
)

// setUp stands in for your AWS configuration: an instance with one set, in one account.
func setUp() (ctx context.Context, cfg aws.Config, setARN string) {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	setARN = fake.AddPermissionSet(ssoadmintest.PermissionSet{Name: "Auditor", Accounts: []string{"111122223333"}})
	return context.Background(), fake.Config(), setARN
}

func ExampleClient_AttachManagedPolicy() {
	ctx, cfg, setARN := setUp()

	client := ssoadmin.NewFromConfig(cfg)
	result, err := client.AttachManagedPolicy(ctx, &ssoadmin.ManagedPolicyInput{
		PermissionSetARN: setARN,
		PolicyARN:        "arn:aws:iam::aws:policy/ReadOnlyAccess",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Changes[0].After, result.Provisioned)
	// Output: arn:aws:iam::aws:policy/ReadOnlyAccess true
}

func ExampleClient_PutInlinePolicyAndProvision() {
	ctx, cfg, setARN := setUp()
	client := ssoadmin.NewFromConfig(cfg)
	policy := `{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:us-east-1:111122223333:logs"}]}`

	_, err := client.PutInlinePolicyAndProvision(ctx, &ssoadmin.PutInlinePolicyInput{
		PermissionSetARN: setARN, Policy: policy, SkipPolicyCheck: true,
	})
	var failed *waiter.FailedError
	if errors.As(err, &failed) {
		fmt.Println(failed.FailureReason)
		for _, stale := range failed.Failures {
			fmt.Println("stale:", stale.Account)
		}
	}
	// Output:
	// Received a 400 status error: Invalid input value for InlinePolicy.
	// stale: 111122223333
}

func ExampleCheckInlinePolicy() {
	_, err := ssoadmin.CheckInlinePolicy(`{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:us-east-1:111122223333:logs"}]}`)
	fmt.Println(err)
	// Output: invalid Policy: Statement[0].Resource: "arn:aws:s3:us-east-1:111122223333:logs": a bucket ARN has no region or account; write "arn:aws:s3:::logs"
}

func ExampleClient_ApplyPermissionSet() {
	ctx, cfg, _ := setUp()
	client := ssoadmin.NewFromConfig(cfg)

	result, err := client.ApplyPermissionSet(ctx, &ssoadmin.PermissionSetSpec{
		InstanceARN:     "arn:aws:sso:::instance/ssoins-0123456789abcdef",
		Name:            "Auditor",
		SessionDuration: 4 * time.Hour,
		ManagedPolicies: ssoadmin.Attachments[string]{
			Attach: []string{"arn:aws:iam::aws:policy/SecurityAudit"},
			Prune:  true,
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range result.Changes {
		fmt.Println(change)
	}
	// Output:
	// update Auditor SessionDuration: PT1H -> PT4H
	// add Auditor ManagedPolicies: arn:aws:iam::aws:policy/SecurityAudit
}

func ExampleClient_ApplyPermissionSets() {
	ctx, cfg, _ := setUp()
	client := ssoadmin.NewFromConfig(cfg)

	results, err := client.ApplyPermissionSets(ctx, []ssoadmin.PermissionSetSpec{
		{InstanceARN: ssoadmintest.InstanceARN, Name: "Auditor", SetTags: map[string]string{"owner": "security"}},
		{InstanceARN: ssoadmintest.InstanceARN, Name: "Support"},
	}, func(o *ssoadmin.Options) { o.DryRun = true })
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Println(result.Changes)
	}
	// Output:
	// [add Auditor Tags[owner]: security]
	// [add Support]
}

func ExampleClient_CreatePermissionSet() {
	ctx, cfg, _ := setUp()

	_, err := ssoadmin.NewFromConfig(cfg).CreatePermissionSet(ctx, &ssoadmin.PermissionSetSpec{InstanceARN: ssoadmintest.InstanceARN, Name: "Auditor"})
	fmt.Println(errors.Is(err, awsteady.ErrAlreadyExists))
	// Output: true
}

func ExampleClient_GetPermissionSet() {
	ctx, cfg, setARN := setUp()

	spec, err := ssoadmin.NewFromConfig(cfg).GetPermissionSet(ctx, &ssoadmin.GetPermissionSetInput{
		PermissionSetARN: setARN, Parts: ssoadmin.PartAttributes | ssoadmin.PartInlinePolicy,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(spec.Name, spec.SessionDuration, spec.InlinePolicy)
	// Output: Auditor 1h0m0s <nil>
}

func ExampleClient_DeletePermissionSet() {
	ctx, cfg, setARN := setUp()

	_, err := ssoadmin.NewFromConfig(cfg).DeletePermissionSet(ctx, &ssoadmin.PermissionSetInput{PermissionSetARN: setARN})
	fmt.Println(errors.Is(err, awsteady.ErrInUse))
	// Output: true
}

func ExampleClient_ProvisionAccounts() {
	ctx, cfg, setARN := setUp()
	client := ssoadmin.NewFromConfig(cfg)

	results, err := client.ProvisionAccounts(ctx, &ssoadmin.ProvisionAccountsInput{
		PermissionSetARN: setARN, AllAccounts: true, SkipAccountIDs: []string{"444455556666"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].AccountID, results[0].Provisioned)
	// Output: 111122223333 true
}

func ExampleClient_AssignAccounts() {
	ctx, cfg, setARN := setUp()
	client := ssoadmin.NewFromConfig(cfg)

	results, err := client.AssignAccounts(ctx, &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{{
		PermissionSetARN: setARN,
		AccountID:        "444455556666",
		PrincipalType:    types.PrincipalTypeGroup,
		PrincipalID:      "f81d4fae-7dec-11d0-a765-00a0c91e6bf6",
	}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Changes[0].Path, results[0].Changes[0].After)
	// Output: Assignments[444455556666] GROUP f81d4fae-7dec-11d0-a765-00a0c91e6bf6
}

func ExampleClient_ListAssignments() {
	ctx, cfg, setARN := setUp()
	client := ssoadmin.NewFromConfig(cfg)

	for assignment, err := range client.ListAssignments(ctx, &ssoadmin.ListAssignmentsInput{PermissionSetARN: setARN}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(assignment.AccountID, assignment.PrincipalType)
	}
	// Output: 111122223333 GROUP
}

func ExampleClient_DetachManagedPolicy() {
	ctx, cfg, setARN := setUp()

	result, err := ssoadmin.NewFromConfig(cfg).DetachManagedPolicy(ctx, &ssoadmin.ManagedPolicyInput{
		PermissionSetARN: setARN, PolicyARN: "arn:aws:iam::aws:policy/AdministratorAccess",
	})
	if err != nil {
		log.Fatal(err)
	}
	// The set lacked it, but an account may not have.
	fmt.Println(len(result.Changes), result.Provisioned)
	// Output: 0 true
}

func ExampleClient_AttachCustomerManagedPolicy() {
	ctx, cfg, setARN := setUp()

	result, err := ssoadmin.NewFromConfig(cfg).AttachCustomerManagedPolicy(ctx, &ssoadmin.CustomerManagedPolicyInput{
		PermissionSetARN: setARN,
		Policy:           types.CustomerManagedPolicyReference{Name: aws.String("ReadLogs"), Path: aws.String("/audit/")},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Changes[0].After)
	// Output: /audit/ReadLogs
}

func ExampleClient_DeleteInlinePolicyAndProvision() {
	ctx, cfg, setARN := setUp()

	result, err := ssoadmin.NewFromConfig(cfg).DeleteInlinePolicyAndProvision(ctx, &ssoadmin.PermissionSetInput{PermissionSetARN: setARN})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Provisioned)
	// Output: true
}

func ExampleClient_WaitForProvisioning() {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	in := &ssoadmin.PermissionSetInput{PermissionSetARN: fake.AddPermissionSet(ssoadmintest.PermissionSet{})}
	client := ssoadmin.NewFromConfig(fake.Config())

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	fake.Inject(awstest.Fault{
		Operation: "DescribePermissionSetProvisioningStatus",
		When:      func(awstest.Call) bool { cancel(); return true }, // Ctrl-C at the first poll.
	})
	_, err := client.Provision(ctx, in)

	var cut *waiter.TimeoutError
	if errors.As(err, &cut) {
		result, err := client.WaitForProvisioning(context.Background(), &ssoadmin.WaitForProvisioningInput{
			PermissionSetARN: cut.Operation.Resource, RequestID: cut.Operation.ID,
		})
		fmt.Println(result.Provisioned, err)
	}
	// Output: true <nil>
}

func ExampleClient_UnassignAccounts() {
	ctx, cfg, setARN := setUp()
	client := ssoadmin.NewFromConfig(cfg)

	var all ssoadmin.AssignmentsInput
	for assignment, err := range client.ListAssignments(ctx, &ssoadmin.ListAssignmentsInput{PermissionSetARN: setARN}) {
		if err != nil {
			log.Fatal(err)
		}
		all.Assignments = append(all.Assignments, assignment)
	}
	results, _ := client.UnassignAccounts(ctx, &all)
	for _, result := range results {
		fmt.Println(result.AccountID, result.Err)
	}
	// Output: 111122223333 <nil>
}

func ExampleClient_ListPermissionSets() {
	ctx, cfg, _ := setUp()
	client := ssoadmin.NewFromConfig(cfg)

	for set, err := range client.ListPermissionSets(ctx, &ssoadmin.ListPermissionSetsInput{InstanceARN: ssoadmintest.InstanceARN}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(*set.Name)
	}
	// Output: Auditor
}

func ExampleClient_ListAssignments_principal() {
	ctx, cfg, setARN := setUp()
	client := ssoadmin.NewFromConfig(cfg)
	const instanceARN, userID = ssoadmintest.InstanceARN, "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"
	_, err := client.AssignAccounts(ctx, &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{
		{PermissionSetARN: setARN, AccountID: "444455556666", PrincipalType: types.PrincipalTypeUser, PrincipalID: userID},
	}})
	if err != nil {
		log.Fatal(err)
	}

	in := &ssoadmin.ListAssignmentsInput{InstanceARN: instanceARN, PrincipalType: types.PrincipalTypeUser, PrincipalID: userID}
	for assignment, err := range client.ListAssignments(ctx, in) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(assignment.AccountID)
	}
	// Output: 444455556666
}

func ExampleClient_ApplyPermissionSet_exact() {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	setARN := fake.AddPermissionSet(ssoadmintest.PermissionSet{
		Name: "Auditor", ManagedPolicies: []string{"arn:aws:iam::aws:policy/AdministratorAccess"}, Accounts: []string{"111122223333"},
	})
	client := ssoadmin.NewFromConfig(fake.Config())

	_, err := client.ApplyPermissionSet(context.Background(), &ssoadmin.PermissionSetSpec{
		PermissionSetARN: setARN,
		ManagedPolicies:  ssoadmin.Attachments[string]{Attach: []string{"arn:aws:iam::aws:policy/SecurityAudit"}},
		Exact:            true,
	})
	role, _ := fake.Provisioned(setARN, "111122223333")
	fmt.Println(role.ManagedPolicies, err)
	// Output: [arn:aws:iam::aws:policy/SecurityAudit] <nil>
}
