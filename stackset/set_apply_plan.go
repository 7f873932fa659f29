package stackset

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// ApplyStackSet has to plan its later work before its earlier work is done. The functions here turn a state that was
// read into the one that the earlier work will leave.

// initialValues lists the settings of a set that is to be created, so that a review covers them. A rerun of the call
// finds the set, and lists again those that AWS does not show.
func (u *setUpdate) initialValues(empty *plan.State) []awsteady.Change {
	var changes []awsteady.Change
	if empty.ServiceManaged() {
		changes = append(changes, change.Add(empty.Name, "PermissionModel", string(empty.Set.PermissionModel)))
	}
	for _, c := range slices.Concat(u.changes(empty), u.managedExecutionChanges(empty)) {
		if c.Before == "" {
			c.Action = awsteady.Add
		}
		if c.Path != "Template" || u.Template.URL != "" { // The change that adds the set has a body's digest.
			changes = append(changes, c)
		}
	}
	return u.scoped(changes)
}

// assumeStored gives the state the parameters and auto-deployment that the set is to have.
func (u *setUpdate) assumeStored(state *plan.State) {
	values, edit := map[string]string{}, u.parameterEdit(state)
	for key, declaration := range u.declared {
		values[key] = aws.ToString(declaration.DefaultValue)
	}
	maps.Copy(values, state.Parameters)
	maps.Copy(values, edit.Set)
	for key := range values {
		switch {
		case slices.Contains(edit.Remove, key):
			delete(values, key)
		case u.declared.has(key) && u.declared.secret(key), !u.declared.has(key) && state.Secret(key):
			values[key] = Masked
		case values[key] == Masked:
			values[key] = "" // The new template drops NoEcho.
		}
	}

	set := *state.Set
	set.Parameters = plan.ParameterList(values, nil)
	if u.AutoDeployment != nil {
		set.AutoDeployment = u.autoDeploymentOver(set.AutoDeployment)
	}
	state.Set, state.Parameters = &set, values
}

// assumeDeployed gives each instance the status that the deployment of the definition leaves it with.
func assumeDeployed(state *plan.State, deployment plan.Plan) {
	outdated := map[plan.Place]bool{}
	for _, in := range deployment.Outdated {
		outdated[in.Place] = true
	}
	for _, in := range state.Instances {
		if outdated[in.Place] {
			in.Status = types.StackInstanceStatusOutdated
		} else if !in.Skipped() {
			assumeCurrent(in)
		}
	}
}

// assumeChanged takes each instance that has one of the changes for deployed.
func assumeChanged(state *plan.State, changes []awsteady.Change) {
	changed := map[string]bool{}
	for _, c := range changes {
		changed[c.Resource] = true
	}
	for _, in := range state.Instances {
		if changed[state.Resource(in.Place)] {
			assumeCurrent(in)
		}
	}
}

func assumeCurrent(in *plan.Instance) {
	in.Status, in.Detail, in.HasStack = types.StackInstanceStatusCurrent, succeeded, true
}
