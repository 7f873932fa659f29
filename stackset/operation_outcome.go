package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/waiter"
)

const (
	succeeded = types.StackInstanceDetailedStatusSucceeded
	suspended = types.StackInstanceDetailedStatusSkippedSuspendedAccount

	// resultsLimit is how long after an operation's end its results are read again, while its counts show them to be short.
	resultsLimit = time.Minute
)

// outcome is how an ended operation went.
type outcome struct {
	name      waiter.Operation
	operation *types.StackSetOperation
	reason    string

	instances, skipped []InstanceResult
	rows               map[plan.Place]types.StackSetOperationResultSummary
	// whole means that no instance that the operation worked on is missing.
	whole bool
	// unnamed counts the failures of which the results say nothing.
	unnamed int
}

func failureCount(op *types.StackSetOperation) int {
	return int(aws.ToInt32(orZero(op.StatusDetails).FailedStackInstancesCount))
}

// readOutcome fills in out. AWS's results lag behind an operation's status, so they are read until they agree with its
// counts. st is the operation's step as far as it is known, and justRan says that this call has seen it run.
func (c *call) readOutcome(ctx context.Context, out *outcome, st plan.Step, justRan bool) error {
	out.reason = c.Redact(aws.ToString(out.operation.StatusReason))
	out.unnamed = failureCount(out.operation)
	sentTo := map[plan.Place]bool{}
	for _, item := range st.Items {
		sentTo[item.Place] = item.Kind == plan.Work
	}
	wholeSet := st.Definition != nil && len(st.Regions) == 0
	details, end := out.operation.StatusDetails, endOf(out.operation)

	for pause := time.Second; ; pause *= 2 {
		age := time.Since(end)
		settled, err := c.readResults(ctx, out, func(at plan.Place) bool { return justRan && (wholeSet || sentTo[at]) })
		if err != nil {
			return err
		}
		heard, limit := len(out.instances)+len(out.skipped), resultsLimit
		switch {
		case details == nil: // An emulator gives none, and has no lag.
			limit = readLag
		case details.TotalStackInstancesCount != nil:
			settled = settled && heard >= int(*details.TotalStackInstancesCount)
			out.whole = settled
		default:
			// With no total, only time tells that no result is still to come. The step's own places will do, unless it
			// was sent to find out about others.
			statuses := out.statuses()
			awaited := func(item plan.Item) bool { return statuses[item.Place] == "" && item.Kind != plan.Target }
			allHeard := heard > 0 && (st.Items != nil || wholeSet) && !slices.ContainsFunc(st.Items, awaited)
			out.whole = settled && (age >= readLag || allHeard)
			settled = out.whole
		}
		if settled || age >= limit {
			return nil
		}
		if err := sleep.For(ctx, min(pause, readLag/2)); err != nil {
			return err
		}
	}
}

// readResults reads the results once, and reports whether all have ended and every counted failure is among them.
// sentTo says whether the operation was just sent to the place.
func (c *call) readResults(ctx context.Context, out *outcome, sentTo func(plan.Place) bool) (settled bool, err error) {
	id := out.name.ID
	rows, err := c.results(ctx, id, request.Read)
	if err != nil {
		return false, err
	}
	out.instances, out.skipped = nil, nil
	out.rows = make(map[plan.Place]types.StackSetOperationResultSummary, len(rows))
	for _, row := range rows {
		out.rows[rowPlace(row)] = row
	}

	// The results have no status for a suspended account. Only its instance tells.
	passedOver, err := c.listInstances(ctx, listing{detail: suspended})
	excused := map[plan.Place]bool{}
	for _, in := range passedOver {
		row, hasRow := out.rows[in.Place]
		// An account that has been reopened since, or suspended since, is judged by its row.
		rowIsTheSkip := hasRow && (strings.Contains(rowReason(row), "suspended") ||
			in.LastOperation == "" && rowEnded(row) && row.Status != types.StackSetOperationResultStatusSucceeded)
		// An emulator names no operation in its instances.
		emulated := out.operation.StatusDetails == nil && sentTo(in.Place) && !hasRow
		if in.LastOperation == id || rowIsTheSkip || emulated {
			excused[in.Place] = true
			out.skipped = append(out.skipped, c.resultsOf([]*plan.Instance{in}, id)...)
		}
	}

	settled = true
	for _, row := range rows {
		at := rowPlace(row)
		result := InstanceResult{Account: at.Account, Region: at.Region, OperationID: id, Reason: c.Redact(rowReason(row))}
		result.Status = types.StackInstanceDetailedStatus(row.Status)
		switch {
		case excused[at]:
		case !rowEnded(row):
			settled = false // The operation has ended, so this row is behind, and says nothing.
		case strings.HasPrefix(rowReason(row), "This account is suspended"):
			result.Status = suspended
			out.skipped = append(out.skipped, result)
		default:
			out.instances = append(out.instances, result)
		}
	}
	out.unnamed = max(failureCount(out.operation)-len(out.failures())-len(out.skipped), 0)
	return settled && out.unnamed == 0, err
}

// statuses returns the status in each place that the operation worked on or skipped.
func (out *outcome) statuses() map[plan.Place]types.StackInstanceDetailedStatus {
	statuses := make(map[plan.Place]types.StackInstanceDetailedStatus, len(out.instances))
	for _, in := range slices.Concat(out.instances, out.skipped) {
		statuses[in.place()] = in.Status
	}
	return statuses
}

func rowPlace(row types.StackSetOperationResultSummary) plan.Place {
	return plan.Place{Account: aws.ToString(row.Account), Region: aws.ToString(row.Region)}
}

func rowReason(row types.StackSetOperationResultSummary) string {
	reason := aws.ToString(row.StatusReason)
	gate := orZero(row.AccountGateResult)
	if why := aws.ToString(gate.StatusReason); gate.Status == types.AccountGateStatusFailed && !strings.Contains(reason, why) {
		return strings.TrimPrefix(reason+": "+why, ": ")
	}
	return reason
}

// failures returns causes before the cancellations that followed.
func (out *outcome) failures() []waiter.Failure {
	var causes, cancelled []waiter.Failure
	for _, in := range out.instances {
		failure := waiter.Failure{Account: in.Account, Region: in.Region, Status: string(in.Status), Reason: in.Reason}
		if in.Status == types.StackInstanceDetailedStatusCancelled {
			cancelled = append(cancelled, failure)
		} else if in.Status != succeeded {
			causes = append(causes, failure)
		}
	}
	return append(causes, cancelled...)
}

// verdict returns the operation's failure, if it is one. readErr is why its outcome is incomplete.
func (out *outcome) verdict(result *Result, allowPartial bool, readErr error) error {
	failures := out.failures()
	failed := &waiter.FailedError{
		Operation: out.name, Status: string(out.operation.Status), FailureReason: out.reason, Failures: failures,
	}
	if out.operation.Status == types.StackSetOperationStatusSucceeded {
		count := len(failures) + out.unnamed
		switch {
		case readErr != nil && (out.unnamed == 0 || allowPartial):
			return fmt.Errorf("%s: SUCCEEDED, but the outcome of its instances cannot be read: %w", out.name, readErr)
		case count == 0:
			return nil
		case allowPartial:
			result.warn("operation %s: %d of its instances failed", out.name.ID, count)
			return nil
		}
		failed.FailureReason = cmp.Or(out.reason, fmt.Sprintf("but %d of its instances failed", count))
	}
	var err error = failed
	if hint := failureHint(out.operation.Action, failures); hint != "" {
		err = fmt.Errorf("%w; %s", err, hint)
	}
	if awsteady.Pending(readErr) {
		// A rerun will have the reasons. To call this the failure would have the Client forget the operation.
		return fmt.Errorf("%v; its results cannot be read yet: %w", err, readErr) //nolint:errorlint // See above.
	}
	if readErr != nil {
		err = fmt.Errorf("%w; its results cannot be read whole: %w", err, readErr)
	}
	return err
}

func failureHint(action types.StackSetOperationAction, failures []waiter.Failure) string {
	lacksTrust := func(f waiter.Failure) bool { return strings.Contains(f.Reason, "role with trust relationship") }
	switch {
	case len(failures) == 0:
		return ""
	case action == actionDelete:
		return "to drop an instance whose stack cannot be deleted, delete it with RetainStacks"
	case slices.ContainsFunc(failures, lacksTrust):
		return "if the role is new, IAM may need a minute: try again, with a new token if you gave one"
	}
	return ""
}
