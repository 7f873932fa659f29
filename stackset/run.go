package stackset

import (
	"cmp"
	"math"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// Run says how a call runs its operations. The zero value waits for each, with AWS's
// default preferences, and fails if any instance does.
type Run struct {
	// Preferences go to AWS unchanged, except that an operation on only some of the
	// regions gets only those of RegionOrder. AWS does not remember them.
	Preferences *types.StackSetOperationPreferences
	// IdempotencyToken is any text that names this attempt. Operation IDs derive from it and from the rest of the
	// input, so the same call again, from any Client, joins its own operations and reports their outcome, failure
	// included. It does not repair what has drifted since. A new token, or none, tries again.
	IdempotencyToken string
	// NoWait returns as soon as an operation is submitted or found still running. Call again until [Result.Done], with
	// the same token or on the same Client. It does wait for a busy set.
	NoWait bool
	// AllowPartialFailure accepts an operation that ended SUCCEEDED, within its
	// failure tolerance, although some of its instances failed.
	AllowPartialFailure bool
}

// clean returns a copy of r whose preferences are sure to be accepted.
func (r Run) clean() (Run, error) {
	var err error
	if r.IdempotencyToken, err = setinput.Token("Run.IdempotencyToken", r.IdempotencyToken); err != nil || r.Preferences == nil {
		return r, err
	}
	const field, percent = "Run.Preferences.", 100
	p := *r.Preferences
	r.Preferences = &p
	var modeErr, typeErr, orderErr error
	p.ConcurrencyMode, modeErr = setinput.Enum(field+"ConcurrencyMode", p.ConcurrencyMode)
	p.RegionConcurrencyType, typeErr = setinput.Enum(field+"RegionConcurrencyType", p.RegionConcurrencyType)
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

func (r Run) regionOrder() []string {
	if r.Preferences == nil {
		return nil
	}
	return r.Preferences.RegionOrder
}

// concurrencyIsCapped reports whether AWS will work on fewer accounts at a time than the preferences ask for.
// In its default mode it works on at most one more than the failure tolerance.
func (r Run) concurrencyIsCapped() bool {
	p := r.Preferences
	if p == nil || p.ConcurrencyMode == types.ConcurrencyModeSoftFailureTolerance {
		return false
	}
	// A count and a percentage cannot be compared, unless the tolerance is zero.
	count, percentage := aws.ToInt32(p.FailureToleranceCount), aws.ToInt32(p.FailureTolerancePercentage)
	return percentage == 0 && aws.ToInt32(p.MaxConcurrentCount)-1 > count || count == 0 && aws.ToInt32(p.MaxConcurrentPercentage) > percentage
}
