package awsteady

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// Errors to test for with [errors.Is].
var (
	// ErrNotFound means that the call's own resource is confirmed missing, so a
	// provider may drop it from its state. It never matches a missing policy,
	// boundary or KMS key, nor a read that failed.
	ErrNotFound = errors.New("not found")
	// ErrAlreadyExists means that a create found another resource under its name.
	ErrAlreadyExists = errors.New("already exists")
	// ErrInUse means that a delete found something that depends on the resource.
	ErrInUse = errors.New("in use")
	// ErrPlanChanged means that a call stopped before a change that had not been approved.
	ErrPlanChanged = errors.New("the plan has changed")
)

// InvalidInputError reports input that is ambiguous or sure to fail. Nothing was written.
type InvalidInputError struct {
	Field  string // as the input struct names it, such as "Targets[2]"
	Reason string // what is wrong, with the value unless it may be secret
	Err    error  // the cause, if there is one
}

// Error returns one line with the field and the reason, or the cause if there is no reason.
func (e *InvalidInputError) Error() string {
	text := "invalid " + cmp.Or(e.Field, "input")
	switch {
	case e.Reason != "":
		text += ": " + e.Reason
	case e.Err != nil:
		text += ": " + e.Err.Error()
	}
	return oneline.Escape(text)
}

// Unwrap returns the cause.
func (e *InvalidInputError) Unwrap() error { return e.Err }

// Pending reports whether err means that a call has neither finished nor failed, so that it should be run again:
// a wait, a retry or a deadline ran out. Of a batch, or of joined errors, that must be true of every failure.
// It is false for nil, and for a context that was cancelled.
func Pending(err error) bool {
	switch node := err.(type) { //nolint:errorlint // This walks the chain itself, since every branch must agree.
	case nil:
		return false
	case *waiter.TimeoutError, *retry.ExhaustedError:
		return !errors.Is(err, context.Canceled)
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(node.Unwrap(), func(err error) bool { return !Pending(err) })
	case interface{ Is(error) bool }:
		return node.Is(context.DeadlineExceeded) || Pending(errors.Unwrap(err))
	}
	return err == context.DeadlineExceeded || Pending(errors.Unwrap(err)) //nolint:errorlint // As above.
}
