package ssoadmin

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/waiter"
)

// ListStaleAccounts yields the accounts that have the set and lack its latest
// definition, as after a failed provisioning. An error is the last thing that it yields.
func (c *Client) ListStaleAccounts(
	ctx context.Context, in *PermissionSetInput, optFns ...func(*Options),
) iter.Seq2[string, error] {
	walk := func(c call, ctx context.Context, in *PermissionSetInput, emit func(string) error) error {
		set, err := in.check()
		if err != nil {
			return err
		}
		c = c.on(set)
		return c.fail(c.eachStaleAccount(ctx, emit))
	}
	return list(ctx, c, "ListStaleAccounts", in, optFns, walk)
}

// eachStaleAccount visits the stale accounts, once AWS's list shows the Client's last write or provisioning.
func (c call) eachStaleAccount(ctx context.Context, visit func(string) error) error {
	var expected []expectation[[]string]
	if last := c.own.provisionings.Last(c.set.arn); last != nil && last.Value().status == types.StatusValuesSucceeded {
		expected = append(expected, expect(last, func(stale []string) bool { return len(stale) == 0 }))
	} else if last != nil && last.Value().status == "" {
		all, err := paging.Collect(c.accounts(ctx, ""))
		if err != nil {
			return err
		}
		expected = append(expected, expect(last, func(stale []string) bool { return len(stale) > 0 || len(all) == 0 }))
	}
	stale, err := c.staleAccounts(ctx, expected)
	if err != nil {
		return err
	}
	return visitAll(stale, visit)
}

// staleAccounts lists the stale accounts, until the list is as expected.
func (c call) staleAccounts(ctx context.Context, expected []expectation[[]string]) ([]string, error) {
	return readCurrent(ctx, c, expected, func() ([]string, error) { return paging.Collect(c.accounts(ctx, staleOnly)) })
}

// accounts lists where the set is provisioned, under a filter that may be empty.
func (c call) accounts(ctx context.Context, filter types.ProvisioningStatus) iter.Seq2[string, error] {
	return paging.All(func(token *string) ([]string, *string, error) {
		in := &sdk.ListAccountsForProvisionedPermissionSetInput{
			InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn, ProvisioningStatus: filter,
			MaxResults: aws.Int32(pageSize), NextToken: token,
		}
		out, err := getFromSet(ctx, c, c.api.ListAccountsForProvisionedPermissionSet, in)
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
	// A list from before the Client's last write would name none.
	writes := c.own.fields.Where(func(key setPart) bool { return key.arn == c.set.arn })
	expected := convert(writes, func(write *writelog.Write[fieldWrite]) expectation[[]string] {
		return expect(write, func(stale []string) bool { return len(stale) > 0 })
	})
	accounts, err := c.forOptionalRead().staleAccounts(ctx, expected)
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
	default:
		e.stale = fmt.Sprintf("%d accounts are stale: %s", n, joinFew(accounts))
	}
	return e
}

func (c call) anyStale(ctx context.Context) (bool, error) {
	for _, err := range c.accounts(ctx, staleOnly) {
		return err == nil, err
	}
	return false, nil
}

// staleSince reports whether an account has gone stale since a provisioning succeeded.
func (c call) staleSince(ctx context.Context, succeeded *writelog.Write[provisioningWrite]) (bool, error) {
	expected := []expectation[bool]{expect(succeeded, notStale)}
	return readCurrent(ctx, c, expected, func() (bool, error) { return c.anyStale(ctx) })
}

func notStale(stale bool) bool { return !stale }

// warnIfStaleUnchecked lets a rerun whose provisioning has succeeded do without the right to list stale accounts.
func warnIfStaleUnchecked(err error, result *Result) error {
	if !isDenied(err) {
		return err
	}
	const warning = "not checked for accounts that went stale after the provisioning began: "
	result.Warnings = append(result.Warnings, warning+err.Error())
	return nil
}
