package ssoadmin

import (
	"context"
	"errors"
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
)

// accessStep is an assignment that has to be granted or revoked.
type accessStep struct {
	key accessKey
	// item is nil until the assignment has been planned, which takes the set's ARN.
	item *assignmentItem
	// byPrune says that nothing but PruneAssignments asks for the revocation.
	byPrune bool
}

// plan works out what is to be granted and revoked, and which of that is still to do.
func (s *accessSync) plan(ctx context.Context, c call) error {
	plan, err := planAccess(&s.state, s.desired)
	if err != nil {
		return err
	}
	if c.options.Organization != nil && len(plan.revocations) > 0 {
		if err := s.confirmAccounts(ctx, c, plan.revocations); err != nil {
			return err
		}
		if plan, err = planAccess(&s.state, s.desired); err != nil {
			return err
		}
	}
	if err := s.principals.readNames(ctx, principalsOf(slices.Concat(plan.revocations, plan.spared))); err != nil {
		return err
	}

	if !c.Approved() {
		s.revokeWarnings = s.checkUnreached(ctx, c, plan.unreached)
	}
	s.warnings = slices.Concat(s.sparedWarnings(plan.spared), s.revokeWarnings)
	s.wanted = plan.grants
	grants, revocations := s.unsettled(plan)
	if s.revocations, err = s.stepsFor(ctx, c, revoke, revocations); err != nil {
		return err
	}
	if err := s.readAccountsOfGrants(ctx, c, grants); err != nil {
		return err
	}
	if s.grants, err = s.stepsFor(ctx, c, grant, grants); err != nil {
		return err
	}
	for i, step := range s.revocations {
		s.revocations[i].byPrune = plan.byPrune[step.key]
	}
	s.warnings = append(s.warnings, s.typoWarnings(c)...)
	return s.checkGrants(c)
}

// unsettled leaves out what the preview found to be as wanted, so that it is not read again after approval.
// A grant that may take a revocation's place is read again all the same, since it may have been revoked meanwhile.
func (s *accessSync) unsettled(plan *accessPlan) (grants, revocations []accessKey) {
	settled := func(key accessKey, way direction) bool {
		was, known := s.settled[key]
		return known && was == way
	}
	revoked := replacements[bool]{}
	for _, key := range plan.revocations {
		if !settled(key, revoke) {
			revocations = append(revocations, key)
			revoked.add(key, true)
		}
	}
	for _, key := range plan.grants {
		if revoked.find(key) || !settled(key, grant) {
			grants = append(grants, key)
		}
	}
	s.settled = map[accessKey]direction{}
	return grants, revocations
}

// stepsFor returns a step for each of the assignments that is not yet as wanted.
func (s *accessSync) stepsFor(ctx context.Context, c call, way direction, keys []accessKey) ([]accessStep, error) {
	all := convert(keys, func(key accessKey) accessStep { return accessStep{key: key} })
	c.asDryRun().applyAssignments(ctx, "", s.reads, s.itemsOf(way, all))
	var steps []accessStep
	for _, step := range all {
		setFailed := s.sets[step.key.set].failure() != nil
		switch item := step.item; {
		case item == nil && way == revoke && !setFailed:
			continue // A set that does not exist has no assignment.
		case item == nil || item.writes():
		case item.result.Err == nil:
			s.settled[step.key] = way
			s.warnings = append(s.warnings, item.result.Warnings...)
			continue
		case errors.Is(item.result.Err, awsteady.ErrPlanChanged):
			step.item = nil // It may yet be held back, so the approval is checked when the whole plan is known.
		case !setFailed && failureOf(item.result.Err) == nil:
			return nil, item.result.Err // A read has failed.
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// itemsOf returns the items of the steps whose set exists, and makes those that have not been made.
func (s *accessSync) itemsOf(way direction, steps []accessStep) (items []*assignmentItem) {
	for i, step := range steps {
		if s.sets[step.key.set].id.arn == "" {
			continue
		}
		if step.item == nil {
			steps[i].item = &assignmentItem{Assignment: s.assignmentOf(step.key), way: way, change: s.changeOf(way, step.key)}
		}
		items = append(items, steps[i].item)
	}
	return items
}

// checkGrants judges the IDs in the grants that are still to be made. Those that exist are not judged,
// since the assignments of an account that has left, or of a principal that is deleted, stay in AWS and in an export.
func (s *accessSync) checkGrants(c call) error {
	granted := map[string]bool{}
	for _, step := range s.grants {
		granted[step.key.account] = true
		// It is left for AWS to refuse, since the identity store may be slow to show a new principal.
		if p := step.key.principal; s.principals.missing(p) {
			s.warnings = append(s.warnings, p.String()+" is not in the identity store, so a grant to it will probably fail")
		}
	}
	for _, g := range s.desired.grants {
		s.refuseOutsiders(c, g.field+".Targets", g.targets, func(account string) bool { return granted[account] })
	}
	return s.refused.err()
}

func (s *accessSync) assignmentOf(key accessKey) Assignment {
	return Assignment{
		PermissionSetARN: s.sets[key.set].id.arn,
		AccountID:        key.account,
		PrincipalID:      key.principal.id,
		PrincipalType:    key.principal.kind,
	}
}

// changeOf returns a step as a reviewer sees it. It names the set and not its ARN, so that it reads the same
// before and after the set is created:
//
//	add Admin Assignments[111122223333]: GROUP f81d4fae-7dec-11d0-a765-00a0c91e6bf6 (Platform) in prod-web
func (s *accessSync) changeOf(way direction, key accessKey) awsteady.Change {
	path, value := "Assignments["+key.account+"]", s.showPrincipal(key.principal)
	if name := s.state.org.Accounts[key.account].Name; name != "" {
		value += " in " + name
	}
	if way == grant {
		return change.Add(key.set, path, value)
	}
	return change.Remove(key.set, path, value)
}

func (s *accessSync) show(key accessKey) string {
	return key.set + " for " + s.showPrincipal(key.principal) + " in " + s.showAccount(key.account)
}

func (s *accessSync) showPrincipal(p principal) string {
	return withName(p.String(), s.principals.names[p])
}

func (s *accessSync) showAccount(id string) string {
	return withName("account "+id, s.state.org.Accounts[id].Name)
}

func withName(id, name string) string {
	if name == "" {
		return id
	}
	return id + " (" + name + ")"
}
