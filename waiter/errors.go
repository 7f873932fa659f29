package waiter

import (
	"cmp"
	"fmt"
	"time"

	"github.com/awsteady/awsteady/internal/oneline"
)

// FailedError reports an operation that ended and did not do its job.
type FailedError struct {
	Operation     Operation
	Status        string    // the final status, in the service's word
	FailureReason string    // the service's reason, whole
	Failures      []Failure // every one, however few the text shows
}

// Error returns one line of bounded length: the operation, its reason, and its
// failures grouped by reason, with causes before the cancellations that followed.
func (e *FailedError) Error() string {
	const maxReason = 2048 // the longest message that Cloud Control gives
	text := e.Operation.String() + ": " + oneline.Escape(cmp.Or(e.Status, "failed"))
	if e.FailureReason != "" {
		text += ": " + oneline.Clip(e.FailureReason, maxReason)
	}
	switch {
	case len(e.Failures) > 0:
		text += "; " + summarize(e.Failures)
	case e.FailureReason == "":
		text += ": AWS gave no reason"
	}
	return text
}

// TimeoutError reports a wait cut short by its timeout or its context. The
// operation may still be running: resume the wait with Operation.ID.
type TimeoutError struct {
	Operation  Operation
	LastStatus string // "" if no poll was answered
	Elapsed    time.Duration
	Err        error // the context's error, and the last poll's if that failed
}

// Error returns one line with the operation, its ID and its last status.
func (e *TimeoutError) Error() string {
	text := fmt.Sprintf("%s: stopped waiting after %s with status %s; it may still be running",
		e.Operation, e.Elapsed.Round(time.Millisecond), cmp.Or(e.LastStatus, "unknown"))
	if e.Err != nil {
		text += ": " + e.Err.Error()
	}
	return oneline.Escape(text)
}

// Unwrap returns the cause.
func (e *TimeoutError) Unwrap() error { return e.Err }
