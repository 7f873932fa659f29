package ssoadmin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/paging"
)

// recheckAfter is how long a long run relies on having seen an account's assignment.
const recheckAfter = 30 * time.Second

// ProvisionAccountsInput chooses the accounts in which to provision a set.
type ProvisionAccountsInput struct {
	PermissionSetARN string
	// AccountIDs names the accounts. Each must have an assignment of the set.
	AccountIDs []string
	// AllAccounts, in place of AccountIDs, takes every account that has an assignment of the set.
	AllAccounts bool
	// SkipAccountIDs are left out, as a closed account must be.
	SkipAccountIDs []string
}

// ProvisionAccounts provisions a set with one operation for each account, so that a
// bad account fails alone and AWS's limit of 3,500 for [Client.Provision] does not apply.
// It returns a result for each account that is not skipped, in the order named or
// else sorted, beside the accounts' errors joined.
//
// AWS would create the set's role in an account that has no assignment. A named
// account that has none is refused before any write.
func (c *Client) ProvisionAccounts(ctx context.Context, in *ProvisionAccountsInput, optFns ...func(*Options)) ([]Result, error) {
	return applyBatch(ctx, c, "ProvisionAccounts", in, optFns, call.provisionAccounts)
}

func (c call) provisionAccounts(ctx context.Context, in *ProvisionAccountsInput) ([]Result, error) {
	set, accounts, skip, err := in.check()
	if err != nil {
		return nil, err
	}
	c = c.on(set)
	release, err := c.takeTurn(ctx, set.arn)
	if err != nil {
		return nil, c.fail(err)
	}
	defer release()
	if in.AllAccounts {
		if accounts, err = paging.Collect(c.accounts(ctx, "")); err != nil {
			return nil, c.fail(err)
		}
		slices.Sort(accounts)
	}
	checked := time.Now()
	if accounts, err = c.assignedAccounts(ctx, accounts, skip, in.AllAccounts); err != nil {
		return nil, c.fail(err)
	}
	items := batch{name: "ProvisionAccounts", original: firstOfEach(accounts)}
	return c.runBatch(ctx, items, func(ctx context.Context, i int) (string, Result) {
		result := Result{PermissionSetARN: set.arn, AccountID: accounts[i]}
		result.Err = c.fail(inAccount(c.provisionAccount(ctx, checked, &result), accounts[i], "account "+accounts[i]))
		return accounts[i], result
	}), nil
}

// provisionAccount provisions result's account, which had an assignment at the time checked.
func (c call) provisionAccount(ctx context.Context, checked time.Time, result *Result) (err error) {
	if c.dryRun() {
		result.Provisioned = true
		return c.Intend()
	}
	if time.Since(checked) > recheckAfter {
		assigned, err := c.hasAssignment(ctx, result.AccountID)
		if err != nil {
			return err
		}
		if !assigned {
			result.Warnings = []string{"account " + result.AccountID + " lost its last assignment meanwhile, and was left alone"}
			return nil
		}
	}
	result.RequestID, err = c.run(ctx, c.provisioning(result.AccountID), "")
	result.Provisioned = err == nil
	return err
}

func (c call) hasAssignment(ctx context.Context, account string) (bool, error) {
	for _, err := range c.assignmentsIn(ctx, account) {
		return err == nil, err
	}
	return false, nil
}

func (in *ProvisionAccountsInput) check() (set setID, accounts, skip []string, err error) {
	if set, err = parseSetARN(in.PermissionSetARN); err != nil {
		return set, nil, nil, err
	}
	if in.AllAccounts == (len(in.AccountIDs) > 0) {
		return set, nil, nil, &awsteady.InvalidInputError{Field: "AccountIDs", Reason: "give either AccountIDs or AllAccounts"}
	}
	if accounts, err = parseAccounts("AccountIDs", in.AccountIDs); err == nil {
		skip, err = parseAccounts("SkipAccountIDs", in.SkipAccountIDs)
	}
	return set, accounts, skip, err
}

func parseAccounts(field string, values []string) (accounts []string, err error) {
	accounts = make([]string, len(values))
	for i, value := range values {
		if accounts[i], err = ident.Account(fmt.Sprintf("%s[%d]", field, i), value); err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

// assignedAccounts returns the accounts that are not skipped. One with no assignment is dropped, or else refused.
func (c call) assignedAccounts(ctx context.Context, accounts, skip []string, drop bool) ([]string, error) {
	slices.Sort(skip)
	kept := make([]string, len(accounts))
	err := fanout.Each(ctx, workers, len(accounts), func(ctx context.Context, i int) error {
		if _, skipped := slices.BinarySearch(skip, accounts[i]); skipped || ctx.Err() != nil {
			return ctx.Err()
		}
		assigned, err := c.hasAssignment(ctx, accounts[i])
		if assigned {
			kept[i] = accounts[i]
		} else if err == nil && !drop {
			const reason = "has no assignment of the set, and provisioning would create its role there"
			return ident.Invalid(fmt.Sprintf("AccountIDs[%d]", i), accounts[i], reason)
		}
		return err
	})
	return slices.DeleteFunc(kept, func(account string) bool { return account == "" }), err
}
