package ssoadmin

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/retry"
)

// errNoDirectAnswer means that a principal's assignments can be found only by listing everybody's.
var errNoDirectAnswer = errors.New("ListAccountAssignmentsForPrincipal gives no answer")

// assignmentsOfPrincipal asks AWS for the assignments of the filter's principal, and returns those that match, sorted.
func (c call) assignmentsOfPrincipal(ctx context.Context, filter assignmentFilter) ([]Assignment, error) {
	own := slices.DeleteFunc(c.own.assignments.Where(func(place) bool { return true }), func(write loggedAssignment) bool {
		a := write.Value().assignment
		return !filter.matches(a) || a.setID().instance != c.set.instance
	})
	assignments, err := readCurrent(ctx, c, expectedAssignments(own), func() ([]Assignment, error) {
		return paging.Collect(c.listForPrincipal(ctx, filter))
	})
	switch {
	case retry.Code(err) != "" && c.classify(err) == retry.Permanent:
		// AWS may refuse a delegated administrator, an account instance or a deleted principal,
		// and does not say with what code.
		return nil, errNoDirectAnswer
	case err != nil:
		return nil, err
	case len(assignments) == 0:
		return nil, c.confirmNoAssignments(ctx, filter)
	}
	slices.SortFunc(assignments, compareAssignments)
	return slices.Compact(assignments), nil
}

// confirmNoAssignments rules out the other causes of an empty answer: a missing set, which the request did not name, and
// a deleted principal, whose assignments stay and may be left out.
func (c call) confirmNoAssignments(ctx context.Context, filter assignmentFilter) error {
	if c.set.arn != "" {
		if _, err := c.describe(ctx); err != nil {
			return err
		}
	}
	if c.options.Directory == nil {
		return nil
	}
	instance, err := c.findInstance(ctx, c.set.instance)
	if err != nil {
		return err
	}
	asked := principal{filter.PrincipalType, filter.PrincipalID}
	names := newPrincipalNames(c.options.Directory, aws.ToString(instance.IdentityStoreId))
	if err := names.readNames(ctx, []principal{asked}); err != nil || !names.missing(asked) {
		return err
	}
	return errNoDirectAnswer
}

// listForPrincipal lists the assignments that match the filter. For a user, AWS also gives those of the user's groups.
func (c call) listForPrincipal(ctx context.Context, filter assignmentFilter) iter.Seq2[Assignment, error] {
	return paging.All(func(token *string) ([]Assignment, *string, error) {
		in := &sdk.ListAccountAssignmentsForPrincipalInput{
			InstanceArn: &c.set.instance, PrincipalId: &filter.PrincipalID, PrincipalType: filter.PrincipalType,
			MaxResults: aws.Int32(pageSize), NextToken: token,
		}
		if filter.AccountID != "" {
			in.Filter = &types.ListAccountAssignmentsFilter{AccountId: &filter.AccountID}
		}
		out, err := get(ctx, c, c.api.ListAccountAssignmentsForPrincipal, in)
		if err != nil {
			return nil, nil, err
		}
		var page []Assignment
		for _, row := range out.AccountAssignments {
			if row.PermissionSetArn == nil || row.AccountId == nil || row.PrincipalId == nil || row.PrincipalType == "" {
				return nil, nil, missingMember("ListAccountAssignmentsForPrincipal", "part of an assignment")
			}
			a := Assignment{*row.PermissionSetArn, *row.AccountId, *row.PrincipalId, row.PrincipalType}
			if filter.matches(a) {
				page = append(page, a)
			}
		}
		return page, out.NextToken, nil
	})
}
