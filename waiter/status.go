package waiter

import (
	"strconv"
	"strings"
	"time"

	"github.com/awsteady/awsteady/internal/oneline"
)

// State is how far an operation has come.
type State int

const (
	// Pending means not known to have ended. Give it for a status that you do not know.
	Pending State = iota
	// Succeeded ends the wait with no error.
	Succeeded
	// Failed ends the wait with a [*FailedError].
	Failed
)

// String returns the state's name in lower case.
func (s State) String() string {
	names := [...]string{"pending", "succeeded", "failed"}
	if s < 0 || int(s) >= len(names) {
		return "State(" + strconv.Itoa(int(s)) + ")"
	}
	return names[s]
}

// Status is what one poll saw.
type Status struct {
	State         State
	Name          string        // the service's own word, such as IN_PROGRESS
	FailureReason string        // the service's reason for the whole operation
	Failures      []Failure     // where it failed, if the service says
	RetryAfter    time.Duration // the least pause before the next poll; it may exceed MaxDelay
}

// Failure is an operation's failure in one account, one region or both.
type Failure struct {
	Account, Region, Status, Reason string
}

// Operation names what is waited for.
type Operation struct {
	Name     string // what it does, such as "provision"
	ID       string // AWS's ID for it, with which a wait can be resumed
	Resource string // what it acts on
}

// String returns the operation as errors name it: "provision ps-1 (request 42)".
func (o Operation) String() string {
	text := strings.TrimSpace(o.Name + " " + o.Resource)
	if text == "" {
		text = "operation"
	}
	if o.ID != "" {
		text += " (request " + o.ID + ")"
	}
	return oneline.Escape(text)
}
