package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
)

// DeleteStackInstancesInput selects instances to delete.
type DeleteStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Targets are account, OU and root IDs. An entry may join several with "/".
	Targets []string
	// AccountFilter is required when Targets mixes OUs and accounts, and refused, NONE aside,
	// when it does not. DIFFERENCE deletes every instance in the OUs but the accounts'.
	AccountFilter types.AccountFilterType
	Regions       []string

	// RetainStacks is required. False deletes the stacks and their resources; true only
	// takes them out of the set.
	RetainStacks *bool

	Run Run
}

// DeleteStackInstances deletes the instances of the targets in the regions. An instance,
// or a set, that is gone already is success.
//
// An OU includes the OUs beneath it, even those that the set targets on their own. A dry
// run cannot list their instances, and warns when there may be any.
func (c *Client) DeleteStackInstances(ctx context.Context, in *DeleteStackInstancesInput, optFns ...func(*Options)) (*Result, error) {
	if in == nil {
		return nil, service.Fail(ident.NilInput())
	}
	s, setErr := c.begin(in.StackSetName, in.CallAs, optFns)
	sel, selErr := parseWriteSelection("", in.Targets, in.AccountFilter, in.Regions)
	run, runErr := in.Run.clean()
	if err := cmp.Or(setErr, selErr, checkRetain(in.RetainStacks), runErr); err != nil {
		return nil, s.fail(err)
	}

	retain := *in.RetainStacks
	j := work{
		run: run, retain: aws.Bool(retain), conflictingActions: []types.StackSetOperationAction{actionCreate}, read: readInstances(sel.listing()),
		ids: newOperationIDs(run.IdempotencyToken, "DeleteStackInstances", s.name, sel.identity(), retain, identityOfPreferences(run.Preferences)),
		check: func(_ context.Context, w *state, result *Result) ([]*instance, error) {
			if w.byAccountOnly {
				result.addWarnings(sel.in(w).leftOut())
			}
			return nil, sel.checkModel(w)
		},
	}
	for _, part := range sel.parts() {
		if len(part.OUs) > 1 {
			// First, since a delete of the other OUs makes nonTargetOUs of them too.
			ph := part.phase(actionDelete, 0, func(w *state, done progress) []step { return planNonTargetOUs(w, part, done) })
			ph.oneStep = true
			j.phases = append(j.phases, ph)
		}
		j.phases = append(j.phases, part.phase(actionDelete, 0, func(w *state, done progress) []step { return planDelete(w, part, retain, done) }))
	}
	result, err := s.execute(ctx, j)
	if result == nil && isMissing(err) {
		return s.alreadyGone(), nil
	}
	return result, s.fail(err)
}

func checkRetain(retain *bool) error {
	if retain == nil {
		return ident.Refuse("RetainStacks", "is nil; say false to delete the stacks and their resources, or true to keep them")
	}
	return nil
}

func (s *call) alreadyGone() *Result {
	result := &Result{Done: true}
	if s.callAs != types.CallAsDelegatedAdmin {
		result.warn("there is no stack set %s; %s", s.name, callAsHint)
	}
	return result
}

func removals(w *state, instances []*instance, retain bool) []item {
	items := make([]item, len(instances))
	for i, in := range instances {
		change := awsteady.Change{Resource: w.resource(in.place), Action: awsteady.Remove, Before: "instance and stack"}
		if retain {
			change.Before = "instance; its stack stays"
		}
		items[i] = item{place: in.place, ou: in.ou}
		if retain || !in.suspended() {
			items[i].changes = []awsteady.Change{change}
		}
	}
	return items
}

// planNonTargetOUs gives a step of their own to the OUs that are not among the set's
// targets, but may be nested in one. AWS may refuse a whole request for one of them.
func planNonTargetOUs(w *state, sel selection, done progress) []step {
	sc := sel.in(w)
	targets, nonTargetOUs := w.sortOUs(sel.OUs)
	if sel.Filter == filterIntersection {
		sc.membershipUnknown = where(sc.inside, func(in *instance) bool { return !slices.Contains(sel.allOUs, in.ou) })
	}
	if len(targets) == 0 || len(nonTargetOUs) == 0 || w.byAccountOnly || len(done.remaining(sc.membershipUnknown)) == 0 {
		return nil
	}
	st := step{ous: nonTargetOUs, filter: filterNone, regions: sel.Regions, speculative: true, mayBeRefused: !sc.underRoot(), nonTargetOUs: true}
	if sel.Filter != filterUnion {
		st.accounts, st.filter = sel.Accounts, sel.Filter
	}
	st.warnings = []string{sc.nestedWarning(nonTargetOUs)}
	return []step{st}
}

func (sc scope) nestedWarning(ous []string) string {
	return fmt.Sprintf("instances deployed through %s are deleted too, if their accounts are in %s", sc.otherOUs(), some(ous))
}

func planDelete(w *state, sel selection, retain bool, done progress) []step {
	sc := sel.in(w)
	items := removals(w, done.remaining(sc.inside), retain)
	targets, nonTargetOUs := w.sortOUs(sel.OUs)
	var warnings []string
	if len(targets) > 0 && len(nonTargetOUs) > 0 {
		sc.OUs, warnings = targets, []string{some(nonTargetOUs) + ": no instance of " + w.name + " was deployed through it"}
	}

	// With UNION, the accounts may be all that is left to delete.
	byAccount := !sel.open() || w.byAccountOnly || len(targets) == 0 && len(items) > 0
	mayHaveInstances := len(items) > 0 || len(done.remaining(sc.membershipUnknown)) > 0
	// Only a delete of the OU itself stops auto-deployment to it, even if it is empty.
	mayBeTarget := sel.Filter != filterDifference && len(targets) > 0 && slices.ContainsFunc(sel.Regions, w.mayTarget)

	var steps []step
	switch {
	case byAccount:
		steps, warnings = sc.exactSteps(items), append(warnings, sc.leftOut()...)
	case mayHaveInstances || mayBeTarget:
		st := sc.stepAsGiven(items)
		if sel.Filter == filterUnion {
			have := setOf(distinct(sc.inside, accountOf))
			if st.accounts = where(sel.Accounts, func(account string) bool { return have[account] }); len(st.accounts) == 0 {
				st.filter = filterNone
			}
		}
		st.speculative, st.mayBeRefused = len(items) == 0, len(items) == 0 && !sc.underRoot()
		if len(sc.membershipUnknown) > 0 {
			warnings = append(warnings, sc.nestedWarning(sc.OUs))
		}
		steps = []step{st}
	}
	if len(steps) > 0 {
		steps[0].warnings = warnings
	}
	return steps
}
