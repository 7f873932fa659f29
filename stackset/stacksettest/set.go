package stacksettest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

const (
	rolePrefix       = "arn:aws:iam::" + ManagementAccount + ":role/"
	defaultAdminRole = rolePrefix + "AWSCloudFormationStackSetAdministrationRole"
	defaultExecRole  = "AWSCloudFormationStackSetExecutionRole"
	serviceAdminRole = rolePrefix + "aws-service-role/stacksets.cloudformation.amazonaws.com/" +
		"AWSServiceRoleForCloudFormationStackSetsOrgAdmin"
	serviceExecRole  = "stacksets-exec-0123456789abcdef0123456789abcdef"
	customExecPrefix = "stacksets-exec-custom-"

	delegatedAdmin = string(types.CallAsDelegatedAdmin)
)

// place is where an instance is.
type place struct{ account, region string }

func comparePlaces(a, b place) int {
	return cmp.Or(strings.Compare(a.account, b.account), strings.Compare(a.region, b.region))
}

// definition is a checked StackSet with its parsed template. An update replaces it and never edits
// it, so an instance can point at the one that it was last given.
type definition struct {
	StackSet
	template template
}

// stackSet is a set with its targets, instances and operations.
type stackSet struct {
	*definition
	id          string
	createToken string
	deleted     bool
	targets     map[target]bool
	instances   map[place]Instance // their maps and slices are replaced, never edited
	order       []place            // the instances' keys in order; nil after they change
	operations  []*operation       // oldest first
}

// clone returns a copy that later changes do not reach.
func (s *stackSet) clone() *stackSet {
	c := *s
	c.targets, c.instances, c.operations = maps.Clone(s.targets), maps.Clone(s.instances), slices.Clone(s.operations)
	for i, op := range s.operations {
		if !op.done() {
			copied := *op
			copied.results = slices.Clone(op.results)
			c.operations[i] = &copied
		}
	}
	return &c
}

func (s *stackSet) arn() string {
	return "arn:aws:cloudformation:" + homeRegion + ":" + ManagementAccount + ":stackset/" + s.id
}

func (s *stackSet) places() []place {
	if s.order == nil {
		s.order = slices.SortedFunc(maps.Keys(s.instances), comparePlaces)
	}
	return s.order
}

// regions returns those that have an instance. A target with no instance adds none.
func (s *stackSet) regions() []string {
	regions := map[string]bool{}
	for p := range s.instances {
		regions[p.region] = true
	}
	return slices.Sorted(maps.Keys(regions))
}

// catalog is the sets by name.
type catalog map[string]*stackSet

func (f *Fake) checkCallAs(callAs string) error {
	if callAs == delegatedAdmin && !f.opts.DelegatedAdmin {
		return invalid("Account used is not a delegated administrator")
	}
	return nil
}

// sees reports whether the caller can see a set. A delegated administrator's service-managed sets
// live in the management account, and its self-managed ones in its own.
func (f *Fake) sees(set *stackSet, callAs string) bool {
	return !f.opts.DelegatedAdmin || set.ServiceManaged == (callAs == delegatedAdmin)
}

// find returns the set of that name or ID, if the caller can see it.
func (f *Fake) find(sets catalog, nameOrID, callAs string) (*stackSet, error) {
	if err := f.checkCallAs(callAs); err != nil {
		return nil, err
	}
	name, _, isID := strings.Cut(nameOrID, ":")
	set := sets[name]
	if set == nil || isID && set.id != nameOrID || !f.sees(set, callAs) {
		return nil, notFound("StackSetNotFoundException", "StackSet "+nameOrID+" not found")
	}
	return set, nil
}

// createSet adds a set whose TemplateBody is already fetched.
func (f *Fake) createSet(given StackSet) (*stackSet, error) {
	if f.sets[given.Name] != nil {
		return nil, conflict("NameAlreadyExistsException", "StackSet already exists.")
	}
	def, err := define(given)
	if err != nil {
		return nil, err
	}
	set := &stackSet{
		definition: def, id: def.Name + ":" + f.newUUID(), targets: map[target]bool{}, instances: map[place]Instance{},
	}
	f.sets[def.Name] = set
	f.record(time.Now())
	return set, nil
}

// define checks a set's values, and fills in default parameters and roles.
func define(s StackSet) (*definition, error) {
	parsed, err := parseTemplate(s.TemplateBody)
	if err != nil {
		return nil, err
	}
	if s.Parameters, err = parsed.resolve(s.Parameters); err != nil {
		return nil, err
	}
	ownExecRole := s.ExecutionRoleName != "" && !strings.HasPrefix(s.ExecutionRoleName, customExecPrefix)
	switch {
	case !s.ServiceManaged && (s.AutoDeployment || len(s.DependsOn) > 0):
		return nil, invalid("AutoDeployment is not supported for SELF_MANAGED permission model")
	case s.RetainStacksOnAccountRemoval && !s.AutoDeployment:
		return nil, errRetainWhenOff
	case !s.ServiceManaged:
		s.AdministrationRoleARN = cmp.Or(s.AdministrationRoleARN, defaultAdminRole)
		s.ExecutionRoleName = cmp.Or(s.ExecutionRoleName, defaultExecRole)
	case s.AdministrationRoleARN != "" || ownExecRole:
		return nil, invalid("Roles cannot be specified for a StackSet with SERVICE_MANAGED permission model")
	default:
		s.AdministrationRoleARN = serviceAdminRole
		s.ExecutionRoleName = cmp.Or(s.ExecutionRoleName, serviceExecRole)
	}
	return &definition{s, parsed}, parsed.checkCapabilities(s.Capabilities)
}

func (f *Fake) deleteSet(set *stackSet) error {
	if err := set.checkIdle(); err != nil {
		return err
	}
	if len(set.instances) > 0 || f.facts.TargetsBlockDelete && set.AutoDeployment && len(set.targets) > 0 {
		return conflict("StackSetNotEmptyException", "StackSet is not empty")
	}
	delete(f.sets, set.Name)
	set.deleted = true
	f.deleted = append(f.deleted, set)
	f.record(time.Now())
	return nil
}
