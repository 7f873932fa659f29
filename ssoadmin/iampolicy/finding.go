package iampolicy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/oneline"
)

// Finding is one thing that is wrong, or doubtful, in a policy.
type Finding struct {
	Path    string // such as "Statement[2].Resource[0]", counting from 0; empty for the whole document
	Message string
}

// String returns the path and the message, on one line.
func (f Finding) String() string {
	if f.Path == "" {
		return f.Message
	}
	return f.Path + ": " + f.Message
}

// Error reports a policy that AWS is sure to refuse.
type Error struct {
	// Findings holds each error, statement by statement. After 1,000, a last one says that there are more.
	Findings []Finding
}

// Error returns one line with the first few findings, and counts the rest.
func (e *Error) Error() string {
	const mostShown, enoughBytes = 5, 1000
	var text strings.Builder
	for i, f := range e.Findings {
		if i > 0 {
			text.WriteString(". ")
		}
		if i == mostShown || text.Len() > enoughBytes {
			fmt.Fprintf(&text, "And %d more", len(e.Findings)-i)
			break
		}
		text.WriteString(oneline.Clip(f.String(), enoughBytes))
	}
	return text.String()
}

// Unwrap returns the same findings as an [*awsteady.InvalidInputError].
func (e *Error) Unwrap() error {
	return &awsteady.InvalidInputError{Field: "Policy", Reason: e.Error()}
}

// unreadable is the error for text that is not JSON, where there is only one finding to give.
func unreadable(cause error) *Error {
	finding := Finding{Message: cause.Error()}
	var fault *jsondoc.Error
	if errors.As(cause, &fault) {
		finding.Path = fault.Path
		finding.Message = fmt.Sprintf("line %d, column %d: %s", fault.Line, fault.Column, fault.Reason)
	}
	return &Error{Findings: []Finding{finding}}
}

const maxFindings = 1000

// findings is a list that stops growing, so that a hostile document costs little.
type findings []Finding

func (list *findings) addf(path, format string, args ...any) {
	switch {
	case len(*list) < maxFindings:
		*list = append(*list, Finding{Path: path, Message: fmt.Sprintf(format, args...)})
	case len(*list) == maxFindings:
		*list = append(*list, Finding{Message: fmt.Sprintf("more than %d findings; the rest are not listed", maxFindings)})
	}
}

func (list *findings) full() bool { return len(*list) > maxFindings }
