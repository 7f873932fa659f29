package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// UpdateStackInstancesInput selects existing instances, and says how their overrides change.
type UpdateStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Targets are account, OU and root IDs. An entry may join several with "/".
	Targets []string
	// AccountFilter is required when Targets mixes OUs and accounts, and refused, NONE aside, when it does not.
	AccountFilter types.AccountFilterType
	Regions       []string

	SetOverrides    map[string]string // other overrides stay
	RemoveOverrides []string          // these return to the set's values
	// ReplaceOverrides makes SetOverrides the whole list, even if it is empty. It saves
	// reading each instance.
	ReplaceOverrides bool

	Run Run
}

// UpdateStackInstances deploys the set's definition to existing instances, and edits their
// overrides. An update that changes no override is still sent.
//
// It refuses an account that has no instance in any of the regions, and an OU that is
// not one of the set's targets: an update cannot add them.
func (c *Client) UpdateStackInstances(ctx context.Context, in *UpdateStackInstancesInput, optFns ...func(*Options)) (*Result, error) {
	if in == nil {
		return nil, service.Fail(ident.NilInput())
	}
	s, setErr := c.begin(in.StackSetName, in.CallAs, optFns)
	sel, selErr := parseWriteSelection("", in.Targets, in.AccountFilter, in.Regions)
	values, editErr := parseParameters("SetOverrides", in.SetOverrides, "RemoveOverrides", in.RemoveOverrides)
	run, runErr := in.Run.clean()
	if editErr == nil && in.ReplaceOverrides && len(values.Remove) > 0 {
		editErr = ident.Refuse("RemoveOverrides", "has no meaning beside ReplaceOverrides, which removes all that SetOverrides lacks")
	}
	if err := cmp.Or(setErr, selErr, editErr, runErr); err != nil {
		return nil, s.fail(err)
	}

	edit := overrideEdit{mapEdit: values, Replace: in.ReplaceOverrides}
	declared := &declarations{call: s}
	j := work{
		run: run, values: []map[string]string{edit.Set}, needsIdleSet: edit.merges(), read: readInstances(sel.listing()),
		ids: newOperationIDs(run.IdempotencyToken, "UpdateStackInstances", s.name, sel.identity(), overrideEditIdentity{identityOfEdit(edit.mapEdit), edit.Replace}, identityOfPreferences(run.Preferences)),
		check: func(ctx context.Context, w *state, result *Result) ([]*instance, error) {
			sc := sel.in(w)
			if err := checkUpdate(w, sc, edit, result); err != nil {
				return nil, err
			}
			return sc.inside, declared.checkOverrides(ctx, w, "SetOverrides", edit.Set)
		},
	}
	if edit.merges() {
		j.overridesOf = func(w *state) []*instance { return sel.in(w).inside }
	}
	for _, part := range sel.parts() {
		j.phases = append(j.phases, part.phase(actionUpdate, 0, func(w *state, done progress) []step { return planUpdate(w, part.in(w), edit, done) }))
	}
	result, err := s.execute(ctx, j)
	return result, s.fail(err)
}

// phase returns one whose steps stay within the selection.
func (sel selection) phase(action types.StackSetOperationAction, group int, plan func(*state, progress) []step) phase {
	ph := phase{action: action, group: group, regions: sel.Regions, plan: plan, strict: len(sel.OUs) == 0}
	if !ph.strict && len(sel.OUs) == len(sel.allOUs) {
		ph.missWarning = "passed over by AWS, for not being in " + some(sel.OUs)
	}
	return ph
}

func planUpdate(w *state, sc scope, edit overrideEdit, done progress) []step {
	todo := where(done.remaining(sc.inside), func(in *instance) bool {
		// A run that was cut off has been here already.
		return !edit.merges() || !done.ours(in.lastOperation) || len(edit.changesFor(w, in)) > 0
	})
	whole := sc.open() && !w.byAccountOnly && len(todo) == len(sc.inside) && sc.full()
	if edit.merges() {
		// An instance that was not read would lose its overrides.
		whole = whole && len(sc.membershipUnknown) == 0 && len(edit.batches(todo)) == 1
	}
	if whole {
		st := sc.stepAsGiven(edit.items(w, todo))
		st.overrides = edit.listFor(&instance{})
		if len(todo) > 0 {
			st.overrides = edit.listFor(todo[0])
		}
		return []step{st}
	}
	steps := edit.exactSteps(w, sc.selection, todo)
	if len(steps) > 0 && !edit.merges() {
		steps[0].warnings = sc.leftOut()
	}
	return steps
}

// leftOut warns of the instances that a plan by known accounts may miss.
func (sc scope) leftOut() []string {
	others := where(distinct(sc.membershipUnknown, ouOf), func(ou string) bool { return !slices.Contains(sc.allOUs, ou) })
	if len(others) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("instances deployed through %s are left as they are; if any is in %s, name its account or that OU too", some(others), some(sc.allOUs))}
}

func checkUpdate(w *state, sc scope, edit overrideEdit, result *Result) error {
	if err := sc.checkModel(w); err != nil {
		return err
	}
	have := setOf(distinct(sc.inside, accountOf))
	_, newOUs := w.sortOUs(sc.OUs)
	newAccounts := where(sc.wanted(), func(account string) bool { return !have[account] })
	regions := strings.Join(sc.Regions, ", ")
	switch {
	case len(newOUs) > 0 && w.set.OrganizationalUnitIds != nil:
		return ident.Refuse("Targets", "%s: not a target of stack set %s; an update cannot add one (use CreateStackInstances), and to reach part of a target, name its accounts", some(newOUs), w.name)
	case len(newAccounts) > 0:
		return ident.Refuse("Targets", "%s: no instance of stack set %s in %s; an update cannot add one (use CreateStackInstances)", some(newAccounts), w.name, regions)
	case len(sc.inside) == 0 && !slices.ContainsFunc(sc.Regions, w.mayTarget):
		return ident.Refuse("Regions", "%s: stack set %s is not deployed there", regions, w.name)
	case edit.merges() && sc.underRoot():
		return ident.Refuse("Targets", "%s: cannot tell which of the instances deployed through %s are in it, so their overrides cannot be kept; name the accounts, or set ReplaceOverrides", some(sc.OUs), sc.otherOUs())
	case edit.merges() || w.byAccountOnly:
		result.addWarnings(sc.leftOut())
	}
	if gaps := sc.gaps(w); len(gaps) > 0 {
		result.warn("%s: no instance to update", some(distinct(gaps, place.String)))
	} else if len(sc.inside) == 0 {
		result.warn("%s: no instance in %s was deployed through it", some(sc.OUs), regions)
	}
	return checkOperable(sc)
}

// gaps returns the places where an account that has an instance in some of the regions has none.
func (sc scope) gaps(w *state) []place {
	var gaps []place
	for _, account := range distinct(sc.inside, accountOf) {
		for _, region := range sc.Regions {
			if p := (place{account, region}); w.at[p] == nil {
				gaps = append(gaps, p)
			}
		}
	}
	return gaps
}

// checkOperable refuses a call that AWS would pass over altogether.
func checkOperable(sc scope) error {
	if len(sc.inside) == 0 || len(where(sc.inside, (*instance).inoperable)) < len(sc.inside) {
		return nil
	}
	return ident.Refuse(sc.field+"Targets", "%s: INOPERABLE, so AWS skips it; delete it with RetainStacks, and create it again", some(distinct(sc.inside, (*instance).String)))
}
