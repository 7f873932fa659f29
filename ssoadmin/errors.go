package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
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

var (
	errSetNotFound = fmt.Errorf("permission set %w", awsteady.ErrNotFound)
	// errRegionUnchecked is errSetNotFound for a caller who may not check that the region is the instance's.
	errRegionUnchecked = fmt.Errorf("%w in this region (allow sso:ListPermissionSets to rule out a wrong region)",
		errSetNotFound)
)

// kmsReason returns the cause that AWS gives for an error that is about the instance's customer managed key.
func kmsReason(err error) string {
	var (
		denied    *types.AccessDeniedException
		missing   *types.ResourceNotFoundException
		throttled *types.ThrottlingException
		invalid   *types.ValidationException
	)
	switch {
	case errors.As(err, &denied):
		return string(denied.Reason)
	case errors.As(err, &missing):
		return string(missing.Reason)
	case errors.As(err, &throttled):
		return string(throttled.Reason)
	case errors.As(err, &invalid):
		return string(invalid.Reason)
	}
	return ""
}

// isNotFound reports whether AWS missed something other than a KMS key.
func isNotFound(err error) bool {
	return err != nil && retry.Code(err) == codeNotFound && kmsReason(err) == ""
}

// isDenied reports whether the caller lacks a right to something other than a KMS key.
func isDenied(err error) bool {
	return err != nil && retry.Code(err) == codeDenied && kmsReason(err) == ""
}

// setNotFound returns the error for a set that AWS does not find. Only an instance's primary region serves its sets,
// and another region may answer with the same code, so the set is missing only if this region serves the instance.
func (c call) setNotFound(ctx context.Context, cause error) error {
	missing := errSetNotFound
	if _, served := c.served.Load(c.set.instance); !served {
		in := &sdk.ListPermissionSetsInput{InstanceArn: &c.set.instance, MaxResults: aws.Int32(1)}
		switch _, err := get(ctx, c.withHighPriority(), c.api.ListPermissionSets, in); {
		case isNotFound(err):
			const format = "The region %s does not find the instance %s either; " +
				"check that it is the instance's primary region"
			return withSentence(cause, fmt.Sprintf(format, c.api.Options().Region, c.set.instance))
		case isDenied(err):
			missing = errRegionUnchecked
		case err != nil:
			return afterFailure(err, cause)
		default:
			c.served.Store(c.set.instance, true)
		}
	}
	c.names().forget(c.set.arn)
	return fmt.Errorf("%w: %w", missing, cause)
}

// resolveNotFound finds out whether a not-found is about the set. AWS gives the same code for a missing policy or
// assignment, so it describes the set. Other errors pass through.
func (c call) resolveNotFound(ctx context.Context, err error) error {
	if !isNotFound(err) {
		return err
	}
	_, described := get(ctx, c.withHighPriority(), c.api.DescribePermissionSet, c.describeInput())
	own := c.ownExistence()
	switch {
	case described == nil && !own.deleted:
		return err
	case described != nil && !isNotFound(described):
		return afterFailure(described, err)
	case own.created:
		return retry.Mark(err, retry.Busy)
	}
	return c.setNotFound(ctx, err)
}

// afterFailure returns the error of a read that was meant to explain an earlier failure. The earlier error is only
// quoted, so that a caller does not act on a code whose meaning is still open.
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
	if reason := kmsReason(err); !strings.Contains(text, reason) {
		text += " (reason " + reason + ")"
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

// joinFew lists items for an error, which names only the first few.
func joinFew(items []string) string {
	const shown = 10
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
