package ssoadmin

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPlanAssignment(t *testing.T) {
	var (
		granting, revoking = &runningOperation{way: grant, id: "1"}, &runningOperation{way: revoke, id: "2"}
		unanswered         = &runningOperation{way: grant, own: true}
		ofGrant, ofRevoke  = grant, revoke

		nothing    = assignmentStep{}
		submit     = assignmentStep{submit: true, changes: true}
		precaution = assignmentStep{submit: true}
	)
	join := func(op *runningOperation) assignmentStep { return assignmentStep{join: op, changes: true} }
	for name, tt := range map[string]struct {
		live              assignmentState
		toGrant, toRevoke assignmentStep
	}{
		"absent":                              {assignmentState{}, submit, nothing},
		"listed":                              {assignmentState{listed: true}, nothing, submit},
		"being granted":                       {assignmentState{running: granting}, join(granting), submit},
		"being granted, and listed already":   {assignmentState{listed: true, running: granting}, join(granting), submit},
		"being revoked":                       {assignmentState{listed: true, running: revoking}, submit, join(revoking)},
		"being revoked, and unlisted already": {assignmentState{running: revoking}, submit, join(revoking)},
		"perhaps being granted":               {assignmentState{listed: true, running: unanswered}, submit, submit},
		"listed after a failed grant":         {assignmentState{listed: true, failed: &ofGrant}, submit, submit},
		"absent after a failed grant":         {assignmentState{failed: &ofGrant}, submit, precaution},
		"listed after a failed revocation":    {assignmentState{listed: true, failed: &ofRevoke}, precaution, submit},
		"listed, with operations unknown":     {assignmentState{listed: true, runningUnknown: true}, nothing, submit},
		"absent, with operations unknown":     {assignmentState{runningUnknown: true}, submit, precaution},
	} {
		assert.Equal(t, tt.toGrant, planAssignment(grant, tt.live), "grant when %s", name)
		assert.Equal(t, tt.toRevoke, planAssignment(revoke, tt.live), "revoke when %s", name)
	}
}
