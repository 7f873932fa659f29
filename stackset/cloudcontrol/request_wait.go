package cloudcontrol

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// longestRetryAfter keeps a wrong clock from stalling a wait.
const longestRetryAfter = time.Hour

var tokenPattern = regexp.MustCompile(`^[-A-Za-z0-9+/=]{1,128}$`)

// WaitForRequestInput is the input of [Client.WaitForRequest].
type WaitForRequestInput struct {
	// RequestToken is from a [Result], or is the Operation.ID of a [*waiter.TimeoutError].
	// AWS forgets a request after seven days.
	RequestToken string
}

// WaitForRequest resumes the wait for a request. A failed or cancelled one gives a
// [*RequestError]. The result lists no change, and nothing is read back.
func (c *Client) WaitForRequest(ctx context.Context, in *WaitForRequestInput, optFns ...func(*Options)) (*Result, error) {
	return request.Run(ctx, c.frame(), "WaitForRequest", in, optFns, (*call).waitForRequest)
}

func (c *call) waitForRequest(ctx context.Context, in *WaitForRequestInput) (*Result, error) {
	token := ident.Trim(in.RequestToken)
	if !tokenPattern.MatchString(token) {
		return nil, ident.Invalid("RequestToken", in.RequestToken, "is not a Cloud Control request token")
	}
	c.Call = c.For(token)
	event, err := c.wait(ctx, token, "", nil)
	result := &Result{RequestToken: token}
	if event != nil {
		result.StackSetID = aws.ToString(event.Identifier)
	}
	if err == nil || errors.As(err, new(*RequestError)) {
		c.concludeRequest(result, event)
	}
	return result, err
}

// concludeRequest closes the log's entry for a request whose outcome the caller has now been told.
// The same patch after that is a new call, and no rerun.
func (c *call) concludeRequest(result *Result, event *types.ProgressEvent) {
	name, _, _ := strings.Cut(result.StackSetID, ":")
	for _, write := range c.client.writes.Of(name) {
		if known := write.Value().event; known != nil && aws.ToString(known.RequestToken) == result.RequestToken {
			logEnd(write, event)
			write.End()
		}
	}
}

func requestOperation(token, set string) waiter.Operation {
	return waiter.Operation{Name: "patch", ID: token, Resource: set}
}

type poll = request.Poll[*types.ProgressEvent]

// poll reads a request's status once.
func (c *call) poll(ctx context.Context, token string) (poll, error) {
	in := &sdk.GetResourceRequestStatusInput{RequestToken: &token}
	out, err := request.ReadOnce(ctx, c.Call, c.client.api.GetResourceRequestStatus, in)
	if err != nil {
		return poll{}, err
	}
	if out.ProgressEvent == nil {
		return poll{}, retry.Mark(errors.New("GetResourceRequestStatus: the reply has no status"), retry.Transient)
	}
	event := *out.ProgressEvent
	event.RequestToken = &token // The log finds the request by it, and AWS's model does not promise it.
	return poll{Value: &event, Status: statusOf(&event, out.HooksProgressEvent)}, nil
}

// wait polls a request to its end. accepted, if it is not nil, is AWS's last word on it, which may spare the first poll.
func (c *call) wait(ctx context.Context, token, set string, accepted *types.ProgressEvent) (*types.ProgressEvent, error) {
	event, err := request.Wait(ctx, c.Call, requestOperation(token, set), func(ctx context.Context) (poll, error) {
		if first := accepted; first != nil {
			accepted = nil
			if status := statusOf(first, nil); status.State != waiter.Pending || status.RetryAfter > 0 {
				return poll{Value: first, Status: status}, nil
			}
		}
		return c.poll(ctx, token)
	})
	var failed *waiter.FailedError
	if errors.As(err, &failed) {
		failed.Operation.Resource = cmp.Or(set, aws.ToString(event.Identifier))
		return event, c.failure(event, failed)
	}
	return event, err
}

func statusOf(event *types.ProgressEvent, hooks []types.HookProgressEvent) waiter.Status {
	status := waiter.Status{Name: string(event.OperationStatus)}
	switch event.OperationStatus {
	case types.OperationStatusSuccess:
		status.State = waiter.Succeeded
	case types.OperationStatusFailed:
		status.State, status.FailureReason = waiter.Failed, reasonOf(event, hooks)
	case types.OperationStatusCancelComplete:
		status.State, status.FailureReason = waiter.Failed, cmp.Or(reasonOf(event, hooks), "the request was cancelled")
	default:
		if event.RetryAfter != nil {
			status.RetryAfter = min(time.Until(*event.RetryAfter), longestRetryAfter)
		}
	}
	return status
}

func reasonOf(event *types.ProgressEvent, hooks []types.HookProgressEvent) string {
	reason := string(event.ErrorCode)
	if message := aws.ToString(event.StatusMessage); message != "" {
		reason = strings.TrimPrefix(reason+": "+message, ": ")
	}
	for _, hook := range hooks {
		if strings.HasSuffix(aws.ToString(hook.HookStatus), "FAILED") {
			reason += "; hook " + aws.ToString(hook.HookTypeName) + ": " + aws.ToString(hook.HookStatusMessage)
		}
	}
	return strings.TrimPrefix(reason, "; ")
}
