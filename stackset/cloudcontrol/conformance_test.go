package cloudcontrol_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/testing/conformance"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const unreadable = "a write-only property or a NoEcho value cannot be read back"

func scenario(c conformance.World, in *input, mentions []string, edits ...func(*stacksettest.StackSet)) conformance.Scenario {
	opts := stacksettest.Options{
		PageSize: c.PageSize, EmptyPages: c.EmptyPages, ReadLag: c.ReadLag, DelegatedAdmin: in.CallAs != "",
		Contrary: c.OtherWay,
	}
	opts.OperationTime = c.OperationTime
	stackfacts.In(&opts).CompareCapabilities = true // Otherwise a patch of them is rightly an error.
	w := newFixture(opts, edits...)
	return conformance.Scenario{
		Server: w.Server, Input: in, ThrottleCode: "ThrottlingException", BusyCode: "ConcurrentOperationException",
		Connect:        conformance.Connect(cloudcontrol.NewFromConfig, w.Config(), (*cloudcontrol.Client).PatchStackSet, in),
		FailOperations: func(reason string) { w.FailAccount(account, reason) },
		Move:           w.moveBefore(in),
		Mentions:       mentions,
		State: func() []string {
			set := w.set()
			set.TemplateURL = "" // AWS keeps only the body.
			state := conformance.Lines("set", set)
			for _, instance := range w.Instances(setName) {
				state = append(state,
					fmt.Sprint(instance.Account, "/", instance.Region, " ", instance.Current(), instance.Overrides))
			}
			return state
		},
		Pending: func() string {
			for _, operation := range w.Operations(setName) {
				if operation.Status != cfntypes.StackSetOperationStatusSucceeded {
					return operation.ID
				}
			}
			return ""
		},
		Started: func() int { return len(w.Operations(setName)) },
	}
}

// moveBefore returns another writer's change that a patch of the whole list of tags would undo, if in is such a patch.
func (w *fixture) moveBefore(in *input) func() {
	if !strings.Contains(in.Patch, `"/Tags"`) {
		return nil
	}
	return func() {
		theirs := &input{Identifier: setName, Patch: patch(addTag("owner"))}
		if _, err := w.client.PatchStackSet(context.Background(), theirs); err != nil {
			panic(err)
		}
	}
}

func TestConformance(t *testing.T) {
	conformance.Run(t, []conformance.Row{
		{Name: "AppendAndRemove", Setup: func(c conformance.World) conformance.Scenario {
			in := &input{Identifier: setName, CallAs: cfntypes.CallAsDelegatedAdmin, Patch: patch(
				op("test", "/Description", `"old"`),
				add("/Description", `"new"`),
				add("/Tags/-", `{"Key": "env", "Value": "b"}`),
				remove("/Capabilities"),
			)}
			return scenario(c, in, []string{"Description", "Tags.env", "Capabilities"}, func(s *stacksettest.StackSet) {
				s.Capabilities = []cfntypes.Capability{cfntypes.CapabilityCapabilityIam}
			})
		}},
		{Name: "WholeListWithRole", Setup: func(c conformance.World) conformance.Scenario {
			in := &input{Identifier: setName, RoleARN: role, Patch: patch(add("/Tags", `[{"Key": "env", "Value": "b"}]`))}
			return scenario(c, in, []string{"Tags"})
		}},
		{Name: "TemplateURLWithToken", Setup: func(c conformance.World) conformance.Scenario {
			s := scenario(c, &input{Identifier: setName, Patch: newTemplate, IdempotencyToken: "build 7"}, []string{"Template"})
			s.ChangesAgain = unreadable
			return s
		}},
		{Name: "InstancesWithToken", Setup: func(c conformance.World) conformance.Scenario {
			in := &input{
				Identifier: setName, Patch: patch(group(`"OrganizationalUnitIds": ["r-ab12"]`)), IdempotencyToken: "build 7",
			}
			s := scenario(c, in, []string{"eu-west-1"}, func(s *stacksettest.StackSet) { s.Parameters = nil })
			s.ChangesAgain = unreadable
			return s
		}},
		{Name: "PresignedURLAndSecret", Setup: func(c conformance.World) conformance.Scenario {
			const url = "https://example.test/t.yaml?X-Amz-Signature=0f1e2d3c4b5a"
			s := scenario(c, &input{
				Identifier: setName,
				Patch:      patch(add("/TemplateURL", `"`+url+`"`), add("/Parameters/0/ParameterValue", `"swordfish"`)),
			},
				[]string{"Template", "Parameters.Password"}, withSecret, func(s *stacksettest.StackSet) { s.TemplateURL = url })
			s.ChangesAgain, s.RepeatsAfterRerun, s.Secrets = unreadable, unreadable, []string{"swordfish", "0f1e2d3c4b5a"}
			return s
		}},
	})
}
