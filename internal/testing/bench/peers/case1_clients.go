package main

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"golang.org/x/sync/errgroup"

	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func withLibrary(_ context.Context, s *service, arns []string) (job, error) {
	var specs []ssoadmin.PermissionSetSpec
	for _, arn := range arns {
		specs = append(specs, ssoadmin.PermissionSetSpec{
			PermissionSetARN: arn,
			InlinePolicy:     &fixtures.AssumeRolePolicy,
			ManagedPolicies:  ssoadmin.Attachments[string]{Attach: []string{fixtures.ReadOnlyAccess}},
		})
	}
	return func(ctx context.Context) error {
		_, err := ssoadmin.NewFromConfig(s.config()).ApplyPermissionSets(ctx, specs)
		return err
	}, nil
}

func tuned(cfg *aws.Config) { cfg.RetryMode, cfg.RetryMaxAttempts = aws.RetryModeAdaptive, 10 }

// withSDK does each set in its own goroutine, as a careful script would: two blind
// writes, one provisioning, and a poll each second.
func withSDK(tune func(*aws.Config)) case1Client {
	return func(_ context.Context, s *service, arns []string) (job, error) {
		cfg := s.config()
		if tune != nil {
			tune(&cfg)
		}
		api := sdk.NewFromConfig(cfg)
		return func(ctx context.Context) error {
			var group errgroup.Group
			for _, arn := range arns {
				group.Go(func() error { return applyWithSDK(ctx, api, &arn) })
			}
			return group.Wait()
		}, nil
	}
}

func applyWithSDK(ctx context.Context, api *sdk.Client, arn *string) error {
	instance := aws.String(ssoadmintest.InstanceARN)
	if _, err := api.PutInlinePolicyToPermissionSet(ctx, &sdk.PutInlinePolicyToPermissionSetInput{
		InstanceArn: instance, PermissionSetArn: arn, InlinePolicy: &fixtures.AssumeRolePolicy,
	}); err != nil {
		return err
	}
	if _, err := api.AttachManagedPolicyToPermissionSet(ctx, &sdk.AttachManagedPolicyToPermissionSetInput{
		InstanceArn: instance, PermissionSetArn: arn, ManagedPolicyArn: aws.String(fixtures.ReadOnlyAccess),
	}); err != nil {
		return err
	}
	begun, err := api.ProvisionPermissionSet(ctx, &sdk.ProvisionPermissionSetInput{
		InstanceArn: instance, PermissionSetArn: arn, TargetType: types.ProvisionTargetTypeAllProvisionedAccounts,
	})
	if err != nil {
		return err
	}
	status := begun.PermissionSetProvisioningStatus
	for status.Status == types.StatusValuesInProgress {
		if err := sleep.For(ctx, time.Second); err != nil {
			return err
		}
		polled, err := api.DescribePermissionSetProvisioningStatus(ctx, &sdk.DescribePermissionSetProvisioningStatusInput{
			InstanceArn: instance, ProvisionPermissionSetRequestId: status.RequestId,
		})
		if err != nil {
			return err
		}
		status = polled.PermissionSetProvisioningStatus
	}
	if status.Status != types.StatusValuesSucceeded {
		return fmt.Errorf("provisioning ended %s", status.Status)
	}
	return nil
}
