package ssoadmin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/writelog"
)

// recheckAfter is how long the call trusts its check that an account has an assignment. After that it checks again.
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
func (c *Client) ProvisionAccounts(
	ctx context.Context, in *ProvisionAccountsInput, optFns ...func(*Options),
) ([]Result, error) {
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
	p := &accountProvisioner{call: c, lastProvisioning: c.own.provisionings.Last(set.arn)}
	if accounts, err = p.choose(ctx, accounts, skip, in.AllAccounts); err != nil {
		return nil, c.fail(err)
	}
	items := batch{name: "ProvisionAccounts", keys: convert(accounts, p.key), original: firstOfEach(accounts)}
	return c.runBatch(ctx, items, func(ctx context.Context, i int) (string, Result) {
		result := Result{PermissionSetARN: set.arn, AccountID: accounts[i]}
		result.Err = c.fail(inAccount(p.provision(ctx, &result), accounts[i], "account "+accounts[i]))
		return accounts[i], result
	}), nil
}

func (in *ProvisionAccountsInput) check() (set setID, accounts, skip []string, err error) {
	if set, err = parseSetARN(in.PermissionSetARN); err != nil {
		return set, nil, nil, err
	}
	if in.AllAccounts == (len(in.AccountIDs) > 0) {
		return set, nil, nil, ident.Refuse("AccountIDs", "give either AccountIDs or AllAccounts")
	}
	if accounts, err = parseAccounts("AccountIDs", in.AccountIDs); err == nil {
		skip, err = parseAccounts("SkipAccountIDs", in.SkipAccountIDs)
	}
	return set, accounts, skip, err
}

func parseAccounts(list string, values []string) (accounts []string, err error) {
	for field, value := range elements(list, values) {
		account, err := ident.Account(field, value)
		if err != nil {
			return nil, err
		}
		accounts = append(accounts, account)
	}
	return accounts, nil
}

// accountProvisioner provisions the accounts of one call, which has the set's turn.
type accountProvisioner struct {
	call
	// lastProvisioning is what the Client's log of provisionings ends with. A write to the set would replace it.
	lastProvisioning *writelog.Write[provisioningWrite]
	// checked is when the accounts were seen to have assignments.
	checked time.Time

	// The accounts share a list of those that are stale, which staleTurn guards.
	staleTurn keylock.Queue
	stale     map[string]bool
	staleAt   time.Time
}

// choose returns the accounts to provision. One with no assignment is dropped from all, and refused if it was named.
func (p *accountProvisioner) choose(ctx context.Context, accounts, skip []string, all bool) ([]string, error) {
	err := p.settleAssignments(ctx)
	if err == nil && all {
		accounts, err = p.assignedAccounts(ctx)
		slices.Sort(accounts)
	}
	if err != nil {
		return nil, err
	}
	skipped := setOf(skip)
	p.checked = time.Now()
	chosen := make([]string, len(accounts))
	err = fanout.Each(ctx, workers, len(accounts), func(ctx context.Context, i int) (err error) {
		if skipped[accounts[i]] || ctx.Err() != nil {
			return ctx.Err()
		}
		assigned := p.earlierWork(accounts[i]).requestID != "" // An earlier run has checked it.
		if !assigned {
			assigned, err = p.hasAssignment(ctx, accounts[i])
		}
		if assigned {
			chosen[i] = accounts[i]
		} else if err == nil && !all {
			const reason = "has no assignment of the set, and provisioning would create its role there"
			return ident.Invalid(fmt.Sprintf("AccountIDs[%d]", i), accounts[i], reason)
		}
		return err
	})
	return slices.DeleteFunc(chosen, func(account string) bool { return account == "" }), err
}

func (p *accountProvisioner) hasAssignment(ctx context.Context, account string) (bool, error) {
	assignments, err := p.assignmentsIn(ctx, account)
	return err == nil && len(assignments) > 0, err
}

func (p *accountProvisioner) key(account string) workKey {
	return workKey{assignment: Assignment{PermissionSetARN: p.set.arn, AccountID: account}}
}

// earlierWork returns the provisioning that a run which ran out of time left in the account, unless the Client has
// written to the set since.
func (p *accountProvisioner) earlierWork(account string) work {
	earlier := p.recall(p.key(account))
	if p.lastProvisioning != nil && p.lastProvisioning != earlier.lastProvisioning {
		return work{}
	}
	return earlier
}

// provision provisions result's account, or takes the outcome of an earlier run's provisioning.
func (p *accountProvisioner) provision(ctx context.Context, result *Result) (err error) {
	if p.dryRun() {
		result.Provisioned = true
		return p.Intend()
	}
	progress := p.earlierWork(result.AccountID)
	defer func() {
		if failureOf(err) != nil {
			progress = work{} // The reason has been given, so a rerun tries again.
		}
		p.note(p.key(result.AccountID), progress)
	}()
	resumed := progress.requestID != ""
	if resumed {
		if again, err := p.resume(ctx, &progress, result); err != nil || !again {
			result.Provisioned = err == nil
			return err
		}
	}
	if resumed || time.Since(p.checked) > recheckAfter {
		assigned, err := p.hasAssignment(ctx, result.AccountID)
		if err != nil {
			return err
		}
		if !assigned {
			warning := "account " + result.AccountID + " lost its last assignment meanwhile, and was left alone"
			result.Warnings = []string{warning}
			return nil
		}
	}
	op := p.provisioning(result.AccountID)
	op.submitted = func(id string) { progress = work{requestID: id, lastProvisioning: p.lastProvisioning} }
	if result.RequestID, err = p.runOperation(ctx, op, ""); err == nil {
		result.Provisioned, progress.succeeded = true, time.Now()
	}
	return err
}

// resume sees an earlier run's provisioning to its end, and reports whether the account needs another all the same.
func (p *accountProvisioner) resume(ctx context.Context, progress *work, result *Result) (again bool, err error) {
	result.RequestID = progress.requestID
	if progress.succeeded.IsZero() {
		switch err := p.join(ctx, p.provisioning(result.AccountID), progress.requestID); {
		case statusUnreadable(err):
			return true, nil
		case err != nil:
			return false, err
		}
		progress.succeeded = time.Now()
	}
	expected := []expectation[bool]{{until: progress.succeeded.Add(readLag), shownBy: notStale}}
	stale, err := readCurrent(ctx, p.call, expected, func() (bool, error) { return p.isStale(ctx, result.AccountID) })
	return stale, warnIfStaleUnchecked(err, result)
}

// isStale reports whether AWS lists the account as stale. Any list of this call can show that it is not.
func (p *accountProvisioner) isStale(ctx context.Context, account string) (bool, error) {
	if err := p.staleTurn.Take(ctx); err != nil {
		return false, err
	}
	defer p.staleTurn.Release()
	if p.staleAt.IsZero() || p.stale[account] && time.Since(p.staleAt) >= rereadDelay {
		listed, err := p.staleAccounts(ctx, nil)
		if err != nil {
			return false, err
		}
		p.stale, p.staleAt = setOf(listed), time.Now()
	}
	return p.stale[account], nil
}
