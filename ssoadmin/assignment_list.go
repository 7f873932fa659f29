package ssoadmin

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/paging"
)

// ListAssignmentsInput chooses assignments: those of one set, or of every set of an instance.
type ListAssignmentsInput struct {
	PermissionSetARN, InstanceARN string
	// AccountID, if given, narrows the list to one account.
	AccountID string
}

// ListAssignments yields the chosen assignments, at the cost of one request for
// each set in each account. An error is the last thing that it yields.
func (c *Client) ListAssignments(ctx context.Context, in *ListAssignmentsInput, optFns ...func(*Options)) iter.Seq2[Assignment, error] {
	var account string
	check := func(in *ListAssignmentsInput) (setID, error) {
		set, err := parseScope(in.PermissionSetARN, in.InstanceARN)
		if err == nil && in.AccountID != "" {
			account, err = ident.Account("AccountID", in.AccountID)
		}
		return set, err
	}
	return list(ctx, c, "ListAssignments", in, optFns, check, func(c call, ctx context.Context, emit func(Assignment) error) error {
		if c.set.arn != "" {
			return c.eachAssignment(ctx, account, emit)
		}
		return each(c.setARNs(ctx), func(arn string) error {
			err := c.onARN(arn).eachAssignment(ctx, account, emit)
			if errors.Is(err, awsteady.ErrNotFound) {
				return nil // It was deleted after it was listed.
			}
			return err
		})
	})
}

// eachAssignment visits the set's assignments in one account or, given none, in all.
func (c call) eachAssignment(ctx context.Context, account string, visit func(Assignment) error) error {
	if account != "" {
		return each(c.assignmentsIn(ctx, account), visit)
	}
	return each(c.accounts(ctx, ""), func(account string) error { return each(c.assignmentsIn(ctx, account), visit) })
}

// assignmentsIn lists the set's assignments in one account.
func (c call) assignmentsIn(ctx context.Context, account string) iter.Seq2[Assignment, error] {
	return paging.All(func(token *string) ([]Assignment, *string, error) {
		in := &sdk.ListAccountAssignmentsInput{
			InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn, AccountId: &account, MaxResults: aws.Int32(pageSize), NextToken: token,
		}
		out, err := get(ctx, c, c.api.ListAccountAssignments, in)
		if isNotFound(err) && c.justCreated() {
			// The set may be too new to be seen. Once it is, the read means what it says.
			if _, err = c.describe(ctx); err == nil {
				out, err = get(ctx, c, c.api.ListAccountAssignments, in)
			}
		} else {
			err = c.resolveNotFound(ctx, err)
		}
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(out.AccountAssignments, func(a types.AccountAssignment) bool { return a.PrincipalId == nil || a.PrincipalType == "" }) {
			return nil, nil, missingMember("ListAccountAssignments", "an assignment's principal")
		}
		return convert(out.AccountAssignments, func(a types.AccountAssignment) Assignment {
			return Assignment{PermissionSetARN: c.set.arn, AccountID: account, PrincipalID: *a.PrincipalId, PrincipalType: a.PrincipalType}
		}), out.NextToken, nil
	})
}
