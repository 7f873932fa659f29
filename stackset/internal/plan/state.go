package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// Place is where an instance is, or would be. For a target of the set, Account holds the OU.
type Place struct{ Account, Region string }

func (p Place) String() string { return p.Account + "/" + p.Region }

// pairs returns a place for each of the accounts or OUs in each of the regions.
func pairs(ids, regions []string) []Place {
	var places []Place
	for _, id := range ids {
		for _, region := range regions {
			places = append(places, Place{id, region})
		}
	}
	return places
}

// placesOf returns the place of an account or OU in each of the regions.
func placesOf(id string, regions []string) []Place { return pairs([]string{id}, regions) }

// names lists the first few of some places or instances, for a message.
func names[T fmt.Stringer](items []T) string { return collect.Some(collect.Distinct(items, T.String)) }

func comparePlaces(a, b Place) int {
	return cmp.Or(strings.Compare(a.Account, b.Account), strings.Compare(a.Region, b.Region))
}

func sortedPlaces[V any](m map[Place]V) []Place {
	return slices.SortedFunc(maps.Keys(m), comparePlaces)
}

// Instance is a stack instance as it was read.
type Instance struct {
	Place
	// OU is the target through which it was deployed. It need not be the account's parent, nor hold the account still.
	OU            string
	Status        types.StackInstanceStatus
	Detail        types.StackInstanceDetailedStatus
	Reason        string
	LastOperation string
	HasStack      bool
	// Suspended means that AWS passes over the account. With no organization, that is how it was at the last operation.
	Suspended bool
	// SameRequest means that a run of this same request started its last operation.
	SameRequest bool
	// Overrides is nil unless they were read.
	Overrides map[string]string
}

// NewInstance returns the instance that AWS listed.
func NewInstance(s types.StackInstanceSummary) *Instance {
	in := &Instance{
		Place:         Place{aws.ToString(s.Account), aws.ToString(s.Region)},
		OU:            aws.ToString(s.OrganizationalUnitId),
		Status:        s.Status,
		Reason:        aws.ToString(s.StatusReason),
		LastOperation: aws.ToString(s.LastOperationId),
		HasStack:      aws.ToString(s.StackId) != "",
	}
	if s.StackInstanceStatus != nil {
		in.Detail = s.StackInstanceStatus.DetailedStatus
	}
	if in.Status == types.StackInstanceStatusInoperable {
		in.Detail = types.StackInstanceDetailedStatusInoperable // A failed import has another detail.
	}
	in.Suspended = in.Detail == suspended
	return in
}

// Current reports whether the instance's stack matches the set's definition.
func (in *Instance) Current() bool {
	return in.Status == types.StackInstanceStatusCurrent && (in.Detail == "" || in.Detail == succeeded)
}

// InFlight reports whether an operation may be at work on the instance. One that a staged rollout has left behind can
// read the same, so only its last operation's status tells.
func (in *Instance) InFlight() bool {
	return in.Detail == types.StackInstanceDetailedStatusPending || in.Detail == types.StackInstanceDetailedStatusRunning
}

// Inoperable reports whether nothing but a delete that retains its stack can work on the instance.
func (in *Instance) Inoperable() bool {
	return in.Detail == types.StackInstanceDetailedStatusInoperable
}

// Skipped reports whether AWS passes the instance over in an update.
func (in *Instance) Skipped() bool { return in.Suspended || in.Inoperable() }

// createFailed reports whether the instance's create never gave it a stack.
func (in *Instance) createFailed() bool { return !in.HasStack && !in.Current() && !in.Skipped() }

func accountOf(in *Instance) string { return in.Account }
func ouOf(in *Instance) string      { return in.OU }
func regionOf(in *Instance) string  { return in.Region }

// State is what a plan is made from.
type State struct {
	Name       string
	Set        *types.StackSet
	Parameters map[string]string // the set's
	// Instances are those that the call looked at, by account and region. [State.SetInstances] sets them.
	Instances []*Instance

	// Organization is nil if the accounts of an OU are not known. It holds what has been asked for by way of [Needs].
	Organization *awsteady.OrgTree
	// Asked has each ID that the organization has been asked about.
	Asked map[string]bool

	// Targets has the OUs and regions to which the set deploys new accounts. It is nil if AWS has not said.
	Targets map[Place]bool
	// TargetsAsked means that there is no use in asking for Targets again.
	TargetsAsked bool

	// Now is when the state was read.
	Now time.Time
	// History has the call's operations so far, oldest first.
	History []Operation
	// SeenWanted has the places that an earlier plan of the call found wanted.
	SeenWanted map[Place]bool
	// RegionOrder is the caller's order of deployment, if there is one.
	RegionOrder []string

	at map[Place]*Instance
}

// NewState returns the state of a set whose instances have yet to be read.
func NewState(name string, set *types.StackSet) *State {
	return &State{Name: name, Set: set, Parameters: ValuesOf(set.Parameters)}
}

// SetInstances takes the instances in any order.
func (s *State) SetInstances(instances []*Instance) {
	slices.SortFunc(instances, func(a, b *Instance) int { return comparePlaces(a.Place, b.Place) })
	// A list that shifts between its pages can show an instance twice.
	s.Instances = slices.CompactFunc(instances, func(a, b *Instance) bool { return a.Place == b.Place })
	s.at = make(map[Place]*Instance, len(instances))
	for _, in := range s.Instances {
		s.at[in.Place] = in
	}
}

// SetOrganization takes what has been read of the organization. It knows which accounts are suspended now, where an
// instance tells only how its account was at the last operation.
func (s *State) SetOrganization(tree *awsteady.OrgTree, asked map[string]bool) {
	s.Organization, s.Asked = tree, asked
	for _, in := range s.Instances {
		if account, ok := tree.Accounts[in.Account]; ok {
			in.Suspended = account.Closed()
		}
	}
}

// At returns the instance in the place, or nil.
func (s *State) At(p Place) *Instance { return s.at[p] }

// ServiceManaged reports whether the set deploys through OUs.
func (s *State) ServiceManaged() bool {
	return s.Set.PermissionModel == types.PermissionModelsServiceManaged
}

// Queues reports whether AWS queues an operation on the busy set, and does not refuse it.
func (s *State) Queues() bool {
	return s.Set.ManagedExecution != nil && aws.ToBool(s.Set.ManagedExecution.Active)
}

// AutoDeploys reports whether an account that joins one of the set's targets gets an instance.
func (s *State) AutoDeploys() bool {
	return s.Set.AutoDeployment != nil && aws.ToBool(s.Set.AutoDeployment.Enabled)
}

// Secret reports whether a parameter is, or may be, NoEcho.
func (s *State) Secret(key string) bool {
	value, listed := s.Parameters[key]
	return !listed || value == setinput.Masked
}

// Unlisted returns the keys that are not among the set's parameters, if AWS gave those.
func (s *State) Unlisted(values map[string]string) []string {
	return collect.Where(collect.SortedKeys(values), func(key string) bool {
		_, listed := s.Parameters[key]
		return !listed && s.Set.Parameters != nil
	})
}

// Resource returns the name that a change in the place has.
func (s *State) Resource(p Place) string { return s.Name + "/" + p.String() }

// ValuesOf returns the parameters' values by key. The map is never nil.
func ValuesOf(parameters []types.Parameter) map[string]string {
	values := make(map[string]string, len(parameters))
	for _, p := range parameters {
		values[aws.ToString(p.ParameterKey)] = aws.ToString(p.ParameterValue)
	}
	return values
}
