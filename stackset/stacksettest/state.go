package stacksettest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// StackSet is a set's definition.
type StackSet struct {
	Name           string
	ServiceManaged bool
	// TemplateBody is JSON or YAML, of which the fake reads Parameters and the
	// resources' types. If it is empty, a seeded set gets one that declares Parameters' keys.
	TemplateBody string
	TemplateURL  string            // where the template came from, if from a URL
	Parameters   map[string]string // unmasked, with defaults filled in
	Tags         map[string]string
	Description  string
	Capabilities []types.Capability

	AdministrationRoleARN, ExecutionRoleName string
	ManagedExecution                         bool

	AutoDeployment, RetainStacksOnAccountRemoval bool
	DependsOn                                    []string
}

func (s StackSet) clone() StackSet {
	s.Parameters, s.Tags = maps.Clone(s.Parameters), maps.Clone(s.Tags)
	s.Capabilities, s.DependsOn = slices.Clone(s.Capabilities), slices.Clone(s.DependsOn)
	return s
}

// Instance is a set's stack in one account and region.
type Instance struct {
	Account, Region string
	OU              string                            // the target through which it was deployed
	Status          types.StackInstanceDetailedStatus // empty, in a seed, means SUCCEEDED
	Reason          string
	Overrides       map[string]string // unmasked
	LastOperationID string
	// Outdated says that an update of the set has marked the instance, and has not deployed to it.
	Outdated bool

	stack     *stack          // nil until a deployment has succeeded
	drift     []resourceDrift // what the next detection will find
	lastCheck driftCheck
}

// Current reports whether AWS calls the instance CURRENT. After a targeted update of tags alone it
// does so for instances that lack the tags; [Fake.Stack] shows what an instance really has.
func (i Instance) Current() bool { return i.Status == statusSucceeded && !i.Outdated }

func (i Instance) inoperable() bool {
	return i.Status == types.StackInstanceDetailedStatusInoperable ||
		i.Status == types.StackInstanceDetailedStatusFailedImport
}

// stack is what the last deployment that succeeded gave an instance.
type stack struct {
	*definition
	overrides map[string]string
}

// Stack is what is really deployed in one account and region.
type Stack struct {
	TemplateBody string
	Parameters   map[string]string // the set's values with the instance's overrides over them, unmasked
	Tags         map[string]string
}

// Operation is one operation on a set.
type Operation struct {
	ID           string
	Action       types.StackSetOperationAction
	Status       types.StackSetOperationStatus
	Preferences  types.StackSetOperationPreferences
	Instances    []string // each one that it selected when it began, as "account/region"
	RetainStacks bool     // of a delete
}

// AddTemplate serves a template at a URL. Any other URL is denied, as S3 denies it.
func (f *Fake) AddTemplate(url, body string) {
	defer f.enter()()
	f.templates[url] = body
}

// AddStackSet seeds a set, and returns its ID. It panics on a set that AWS would refuse.
func (f *Fake) AddStackSet(seed StackSet) string {
	defer f.enter()()
	seed = seed.clone()
	seed.TemplateBody = cmp.Or(seed.TemplateBody, f.templates[seed.TemplateURL], templateDeclaring(seed.Parameters))
	if seed.TemplateURL != "" {
		f.templates[seed.TemplateURL] = seed.TemplateBody
	}
	set, err := f.createSet(seed)
	if err != nil {
		panic(fmt.Sprintf("stacksettest: AddStackSet(%q): %v", seed.Name, err))
	}
	f.forgetHistory()
	return set.id
}

// AddInstances seeds instances of a set, and makes their OUs its targets. An account
// that the organisation lacks is put in its instance's OU. It panics if there is no such set.
func (f *Fake) AddInstances(setName string, instances ...Instance) {
	defer f.enter()()
	set := f.mustFind(setName)
	for _, in := range instances {
		in.Status, in.Overrides = cmp.Or(in.Status, statusSucceeded), maps.Clone(in.Overrides)
		if in.Status == statusSucceeded || in.Outdated {
			in.stack = &stack{set.definition, in.Overrides}
		}
		set.instances[place{in.Account, in.Region}] = in
		if in.OU != "" {
			set.targets[target{in.OU, in.Region}] = true
			f.org.ensureOU(in.OU)
			f.org.ensureAccount(in.Account, in.OU)
		}
	}
	set.order = nil
	f.forgetHistory()
}

// StartOperation starts somebody else's update, which touches no instance and keeps
// the set busy for d. It returns the operation's ID, and panics if there is no such set.
func (f *Fake) StartOperation(setName string, d time.Duration) string {
	defer f.enter()()
	op := f.newOperation(actionUpdate, submission{})
	op.duration = d
	f.start(f.mustFind(setName), op)
	return op.id
}

// StackSet returns a set's definition, and whether there is such a set.
func (f *Fake) StackSet(name string) (StackSet, bool) {
	defer f.enter()()
	set, ok := f.sets[name]
	if !ok {
		return StackSet{}, false
	}
	return set.StackSet.clone(), true
}

// Instances returns a set's instances, by account and region.
func (f *Fake) Instances(setName string) []Instance {
	defer f.enter()()
	set, ok := f.sets[setName]
	if !ok {
		return nil
	}
	var instances []Instance
	for _, p := range set.places() {
		in := set.instances[p]
		in.Overrides = maps.Clone(in.Overrides)
		instances = append(instances, in)
	}
	return instances
}

// Stack returns what the last deployment that succeeded gave an instance, and whether there was one.
func (f *Fake) Stack(setName, account, region string) (Stack, bool) {
	defer f.enter()()
	set, ok := f.sets[setName]
	if !ok {
		return Stack{}, false
	}
	s := set.instances[place{account, region}].stack
	if s == nil {
		return Stack{}, false
	}
	parameters := map[string]string{}
	for key, value := range s.Parameters {
		if override, ok := s.overrides[key]; ok {
			value = override
		}
		parameters[key] = value
	}
	return Stack{TemplateBody: s.TemplateBody, Parameters: parameters, Tags: maps.Clone(s.Tags)}, true
}

// Operations returns a set's operations, oldest first.
func (f *Fake) Operations(setName string) []Operation {
	defer f.enter()()
	set, ok := f.sets[setName]
	if !ok {
		return nil
	}
	var operations []Operation
	for _, op := range set.operations {
		shown := Operation{
			ID: op.id, Action: op.action, Status: op.status, Preferences: op.preferences, RetainStacks: op.retain,
		}
		for _, r := range op.results {
			shown.Instances = append(shown.Instances, r.account+"/"+r.region)
		}
		operations = append(operations, shown)
	}
	return operations
}

func (f *Fake) mustFind(name string) *stackSet {
	set, ok := f.sets[name]
	if !ok {
		panic(fmt.Sprintf("stacksettest: no stack set %q; seed it with AddStackSet", name))
	}
	return set
}
