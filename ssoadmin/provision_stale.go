package ssoadmin

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/waiter"
)

// ListStaleAccounts yields the accounts that have the set and lack its latest
// definition, as after a failed provisioning. An error is the last thing that it yields.
func (c *Client) ListStaleAccounts(ctx context.Context, in *PermissionSetInput, optFns ...func(*Options)) iter.Seq2[string, error] {
	walk := func(c call, ctx context.Context, emit func(string) error) error {
		return each(c.accounts(ctx, staleOnly), emit)
	}
	return list(ctx, c, "ListStaleAccounts", in, optFns, (*PermissionSetInput).check, walk)
}

// accounts lists where the set is provisioned, under a filter that may be empty.
func (c call) accounts(ctx context.Context, filter types.ProvisioningStatus) iter.Seq2[string, error] {
	return paging.All(func(token *string) ([]string, *string, error) {
		out, err := getFromSet(ctx, c, c.api.ListAccountsForProvisionedPermissionSet, &sdk.ListAccountsForProvisionedPermissionSetInput{
			InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn, ProvisioningStatus: filter, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.AccountIds, out.NextToken, nil
	})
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
func (c call) withStaleAccounts(ctx context.Context, failed *waiter.FailedError) error {
	accounts, err := paging.Collect(c.withHighPriority().within(optionalReadTimeout).accounts(ctx, staleOnly))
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
