package retry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/awsteady/awsteady/internal/oneline"
)

// ExhaustedError reports a retry that reached its MaxAttempts or its Timeout.
type ExhaustedError struct {
	Attempts int           // calls made, of every class
	Elapsed  time.Duration // since the first began
	Err      error         // the last failure
}

// Error returns one line with the attempts, the time spent and the last failure.
func (e *ExhaustedError) Error() string {
	noun := "attempts"
	if e.Attempts == 1 {
		noun = "attempt"
	}
	return oneline.Escape(fmt.Sprintf("gave up after %d %s in %s: %v",
		e.Attempts, noun, e.Elapsed.Round(time.Millisecond), e.Err))
}

// Unwrap returns the last failure.
func (e *ExhaustedError) Unwrap() error { return e.Err }

// interruptedError reports a retry that its context ended while the last failure could still have passed.
type interruptedError struct{ ended, last error }

func (e *interruptedError) Error() string        { return fmt.Sprintf("%v; last error: %v", e.ended, e.last) }
func (e *interruptedError) Is(target error) bool { return errors.Is(e.ended, target) }
func (e *interruptedError) Unwrap() error        { return e.last }

// interrupted returns the error of a context that has ended, with the last failure, which may be nil.
func interrupted(ctx context.Context, last error) error {
	if last == nil {
		return ctx.Err()
	}
	if errors.Is(last, ctx.Err()) {
		return last
	}
	return &interruptedError{ended: ctx.Err(), last: last}
}

// withContextError adds the context's error, if it has one, to a failure that would have ended the retry anyway.
func withContextError(ctx context.Context, final error) error {
	if ended := ctx.Err(); ended != nil && !errors.Is(final, ended) {
		return fmt.Errorf("%w; last error: %w", ended, final)
	}
	return final
}
