package cognito

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	code := retry.Code(err)
	switch {
	case code == "" || isDenied(err) || errors.Is(err, awsteady.ErrAlreadyExists):
		return err
	case retry.Classify(err, l.Options.Retry.Rules) != retry.Permanent || errors.As(err, new(*retry.ExhaustedError)):
		return err
	case messageHas(err, "Only one request to update") && l.Options.Retry.Rules[code] == retry.Unclassified:
		// The code of this conflict is not known for pools.
		return retry.Mark(err, retry.Busy)
	case p.action == updates && code == codeNotFound && !l.desired.create:
		// AWS has the same code for something missing that the write refers to.
		if _, readErr := request.Retry(ctx, l.Call, "get "+l.kind.noun, l.read); isMissing(readErr) {
			return readErr
		}
	}
	if len(p.carried) > 0 {
		err = fmt.Errorf("%w; the write carried %s, which this SDK version does not know: if that is the cause, "+
			"upgrade the SDK, or set DropUnknownMembers and let AWS reset it", err,
			strings.Join(pathsOf(p.carried), ", "))
	}
	if l.mayBeOvertaken(p, err) {
		l.refused = &refusal{err: err, at: time.Now(), changes: l.changesOf(p)}
		return retry.Mark(err, retry.Busy)
	}
	return err
}

// mayBeOvertaken reports whether AWS may have refused a write because the resource has come, gone or moved since the
// read.
func (l *loop[S, I]) mayBeOvertaken(p *plan[S, I], err error) bool {
	if retry.Code(err) == codeNotFound {
		return p.action == deletes || p.action == updates && l.desired.create
	}
	return l.kind.overtaken != nil && l.kind.overtaken(p, err)
}

// refusal is a write that AWS refused, perhaps because another process has just changed the resource. The same write is
// not sent again. The call reads until that change shows and gives it another plan, or until MaxReadLag has passed.
type refusal struct {
	err     error
	at      time.Time
	changes []awsteady.Change
}

// refusedBefore returns an error if AWS has refused this very plan.
func (l *loop[S, I]) refusedBefore(p *plan[S, I]) error {
	switch refused := l.refused; {
	case refused == nil || !slices.Equal(refused.changes, l.changesOf(p)):
		return nil
	case time.Since(refused.at) < l.maxReadLag:
		return retry.Mark(refused.err, retry.Busy)
	case p.action == creates && (retry.Code(refused.err) != codeInvalid || messageHas(refused.err, "already exists")):
		return fmt.Errorf("%w, though no read shows it in this pool: %w", awsteady.ErrAlreadyExists, refused.err)
	}
	return l.refused.err
}

// onCode returns an overtaken hook for a kind whose creates AWS refuses with a code if the name is taken.
func onCode[S, I any](code string) func(*plan[S, I], error) bool {
	return func(p *plan[S, I], err error) bool { return p.action == creates && retry.Code(err) == code }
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
