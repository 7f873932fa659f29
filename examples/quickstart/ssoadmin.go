package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/waiter"
)

const account = "111122223333"

var instanceARN = aws.String(ssoadmintest.InstanceARN)

// newIdentityCenter returns a fake with n sets, of which the first has both policies.
func newIdentityCenter(n int) (*ssoadmintest.Fake, []string) {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	arns := []string{fake.AddPermissionSet(ssoadmintest.PermissionSet{
		Accounts: []string{account}, InlinePolicy: assumeRolePolicy, ManagedPolicies: []string{readOnlyAccess},
	})}
	for len(arns) < n {
		arns = append(arns, fake.AddPermissionSet(ssoadmintest.PermissionSet{Accounts: []string{account}}))
	}
	return fake, arns
}

func newBusyIdentityCenter() (*ssoadmintest.Fake, []string) {
	const attach = "AttachManagedPolicyToPermissionSet"
	fake, arns := newIdentityCenter(45)
	fake.Inject(
		awstest.Fault{
			Operation: attach,
			Skip:      10,
			Times:     3,
			Code:      "ConflictException",
			Message:   "There is a conflicting operation in process.",
		},
		awstest.Fault{Operation: attach, Skip: 20, Code: "ThrottlingException", Message: "Rate exceeded"},
		awstest.Fault{Operation: attach, Skip: 30, Message: "An unknown error occurred"},
	)
	return fake, arns
}

func bulkWithSDK(ctx context.Context) (string, error) {
	fake, arns := newBusyIdentityCenter()
	api := sdk.NewFromConfig(fake.Config())
	errs := make([]error, len(arns))
	var running sync.WaitGroup
	attach := func(i int) {
		_, errs[i] = api.AttachManagedPolicyToPermissionSet(ctx, &sdk.AttachManagedPolicyToPermissionSetInput{
			InstanceArn: instanceARN, PermissionSetArn: &arns[i], ManagedPolicyArn: aws.String(readOnlyAccess),
		})
	}
	attach(0) // Alone, so that its own refusal is the one shown.
	for i := 1; i < len(arns); i++ {
		running.Go(func() { attach(i) })
	}
	running.Wait()
	first, err := refusal(errs[0], "ConflictException")
	failed := len(slices.DeleteFunc(errs, func(err error) bool { return err == nil }))
	return fmt.Sprintf("%d of %d attaches fail. The one that was done already gets %s", failed, len(arns), first), err
}

func bulkWithLibrary(ctx context.Context) (string, error) {
	fake, arns := newBusyIdentityCenter()
	var specs []ssoadmin.PermissionSetSpec
	for _, arn := range arns {
		specs = append(specs, ssoadmin.PermissionSetSpec{
			PermissionSetARN: arn,
			InlinePolicy:     aws.String(assumeRolePolicy),
			ManagedPolicies:  ssoadmin.Attachments[string]{Attach: []string{readOnlyAccess}},
		})
	}
	retries := 0
	_, err := ssoadmin.NewFromConfig(fake.Config()).ApplyPermissionSets(ctx, specs, func(o *ssoadmin.Options) {
		o.Limiter = rate.NewLimiter(rate.Inf, 0) // This fake has no quota to keep to.
		o.OnProgress = func(event awsteady.Event) {
			if event.Kind == awsteady.EventRetry {
				retries++
			}
		}
	})
	if err != nil {
		return "", err
	}
	for _, arn := range arns {
		live, _ := fake.Provisioned(arn, account)
		if !slices.Contains(live.ManagedPolicies, readOnlyAccess) || !iampolicy.Equal(live.InlinePolicy, assumeRolePolicy) {
			return "", unexpected("both policies in the account", live)
		}
	}
	return fmt.Sprintf("All %d have both policies in their account, after %d retries and %d provisionings.",
		len(arns), retries, len(fake.Calls().To("ProvisionPermissionSet"))), nil
}

func badPolicyWithSDK(ctx context.Context) (string, error) {
	fake, arns := newIdentityCenter(1)
	api := sdk.NewFromConfig(fake.Config())
	if _, err := api.PutInlinePolicyToPermissionSet(ctx, &sdk.PutInlinePolicyToPermissionSetInput{
		InstanceArn: instanceARN, PermissionSetArn: &arns[0], InlinePolicy: aws.String(badBucketPolicy),
	}); err != nil {
		return "", err
	}
	begun, err := api.ProvisionPermissionSet(ctx, &sdk.ProvisionPermissionSetInput{
		InstanceArn: instanceARN, PermissionSetArn: &arns[0], TargetType: types.ProvisionTargetTypeAllProvisionedAccounts,
	})
	if err != nil {
		return "", err
	}
	polled, err := api.DescribePermissionSetProvisioningStatus(ctx, &sdk.DescribePermissionSetProvisioningStatusInput{
		InstanceArn: instanceARN, ProvisionPermissionSetRequestId: begun.PermissionSetProvisioningStatus.RequestId,
	})
	if err != nil {
		return "", err
	}
	if status := polled.PermissionSetProvisioningStatus.Status; status != types.StatusValuesFailed {
		return "", unexpected("FAILED", status)
	}
	return "The put, the provision and the poll all return no error. The status is FAILED, and the bad policy is stored.", nil
}

func badPolicyWithLibrary(ctx context.Context) (string, error) {
	fake, arns := newIdentityCenter(1)
	client := ssoadmin.NewFromConfig(fake.Config())
	in := &ssoadmin.PutInlinePolicyInput{PermissionSetARN: arns[0], Policy: badBucketPolicy}
	_, refused := client.PutInlinePolicyAndProvision(ctx, in)
	if !errors.As(refused, new(*awsteady.InvalidInputError)) || len(fake.Calls().Writes()) > 0 {
		return "", unexpected("a refusal before any write", refused)
	}
	in.SkipPolicyCheck = true
	_, failed := client.PutInlinePolicyAndProvision(ctx, in)
	if !errors.As(failed, new(*waiter.FailedError)) {
		return "", unexpected("a failed provisioning", failed)
	}
	return fmt.Sprintf("Refused before any write: %v\nWith the check off: %v", refused, failed), nil
}
