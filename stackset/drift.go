package stackset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/waiter"
)

// DetectDriftInput names a set whose stacks are to be checked.
type DetectDriftInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Run is as for any operation, but with no Preferences every failure is tolerated. By AWS's default, one account
	// that cannot be reached would cancel the check of all the others.
	Run Run
}

// Drift is what a drift detection found. It comes beside an error too, once the detection has started.
type Drift struct {
	// Instances are those whose resources were changed outside CloudFormation, by account and region.
	Instances []DriftedInstance
	// InSync counts the instances that were checked and have not drifted.
	InSync int
	// Unchecked are the instances that could not be checked, with the reasons. Any of them may have drifted.
	Unchecked []InstanceResult

	Operation Operation
	Warnings  []string
	// Done means that the detection has ended, and that the fields above are whole. It is false beside an error, after a
	// dry run, and with NoWait while the detection runs.
	Done bool
}

// DriftedInstance is a stack instance that has drifted.
type DriftedInstance struct {
	Account, Region string
	// Resources are those that were modified or deleted.
	Resources []types.StackInstanceResourceDriftsSummary
}

// DetectDrift waits for a busy set, runs a drift detection on all its instances, and returns each that has drifted with
// its resources. Drift is no error. An instance that could not be checked is: the call then fails with a
// [*waiter.FailedError], unless Run.AllowPartialFailure is set, and either way lists it in [Drift.Unchecked].
//
// A detection changes no stack, but it is an operation, and keeps the set busy. So a dry run does not start one, and
// Approve is asked first, with no changes.
func (c *Client) DetectDrift(ctx context.Context, in *DetectDriftInput, optFns ...func(*Options)) (*Drift, error) {
	noChanges := func(*Drift) []awsteady.Change { return nil }
	return request.Apply(ctx, c.frame(), "DetectDrift", in, optFns, (*call).detectDrift, noChanges)
}

func (c *call) detectDrift(ctx context.Context, in *DetectDriftInput, drift *Drift) error {
	run, runErr := in.Run.clean()
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), runErr); err != nil {
		return err
	}
	const percent = 100
	run.Preferences = cmp.Or(run.Preferences, &types.StackSetOperationPreferences{FailureTolerancePercentage: aws.Int32(percent)})

	var result Result
	err := c.inTurn(ctx, &result, run, func() (bool, error) {
		ended, err := c.finish(ctx, c.detectionWork(run))
		if len(result.Operations) == 0 {
			return false, err
		}
		drift.Operation = result.Operations[len(result.Operations)-1]
		if !ended && !errors.As(err, new(*waiter.FailedError)) {
			return false, err
		}
		// What a detection found is worth having even if it failed elsewhere.
		if readErr := c.readDrift(ctx, drift); readErr != nil {
			return false, fmt.Errorf("detection %s is %s, but what it found cannot be read: %w", drift.Operation.ID, drift.Operation.Status, readErr)
		}
		return true, cmp.Or(err, c.checkAllChecked(drift))
	})
	drift.Warnings, drift.Done = result.Warnings, result.Done
	return err
}

func (c *call) detectionWork(run Run) work {
	return work{
		ids:          newOperationIDs(run.IdempotencyToken, "DetectDrift", c.name, identityOfPreferences(run.Preferences)),
		phases:       []plan.Phase{{Single: true}},
		needsIdleSet: true,
		plan: func(state *plan.State) (plan.Plan, error) {
			if hasRun(state, 0) || state.Ran(0, plan.SameRequest) {
				return plan.Plan{}, nil
			}
			return plan.Plan{Steps: []plan.Step{{Action: types.StackSetOperationActionDetectDrift}}}, nil
		},
	}
}

// checkAllChecked fails a detection that has passed over an instance, which AWS does not count as a failure.
func (c *call) checkAllChecked(drift *Drift) error {
	if len(drift.Unchecked) == 0 {
		return nil
	}
	reason := fmt.Sprintf("%d of its instances could not be checked", len(drift.Unchecked))
	if c.run.AllowPartialFailure {
		// This takes the place of the warning that counts only AWS's failures.
		prefix := "operation " + drift.Operation.ID + ": "
		c.result.Warnings = slices.DeleteFunc(c.result.Warnings, func(w string) bool { return strings.HasPrefix(w, prefix) })
		c.result.addWarnings(prefix + reason)
		return nil
	}
	failed := &waiter.FailedError{
		Operation:     c.operationName(plan.Step{Action: drift.Operation.Action}, drift.Operation.ID),
		Status:        string(drift.Operation.Status),
		FailureReason: "but " + reason,
	}
	for _, in := range drift.Unchecked {
		failed.Failures = append(failed.Failures, waiter.Failure{Account: in.Account, Region: in.Region, Status: string(in.Status), Reason: in.Reason})
	}
	return failed
}
