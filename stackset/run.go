package stackset

import (
	"cmp"
	"fmt"
	"math"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
)

// Run says how a call runs its operations. The zero value waits for each, with AWS's
// default preferences, and fails if any instance does.
type Run struct {
	// Preferences go to AWS unchanged, except that an operation on only some of the
	// regions gets only those of RegionOrder. AWS does not remember them.
	Preferences *types.StackSetOperationPreferences
	// IdempotencyToken is any text that names this attempt. Operation IDs derive from
	// it and from the rest of the input, so the same call again joins its own operations
	// and reports their outcome, failure included. A new token, or none, tries again.
	IdempotencyToken string
	// NoWait returns as soon as an operation is submitted or found still running. Call
	// again with the same token until [Result.Done]. It does wait for a busy set.
	NoWait bool
	// AllowPartialFailure accepts an operation that ended SUCCEEDED, within its
	// failure tolerance, although some of its instances failed.
	AllowPartialFailure bool
}

// Result is what a call did. It comes beside an error too, once a write may have landed.
type Result struct {
	// StackSetID is set by [Client.CreateStackSet], unless the set is yet to be created.
	StackSetID string
	// Changes are those that this call made or set going or, with DryRun, would make.
	// An operation that it joined adds none.
	Changes    []awsteady.Change
	Operations []Operation      // each one that the call started or joined, in order
	Instances  []InstanceResult // the outcome in each place that an ended operation worked on
	// Skipped are the targeted instances that AWS leaves alone: those in suspended
	// accounts, and INOPERABLE ones. They are not failures.
	Skipped  []InstanceResult
	Warnings []string
	// Done means that the whole job is finished and live. It is false beside an error,
	// after a dry run that found work, and with NoWait while work remains.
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
	OperationID     string // empty for a skipped instance that no operation worked on
	Status          types.StackInstanceDetailedStatus
	Reason          string
}

// clean returns a copy of r whose preferences are sure to be accepted.
func (r Run) clean() (Run, error) {
	if r.IdempotencyToken != "" && ident.TrimSpace(r.IdempotencyToken) == "" {
		return r, ident.Invalid("Run.IdempotencyToken", r.IdempotencyToken, "is blank")
	}
	r.IdempotencyToken = ident.TrimSpace(r.IdempotencyToken)
	if r.Preferences == nil {
		return r, nil
	}
	const field, percent = "Run.Preferences.", 100
	p := *r.Preferences
	r.Preferences = &p
	var modeErr, typeErr, orderErr error
	p.ConcurrencyMode, modeErr = parseEnum(field+"ConcurrencyMode", p.ConcurrencyMode)
	p.RegionConcurrencyType, typeErr = parseEnum(field+"RegionConcurrencyType", p.RegionConcurrencyType)
	if p.RegionOrder, orderErr = parseRegions(field+"RegionOrder", p.RegionOrder); len(p.RegionOrder) == 0 {
		p.RegionOrder = nil
	}
	within := func(name string, value *int32, least, most int32) error {
		if value == nil || least <= *value && *value <= most {
			return nil
		}
		return ident.Refuse(field+name, "%d is outside %d to %d", *value, least, most)
	}
	oneOf := func(name string, count, percentage *int32) error {
		if count == nil || percentage == nil {
			return nil
		}
		return ident.Refuse(field+name+"Count", "is set beside %sPercentage; leave one nil (a pointer to 0 counts as set)", name)
	}
	return r, cmp.Or(modeErr, typeErr, orderErr,
		oneOf("FailureTolerance", p.FailureToleranceCount, p.FailureTolerancePercentage),
		oneOf("MaxConcurrent", p.MaxConcurrentCount, p.MaxConcurrentPercentage),
		within("FailureToleranceCount", p.FailureToleranceCount, 0, math.MaxInt32),
		within("FailureTolerancePercentage", p.FailureTolerancePercentage, 0, percent),
		within("MaxConcurrentCount", p.MaxConcurrentCount, 1, math.MaxInt32),
		within("MaxConcurrentPercentage", p.MaxConcurrentPercentage, 1, percent),
	)
}

func (r *Result) warn(format string, args ...any) {
	r.addWarnings([]string{fmt.Sprintf(format, args...)})
}

func (r *Result) addWarnings(warnings []string) { r.Warnings = unique(append(r.Warnings, warnings...)) }
