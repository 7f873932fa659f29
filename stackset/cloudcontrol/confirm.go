package cloudcontrol

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// confirmTimeout is how long a read may lag behind a request that has ended.
const confirmTimeout = 15 * time.Second

// settled checks that a set which already reads as wanted is also live. AWS stores a
// new definition when its operation starts, and keeps it if the operation fails.
func (j *patchJob) settled(ctx context.Context) error {
	last, err := j.lastRequest(ctx)
	var exhausted *retry.ExhaustedError
	switch {
	case ctx.Err() == nil && retry.Code(err) != "" && !errors.As(err, &exhausted):
		j.result.Warnings = append(j.result.Warnings, j.Redact("there is nothing to change, but an earlier request may be running or have failed: "+err.Error()))
		return nil
	case err != nil, last == nil:
		return err
	}
	op := patchOperation(aws.ToString(last.RequestToken), j.req.name)
	switch status := statusOf(last, nil); {
	case status.State == waiter.Pending:
		return retry.Mark(fmt.Errorf("the set is busy: %s is %s", op, status.Name), retry.Busy)
	case status.State == waiter.Failed && ranAnOperation(last) && !j.req.ignoreEarlierFailure:
		failure := j.failure(last, &waiter.FailedError{Operation: op, Status: status.Name, FailureReason: j.Redact(status.FailureReason)})
		return fmt.Errorf("there is nothing to change, but the last request failed: %w. If that is mended, set IgnoreEarlierFailure", failure)
	}
	return nil
}

// ranAnOperation reports whether a failed request got far enough to leave instances out of date.
func ranAnOperation(event *types.ProgressEvent) bool {
	return event.ErrorCode == types.HandlerErrorCodeNotStabilized || event.OperationStatus == types.OperationStatusCancelComplete ||
		operationID(aws.ToString(event.StatusMessage)) != ""
}

// lastRequest returns a request that is running on the set or else the last that had an effect, or nil.
func (j *patchJob) lastRequest(ctx context.Context) (*types.ProgressEvent, error) {
	var last *types.ProgressEvent
	for event, err := range j.requests(ctx) {
		if err != nil {
			return nil, err
		}
		if aws.ToString(event.TypeName) != typeName || !slices.Contains([]string{j.result.StackSetID, j.req.name, j.req.identifier}, aws.ToString(event.Identifier)) {
			continue
		}
		state := statusOf(&event, nil).State
		if state == waiter.Pending {
			return &event, nil
		}
		if (state == waiter.Succeeded || ranAnOperation(&event)) && (last == nil || !aws.ToTime(event.EventTime).Before(aws.ToTime(last.EventTime))) {
			last = &event
		}
	}
	return last, nil
}

// requests lists the account's update requests of the last seven days. AWS has no filter by resource.
func (c *call) requests(ctx context.Context) iter.Seq2[types.ProgressEvent, error] {
	return paging.All(func(token *string) ([]types.ProgressEvent, *string, error) {
		out, err := request.Do(ctx, c.Call, c.api.ListResourceRequests, &sdk.ListResourceRequestsInput{
			MaxResults: aws.Int32(100), NextToken: token,
			ResourceRequestStatusFilter: &types.ResourceRequestStatusFilter{Operations: []types.Operation{types.OperationUpdate}},
		})
		if err != nil {
			return nil, nil, err
		}
		return out.ResourceRequestStatusSummaries, out.NextToken, nil
	})
}

// confirm reads back the changes that AWS is known, or likely, to pass over while it reports success.
func (j *patchJob) confirm(ctx context.Context) error {
	doubtful := j.plan.doubtful()
	if len(doubtful) == 0 {
		return nil
	}
	for deadline := time.Now().Add(confirmTimeout); ; {
		_, now, err := j.read(ctx, j.result.StackSetID)
		if err != nil {
			return fmt.Errorf("%s succeeded, but cannot be confirmed: %w", patchOperation(j.result.RequestToken, j.req.name), err)
		}
		ignored := slices.DeleteFunc(slices.Clone(doubtful), func(property string) bool { return !same(now.Get(property), j.plan.live.Get(property)) })
		if len(ignored) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			j.result.Changes = slices.DeleteFunc(j.result.Changes, func(c awsteady.Change) bool { return slices.Contains(ignored, c.Path) })
			return fmt.Errorf("%s: Cloud Control reported success, but left %s as it was; use stackset.UpdateStackSet",
				patchOperation(j.result.RequestToken, j.req.name), strings.Join(ignored, " and "))
		}
		if err := sleep.For(ctx, confirmTimeout/5); err != nil {
			return err
		}
	}
}

// doubtful returns the changed properties that AWS's handler may ignore. It does not compare
// Capabilities, and sends a removal as an omission, which may keep the old value.
func (p *plan) doubtful() []string {
	alone := !slices.ContainsFunc(p.touched, func(property string) bool { return property != capabilities && p.redefines(property) })
	return slices.DeleteFunc([]string{capabilities, description, autoDeployment}, func(property string) bool {
		removed := same(p.wanted.Get(property), jsondoc.Value{})
		return !p.differs(property) || !removed && (property != capabilities || !alone)
	})
}
