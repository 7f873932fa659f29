package stackset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// Masked is what AWS shows for the value of a NoEcho parameter. No call accepts it as a value.
const Masked = "****"

// place is where an instance is, or would be.
type place struct{ account, region string }

func (p place) String() string { return p.account + "/" + p.region }

// instance is a stack instance as last read.
type instance struct {
	place
	ou            string // the target through which it was deployed, which need not be its parent
	status        types.StackInstanceStatus
	detail        types.StackInstanceDetailedStatus
	reason        string
	lastOperation string
	hasStack      bool
	overrides     map[string]string // nil unless they were read
}

func newInstance(s types.StackInstanceSummary) *instance {
	in := &instance{
		place: place{aws.ToString(s.Account), aws.ToString(s.Region)}, ou: aws.ToString(s.OrganizationalUnitId),
		status: s.Status, reason: aws.ToString(s.StatusReason), lastOperation: aws.ToString(s.LastOperationId), hasStack: aws.ToString(s.StackId) != "",
	}
	if s.StackInstanceStatus != nil {
		in.detail = s.StackInstanceStatus.DetailedStatus
	}
	if in.status == types.StackInstanceStatusInoperable {
		in.detail = types.StackInstanceDetailedStatusInoperable
	}
	return in
}

func (in *instance) current() bool {
	return in.status == types.StackInstanceStatusCurrent && (in.detail == "" || in.detail == types.StackInstanceDetailedStatusSucceeded)
}

func (in *instance) inFlight() bool {
	return in.detail == types.StackInstanceDetailedStatusPending || in.detail == types.StackInstanceDetailedStatusRunning
}

func (in *instance) suspended() bool {
	return in.detail == types.StackInstanceDetailedStatusSkippedSuspendedAccount
}

func (in *instance) inoperable() bool {
	return in.detail == types.StackInstanceDetailedStatusInoperable
}

// skipped reports whether AWS passes the instance over in an update.
func (in *instance) skipped() bool { return in.suspended() || in.inoperable() }

func accountOf(in *instance) string { return in.account }
func ouOf(in *instance) string      { return in.ou }

// state is what a plan is made from.
type state struct {
	name       string
	set        *types.StackSet
	parameters map[string]string // the set's
	instances  []*instance       // those that the call looked at, by account and region
	at         map[place]*instance
	// byAccountOnly is set once AWS has refused a whole OU for an account that has no instance.
	byAccountOnly bool
}

func newState(name string, set *types.StackSet) *state {
	return &state{name: name, set: set, parameters: valuesOf(set.Parameters)}
}

func (w *state) setInstances(instances []*instance) {
	slices.SortFunc(instances, func(a, b *instance) int {
		return cmp.Or(strings.Compare(a.account, b.account), strings.Compare(a.region, b.region))
	})
	// A list that shifts between its pages can show an instance twice.
	w.instances = slices.CompactFunc(instances, func(a, b *instance) bool { return a.place == b.place })
	w.at = make(map[place]*instance, len(instances))
	for _, in := range w.instances {
		w.at[in.place] = in
	}
}

func (w *state) serviceManaged() bool {
	return w.set.PermissionModel == types.PermissionModelsServiceManaged
}

// queues reports whether AWS queues an operation on the busy set, and does not refuse it.
func (w *state) queues() bool {
	return w.set.ManagedExecution != nil && aws.ToBool(w.set.ManagedExecution.Active)
}

func (w *state) autoDeploys() bool {
	return w.set.AutoDeployment != nil && aws.ToBool(w.set.AutoDeployment.Enabled)
}

// targetOUs returns the OUs to which the set is known to be deployed.
func (w *state) targetOUs() map[string]bool {
	ous := setOf(w.set.OrganizationalUnitIds)
	for _, in := range w.instances {
		if in.ou != "" {
			ous[in.ou] = true
		}
	}
	return ous
}

// sortOUs divides OUs into the set's targets and the rest.
func (w *state) sortOUs(ous []string) (targets, nonTargetOUs []string) {
	known := w.targetOUs()
	return where(ous, func(ou string) bool { return known[ou] }), where(ous, func(ou string) bool { return !known[ou] })
}

// mayTarget reports whether the set may be deployed to the region. AWS can leave the list out.
func (w *state) mayTarget(region string) bool {
	return len(w.set.Regions) == 0 || slices.Contains(w.set.Regions, region)
}

// secret reports whether a parameter is, or may be, NoEcho.
func (w *state) secret(key string) bool {
	value, listed := w.parameters[key]
	return !listed || value == Masked
}

// unlisted returns the keys that are not among the set's parameters, if AWS gave those.
func (w *state) unlisted(values map[string]string) []string {
	return where(sortedKeys(values), func(key string) bool {
		_, listed := w.parameters[key]
		return !listed && w.set.Parameters != nil
	})
}

func (w *state) resource(p place) string { return w.name + "/" + p.String() }

func valuesOf(parameters []types.Parameter) map[string]string {
	values := make(map[string]string, len(parameters))
	for _, p := range parameters {
		values[aws.ToString(p.ParameterKey)] = aws.ToString(p.ParameterValue)
	}
	return values
}
