package ssoadmin_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestAWaitCutShortIsResumed(t *testing.T) {
	for name, resume := range map[string]func(w *harness, in *ssoadmin.WaitForProvisioningInput) (*ssoadmin.Result, error){
		"by ID": func(w *harness, in *ssoadmin.WaitForProvisioningInput) (*ssoadmin.Result, error) {
			return w.client.WaitForProvisioning(w.t.Context(), in)
		},
		"by a rerun": func(w *harness, in *ssoadmin.WaitForProvisioningInput) (*ssoadmin.Result, error) {
			return w.attach(in.PermissionSetARN, readOnly)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *harness) {
				arn := w.seed(fakeSet{})
				result, err := w.attach(arn, readOnly, waitAtMost(3*time.Second))
				timeout := requireTimeout(t, err)
				assert.Equal(t, "IN_PROGRESS", timeout.LastStatus)
				assert.ErrorContains(t, err, "ssoadmin: provision ps-0000000000000001 (request "+result.RequestID+"): stopped waiting")

				_, err = resume(w, &ssoadmin.WaitForProvisioningInput{PermissionSetARN: timeout.Operation.Resource, RequestID: timeout.Operation.ID})
				require.NoError(t, err)
				w.live(arn)
				_, err = w.attach(arn, readOnly)
				require.NoError(t, err)
				assert.Equal(t, 1, w.count(opProvision))
			})
		})
	}
}

func TestWaitForAssignmentResumes(t *testing.T) {
	bothWays(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *harness) {
		grant := user(w.seed(fakeSet{}), prod, alice)
		resume := func(call method[*ssoadmin.AssignmentsInput, []ssoadmin.Result]) (*ssoadmin.Result, error) {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			_, err := call(w.client, ctx, &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{grant}})
			op := requireTimeout(t, err).Operation
			return w.client.WaitForAssignment(t.Context(), &ssoadmin.WaitForAssignmentInput{PermissionSetARN: op.Resource, RequestID: op.ID, Unassign: op.Name == "unassign"})
		}
		result, err := resume((*ssoadmin.Client).AssignAccounts)
		require.NoError(t, err)
		assert.Equal(t, prod, result.AccountID)
		assert.True(t, w.assigned(grant))

		w.FailOperations(ssoadmintest.Failure{Reason: "stuck"})
		_, err = resume((*ssoadmin.Client).UnassignAccounts)
		assert.Equal(t, prod, requireFailed(t, err).Failures[0].Account)
	})
}

func TestANewClientResumesFromASubmitEvent(t *testing.T) {
	bothWays(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *harness) {
		kept := w.seedGrant()
		arn, fresh := kept.PermissionSetARN, user(kept.PermissionSetARN, sandbox, bob)
		var events []awsteady.Event
		_, _ = w.client.Provision(within(t, time.Second), &ssoadmin.PermissionSetInput{PermissionSetARN: arn}, submits(&events))
		_, _ = w.client.AssignAccounts(within(t, time.Second), batchOf(fresh), submits(&events))
		_, _ = w.client.UnassignAccounts(within(t, time.Second), batchOf(kept), submits(&events))
		require.Len(t, events, 3)

		client := ssoadmin.NewFromConfig(w.Config())
		_, err := client.WaitForProvisioning(t.Context(), &ssoadmin.WaitForProvisioningInput{PermissionSetARN: events[0].Resource, RequestID: events[0].ID})
		require.NoError(t, err)
		for _, event := range events[1:] {
			_, err := client.WaitForAssignment(t.Context(), &ssoadmin.WaitForAssignmentInput{
				PermissionSetARN: event.Resource, RequestID: event.ID, Unassign: event.Operation == "unassign",
			})
			require.NoError(t, err)
		}
		assert.Equal(t, []bool{true, false}, []bool{w.assigned(fresh), w.assigned(kept)})
	})
}
