package ssoadmintest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const noAssignment = "Received a 404 status error: EntitlementItem doesn't exist"

var principalPattern = regexp.MustCompile(`^([0-9a-f]{10}-)?[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

func (f *Fake) listAssignments(in *input, s *state) (object, error) {
	if !accountPattern.MatchString(in.AccountID) {
		return nil, invalid("accountId")
	}
	var rows []object
	for _, a := range s.assignments {
		if a.AccountID == in.AccountID {
			rows = append(rows, a.row())
		}
	}
	return page(f, in, "AccountAssignments", rows)
}

func (a Assignment) row() object {
	return object{
		"AccountId": a.AccountID, "PermissionSetArn": a.PermissionSetARN, "PrincipalId": a.PrincipalID,
		"PrincipalType": a.PrincipalType,
	}
}

// listForPrincipal gives a user the assignments of the user's groups too, as rows that name the group.
func (f *Fake) listForPrincipal(in *input) (object, error) {
	switch {
	case !instancePattern.MatchString(in.InstanceArn):
		return nil, invalid("instanceArn")
	case !in.hasPrincipal():
		return nil, invalid("principalId")
	}
	groups := f.store.groupsOf(in.PrincipalID)
	var rows []object
	for _, r := range f.order {
		seen := f.visible(r)
		if seen == nil || instanceOf(seen.ARN) != in.InstanceArn {
			continue
		}
		for _, a := range seen.assignments {
			own := a.PrincipalType == in.PrincipalType && strings.EqualFold(a.PrincipalID, in.PrincipalID)
			inherited := in.PrincipalType == "USER" && a.PrincipalType == "GROUP" && slices.Contains(groups, a.PrincipalID)
			if (own || inherited) && cmp.Or(in.Filter.AccountID, a.AccountID) == a.AccountID {
				rows = append(rows, a.row())
			}
		}
	}
	return page(f, in, "AccountAssignments", rows)
}

func (in *input) hasPrincipal() bool {
	return (in.PrincipalType == "USER" || in.PrincipalType == "GROUP") && principalPattern.MatchString(in.PrincipalID)
}

func (f *Fake) assigner(k kind) wire.JSONHandler {
	return wire.JSON(func(in *input) (object, error) {
		r, err := f.target(in)
		if err != nil {
			return nil, err
		}
		a := Assignment{r.ARN, in.TargetID, in.PrincipalID, in.PrincipalType}
		op := &operation{kind: k, set: r, assignment: a, existed: slices.Contains(r.assignments, a)}
		if err := f.admit(in, op); err != nil {
			return nil, err
		}
		reply := f.begin(op)
		if f.opts.Contrary {
			r.setAssigned(a, k == creation)
			f.commit(r, op.start)
		}
		return reply, nil
	})
}

func (f *Fake) admit(in *input, op *operation) error {
	switch {
	case in.TargetType != oneAccount || !accountPattern.MatchString(in.TargetID):
		return invalid("targetId")
	case !in.hasPrincipal():
		return invalid("principalId")
	case f.count(func(other *operation) bool { return other.assignment == op.assignment }) > 0:
		return errBusy
	case f.count(func(other *operation) bool { return other.kind != provisioning }) >= f.opts.MaxAssignments:
		return errTooManyOperations
	case op.kind == deletion && !op.existed && f.opts.Contrary:
		return wire.Errorf(notFound, "Could not find the assignment")
	}
	return nil
}

func (s *state) setAssigned(a Assignment, assigned bool) {
	if assigned {
		s.assign(a)
	} else {
		s.unassign(a)
	}
}

func (f *Fake) endCreation(op *operation) {
	account := op.assignment.AccountID
	if iamRefuses(op.definition.InlinePolicy) {
		op.fail(malformedPolicy)
	} else if failure := f.failure(op, account); failure != nil {
		op.fail(failure.Reason)
	} else {
		op.set.roles[account] = op.definition
	}
	op.set.setAssigned(op.assignment, op.existed || op.status == succeeded)
}

func (f *Fake) endDeletion(op *operation) {
	account := op.assignment.AccountID
	if !op.existed {
		op.fail(noAssignment)
	} else if failure := f.failure(op, account); failure != nil {
		op.fail(failure.Reason)
	}
	op.set.setAssigned(op.assignment, op.existed && op.status == failed)
	// The last removal takes the role with it.
	if !slices.ContainsFunc(op.set.assignments, func(a Assignment) bool { return a.AccountID == account }) {
		delete(op.set.roles, account)
	}
}
