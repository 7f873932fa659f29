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

// gone returns the error for a set that cause shows to be missing.
func (j job) gone(cause error) error {
	j.names.of(j.set.instance).forget(j.set.arn)
	return fmt.Errorf("%w: %w", errSetNotFound, cause)
}

func (j job) justCreated() bool {
	exists, _ := j.exists.Get(j.set.arn)
	return exists
}

func (c *Client) justDeleted(arn string) bool {
	exists, known := c.exists.Get(arn)
	return known && !exists
}

// explain decides a not-found that may be about the set or about something else
// in the request. Other errors pass through.
func (j job) explain(ctx context.Context, err error) error {
	if !isNotFound(err) {
		return err
	}
	_, described := get(ctx, j.urgently(), j.api.DescribePermissionSet, j.describeInput())
	switch {
	case described == nil && !j.justDeleted(j.set.arn):
		return err
	case described != nil && !isNotFound(described):
		return following(described, err)
	case j.justCreated():
		return retry.Mark(err, retry.Busy)
	}
	return j.gone(err)
}

// following returns the error of a read that was to decide an earlier failure. That
// one stays out of the chain, lest its class or code be taken for the verdict.
func following(err, earlier error) error {
	return request.Reword(err, err.Error()+"; it followed "+earlier.Error())
}

// fail returns err as a call gives it, with the set named once, by its short ID.
func (j job) fail(err error) error {
	if err == nil {
		return nil
	}
	if _, own := err.(*awsteady.InvalidInputError); own { //nolint:errorlint // Only a bare one needs no context.
		return j.call.Fail(err)
	}
	text := err.Error()
	if verb, rest, _ := strings.Cut(text, " "); j.set.arn != "" && strings.HasPrefix(rest, j.set.arn) {
		text = verb + " " + j.set.short() + strings.TrimPrefix(rest, j.set.arn)
	} else if j.set != (setID{}) {
		text = j.set.short() + ": " + text
	}
	return j.call.Fail(request.Reword(err, text))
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
