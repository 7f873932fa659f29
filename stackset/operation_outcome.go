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

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/waiter"
)

const (
	succeeded = types.StackInstanceDetailedStatusSucceeded
	suspended = types.StackInstanceDetailedStatusSkippedSuspendedAccount

	// An operation's results may trail its status, by this many reads a second apart.
	lateResultReads = 3
)

// outcome is how an ended operation went.
type outcome struct {
	name      waiter.Operation
	operation *types.StackSetOperation
	reason    string

	instances, skipped []InstanceResult
	rows               map[place]types.StackSetOperationResultSummary
	missed             []place // asked for, and passed over
	// unnamed counts the failures of which the results say nothing.
	unnamed int
}

// readOutcome fills in out. targeted says whether the operation was just sent to the instance.
func (s *call) readOutcome(ctx context.Context, out *outcome, targeted func(*instance) bool) error {
	out.reason = s.Redact(aws.ToString(out.operation.StatusReason))
	counted := 0
	if details := out.operation.StatusDetails; details != nil {
		counted = int(aws.ToInt32(details.FailedStackInstancesCount))
	}
	out.unnamed = counted
	rows, err := s.settledResults(ctx, out.name.ID, counted)
	if err != nil {
		return err
	}
	out.rows = make(map[place]types.StackSetOperationResultSummary, len(rows))
	for _, row := range rows {
		out.rows[rowPlace(row)] = row
	}

	// The results have no status for a suspended account: only its instance tells.
	passedOver, err := s.listInstances(ctx, listing{detail: suspended})
	excused := map[place]bool{}
	for _, in := range passedOver {
		row, hasRow := out.rows[in.place]
		// An account suspended since an old operation does not excuse its failure then.
		rowIsTheSkip := hasRow && (in.lastOperation == "" || strings.Contains(rowReason(row), "suspended"))
		if targeted(in) || in.lastOperation == out.name.ID || rowIsTheSkip {
			excused[in.place] = true
			out.skipped = append(out.skipped, s.resultOf(in, out.name.ID))
		}
	}
	for _, row := range rows {
		if p := rowPlace(row); !excused[p] {
			status := types.StackInstanceDetailedStatus(row.Status)
			out.instances = append(out.instances, InstanceResult{Account: p.account, Region: p.region, OperationID: out.name.ID, Status: status, Reason: s.Redact(rowReason(row))})
		}
	}
	out.unnamed = max(counted-len(out.failures())-len(out.skipped), 0)
	return err
}

func (s *call) settledResults(ctx context.Context, id string, failures int) ([]types.StackSetOperationResultSummary, error) {
	for reads := 1; ; reads++ {
		rows, err := s.results(ctx, id, request.Do)
		bad := where(rows, func(row types.StackSetOperationResultSummary) bool {
			return row.Status != types.StackSetOperationResultStatusSucceeded
		})
		settled := len(bad) >= failures && len(where(bad, rowEnded)) == len(bad)
		if err != nil || settled || reads > lateResultReads {
			return rows, err
		}
		if err := sleep.For(ctx, time.Second); err != nil {
			return nil, err
		}
	}
}

func (s *call) resultOf(in *instance, operationID string) InstanceResult {
	return InstanceResult{Account: in.account, Region: in.region, OperationID: operationID, Status: in.detail, Reason: s.Redact(in.reason)}
}

func rowPlace(row types.StackSetOperationResultSummary) place {
	return place{aws.ToString(row.Account), aws.ToString(row.Region)}
}

func rowReason(row types.StackSetOperationResultSummary) string {
	reason := aws.ToString(row.StatusReason)
	if gate := row.AccountGateResult; gate != nil && gate.Status == types.AccountGateStatusFailed && !strings.Contains(reason, aws.ToString(gate.StatusReason)) {
		return strings.TrimPrefix(reason+": "+aws.ToString(gate.StatusReason), ": ")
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
	failed := &waiter.FailedError{Operation: out.name, Status: string(out.operation.Status), FailureReason: out.reason, Failures: failures}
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
	if readErr != nil {
		err = fmt.Errorf("%w; its results cannot be read whole: %w", err, readErr)
	}
	return err
}

func failureHint(action types.StackSetOperationAction, failures []waiter.Failure) string {
	switch {
	case len(failures) == 0:
		return ""
	case action == actionDelete:
		return "to drop an instance whose stack cannot be deleted, delete it with RetainStacks"
	case slices.ContainsFunc(failures, func(f waiter.Failure) bool { return strings.Contains(f.Reason, "role with trust relationship") }):
		return "if the role is new, IAM may need a minute: try again, with a new token if you gave one"
	}
	return ""
}

func (r *Result) warnSkipped() {
	for _, alike := range groupBy(r.Skipped, func(in InstanceResult) string { return string(in.Status) }) {
		places := distinct(alike, func(in InstanceResult) string { return in.Account + "/" + in.Region })
		r.warn("%s: left as they are, being %s; to drop them, delete them with RetainStacks", some(places), alike[0].Status)
	}
}
