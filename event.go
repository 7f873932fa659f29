package awsteady

import (
	"fmt"
	"strings"

	"github.com/awsteady/awsteady/internal/oneline"
)

// EventKind says what an [Event] reports. Later releases may add kinds.
type EventKind string

const (
	// EventRetry is a step being tried again. Err is why, and Status its retry class.
	EventRetry EventKind = "retry"
	// EventSubmit is an operation that AWS has accepted, or that the call has found running and joined. Store its
	// Resource and ID: they are what a WaitFor… call needs, should the process die before the operation ends.
	EventSubmit EventKind = "submit"
	// EventPoll is an answered poll. Status is the service's word for the
	// operation, and Done and Total count its parts if the service reports them.
	EventPoll EventKind = "poll"
	// EventItem is the end of one item of a batch. Done and Total count the
	// items, and Err is this item's.
	EventItem EventKind = "item"
)

// Event is a sign of progress in a running call. It never holds a secret.
type Event struct {
	Kind                        EventKind
	Operation, Resource, Status string
	Done, Total                 int
	Err                         error
	ID                          string // AWS's ID for the operation, in a submit and in a poll
}

// String returns one readable line.
func (e Event) String() string {
	text := strings.TrimSpace(string(e.Kind) + ": " + e.Operation + " " + e.Resource)
	if e.Kind == EventSubmit && e.ID != "" {
		text += " (request " + e.ID + ")"
	}
	if e.Status != "" {
		text += ": " + e.Status
	}
	if e.Total > 0 {
		text += fmt.Sprintf(" (%d of %d)", e.Done, e.Total)
	}
	if e.Err != nil {
		text += ": " + e.Err.Error()
	}
	return oneline.Escape(text)
}
