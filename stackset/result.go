package stackset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// Result is what a call did. It comes beside an error too, once a write may have landed.
type Result struct {
	// StackSetID is set by the calls that may create a set, unless the set is yet to be created.
	StackSetID string
	// Changes are those that this call made or set going or, with DryRun, would make.
	// An operation that it joined adds none.
	Changes    []awsteady.Change
	Operations []Operation      // each one that the call started or joined, in order
	Instances  []InstanceResult // the outcome in each place that an ended operation worked on
	// Skipped are the targeted instances that AWS leaves alone: those in closed or suspended accounts, and INOPERABLE
	// ones. They are not failures.
	Skipped []InstanceResult
	// Outdated are the instances that the call left OUTDATED because it was asked to.
	Outdated []InstanceResult
	// Reach is how many instances a change of the set's definition is deployed to.
	Reach    int
	Warnings []string
	// Done means that the whole job is finished and live. It is false beside an error, after a dry run that found work,
	// and with NoWait while work remains.
	Done bool
}

// Operation is one stack set operation.
type Operation struct {
	ID     string
	Action types.StackSetOperationAction
	Status types.StackSetOperationStatus // the last seen; empty if it was never polled
}

// InstanceResult is the outcome in one account and region.
type InstanceResult struct {
	Account, Region string
	OperationID     string // empty for an instance that no operation of the call worked on
	Status          types.StackInstanceDetailedStatus
	Reason          string
}

func (in InstanceResult) place() plan.Place {
	return plan.Place{Account: in.Account, Region: in.Region}
}

func (r *Result) changes() []awsteady.Change { return r.Changes }

func (r *Result) warn(format string, args ...any) { r.addWarnings(fmt.Sprintf(format, args...)) }

func (r *Result) addWarnings(warnings ...string) {
	r.Warnings = collect.Unique(append(r.Warnings, warnings...))
}

// sortChanges gives the changes an order that does not depend on how they were split into operations.
func (r *Result) sortChanges() {
	r.Changes = collect.Unique(r.Changes)
	slices.SortStableFunc(r.Changes, func(a, b awsteady.Change) int {
		return cmp.Or(strings.Compare(a.Resource, b.Resource), strings.Compare(a.Path, b.Path))
	})
	if len(r.Changes) == 0 {
		r.Changes = nil
	}
}

// dropFromOutdated leaves in Outdated only the instances that no later step of the call has reached or removed.
func (r *Result) dropFromOutdated(setName string) {
	reached := map[string]bool{}
	for _, in := range r.Instances {
		reached[setName+"/"+in.place().String()] = true
	}
	for _, c := range r.Changes {
		reached[c.Resource] = reached[c.Resource] || c.Action == awsteady.Remove && c.Path == ""
	}
	r.Outdated = collect.Where(r.Outdated, func(in InstanceResult) bool { return !reached[setName+"/"+in.place().String()] })
}

// addSkipped adds the instances that the result does not have yet.
func (r *Result) addSkipped(skipped []InstanceResult) {
	told := map[plan.Place]bool{}
	for _, in := range slices.Concat(r.Skipped, r.Instances) {
		told[in.place()] = true
	}
	r.Skipped = append(r.Skipped, collect.Where(skipped, func(in InstanceResult) bool {
		repeat := told[in.place()]
		told[in.place()] = true
		return !repeat
	})...)
}

func (r *Result) warnSkipped() {
	for _, alike := range collect.GroupBy(r.Skipped, func(in InstanceResult) string { return string(in.Status) }) {
		places := collect.Distinct(alike, func(in InstanceResult) string { return in.place().String() })
		r.warn("%s: left as they are, being %s; to drop them, delete them with RetainStacks", collect.Some(places), alike[0].Status)
	}
}

// resultsOf returns instances as they were read, and not as an operation left them.
func (c *call) resultsOf(instances []*plan.Instance, operationID string) []InstanceResult {
	var results []InstanceResult
	for _, in := range instances {
		result := InstanceResult{Account: in.Account, Region: in.Region, OperationID: operationID, Status: in.Detail, Reason: c.Redact(in.Reason)}
		if in.Suspended && !in.Inoperable() {
			result.Status = suspended // The account may have been closed since its last operation.
		}
		results = append(results, result)
	}
	return results
}
