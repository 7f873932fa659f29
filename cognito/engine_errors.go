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

const (
	codeNotFound = "ResourceNotFoundException"
	codeInvalid  = "InvalidParameterException"
)

var (
	errDeletedMeanwhile = fmt.Errorf("%w: it has been deleted meanwhile", awsteady.ErrNotFound)
	// errNotInPool is how a read hook says that its resource is missing, where AWS has no error for that.
	errNotInPool = errors.New("the pool has no such resource")
)

// explain decides what a refused write means, and adds what the caller can do about it.
func (l *loop[S, I]) explain(ctx context.Context, p *plan[S, I], err error) error {
	if l.kind.explain != nil {
		err = l.kind.explain(ctx, l.call, p, err)
	}
	switch code := retry.Code(err); {
	case code == "" || isDenied(err) || errors.Is(err, awsteady.ErrAlreadyExists):
		return err
	case retry.Classify(err, l.Options.Retry.Rules) != retry.Permanent || errors.As(err, new(*retry.ExhaustedError)):
		return err
	case messageHas(err, "Only one request to update") && l.Options.Retry.Rules[code] == retry.Unclassified:
		// The code of this conflict is not known for pools.
		return retry.Mark(err, retry.Busy)
	case p.action == creates && code == l.kind.existsCode:
		l.taken = &takenName{refusal: err, at: time.Now()}
		return retry.Mark(err, retry.Busy)
	case p.action == deletes && code == codeNotFound:
		return l.grace.allow(l.call, err) // It is gone already, as a read will soon show.
	case p.action == updates && code == codeNotFound:
		// AWS has the same code for something missing that the write refers to.
		if _, readErr := request.Retry(ctx, l.Call, "get "+l.kind.noun, l.read); isMissing(readErr) {
			if l.desired.create {
				return l.grace.allow(l.call, err)
			}
			return readErr
		}
	}
	if len(p.carried) == 0 {
		return err
	}
	return fmt.Errorf("%w; the write carried %s, which this SDK version does not know: if that is the cause, "+
		"upgrade the SDK, or set DropUnknownMembers and let AWS reset it", err, strings.Join(pathsOf(p.carried), ", "))
}

// takenName is a create that AWS refused, perhaps because another process has just made the resource.
// The call then reads until the resource shows, and goes on as an update.
type takenName struct {
	refusal error
	at      time.Time
}

// stillMissing returns what a read that finds nothing means after the refusal. With no refusal, it is no error.
func (t *takenName) stillMissing(maxReadLag time.Duration) error {
	switch {
	case t == nil:
		return nil
	case time.Since(t.at) < maxReadLag:
		return retry.Mark(t.refusal, retry.Busy)
	case retry.Code(t.refusal) == codeInvalid && !messageHas(t.refusal, "already exists"):
		return t.refusal // That code has other causes too.
	}
	return fmt.Errorf("%w, though no read shows it in this pool: %w", awsteady.ErrAlreadyExists, t.refusal)
}

// lagGrace lets a refusal pass for as long as a lagging read can be its cause. The zero value is ready to use.
type lagGrace struct{ since time.Time }

func (g *lagGrace) allow(c *call, err error) error {
	if g.since.IsZero() {
		g.since = time.Now()
	}
	if time.Since(g.since) < c.maxReadLag {
		return retry.Mark(err, retry.Busy)
	}
	return err
}

// partWayError is the failure of a write of several requests, after the first has landed.
type partWayError struct{ error }

func (e *partWayError) Unwrap() error { return e.error }

// callbackError wraps the error of the caller's own function. It matches all that its cause does but
// [awsteady.ErrNotFound], since what the function missed is not the call's resource.
type callbackError struct {
	name string
	err  error
}

func (e *callbackError) Error() string      { return e.name + ": " + e.err.Error() }
func (e *callbackError) As(target any) bool { return errors.As(e.err, target) }
func (e *callbackError) Is(target error) bool {
	return target != awsteady.ErrNotFound && errors.Is(e.err, target)
}

func isDenied(err error) bool {
	code := retry.Code(err)
	return code == "AccessDeniedException" || code == "AccessDenied" || code == "NotAuthorizedException"
}

func messageHas(err error, text string) bool {
	var refusal smithy.APIError
	return errors.As(err, &refusal) && strings.Contains(refusal.ErrorMessage(), text)
}

// inParts sends a write that takes several requests.
func inParts[Part any](parts []Part, send func(Part) error) error {
	for i, part := range parts {
		if err := send(part); err != nil && i > 0 {
			return &partWayError{err}
		} else if err != nil {
			return err
		}
	}
	return nil
}
