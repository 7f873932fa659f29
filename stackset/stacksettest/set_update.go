package stacksettest

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

var errRetainWhenOff = invalid("RetainStacksOnAccountRemoval can be specified only if Enabled is true")

// parameter is one entry of a request's Parameters or ParameterOverrides.
type parameter struct {
	key, value  string
	usePrevious bool
}

// autoDeployment is a request's AutoDeployment. A nil dependsOn was left out.
type autoDeployment struct {
	enabled, retain bool
	dependsOn       []string
}

// setUpdate is an UpdateStackSet request. Nil and "" mean left out.
type setUpdate struct {
	submission
	selection           // empty for every instance
	body, url           string
	usePreviousTemplate bool
	parameters          []parameter
	tags                map[string]string
	description         string
	capabilities        []types.Capability
	adminRole, execRole string
	autoDeployment      *autoDeployment
	managedExecution    *bool
}

// updateSet stores the new definition, and starts the operation that deploys it. The definition
// changes for the whole set at once, whatever the targets, and stays if the operation fails.
func (f *Fake) updateSet(set *stackSet, u setUpdate) (*operation, error) {
	if op, err := f.admit(set, u.submission); op != nil || err != nil {
		return op, err
	}
	if err := cmp.Or(u.checkManagedExecution(set), f.checkUpdateTargets(set, u)); err != nil {
		return nil, err
	}
	values, err := f.updated(set, u)
	if err != nil {
		return nil, err
	}
	def, err := define(values)
	if err != nil {
		return nil, err
	}
	set.definition = def
	// AWS goes by what the request holds, and not by what differs.
	if !u.usePreviousTemplate || len(u.parameters) > 0 {
		f.markOutdated(set)
	}
	op := f.newOperation(actionUpdate, u.submission)
	op.selection, op.everyInstance = u.selection, u.empty()
	f.start(set, op)
	return op, nil
}

func (u setUpdate) checkManagedExecution(set *stackSet) error {
	switch {
	case u.managedExecution == nil || *u.managedExecution == set.ManagedExecution:
		return nil
	case !u.usePreviousTemplate || u.parameters != nil:
		return invalidOperation("Cannot update ManagedExecution while updating StackSet Template or Parameters.")
	}
	return set.checkIdle()
}

func (f *Fake) checkUpdateTargets(set *stackSet, u setUpdate) error {
	switch {
	case u.empty():
		return nil
	case u.autoDeployment != nil:
		return invalid("AutoDeployment cannot be specified with DeploymentTargets or Regions")
	}
	if err := f.checkForm(set, actionUpdate, u.selection); err != nil {
		return err
	}
	return f.checkReach(set, actionUpdate, u.selection)
}

func (f *Fake) markOutdated(set *stackSet) {
	for p, in := range set.instances {
		in.Outdated = true
		if f.facts.LeftBehindPending && in.Status == statusSucceeded {
			in.Status = statusPending
		}
		set.instances[p] = in
	}
}

// updated returns the set's values after an update. Each field that is left out has its own rule.
func (f *Fake) updated(set *stackSet, u setUpdate) (s StackSet, err error) {
	s = set.StackSet
	if !u.usePreviousTemplate {
		s.TemplateURL = u.url
		s.TemplateBody, err = f.fetchTemplate(u.body, u.url)
	} else if u.body != "" || u.url != "" {
		err = errOneTemplate
	}
	if err != nil {
		return s, err
	}
	if len(u.parameters) > 0 || !u.usePreviousTemplate {
		if s.Parameters, err = givenValues(u.parameters, set.Parameters); err != nil {
			return s, err
		}
	}
	if !set.ServiceManaged && set.AdministrationRoleARN != defaultAdminRole && u.adminRole == "" {
		return s, accessDenied("iam:PassRole", defaultAdminRole)
	}
	s.Description, s.Capabilities = u.description, u.capabilities
	s.AdministrationRoleARN, s.ExecutionRoleName = u.adminRole, u.execRole
	if f.facts.KeepOmitted {
		s.Description = cmp.Or(u.description, set.Description)
	}
	if f.facts.KeepOmitted && !set.ServiceManaged || set.ServiceManaged && set.ExecutionRoleName != serviceExecRole {
		s.ExecutionRoleName = cmp.Or(u.execRole, set.ExecutionRoleName)
	}
	if u.tags != nil {
		s.Tags = u.tags
	}
	if u.managedExecution != nil {
		s.ManagedExecution = *u.managedExecution
	}
	if auto := u.autoDeployment; auto != nil {
		s.AutoDeployment, s.RetainStacksOnAccountRemoval = auto.enabled, auto.retain
		if auto.dependsOn != nil || !f.facts.KeepOmitted {
			s.DependsOn = auto.dependsOn
		}
	}
	return s, nil
}

func givenValues(parameters []parameter, previous map[string]string) (map[string]string, error) {
	values := map[string]string{}
	for _, p := range parameters {
		old, had := previous[p.key]
		switch {
		case !p.usePrevious:
			values[p.key] = p.value
		case p.value != "":
			return nil, invalid("Cannot specify usePreviousValue as true and non empty value for a parameter")
		case !had:
			return nil, invalid(
				"Cannot specify usePreviousValue as true for a parameter key not in the previous template")
		default:
			values[p.key] = old
		}
	}
	return values, nil
}
