package ssoadmin

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/paging"
)

// ListAssignmentsInput chooses assignments: those of one set, or of every set of an instance.
type ListAssignmentsInput struct {
	PermissionSetARN, InstanceARN string
	// AccountID, if given, narrows the list to one account.
	AccountID string
	// PrincipalID and PrincipalType, if given, narrow the list to one user's or group's own assignments. Those that a
	// user has through a group are never listed, since revoking one would revoke it from the whole group.
	PrincipalID   string
	PrincipalType types.PrincipalType
}

// ListAssignments yields the chosen assignments, at the cost of one request for each set in each account. It makes
// those requests side by side, as fast as the quota allows. A principal's assignments cost one request for each page,
// unless AWS refuses ListAccountAssignmentsForPrincipal to the caller.
//
// An error is the last thing that it yields. A list of a whole instance goes on past the sets that the caller may not
// read, and then yields one error that names them.
func (c *Client) ListAssignments(
	ctx context.Context, in *ListAssignmentsInput, optFns ...func(*Options),
) iter.Seq2[Assignment, error] {
	return list(ctx, c, "ListAssignments", in, optFns, call.listAssignments)
}

// assignmentFilter is an Assignment whose empty fields match everything.
type assignmentFilter Assignment

func (f assignmentFilter) matches(a Assignment) bool {
	return cmp.Or(f.PermissionSetARN, a.PermissionSetARN) == a.PermissionSetARN &&
		cmp.Or(f.AccountID, a.AccountID) == a.AccountID &&
		(f.PrincipalID == "" || Assignment(f).principal() == a.key().principal())
}

func (in *ListAssignmentsInput) check() (set setID, filter assignmentFilter, err error) {
	set, err = parseScope(in.PermissionSetARN, in.InstanceARN)
	filter.PermissionSetARN = set.arn
	if err == nil && in.AccountID != "" {
		filter.AccountID, err = ident.Account("AccountID", in.AccountID)
	}
	if err == nil && (in.PrincipalID != "" || in.PrincipalType != "") {
		filter.PrincipalID, filter.PrincipalType, err = parsePrincipal(in.PrincipalID, in.PrincipalType)
	}
	return set, filter, err
}

func (c call) listAssignments(ctx context.Context, in *ListAssignmentsInput, emit func(Assignment) error) error {
	set, filter, err := in.check()
	if err != nil {
		return err
	}
	c = c.on(set)
	oneList := set.arn != "" && filter.AccountID != ""
	if filter.PrincipalID != "" && !oneList {
		assignments, err := c.assignmentsOfPrincipal(ctx, filter)
		if !errors.Is(err, errNoDirectAnswer) {
			return c.fail(cmp.Or(err, visitAll(assignments, emit)))
		}
	}
	emitMatches := func(a Assignment) error {
		if !filter.matches(a) {
			return nil
		}
		return emit(a)
	}
	if set.arn != "" {
		return c.fail(c.eachAssignment(ctx, filter.AccountID, emitMatches))
	}
	return c.fail(c.eachAssignmentOfInstance(ctx, filter.AccountID, emitMatches))
}

// eachAssignment visits the set's assignments in one account or, given none, in all.
func (c call) eachAssignment(ctx context.Context, account string, visit func(Assignment) error) error {
	places, err := c.placesOf(ctx, account)
	if err != nil {
		return err
	}
	read := func(ctx context.Context, p place) ([]Assignment, error) { return c.assignmentsIn(ctx, p.account) }
	return readAhead(ctx, places, read, func(_ place, assignments []Assignment, err error) error {
		if err != nil {
			return err
		}
		return visitAll(assignments, visit)
	})
}

// eachAssignmentOfInstance is [call.eachAssignment] for every set. It reads several sets at a time, since each may be
// in too few accounts to use the quota.
func (c call) eachAssignmentOfInstance(ctx context.Context, account string, visit func(Assignment) error) error {
	arns, err := c.setARNs(ctx)
	if err != nil {
		return err
	}
	var skipped skippedSets
	readPlaces := func(ctx context.Context, arn string) ([]place, error) { return c.onARN(arn).placesOf(ctx, account) }
	readPlace := func(ctx context.Context, p place) ([]Assignment, error) {
		if slices.Contains(skipped.denied, p.set) {
			return nil, nil
		}
		return c.onARN(p.set).assignmentsIn(ctx, p.account)
	}
	for chunk := range slices.Chunk(arns, workers) {
		var places []place
		err := readAhead(ctx, chunk, readPlaces, func(arn string, found []place, err error) error {
			places = append(places, found...)
			return skipped.add(arn, err)
		})
		if err != nil {
			return err
		}
		err = readAhead(ctx, places, readPlace, func(p place, assignments []Assignment, err error) error {
			if err != nil {
				return skipped.add(p.set, err)
			}
			return visitAll(assignments, visit)
		})
		if err != nil {
			return err
		}
	}
	return skipped.err()
}

// placesOf returns where to look for the set's assignments: in one account or, given none, in all that may have any.
func (c call) placesOf(ctx context.Context, account string) ([]place, error) {
	if account != "" {
		return []place{{c.set.arn, account}}, nil
	}
	accounts, err := c.assignedAccounts(ctx)
	return convert(accounts, func(account string) place { return place{c.set.arn, account} }), err
}

// assignedAccounts returns the accounts in which the set may have an assignment: those that AWS lists, and those in
// which the Client has just made one.
func (c call) assignedAccounts(ctx context.Context) ([]string, error) {
	var own []string
	for _, write := range c.ownAssignmentsOfSet() {
		if w := write.Value(); w.ended() && w.leavesAssigned() {
			own = append(own, w.assignment.AccountID)
		}
	}
	accounts, err := paging.Collect(c.accounts(ctx, ""))
	if err != nil {
		return nil, err
	}
	listed := setOf(accounts)
	unlisted := slices.DeleteFunc(distinct(own), func(account string) bool { return listed[account] })
	return append(accounts, unlisted...), nil
}

// assignmentsIn returns the set's assignments in one account, as they are after the Client's own operations that have ended.
func (c call) assignmentsIn(ctx context.Context, account string) ([]Assignment, error) {
	expected := expectedAssignments(c.own.assignments.Of(place{c.set.arn, account}))
	read := func() ([]Assignment, error) { return c.listAssignmentsIn(ctx, account) }
	assignments, err := readCurrent(ctx, c, expected, read)
	if err != nil {
		return nil, err
	}
	return assignments, nil
}

// listAssignmentsIn returns the set's assignments in one account, as AWS lists them.
func (c call) listAssignmentsIn(ctx context.Context, account string) ([]Assignment, error) {
	return paging.Collect(paging.All(func(token *string) ([]Assignment, *string, error) {
		in := &sdk.ListAccountAssignmentsInput{
			InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn, AccountId: &account,
			MaxResults: aws.Int32(pageSize), NextToken: token,
		}
		out, err := get(ctx, c, c.api.ListAccountAssignments, in)
		if isNotFound(err) && c.ownExistence().created {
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
		var page []Assignment
		for _, row := range out.AccountAssignments {
			if row.PrincipalId == nil || row.PrincipalType == "" {
				return nil, nil, missingMember("ListAccountAssignments", "an assignment's principal")
			}
			page = append(page, Assignment{c.set.arn, account, *row.PrincipalId, row.PrincipalType})
		}
		return page, out.NextToken, nil
	}))
}
