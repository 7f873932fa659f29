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

// withContextError adds the context's error, if it has one, to last, which may be nil.
func withContextError(ctx context.Context, last error) error {
	ended := ctx.Err()
	switch {
	case ended == nil || errors.Is(last, ended):
		return last
	case last == nil:
		return ended
	}
	return fmt.Errorf("%w; last error: %w", ended, last)
}
