package awsteady

import (
	"cmp"
	"errors"

	"github.com/awsteady/awsteady/internal/oneline"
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
