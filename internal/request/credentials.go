package request

import (
	"context"
	"errors"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"

	"github.com/awsteady/awsteady/retry"
)

// The SDK fetches credentials inside each request, often from another AWS service with error codes of its own. The SSO
// portal's ResourceNotFoundException must not pass for a missing permission set, so such errors are told apart here.

// identityStep is the SDK's name for the middleware that fetches credentials.
const identityStep = "GetIdentity"

// credentialsError marks an error that came from the identity step itself.
type credentialsError struct{ error }

func (e *credentialsError) Unwrap() error { return e.error }

// markCredentialsErrors puts a middleware on each side of the identity step, to see whether a request got past it.
func markCredentialsErrors(stack *middleware.Stack) error {
	if _, found := stack.Finalize.Get(identityStep); !found {
		return nil // A test's own middleware has taken the step out.
	}
	passed := false // A stack serves one request.
	before := middleware.FinalizeMiddlewareFunc("awsteady.BeforeIdentity", func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleFinalize(ctx, in)
		if err != nil && !passed {
			err = &credentialsError{err}
		}
		return out, metadata, err
	})
	after := middleware.FinalizeMiddlewareFunc("awsteady.AfterIdentity", func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		passed = true
		return next.HandleFinalize(ctx, in)
	})
	return errors.Join(
		stack.Finalize.Insert(before, identityStep, middleware.Before),
		stack.Finalize.Insert(after, identityStep, middleware.After),
	)
}

// withoutCredentials returns the error of a request that was not sent, since there was nothing to sign it with.
// It keeps the provider's whole message, which often says how to sign in again.
func (c *Call[O]) withoutCredentials(ctx context.Context, operation string, err error) error {
	var cause *credentialsError
	errors.As(err, &cause)
	class := retry.Permanent
	if own := retry.Classify(cause, nil); (own == retry.Throttled || own == retry.Transient) && !isExpired(cause) {
		class = retry.Transient // The provider's throttle is no reason to slow down for this service.
	}
	text := operation + ": not sent, for lack of credentials: " + c.Redact(cause.Error())
	return retry.Mark(Reword(&unsentError{error: cause.error, ended: ctx.Err()}, text), class)
}

// unsentError matches what a provider of credentials returned, but has no error code, and is not a timeout
// unless the caller's own context has ended.
type unsentError struct {
	error
	ended error // the context's error
}

func (e *unsentError) Is(target error) bool {
	if errors.Is(target, context.DeadlineExceeded) || errors.Is(target, context.Canceled) {
		return errors.Is(e.ended, target)
	}
	return errors.Is(e.error, target)
}

func (e *unsentError) As(target any) bool {
	_, coded := target.(*smithy.APIError)
	return !coded && errors.As(e.error, target)
}

// isExpired reports whether AWS turned a request away for its credentials, which the SDK counts as a passing fault.
func isExpired(err error) bool {
	code := retry.Code(err)
	return code == "ExpiredToken" || code == "InvalidToken"
}
