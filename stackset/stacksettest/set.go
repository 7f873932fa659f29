package stacksettest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const (
	defaultAdminRole = "arn:aws:iam::" + adminAccount + ":role/AWSCloudFormationStackSetAdministrationRole"
	defaultExecRole  = "AWSCloudFormationStackSetExecutionRole"
	serviceAdminRole = "arn:aws:iam::" + adminAccount + ":role/aws-service-role/stacksets.cloudformation.amazonaws.com/AWSServiceRoleForCloudFormationStackSetsOrgAdmin"
	serviceExecRole  = "stacksets-exec-0123456789abcdef0123456789abcdef"
	customExecPrefix = "stacksets-exec-custom-"

	delegatedAdmin = string(types.CallAsDelegatedAdmin)
)

type (
	place  struct{ account, region string }
	target struct{ ou, region string }
)

func comparePlaces(a, b place) int {
	return cmp.Or(strings.Compare(a.account, b.account), strings.Compare(a.region, b.region))
}

// stackSet is a set with all that hangs on it. Its maps of values are replaced, never edited.
type stackSet struct {
	StackSet
	id          string
	createToken string
	template    template
	targets     map[target]bool
	instances   map[place]Instance
	order       []place // the instances' keys in order; nil after they change
	operations  []*operation
}

func (s *stackSet) clone() *stackSet {
	c := *s
	c.targets, c.instances, c.operations = maps.Clone(s.targets), maps.Clone(s.instances), nil
	for _, op := range s.operations {
		copied := *op
		copied.results = slices.Clone(op.results)
		c.operations = append(c.operations, &copied)
	}
	return &c
}

func (s *stackSet) arn() string {
	return "arn:aws:cloudformation:" + homeRegion + ":" + adminAccount + ":stackset/" + s.id
}

func (s *stackSet) places() []place {
	if s.order == nil {
		s.order = slices.SortedFunc(maps.Keys(s.instances), comparePlaces)
	}
	return s.order
}

// targetOUs returns the OUs to which the set is deployed.
func (s *stackSet) targetOUs() []string {
	ous := map[string]bool{}
	for t := range s.targets {
		ous[t.ou] = true
	}
	return slices.Sorted(maps.Keys(ous))
}

func (s *stackSet) regions() []string {
	regions := map[string]bool{}
	for t := range s.targets {
		regions[t.region] = true
	}
	for p := range s.instances {
		regions[p.region] = true
	}
	return slices.Sorted(maps.Keys(regions))
}

// catalog is the sets by name.
type catalog map[string]*stackSet

// find returns the set of that name or ID, if the caller can see it.
func (f *Fake) find(sets catalog, nameOrID, callAs string) (*stackSet, error) {
	if callAs == delegatedAdmin && !f.opts.DelegatedAdmin {
		return nil, invalid("Account used is not a delegated administrator")
	}
	name, _, isID := strings.Cut(nameOrID, ":")
	set := sets[name]
	if set == nil || isID && set.id != nameOrID || f.opts.DelegatedAdmin && set.ServiceManaged != (callAs == delegatedAdmin) {
		return nil, notFound("StackSetNotFoundException", "StackSet "+nameOrID+" not found")
	}
	return set, nil
}

// createSet adds a set whose TemplateBody is already fetched.
func (f *Fake) createSet(def StackSet) (*stackSet, error) {
	if f.sets[def.Name] != nil {
		return nil, conflict("NameAlreadyExistsException", "StackSet already exists.")
	}
	def, parsed, err := settle(def)
	if err != nil {
		return nil, err
	}
	set := &stackSet{StackSet: def, id: def.Name + ":" + f.newUUID(), template: parsed, targets: map[target]bool{}, instances: map[place]Instance{}}
	f.sets[def.Name] = set
	f.record(time.Now())
	return set, nil
}

// settle checks a definition, and fills in default parameters and roles.
func settle(def StackSet) (StackSet, template, error) {
	parsed, err := parseTemplate(def.TemplateBody)
	if err != nil {
		return def, parsed, err
	}
	if def.Parameters, err = parsed.resolve(def.Parameters); err != nil {
		return def, parsed, err
	}
	switch {
	case !def.ServiceManaged && (def.AutoDeployment || len(def.DependsOn) > 0):
		return def, parsed, invalid("AutoDeployment is not supported for SELF_MANAGED permission model")
	case def.RetainStacksOnAccountRemoval && !def.AutoDeployment:
		return def, parsed, invalid("RetainStacksOnAccountRemoval can be specified only if Enabled is true")
	case !def.ServiceManaged:
		def.AdministrationRoleARN, def.ExecutionRoleName = cmp.Or(def.AdministrationRoleARN, defaultAdminRole), cmp.Or(def.ExecutionRoleName, defaultExecRole)
	case def.AdministrationRoleARN != "" || def.ExecutionRoleName != "" && !strings.HasPrefix(def.ExecutionRoleName, customExecPrefix):
		return def, parsed, invalid("Roles cannot be specified for a StackSet with SERVICE_MANAGED permission model")
	default:
		def.AdministrationRoleARN, def.ExecutionRoleName = serviceAdminRole, cmp.Or(def.ExecutionRoleName, serviceExecRole)
	}
	return def, parsed, parsed.checkCapabilities(def.Capabilities)
}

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

// updateSet stores the new definition, and starts the operation that takes it to every instance.
func (f *Fake) updateSet(set *stackSet, u setUpdate) (*operation, error) {
	if op, err := f.admit(set, u.submission); op != nil || err != nil {
		return op, err
	}
	newContent := !u.usePreviousTemplate || u.parameters != nil
	if u.managedExecution != nil && *u.managedExecution != set.ManagedExecution {
		if newContent {
			return nil, invalidOperation("Cannot update ManagedExecution while updating StackSet Template or Parameters.")
		}
		if err := set.checkIdle(); err != nil {
			return nil, err
		}
	}
	def, err := f.updated(set, u)
	if err != nil {
		return nil, err
	}
	def, parsed, err := settle(def)
	if err != nil {
		return nil, err
	}
	set.StackSet, set.template = def, parsed
	op := f.newOperation(types.StackSetOperationActionUpdate, u.submission)
	for _, p := range set.places() {
		in := set.instances[p]
		in.outdated = in.outdated || newContent
		set.instances[p] = in
		op.results = append(op.results, result{place: p, ou: in.OU})
	}
	f.start(set, op)
	return op, nil
}

func (f *Fake) updated(set *stackSet, u setUpdate) (def StackSet, err error) {
	def = set.StackSet
	if !u.usePreviousTemplate {
		def.TemplateURL = u.url
		def.TemplateBody, err = f.fetchTemplate(u.body, u.url)
	} else if u.body != "" || u.url != "" {
		err = invalid("Exactly one of TemplateBody or TemplateUrl must be specified")
	}
	if err != nil {
		return def, err
	}
	if len(u.parameters) > 0 || !u.usePreviousTemplate {
		if def.Parameters, err = givenValues(u.parameters, set.Parameters); err != nil {
			return def, err
		}
	}
	if !set.ServiceManaged && set.AdministrationRoleARN != defaultAdminRole && u.adminRole == "" {
		return def, &wire.Error{Status: http.StatusForbidden, Code: "AccessDenied", Message: "User is not authorized to perform: iam:PassRole on resource: " + defaultAdminRole}
	}
	def.Description, def.Capabilities = u.description, u.capabilities
	def.AdministrationRoleARN, def.ExecutionRoleName = u.adminRole, u.execRole
	if f.facts.KeepOmitted {
		def.Description = cmp.Or(u.description, set.Description)
	}
	if f.facts.KeepOmitted && !set.ServiceManaged || set.ServiceManaged && set.ExecutionRoleName != serviceExecRole {
		def.ExecutionRoleName = cmp.Or(u.execRole, set.ExecutionRoleName)
	}
	if u.tags != nil {
		def.Tags = u.tags
	}
	if u.managedExecution != nil {
		def.ManagedExecution = *u.managedExecution
	}
	if auto := u.autoDeployment; auto != nil {
		def.AutoDeployment, def.RetainStacksOnAccountRemoval = auto.enabled, auto.retain
		if auto.dependsOn != nil || !f.facts.KeepOmitted {
			def.DependsOn = auto.dependsOn
		}
	}
	return def, nil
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
			return nil, invalid("Cannot specify usePreviousValue as true for a parameter key not in the previous template")
		default:
			values[p.key] = old
		}
	}
	return values, nil
}

func (f *Fake) deleteSet(set *stackSet) error {
	if err := set.checkIdle(); err != nil {
		return err
	}
	if len(set.instances) > 0 {
		return conflict("StackSetNotEmptyException", "StackSet is not empty")
	}
	delete(f.sets, set.Name)
	f.record(time.Now())
	return nil
}
