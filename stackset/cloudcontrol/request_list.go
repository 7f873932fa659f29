package cloudcontrol

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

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
func (c *patchCall) settled(ctx context.Context) error {
	last, err := c.lastRequest(ctx)
	var exhausted *retry.ExhaustedError
	switch {
	case ctx.Err() == nil && retry.Code(err) != "" && !errors.As(err, &exhausted):
		c.result.Warnings = append(c.result.Warnings, c.Redact("there is nothing to change, but an earlier request may be running or have failed: "+err.Error()))
		return nil
	case err != nil, last == nil:
		return err
	}
	op := requestOperation(aws.ToString(last.RequestToken), c.desired.name)
	switch status := statusOf(last, nil); {
	case status.State == waiter.Pending:
		return retry.Mark(fmt.Errorf("the set is busy: %s is %s", op, status.Name), retry.Busy)
	case status.State == waiter.Failed && mayHaveRun(last) && !c.desired.ignoreEarlierFailure:
		failure := c.failure(last, &waiter.FailedError{Operation: op, Status: status.Name, FailureReason: c.Redact(status.FailureReason)})
		return fmt.Errorf("there is nothing to change, but the last request failed: %w. If that is mended, set IgnoreEarlierFailure", failure)
	}
	return nil
}

// refusals are the codes of a handler that started no operation. After any other, it may have lost sight of one.
var refusals = []types.HandlerErrorCode{
	types.HandlerErrorCodeInvalidRequest, types.HandlerErrorCodeNotUpdatable, types.HandlerErrorCodeNotFound, types.HandlerErrorCodeAlreadyExists,
	types.HandlerErrorCodeResourceConflict, types.HandlerErrorCodeServiceLimitExceeded, types.HandlerErrorCodeUnauthorizedTaggingOperation,
}

// mayHaveRun reports whether a failed request may have got far enough to leave instances out of date.
func mayHaveRun(event *types.ProgressEvent) bool {
	message := aws.ToString(event.StatusMessage)
	return operationID(message) != "" || !slices.Contains(refusals, event.ErrorCode) && !strings.Contains(message, setWasBusy)
}

// rejoin finds the request that has this call's client token, after AWS refused the token for a
// patch that was repaired otherwise since. AWS does not list tokens, so it takes the set's only
// request, or no request if all succeeded. Otherwise the conflict stands.
func (c *patchCall) rejoin(ctx context.Context, conflict error) (*types.ProgressEvent, error) {
	events, err := c.requestsOnSet(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w; %w", conflict, err)
	}
	states := map[waiter.State]bool{}
	for _, event := range events {
		states[statusOf(&event, nil).State] = true
	}
	switch {
	case len(events) == 1:
		return &events[0], nil
	case states[waiter.Pending]:
		return nil, retry.Mark(conflict, retry.Busy)
	case len(events) == 0 || states[waiter.Failed]:
		return nil, conflict
	}
	return nil, nil
}

// lastRequest returns a request that is running on the set or else the last that had an effect, or nil.
func (c *patchCall) lastRequest(ctx context.Context) (*types.ProgressEvent, error) {
	events, err := c.requestsOnSet(ctx)
	if err != nil {
		return nil, err
	}
	var last *types.ProgressEvent
	for _, event := range events {
		state := statusOf(&event, nil).State
		if state == waiter.Pending {
			return &event, nil
		}
		hadEffect := state == waiter.Succeeded || mayHaveRun(&event)
		newest := last == nil || !aws.ToTime(event.EventTime).Before(aws.ToTime(last.EventTime))
		if hadEffect && newest {
			last = &event
		}
	}
	return last, nil
}

func (c *patchCall) requestsOnSet(ctx context.Context) ([]types.ProgressEvent, error) {
	var events []types.ProgressEvent
	names := []string{c.result.StackSetID, c.desired.name, c.desired.identifier}
	for event, err := range c.requests(ctx) {
		if err != nil {
			return nil, err
		}
		if aws.ToString(event.TypeName) == typeName && slices.Contains(names, aws.ToString(event.Identifier)) {
			events = append(events, event)
		}
	}
	return events, nil
}

// requests lists the account's update requests of the last seven days. AWS has no filter by resource.
func (c *call) requests(ctx context.Context) iter.Seq2[types.ProgressEvent, error] {
	return paging.All(func(token *string) ([]types.ProgressEvent, *string, error) {
		out, err := request.Read(ctx, c.Call, c.client.api.ListResourceRequests, &sdk.ListResourceRequestsInput{
			MaxResults: aws.Int32(100), NextToken: token,
			ResourceRequestStatusFilter: &types.ResourceRequestStatusFilter{Operations: []types.Operation{types.OperationUpdate}},
		})
		if err != nil {
			return nil, nil, err
		}
		return out.ResourceRequestStatusSummaries, out.NextToken, nil
	})
}
