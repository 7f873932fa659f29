package cognito

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/smithy-go"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// iamRefusals counts the writes that AWS refused over the SMS role.
type iamRefusals struct {
	count int
	since time.Time
}

// explain decides what a refused write means, and adds what the caller can do about it.
func (u *update[S, I]) explain(ctx context.Context, p *plan[S, I], err error) error {
	switch code := retry.Code(err); {
	case code == codeSMSRoleTrust || code == codeSMSRoleAccess:
		return u.boundIAM(err)
	case code == "" || retry.Classify(err, u.Options.Retry.Rules) != retry.Permanent:
		return err
	case messageHas(err, "Only one request to update") && u.Options.Retry.Rules[code] == retry.Unclassified:
		// The code of this conflict is not known for pools.
		return retry.Mark(err, retry.Busy)
	case code == codeNotFound:
		// AWS has the same code for something missing that the write refers to.
		if _, readErr := request.Retry(ctx, u.Call, "get "+u.kind.noun, u.read); errors.Is(readErr, awsteady.ErrNotFound) {
			return readErr
		}
	case code == "ScopeDoesNotExistException":
		err = fmt.Errorf("%w; a deleted scope stays on its clients until an edit removes it from AllowedOAuthScopes", err)
	case code == "AccessDeniedException" || code == "NotAuthorizedException":
		return err
	}
	if len(p.carried) == 0 {
		return err
	}
	return fmt.Errorf("%w; the write carried %s, which this SDK version does not know: if that is the cause, upgrade the SDK, or set DropUnknownMembers and let AWS reset it",
		err, strings.Join(pathsOf(p.carried), ", "))
}

// boundIAM ends the retries on a role once it can no longer be merely new.
func (u *update[S, I]) boundIAM(err error) error {
	if u.iam.count++; u.iam.count == 1 {
		u.iam.since = time.Now()
	}
	elapsed := time.Since(u.iam.since)
	if elapsed < u.iamTimeout {
		return err
	}
	return &retry.ExhaustedError{Attempts: u.iam.count, Elapsed: elapsed, Err: fmt.Errorf("%w; AWS checks the SMS role on every write, whatever was edited", err)}
}

func messageHas(err error, text string) bool {
	var refusal smithy.APIError
	return errors.As(err, &refusal) && strings.Contains(refusal.ErrorMessage(), text)
}
