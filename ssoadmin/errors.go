package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

const (
	codeDenied    = "AccessDeniedException"
	codeNotFound  = "ResourceNotFoundException"
	codeOverQuota = "ServiceQuotaExceededException"
)

var errSetNotFound = fmt.Errorf("permission set %w", awsteady.ErrNotFound)

// isNotFound reports whether AWS missed something other than a KMS key.
func isNotFound(err error) bool {
	if err == nil {
		return false
	}
	var typed *types.ResourceNotFoundException
	return retry.Code(err) == codeNotFound && (!errors.As(err, &typed) || typed.Reason == "")
}

// setNotFound returns the error for a set that cause shows to be missing.
func (c call) setNotFound(cause error) error {
	c.names.of(c.set.instance).forget(c.set.arn)
	return fmt.Errorf("%w: %w", errSetNotFound, cause)
}

func (c call) justCreated() bool {
	exists, _ := c.exists.Get(c.set.arn)
	return exists
}

func (c *Client) justDeleted(arn string) bool {
	exists, known := c.exists.Get(arn)
	return known && !exists
}

// resolveNotFound decides a not-found that may be about the set or about something else
// in the request. Other errors pass through.
func (c call) resolveNotFound(ctx context.Context, err error) error {
	if !isNotFound(err) {
		return err
	}
	_, described := get(ctx, c.withHighPriority(), c.api.DescribePermissionSet, c.describeInput())
	switch {
	case described == nil && !c.justDeleted(c.set.arn):
		return err
	case described != nil && !isNotFound(described):
		return afterFailure(described, err)
	case c.justCreated():
		return retry.Mark(err, retry.Busy)
	}
	return c.setNotFound(err)
}

// afterFailure returns the error of a read that was to decide an earlier failure. That
// one stays out of the chain, lest its class or code be taken for the verdict.
func afterFailure(err, earlier error) error {
	return request.Reword(err, err.Error()+"; it followed "+earlier.Error())
}

// fail returns err as a call gives it, with the set named once, by its short ID.
func (c call) fail(err error) error {
	if err == nil {
		return nil
	}
	if _, own := err.(*awsteady.InvalidInputError); own { //nolint:errorlint // Only a bare one needs no context.
		return c.Fail(err)
	}
	text := err.Error()
	if verb, rest, _ := strings.Cut(text, " "); c.set.arn != "" && strings.HasPrefix(rest, c.set.arn) {
		text = verb + " " + c.set.short() + strings.TrimPrefix(rest, c.set.arn)
	} else if c.set != (setID{}) {
		text = c.set.short() + ": " + text
	}
	return c.Fail(request.Reword(err, text))
}

// withSentence adds a sentence to the text of err, if there is one to add.
func withSentence(err error, sentence string) error {
	if sentence == "" {
		return err
	}
	return request.Reword(err, strings.TrimSuffix(err.Error(), ".")+". "+sentence)
}

func isDenied(err error) bool { return retry.Code(err) == codeDenied }

// inAccount completes the error of an operation in one account, which where describes.
func inAccount(err error, account, where string) error {
	if err == nil {
		return nil
	}
	err = request.Reword(err, strings.TrimSuffix(err.Error(), ".")+" ("+where+")")
	failed := failureOf(err)
	if failed == nil {
		return err
	}
	failed.Failures = []waiter.Failure{{Account: account, Status: failed.Status, Reason: failed.FailureReason}}
	return withSentence(err, recognize(failed.FailureReason).hint)
}
