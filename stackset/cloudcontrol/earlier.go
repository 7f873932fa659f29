package cloudcontrol

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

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
		hadEffect := state == waiter.Succeeded || ranAnOperation(&event)
		newest := last == nil || !aws.ToTime(event.EventTime).Before(aws.ToTime(last.EventTime))
		if hadEffect && newest {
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
