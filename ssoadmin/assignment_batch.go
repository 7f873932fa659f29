package ssoadmin

import (
	"context"
	"errors"
	"slices"

	"github.com/awsteady/awsteady"
)

// AssignmentsInput lists assignments, which may be of many sets and accounts.
type AssignmentsInput struct{ Assignments []Assignment }

// AssignAccounts creates the assignments, and returns when each is in force. An assignment
// that exists already is not written. It checks all its input first, goes on past an item
// that fails, and returns one result for each, in order, beside the items' errors joined.
func (c *Client) AssignAccounts(ctx context.Context, in *AssignmentsInput, optFns ...func(*Options)) ([]Result, error) {
	return c.setAssignments(ctx, "AssignAccounts", in, grant, optFns)
}

// UnassignAccounts removes the assignments as [Client.AssignAccounts] creates them.
// An assignment that does not exist is not written. If its set is missing too, it has a warning.
//
// A session that AWS has already issued outlives the removal, for up to the set's session duration.
//
// An account's last removal deletes the set's role there, and a later assignment
// makes one with another ARN. To swap principals, assign before you unassign.
func (c *Client) UnassignAccounts(ctx context.Context, in *AssignmentsInput, optFns ...func(*Options)) ([]Result, error) {
	return c.setAssignments(ctx, "UnassignAccounts", in, revoke, optFns)
}

func (c *Client) setAssignments(
	ctx context.Context, name string, in *AssignmentsInput, way direction, optFns []func(*Options),
) ([]Result, error) {
	var items []*assignmentItem // Under Approve, the real run takes them over from the preview.
	return applyBatch(ctx, c, name, in, optFns, func(c call, ctx context.Context, in *AssignmentsInput) ([]Result, error) {
		if !c.Approved() {
			clean := make([]Assignment, len(in.Assignments))
			check := func(i int) (err error) {
				clean[i], err = in.Assignments[i].Normalize()
				return err
			}
			if err := c.checkItems(len(clean), "Assignments", check); err != nil {
				return nil, err
			}
			items = newAssignmentItems(way, clean)
		}
		return c.applyAssignments(ctx, name, newAssignmentReads(), items), nil
	})
}

// assignmentItem is one assignment of a batch.
type assignmentItem struct {
	Assignment
	way direction
	// change, unless it is zero, stands for the item in results and approvals in place of the usual one.
	change awsteady.Change
	// result is what the latest run did, which may have been a dry run.
	result Result
	// finished says that result is final, because the item has failed or a dry run found nothing to do.
	finished bool
}

// writes reports whether an item that has been planned has an operation to submit or to join.
func (item *assignmentItem) writes() bool { return !item.finished }

// newAssignmentItems returns the items that grant or revoke the assignments, which must be clean.
func newAssignmentItems(way direction, assignments []Assignment) []*assignmentItem {
	return convert(assignments, func(a Assignment) *assignmentItem { return &assignmentItem{Assignment: a, way: way} })
}

// applyAssignments brings each item about, and reports its end under the name of the public call.
// After a dry run of the same items, it looks again only at those that have something to do.
func (c call) applyAssignments(ctx context.Context, name string, reads *assignmentReads, items []*assignmentItem) []Result {
	keys := convert(items, func(item *assignmentItem) workKey { return workKey{assignment: item.key()} })
	b := batch{name: name, keys: keys, original: firstOfEach(keys), rank: rankInAccount(items)}
	if i := slices.IndexFunc(keys, func(key workKey) bool { return c.recall(key).done }); i >= 0 && !items[i].finished {
		// An item that is done takes a list from after the snapshot, and a rerun has no time to read each list twice.
		reads.snapshot(ctx, c.on(items[i].setID()))
	}
	results := c.runBatch(ctx, b, func(ctx context.Context, i int) (string, Result) {
		item, set := items[i], items[i].setID()
		if !item.finished {
			item.result = Result{PermissionSetARN: item.PermissionSetARN, AccountID: item.AccountID}
			a := assigner{call: c.on(set), reads: reads, item: item}
			err := a.converge(ctx)
			if item.way == revoke && errors.Is(err, awsteady.ErrNotFound) {
				item.result.Warnings = append(item.result.Warnings, missingSetWarning(set, err))
				err = nil
			}
			item.result.Err = a.fail(inAccount(err, item.AccountID, item.grantee()))
			item.finished = err != nil || !a.Intended()
		}
		return set.short() + " for " + item.grantee(), item.result
	})
	for i, item := range items {
		item.result, item.finished = results[i], items[b.original[i]].finished
	}
	return results
}

func missingSetWarning(set setID, err error) string {
	if errors.Is(err, errRegionUnchecked) {
		return set.arn + ": " + errRegionUnchecked.Error()
	}
	return "the permission set " + set.arn + " does not exist"
}

// rankInAccount numbers the items of each account from 0. Starting them by rank spreads out an account's items, since
// AWS updates one role at a time in an account.
func rankInAccount(items []*assignmentItem) []int {
	rank, seen := make([]int, len(items)), map[string]int{}
	for i, item := range items {
		rank[i] = seen[item.AccountID]
		seen[item.AccountID]++
	}
	return rank
}
