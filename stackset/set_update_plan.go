package stackset

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// setUpdate plans a change of a set's definition. Its planning does no I/O.
type setUpdate struct {
	settings
	only *plan.Selection // nil for every instance
	// mayLackInstances says that the call could have created the set, so Only may name instances that are yet to come.
	mayLackInstances bool
	// syncFollows says that the call goes on to sync the instances, which deploys to those that are OUTDATED.
	syncFollows bool
	// declared is what the template that the set is to have declares. It is nil if the plan does not need it.
	declared declared
}

func (u *setUpdate) plan(state *plan.State) (plan.Plan, error) {
	if err := u.check(state); err != nil {
		return plan.Plan{}, err
	}
	changes := u.changes(state)
	if u.isStored(state, changes) {
		changes = nil
	}

	planSteps := u.planEverywhere
	// DescribeStackSet is strongly consistent, so its regions confirm that there is no instance to leave behind.
	if isEmpty := len(state.Instances)+len(state.Set.Regions) == 0; u.only != nil && (!isEmpty || !u.mayLackInstances) {
		planSteps = u.planStage
	}
	p, err := planSteps(state, changes)
	for i, st := range p.Steps {
		if st.Definition != nil {
			p.Steps[i].Changes, p.Steps[i].Warnings = u.scoped(st.Changes), u.warnings(state, st.Definition)
		}
	}
	return p, err
}

// planEverywhere deploys to every instance.
func (u *setUpdate) planEverywhere(state *plan.State, changes []awsteady.Change) (plan.Plan, error) {
	skipped, instances := collect.Split(state.Instances, (*plan.Instance).Skipped)
	p := plan.Plan{Skipped: skipped}
	toggle := u.managedExecutionChanges(state)
	if hasRun(state, plan.ManagedExecutionPhase) {
		toggle = nil
	}
	if len(changes)+len(toggle) > 0 {
		p.Reach = len(instances)
	}

	st := plan.Step{Action: actionUpdate, Phase: plan.DefinitionPhase, Changes: changes}
	// Any other step deploys to every instance anyway.
	if len(changes)+len(toggle) == 0 && !u.syncFollows {
		st.Items = redeployments(state, instances)
	}
	if len(changes)+len(st.Items) > 0 {
		st.Definition = u.request(state, changes)
		p.Steps = append(p.Steps, st)
	}
	if len(toggle) > 0 {
		in := u.carryOver(state)
		in.ManagedExecution = &types.ManagedExecution{Active: u.ManagedExecution}
		p.Steps = append(p.Steps, plan.Step{Action: actionUpdate, Phase: plan.ManagedExecutionPhase, Changes: toggle, Definition: in})
	}
	return p, nil
}

// redeployments returns the instances that the stored definition has yet to reach, unless the call has tried them.
func redeployments(state *plan.State, instances []*plan.Instance) []plan.Item {
	if hasRun(state, plan.DefinitionPhase) || hasRun(state, plan.ManagedExecutionPhase) {
		return nil
	}
	tried := map[plan.Place]bool{}
	for _, op := range state.History {
		for place, status := range op.Results {
			tried[place] = status != succeeded && !op.Overtaken
		}
	}
	var items []plan.Item
	for _, in := range instances {
		if !in.Current() && !tried[in.Place] {
			items = append(items, plan.Item{Place: in.Place, Changes: []awsteady.Change{state.Redeployment(in)}})
		}
	}
	return items
}

// planStage deploys to the instances that Only selects.
func (u *setUpdate) planStage(state *plan.State, changes []awsteady.Change) (plan.Plan, error) {
	for _, c := range slices.Concat(changes, u.managedExecutionChanges(state)) {
		if field, _, _ := strings.Cut(c.Path, "."); field == "AutoDeployment" || field == "ManagedExecution" {
			return plan.Plan{}, ident.Refuse("Only",
				"AWS deploys a change of %s to every instance; make that change in a call of its own, with no Only", field)
		}
	}
	stage := plan.Stage{Selection: *u.only, Changes: changes, MayLackInstances: u.mayLackInstances}
	if len(changes) > 0 {
		stage.Definition = u.request(state, changes)
		if err := u.markOutdated(state, stage.Definition); err != nil {
			return plan.Plan{}, err
		}
	}
	return stage.Plan(state)
}

// hasRun reports whether the phase has an operation whose work stands, whatever the state shows.
func hasRun(state *plan.State, phase int) bool {
	return state.Ran(phase, plan.ThisRun) || state.Ended(phase) ||
		slices.ContainsFunc(state.History, func(op plan.Operation) bool { return op.Step.Phase == phase && op.Running })
}

// isStored reports whether the call, or an earlier run of it, has stored the definition. An earlier run with no token
// answers only for what cannot be compared, since somebody may have changed the rest back.
func (u *setUpdate) isStored(state *plan.State, changes []awsteady.Change) bool {
	isSeen := func(c awsteady.Change) bool {
		switch {
		case c.Path == "Template":
			return u.Template.Body != "" && !mayBe(u.Template.Body, aws.ToString(state.Set.TemplateBody))
		case c.Path == "ExecutionRoleTemplate":
			return false
		case c.Sensitive:
			return c.Action != awsteady.Update
		}
		return !mayBe(c.After, c.Before)
	}
	return hasRun(state, plan.DefinitionPhase) ||
		state.Ran(plan.DefinitionPhase, plan.SameRequest) && !slices.ContainsFunc(changes, isSeen)
}

// scoped names the scope in each change, so that the plan of one stage approves no wider one.
func (u *setUpdate) scoped(changes []awsteady.Change) []awsteady.Change {
	if u.only == nil {
		return changes
	}
	changes, scope := slices.Clone(changes), " (only "+describeScope(*u.only)+")"
	for i := range changes {
		changes[i].Resource += scope
	}
	return changes
}

func (u *setUpdate) check(state *plan.State) error {
	if err := u.checkModel(state.ServiceManaged(), state.Set); err != nil {
		return err
	}
	if tags := len(u.tagsOver(state.Set.Tags)); tags > maxTags && tags > len(state.Set.Tags) {
		return ident.Refuse("SetTags", "would make %d tags; the limit is %d", tags, maxTags)
	}
	if u.declared == nil {
		return nil
	}
	for _, key := range u.Parameters.Remove {
		// A key that the new template drops is removed all the same.
		dropped := u.Template.given() && !u.declared.has(key)
		if !dropped && u.declared[key].DefaultValue == nil {
			return ident.Refuse(plan.KeyField("ResetParameters", key), "the template has no default for it")
		}
	}
	keepsTemplate := !u.newTemplate(state).given()
	return cmp.Or(
		u.declared.checkKeys("SetParameters", collect.SortedKeys(u.Parameters.Set)),
		u.declared.checkComplete("SetParameters", func(key string) bool {
			_, listed := state.Parameters[key]
			_, set := u.Parameters.Set[key]
			return listed || set || keepsTemplate
		}),
	)
}

// changes lists how the set's definition differs, or may, but for ManagedExecution.
func (u *setUpdate) changes(state *plan.State) []awsteady.Change {
	changes := u.parameterEdit(state).Changes(state.Name, "Parameters", state.Parameters, u.secret(state))
	changes = append(changes, u.fieldChanges(state.Name, state.Set)...)
	if t := u.newTemplate(state); t.given() {
		before := template{Body: aws.ToString(state.Set.TemplateBody)}
		changes = append(changes, change.Update(state.Name, "Template", before.String(), t.String()))
	}
	if t := u.roleTemplate(); t.given() {
		changes = append(changes, change.Update(state.Name, "ExecutionRoleTemplate", "(not readable)", t.String()))
	}
	return changes
}

// parameterEdit returns the edit as it bears on the set's values: a reset sets the
// default, and a new template removes what it does not declare.
func (u *setUpdate) parameterEdit(state *plan.State) plan.Edit {
	edit, replacesTemplate := plan.Edit{Set: map[string]string{}}, u.newTemplate(state).given()
	for _, key := range collect.SortedKeys(state.Parameters) {
		if replacesTemplate && !u.declared.has(key) {
			edit.Remove = append(edit.Remove, key)
		} else if slices.Contains(u.Parameters.Remove, key) {
			edit.Set[key] = aws.ToString(u.declared[key].DefaultValue)
		}
	}
	maps.Copy(edit.Set, u.Parameters.Set)
	return edit
}

// newTemplate returns the wanted template, or none if the set is known to have it.
func (u *setUpdate) newTemplate(state *plan.State) template {
	if u.Template.is(state.Set.TemplateBody) {
		return template{}
	}
	return u.Template
}

// secret returns which parameters are, or may be, NoEcho in the old template or the new.
func (u *setUpdate) secret(state *plan.State) func(key string) bool {
	return func(key string) bool {
		if _, listed := state.Parameters[key]; u.declared.has(key) {
			return u.declared.secret(key) || listed && state.Secret(key)
		}
		return state.Secret(key)
	}
}
