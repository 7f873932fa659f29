package retry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdkretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Class says what an error means for a retry.
type Class int

const (
	// Unclassified is the class of a nil error. As a rule, it defers to the built-in rules.
	Unclassified Class = iota
	// Permanent means that the same request will fail again.
	Permanent
	// Throttled means that AWS refused the request for its rate.
	Throttled
	// Busy means that another operation holds the resource.
	Busy
	// Transient is a fault of the server or the network. A write may have landed.
	Transient
)

// String returns the class's name in lower case.
func (c Class) String() string {
	names := [...]string{"unclassified", "permanent", "throttled", "busy", "transient"}
	if c < 0 || int(c) >= len(names) {
		return "Class(" + strconv.Itoa(int(c)) + ")"
	}
	return names[c]
}

// Rules gives classes by smithy error code.
type Rules map[string]Class

// builtin holds the codes on which the SDK is silent or wrong.
var builtin = Rules{
	"ServiceLimitExceededException": Permanent,
	"ServiceQuotaExceededException": Permanent,

	"ConcurrentModificationException": Busy,
	"ConcurrentOperationException":    Busy,
	"ConflictException":               Busy,
	"OperationInProgressException":    Busy,
	"StaleRequestException":           Busy,

	// The SDK retries these only when they come with a 5xx status.
	"InternalError":                 Transient,
	"InternalErrorException":        Transient,
	"InternalFailure":               Transient,
	"InternalServerError":           Transient,
	"InternalServerException":       Transient,
	"NetworkFailureException":       Transient,
	"ServiceInternalErrorException": Transient,
	"ServiceUnavailable":            Transient,
	"ServiceUnavailableException":   Transient,
}

// quotaServices are the services whose LimitExceededException is known to be a quota, by the SDK's ID for each.
// Other services, such as Kinesis, throttle with that code.
var quotaServices = []string{"SSO Admin", "CloudFormation", "CloudControl", "Cognito Identity Provider"}

// Code returns the smithy error code in err's chain, or "" if it holds no [smithy.APIError].
func Code(err error) string {
	var api smithy.APIError
	if errors.As(err, &api) {
		return api.ErrorCode()
	}
	return ""
}

// isQuota reports whether err is a LimitExceededException that waiting will not cure.
func isQuota(err error) bool {
	var operation *smithy.OperationError
	return Code(err) == "LimitExceededException" &&
		(!errors.As(err, &operation) || slices.Contains(quotaServices, operation.ServiceID))
}

// Classify returns the class of err. The first to have an opinion decides: a
// [Mark], the given rules, the built-in rules, the SDK's own retry checks.
// An error that none of them knows is [Permanent].
func Classify(err error, rules Rules) Class {
	if err == nil {
		return Unclassified
	}
	var marked *markedError
	if errors.As(err, &marked) {
		return marked.class
	}
	if code := Code(err); code != "" {
		if class := rules[code]; class != Unclassified {
			return class
		}
		if class := builtin[code]; class != Unclassified {
			return class
		}
		if isQuota(err) {
			return Permanent
		}
		if _, ok := sdkretry.DefaultThrottleErrorCodes[code]; ok {
			return Throttled
		}
	}
	return classifyTransport(err)
}

func classifyTransport(err error) Class {
	var (
		unsent     *smithyhttp.RequestSendError
		unreadable *smithy.DeserializationError
	)
	status, _ := replyOf(err)
	switch {
	case errors.Is(err, context.Canceled):
		return Permanent
	case errors.Is(err, context.DeadlineExceeded) && !errors.As(err, &unsent) && !errors.As(err, &unreadable):
		// An HTTP client's own timeout is a broken connection; a context's is final.
		return Permanent
	case status == http.StatusTooManyRequests:
		return Throttled
	case errors.As(err, &unreadable) && (status < http.StatusMultipleChoices || errors.Is(err, io.ErrUnexpectedEOF)):
		// The SDK gives up on a body that was cut short.
		return Transient
	case sdkretry.IsErrorRetryables(sdkretry.DefaultRetryables).IsErrorRetryable(err) == aws.TrueTernary:
		return Transient
	}
	return Permanent
}

// replyOf returns the status and the header of the HTTP reply in err's chain, if there is one.
func replyOf(err error) (int, http.Header) {
	var failed *smithyhttp.ResponseError
	if errors.As(err, &failed) && failed.Response != nil && failed.Response.Response != nil {
		return failed.Response.StatusCode, failed.Response.Header
	}
	return 0, nil
}

// Mark returns err with its class fixed, for a caller who knows better than the
// code does: a read may show that a conflict will never pass. The text and the
// chain stay as they are. A nil error, or one marked [Unclassified], is returned unchanged.
func Mark(err error, class Class) error {
	if err == nil || class == Unclassified {
		return err
	}
	return &markedError{error: err, class: class}
}

type markedError struct {
	error
	class Class
}

func (e *markedError) Unwrap() error { return e.error }
