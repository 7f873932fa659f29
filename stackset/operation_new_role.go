package stackset

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/waiter"
)

const (
	// A role that was made a moment ago fails a create until IAM has caught up. One that is missing for good gives the
	// same reasons, so only a short limit tells them apart.
	newRoleLimit = 2 * time.Minute
	newRolePause = 10 * time.Second
)

// newRoleReasons are parts of the reasons that a create fails with while IAM has not caught up with a new role.
// AWS gives such a failure no code.
var newRoleReasons = []string{
	"AccountGate check failed",
	"is not authorized",
	"role has insufficient",
	"role with trust relationship",
	"The security token included in the request is invalid",
}

// failedOnNewRole reports whether the operation is a create whose every failure may pass once IAM has caught up.
func (out *outcome) failedOnNewRole() bool {
	if out == nil || out.operation.Action != actionCreate || out.operation.Status == types.StackSetOperationStatusStopped {
		return false
	}
	causes := collect.Where(out.failures(), func(f waiter.Failure) bool {
		return f.Status != string(types.StackInstanceDetailedStatusCancelled)
	})
	return len(causes) > 0 && !slices.ContainsFunc(causes, func(f waiter.Failure) bool {
		return !slices.ContainsFunc(newRoleReasons, func(part string) bool { return strings.Contains(f.Reason, part) })
	})
}

// outlastNewRole submits a create again while it fails as it would on a role that IAM has yet to catch up with.
// It makes op the last attempt, and returns the outcome of them all.
func (l *loop) outlastNewRole(ctx context.Context, op *operation, out *outcome) (_ *outcome, err error) {
	for limit := time.Now().Add(newRoleLimit); err == nil && out.failedOnNewRole(); {
		if time.Until(limit) < newRolePause || sleep.For(ctx, newRolePause) != nil {
			break
		}
		again, _ := l.start(ctx, nextAttempt(op.ID), op.Step)
		if again == nil {
			break // The failure says more than why it cannot be tried again.
		}
		op.entry.End()
		l.enter(again)
		*op = *again
		earlier := out
		if out, err = l.awaitOutcome(ctx, op); out != nil && err == nil {
			// AWS may pass over the instances that an earlier attempt has made.
			out.instances = append(out.instances, collect.Where(earlier.instances, func(in InstanceResult) bool {
				return in.Status == succeeded && op.Results[in.place()] == ""
			})...)
			op.Results = out.statuses()
		}
	}
	return out, err
}
