package ssoadmin

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/request"
)

const (
	provisionName = "provision"
	staleOnly     = types.ProvisioningStatusLatestPermissionSetNotProvisioned
)

// provisioning is the operation that updates one account or, given none, all that have the set.
func (c call) provisioning(account string) operation {
	in := &sdk.ProvisionPermissionSetInput{
		InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn,
		TargetType: types.ProvisionTargetTypeAllProvisionedAccounts,
	}
	if account != "" {
		in.TargetType, in.TargetId = types.ProvisionTargetTypeAwsAccount, &account
	}
	return operation{
		name: provisionName, submitName: "ProvisionPermissionSet", queue: &c.provisionings,
		submit: func(ctx context.Context) (progress, error) {
			out, err := request.WriteOnce(ctx, c.Call, c.api.ProvisionPermissionSet, in)
			if err != nil {
				return progress{}, c.resolveNotFound(ctx, err)
			}
			first := provisioningProgress(out.PermissionSetProvisioningStatus)
			return first, first.check("ProvisionPermissionSet")
		},
		poll: func(ctx context.Context, id string, optFns ...func(*sdk.Options)) (progress, error) {
			out, err := request.ReadOnce(ctx, c.Call, c.api.DescribePermissionSetProvisioningStatus,
				&sdk.DescribePermissionSetProvisioningStatusInput{
					InstanceArn: &c.set.instance, ProvisionPermissionSetRequestId: &id,
				}, optFns...)
			if err != nil {
				return progress{}, err
			}
			return provisioningProgress(out.PermissionSetProvisioningStatus), nil
		},
	}
}

func provisioningProgress(status *types.PermissionSetProvisioningStatus) progress {
	if status == nil {
		return progress{}
	}
	return progress{id: aws.ToString(status.RequestId), status: status.Status, reason: aws.ToString(status.FailureReason)}
}

// Provision brings every account that has the set up to date, stale or not.
// For chosen accounts, or more than 3,500, use [Client.ProvisionAccounts].
func (c *Client) Provision(ctx context.Context, in *PermissionSetInput, optFns ...func(*Options)) (*Result, error) {
	check := func(in *PermissionSetInput) (*desired, error) {
		set, err := in.check()
		return &desired{set: set, forceProvision: true}, err
	}
	return applyOne(ctx, c, "Provision", in, optFns, call.applySet, check)
}
