package ssoadmin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/waiter"
)

const (
	provisionName = "provision"
	staleOnly     = types.ProvisioningStatusLatestPermissionSetNotProvisioned

	// asideTimeout bounds the retries of a read that the call can do without.
	asideTimeout  = 30 * time.Second
	shownAccounts = 10
)

// provisioning is the operation that updates one account or, given none, all that have the set.
func (j job) provisioning(account string) operation {
	in := &sdk.ProvisionPermissionSetInput{InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn, TargetType: types.ProvisionTargetTypeAllProvisionedAccounts}
	if account != "" {
		in.TargetType, in.TargetId = types.ProvisionTargetTypeAwsAccount, &account
	}
	return operation{
		name: provisionName, submitName: "ProvisionPermissionSet", queue: &j.provisionings,
		submit: func(ctx context.Context, _ *attempts) (progress, error) {
			out, err := request.Once(ctx, j.call, j.api.ProvisionPermissionSet, in)
			if err != nil {
				return progress{}, j.explain(ctx, err)
			}
			first := provisioningProgress(out.PermissionSetProvisioningStatus)
			return first, first.check("ProvisionPermissionSet")
		},
		poll: func(ctx context.Context, id string, optFns ...func(*sdk.Options)) (progress, error) {
			out, err := request.Once(ctx, j.call, j.api.DescribePermissionSetProvisioningStatus,
				&sdk.DescribePermissionSetProvisioningStatusInput{InstanceArn: &j.set.instance, ProvisionPermissionSetRequestId: &id}, optFns...)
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

// owesProvisioning decides whether a call that changed nothing must provision.
// A provisioning that this Client stopped watching is seen to its end first.
func (j job) owesProvisioning(ctx context.Context) (bool, error) {
	if id, owed := j.owed.Get(j.set.arn); owed {
		if id == "" || j.dryRun() {
			return true, nil
		}
		switch err := j.await(ctx, j.provisioning(""), progress{id: id}, nil); {
		case err == nil:
			j.settle(id)
		case timeoutOf(err) != nil:
			return false, err
		default:
			return true, nil // It failed or cannot be read, and a new one is the cure.
		}
	}
	for _, err := range j.accounts(ctx, staleOnly) {
		return err == nil, err
	}
	return false, nil
}

// settle records that the provisioning with this ID succeeded.
func (j job) settle(id string) {
	if owed, _ := j.owed.Get(j.set.arn); owed == id {
		j.owed.Delete(j.set.arn)
	}
}

// staleError is a failed provisioning, with what it left behind.
type staleError struct {
	failed *waiter.FailedError
	stored string // what the caller's own write left, as a clause
	stale  string
}

func (e *staleError) Error() string {
	bare := *e.failed
	bare.Failures = nil
	err := withSentence(&bare, e.stored+"; "+e.stale)
	return withSentence(err, recognize(bare.FailureReason).hint).Error()
}

func (e *staleError) Unwrap() error { return e.failed }

// withStaleAccounts lists the accounts that a provisioning left stale, since AWS's status names none.
func (j job) withStaleAccounts(ctx context.Context, failed *waiter.FailedError) error {
	accounts, err := paging.Collect(j.urgently().within(asideTimeout).accounts(ctx, staleOnly))
	slices.Sort(accounts)
	failed.Failures = convert(accounts, func(account string) waiter.Failure {
		return waiter.Failure{Account: account, Status: string(staleOnly), Reason: failed.FailureReason}
	})
	e := &staleError{failed: failed, stored: "The definition is still stored"}
	switch n := len(accounts); {
	case err != nil:
		e.stale = "the stale accounts could not be listed: " + err.Error()
	case n == 0:
		e.stale = "AWS lists no stale account"
	case n == 1:
		e.stale = "1 account is stale: " + accounts[0]
	case n <= shownAccounts:
		e.stale = fmt.Sprintf("%d accounts are stale: %s", n, strings.Join(accounts, ", "))
	default:
		e.stale = fmt.Sprintf("%d accounts are stale: %s and %d more", n, strings.Join(accounts[:shownAccounts], ", "), n-shownAccounts)
	}
	return e
}
