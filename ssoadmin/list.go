package ssoadmin

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/paging"
)

// ListPermissionSetsInput names an instance.
type ListPermissionSetsInput struct{ InstanceARN string }

// ListAssignmentsInput chooses assignments: those of one set, or of every set of an instance.
type ListAssignmentsInput struct {
	PermissionSetARN, InstanceARN string
	// AccountID, if given, narrows the list to one account.
	AccountID string
}

// errStopped ends a walk whose consumer has had enough.
var errStopped = errors.New("the iteration was stopped")

// sequence makes an iterator of a walk, which begins anew at each use. An error is the last thing that it yields.
func sequence[T any](c *Client, optFns []func(*Options), check func() (setID, error), walk func(j job, emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		j, err := c.begin(optFns)
		if err != nil {
			yield(zero, err)
			return
		}
		set, err := check()
		if err == nil {
			j = j.on(set)
			err = walk(j, func(item T) error {
				if !yield(item, nil) {
					return errStopped
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(zero, j.fail(err))
		}
	}
}

// each calls do with every item, up to the first error of either.
func each[T any](items iter.Seq2[T, error], do func(T) error) error {
	for item, err := range items {
		if err == nil {
			err = do(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ListPermissionSets yields every set of an instance, at the cost of one request
// each. An error is the last thing that it yields.
func (c *Client) ListPermissionSets(ctx context.Context, in *ListPermissionSetsInput, optFns ...func(*Options)) iter.Seq2[types.PermissionSet, error] {
	check := func() (setID, error) {
		if in == nil {
			return setID{}, ident.NilInput()
		}
		return parseInstanceARN("InstanceARN", in.InstanceARN)
	}
	return sequence(c, optFns, check, func(j job, emit func(types.PermissionSet) error) error {
		arns, err := paging.Collect(j.setARNs(ctx))
		if err != nil {
			return err
		}
		for chunk := range slices.Chunk(arns, describeChunk) {
			sets, errs := j.describeAll(ctx, chunk)
			for i, err := range errs {
				if err == nil {
					err = emit(*sets[i])
				}
				if err != nil && !errors.Is(err, awsteady.ErrNotFound) {
					return err
				}
			}
		}
		return nil
	})
}

// ListStaleAccounts yields the accounts that have the set and lack its latest
// definition, as after a failed provisioning. An error is the last thing that it yields.
func (c *Client) ListStaleAccounts(ctx context.Context, in *PermissionSetInput, optFns ...func(*Options)) iter.Seq2[string, error] {
	return sequence(c, optFns, in.check, func(j job, emit func(string) error) error {
		return each(j.accounts(ctx, staleOnly), emit)
	})
}

// ListAssignments yields the chosen assignments, at the cost of one request for
// each set in each account. An error is the last thing that it yields.
func (c *Client) ListAssignments(ctx context.Context, in *ListAssignmentsInput, optFns ...func(*Options)) iter.Seq2[Assignment, error] {
	var account string
	set, err := setID{}, ident.NilInput()
	if in != nil {
		set, err = parseScope(in.PermissionSetARN, in.InstanceARN)
	}
	if err == nil && in.AccountID != "" {
		account, err = ident.Account("AccountID", in.AccountID)
	}
	return sequence(c, optFns, func() (setID, error) { return set, err }, func(j job, emit func(Assignment) error) error {
		if j.set.arn != "" {
			return j.eachAssignment(ctx, account, emit)
		}
		return each(j.setARNs(ctx), func(arn string) error {
			err := j.on(setID{arn: arn, instance: j.set.instance}).eachAssignment(ctx, account, emit)
			if errors.Is(err, awsteady.ErrNotFound) {
				return nil // It was deleted after it was listed.
			}
			return err
		})
	})
}

// eachAssignment visits the set's assignments in one account or, given none, in all.
func (j job) eachAssignment(ctx context.Context, account string, visit func(Assignment) error) error {
	if account != "" {
		return each(j.assignmentsIn(ctx, account), visit)
	}
	return each(j.accounts(ctx, ""), func(account string) error { return each(j.assignmentsIn(ctx, account), visit) })
}
