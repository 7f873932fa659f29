package ssoadmin

// assignmentState is what is known of one assignment.
type assignmentState struct {
	// listed says that AWS lists it. A list alone cannot tell one that is in force from one on its way in or out.
	listed bool
	// running is an operation on it that has not ended, or whose failure no call has reported.
	running *runningOperation
	// runningUnknown says that the operations in progress could not be read.
	runningUnknown bool
	// failed is the direction of the Client's last operation on it, if that failed and may have been left half done.
	failed *direction
}

// runningOperation is the creation or the deletion of an assignment.
type runningOperation struct {
	way direction
	id  string // empty if the reply to its submit was lost
	own bool   // an earlier call of this Client submitted it
}

// assignmentStep is what to do about one assignment. The zero value does nothing.
type assignmentStep struct {
	submit bool
	// join is the operation to wait for, in place of a submit.
	join *runningOperation
	// changes is false for a submit that is only a precaution.
	changes bool
}

func (s assignmentStep) writes() bool { return s.submit || s.join != nil }

// planAssignment decides how to bring an assignment into force, or out of it.
func planAssignment(way direction, live assignmentState) assignmentStep {
	switch {
	case live.running != nil && live.running.way == way && live.running.id != "":
		return assignmentStep{join: live.running, changes: true}
	case live.running != nil:
		// AWS refuses a submit with a conflict until the other operation has ended, so this one has the last word.
		return assignmentStep{submit: true, changes: true}
	case live.listed != (way == grant):
		return assignmentStep{submit: true, changes: true}
	case live.failed != nil:
		// A grant that failed may be listed without its role.
		return assignmentStep{submit: true, changes: way == grant && *live.failed == grant}
	case live.runningUnknown && way == revoke:
		// A grant may be on its way, and access must not outlive a revocation.
		return assignmentStep{submit: true}
	}
	return assignmentStep{}
}
