package cloudcontrol

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

const (
	codeValidation      = "ValidationException"
	codeRequestNotFound = "RequestTokenNotFoundException"
	codeTokenConflict   = "ClientTokenConflictException"
	// setWasBusy is in the status message of a handler that met another operation.
	setWasBusy = "Status Code: 409"
)

// RequestError reports a Cloud Control request that failed or was cancelled. Nothing is
// rolled back: the set may keep its new definition, with instances out of date.
type RequestError struct {
	RequestToken  string
	ErrorCode     types.HandlerErrorCode
	StatusMessage string
	// OperationID is the stack set operation that failed, if AWS names one. Give it to
	// stackset's WaitForOperation to learn each account and region.
	OperationID string
	// Err is the [*waiter.FailedError].
	Err error
}

// Error returns one line with the request, AWS's code and message, and what to do next.
func (e *RequestError) Error() string {
	text := fmt.Sprint(e.Err)
	if advice := e.advice(); advice != "" {
		text = strings.TrimSuffix(text, ".") + ". " + advice
	}
	return text
}

// Unwrap returns Err.
func (e *RequestError) Unwrap() error { return e.Err }

func (e *RequestError) advice() string {
	switch {
	case e.OperationID != "":
		return "The set may keep its new definition; stackset.WaitForOperation with operation " + e.OperationID +
			" gives each account and region, and stackset.UpdateStackSet tries them again"
	case e.ErrorCode == types.HandlerErrorCodeNotFound:
		return "A delegated administrator must set CallAs"
	}
	return hint(e.StatusMessage)
}

func (c *call) failure(event *types.ProgressEvent, failed *waiter.FailedError) *RequestError {
	message := aws.ToString(event.StatusMessage)
	return &RequestError{
		RequestToken: failed.Operation.ID, ErrorCode: event.ErrorCode,
		StatusMessage: c.Redact(message), OperationID: operationID(message), Err: failed,
	}
}

var operationPattern = regexp.MustCompile(`Stack set operation \[([a-zA-Z0-9][-a-zA-Z0-9]{0,127})\]`)

// operationID finds the stack set operation in a status message, the only place that has it.
func operationID(message string) string {
	if match := operationPattern.FindStringSubmatch(message); match != nil {
		return match[1]
	}
	return ""
}

// hint says what to do about a reason that users have reported, or returns "".
func hint(message string) string {
	switch {
	case strings.Contains(message, setWasBusy):
		return "Another operation held the set; run the patch again when it has ended, " +
			"with a new IdempotencyToken if you gave one"
	case strings.Contains(message, "cloudformation:DeleteStackInstances"):
		return "No patch needs to delete instances, so do not grant that action; use stackset.UpdateStackSet for this set"
	case strings.Contains(message, "not a delegated administrator"):
		return "The management account must leave CallAs out; " +
			"a delegated administrator needs organizations:ListDelegatedAdministrators"
	case strings.Contains(message, "must be the management account or delegated admin"):
		return "A delegated administrator must set CallAs"
	}
	return ""
}

func withHint(err error) error {
	advice := hint(err.Error())
	if retry.Code(err) == codeTokenConflict {
		advice = "AWS already has a request under this token, and it may be running or have failed"
	}
	if advice == "" {
		return err
	}
	return fmt.Errorf("%w. %s", err, advice)
}
