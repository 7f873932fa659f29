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

// checkLastRequest checks that a set which already reads as wanted is also live. AWS stores a new definition when its
// operation starts, and keeps it if the operation fails.
func (c *patchCall) checkLastRequest(ctx context.Context) error {
	if c.write != nil {
		if err := c.checkEnded(ctx, c.write); err != nil {
			return err
		}
	}
	last, err := c.lastRequest(ctx, c.result.StackSetID)
	switch {
	case err != nil && !refusedByAWS(ctx, err):
		return err
	case last != nil && statusOf(last, nil).State == waiter.Failed && !c.desired.ignoreEarlierFailure:
		status := statusOf(last, nil)
		failure := c.failure(last, &waiter.FailedError{
			Operation:     requestOperation(aws.ToString(last.RequestToken), c.desired.name),
			Status:        status.Name,
			FailureReason: c.Redact(status.FailureReason),
		})
		return fmt.Errorf("there is nothing to change, but the last request failed: %w. "+
			"If that is mended, set IgnoreEarlierFailure", failure)
	case err != nil:
		c.warn("there is nothing to change, but an earlier request may be running or have failed: " + err.Error())
	}
	return nil
}

// refusedByAWS reports whether a read got an answer that asking again will not change, such as a denial.
func refusedByAWS(ctx context.Context, err error) bool {
	return ctx.Err() == nil && retry.Code(err) != "" && !errors.As(err, new(*retry.ExhaustedError))
}

// lastRequest returns the last request on the set that had an effect, or nil. While one is running it returns a Busy
// error. If AWS's list cannot be read, it returns the last of the Client's own beside the error.
func (c *patchCall) lastRequest(ctx context.Context, setID string) (*types.ProgressEvent, error) {
	events, err := c.requestsOnSet(ctx, setID)
	var last *types.ProgressEvent
	for _, event := range events {
		status := statusOf(event, nil)
		if status.State == waiter.Pending {
			return nil, busy("%s is %s", requestOperation(aws.ToString(event.RequestToken), c.desired.name), status.Name)
		}
		hadEffect := status.State == waiter.Succeeded || mayHaveRun(event)
		if hadEffect && (last == nil || !aws.ToTime(event.EventTime).Before(aws.ToTime(last.EventTime))) {
			last = event
		}
	}
	return last, err
}

// requestsOnSet returns the set's requests. The list may lag, so those that the Client has seen end come from its log.
func (c *patchCall) requestsOnSet(ctx context.Context, setID string) ([]*types.ProgressEvent, error) {
	var own, listed []*types.ProgressEvent
	for _, write := range c.ownWrites() {
		if sent := write.Value(); sent.event != nil && !sent.endedAt.IsZero() && sent.result.StackSetID == setID {
			own = append(own, sent.event)
		}
	}
	names := []string{setID, c.desired.name, c.desired.identifier}
	for event, err := range c.requests(ctx) {
		if err != nil {
			return own, err
		}
		isOwn := slices.ContainsFunc(own, func(e *types.ProgressEvent) bool {
			return aws.ToString(e.RequestToken) == aws.ToString(event.RequestToken)
		})
		if !isOwn && aws.ToString(event.TypeName) == typeName && slices.Contains(names, aws.ToString(event.Identifier)) {
			listed = append(listed, &event)
		}
	}
	return append(listed, own...), nil
}

// requests lists the account's update requests of the last seven days. AWS has no filter by resource.
func (c *call) requests(ctx context.Context) iter.Seq2[types.ProgressEvent, error] {
	filter := &types.ResourceRequestStatusFilter{Operations: []types.Operation{types.OperationUpdate}}
	return paging.All(func(token *string) ([]types.ProgressEvent, *string, error) {
		out, err := request.Read(ctx, c.Call, c.client.api.ListResourceRequests, &sdk.ListResourceRequestsInput{
			MaxResults: aws.Int32(100), NextToken: token, ResourceRequestStatusFilter: filter,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.ResourceRequestStatusSummaries, out.NextToken, nil
	})
}

// refusals are the codes of a handler that started no operation. After any other, it may have lost sight of one.
var refusals = []types.HandlerErrorCode{
	types.HandlerErrorCodeInvalidRequest,
	types.HandlerErrorCodeNotUpdatable,
	types.HandlerErrorCodeNotFound,
	types.HandlerErrorCodeAlreadyExists,
	types.HandlerErrorCodeResourceConflict,
	types.HandlerErrorCodeServiceLimitExceeded,
	types.HandlerErrorCodeUnauthorizedTaggingOperation,
}

// mayHaveRun reports whether a failed request may have got far enough to leave instances out of date.
func mayHaveRun(event *types.ProgressEvent) bool {
	message := aws.ToString(event.StatusMessage)
	return operationID(message) != "" || !slices.Contains(refusals, event.ErrorCode) && !strings.Contains(message, setWasBusy)
}
