package ssoadmin

import (
	"cmp"
	"context"
	"slices"
)

// AssignmentsInput lists assignments, which may be of many sets and accounts.
type AssignmentsInput struct{ Assignments []Assignment }

// AssignAccounts creates the assignments, and returns when each is in force. Already
// assigned is success. It checks all its input first, goes on past an item that
// fails, and returns one result for each, in order, beside the items' errors joined.
func (c *Client) AssignAccounts(ctx context.Context, in *AssignmentsInput, optFns ...func(*Options)) ([]Result, error) {
	return c.setAssignments(ctx, "AssignAccounts", in, grant, optFns)
}

// UnassignAccounts removes the assignments as [Client.AssignAccounts] creates them.
// Not assigned is success, and so, with a warning, is a missing set.
//
// An account's last removal deletes the set's role there, and a later assignment
// makes one with another ARN. To swap principals, assign before you unassign.
func (c *Client) UnassignAccounts(ctx context.Context, in *AssignmentsInput, optFns ...func(*Options)) ([]Result, error) {
	return c.setAssignments(ctx, "UnassignAccounts", in, revoke, optFns)
}

func (c *Client) setAssignments(ctx context.Context, name string, in *AssignmentsInput, way direction, optFns []func(*Options)) ([]Result, error) {
	return applyBatch(ctx, c, name, in, optFns, func(c call, ctx context.Context, in *AssignmentsInput) ([]Result, error) {
		items, sets := make([]Assignment, len(in.Assignments)), make([]setID, len(in.Assignments))
		if err := c.checkItems(len(items), "Assignments", func(i int) (err error) {
			items[i], sets[i], err = in.Assignments[i].check()
			return err
		}); err != nil {
			return nil, err
		}
		shared := &batchReads{}
		return c.runBatch(ctx, batch{name, firstOfEach(items), acrossAccounts(items)}, func(ctx context.Context, i int) (string, Result) {
			a := &assigner{call: c.on(sets[i]), batchReads: shared, item: items[i], way: way}
			a.result = Result{PermissionSetARN: a.item.PermissionSetARN, AccountID: a.item.AccountID}
			a.result.Err = a.fail(inAccount(a.converge(ctx), a.item.AccountID, a.item.grantee()))
			return a.set.short() + " for " + a.item.grantee(), a.result
		}), nil
	})
}

// acrossAccounts orders the items so that each account's are spread out, since
// AWS updates one role at a time in an account.
func acrossAccounts(items []Assignment) []int {
	order, rank, seen := make([]int, len(items)), make([]int, len(items)), map[string]int{}
	for i, item := range items {
		order[i], rank[i] = i, seen[item.AccountID]
		seen[item.AccountID]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	return order
}
