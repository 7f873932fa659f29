package cloudcontrol_test

import (
	"context"
	"fmt"
	"testing"

	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/testing/conformance"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const unreadable = "a write-only property or a NoEcho value cannot be read back"

func scenario(c conformance.World, in *input, mentions []string, edits ...func(*stacksettest.StackSet)) conformance.Scenario {
	opts := stacksettest.Options{PageSize: c.PageSize, EmptyPages: c.EmptyPages, ReadLag: c.ReadLag, DelegatedAdmin: in.CallAs != "", Contrary: c.OtherWay}
	stackfacts.In(&opts).CompareCapabilities = true // Otherwise a patch of them is rightly an error.
	w := newFixture(opts, edits...)
	return conformance.Scenario{
		Server: w.Server, Input: in, ThrottleCode: "ThrottlingException", BusyCode: "ConcurrentOperationException",
		Call: func(ctx context.Context, opts awsteady.Options) (conformance.Result, error) {
			client := cloudcontrol.NewFromConfig(w.Config(), func(o *cloudcontrol.Options) { o.Options = opts })
			return conformance.Outcome(client.PatchStackSet(ctx, in))
		},
		Mentions: mentions,
		State: func() []string {
			set := w.set()
			set.TemplateURL = "" // AWS keeps only the body.
			state := conformance.Lines("set", set)
			for _, instance := range w.Instances(setName) {
				state = append(state, fmt.Sprint(instance.Account, "/", instance.Region, " ", instance.Current(), instance.Overrides))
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

func TestConformance(t *testing.T) {
	conformance.Run(t, []conformance.Row{
		{Name: "AppendAndRemove", Setup: func(c conformance.World) conformance.Scenario {
			return scenario(c, &input{Identifier: setName, CallAs: cfntypes.CallAsDelegatedAdmin, Patch: patch(
				op("test", "/Description", `"old"`), add("/Description", `"new"`), add("/Tags/-", `{"Key": "env", "Value": "b"}`), remove("/Capabilities"),
			)}, []string{"Description", "Tags.env", "Capabilities"}, func(s *stacksettest.StackSet) {
				s.Capabilities = []cfntypes.Capability{cfntypes.CapabilityCapabilityIam}
			})
		}},
		{Name: "TemplateURLWithToken", Setup: func(c conformance.World) conformance.Scenario {
			s := scenario(c, &input{Identifier: setName, Patch: fixtures.TemplateURLPatch, IdempotencyToken: "build 7"}, []string{"Template", "eu-west-1"})
			s.ChangesAgain = unreadable
			return s
		}},
		{Name: "PresignedURLAndSecret", Setup: func(c conformance.World) conformance.Scenario {
			const url = "https://example.test/t.yaml?X-Amz-Signature=0f1e2d3c4b5a"
			s := scenario(c, &input{Identifier: setName, Patch: patch(add("/TemplateURL", `"`+url+`"`), add("/Parameters/0/ParameterValue", `"swordfish"`))},
				[]string{"Template", "Parameters.Password"}, withSecret, func(s *stacksettest.StackSet) { s.TemplateURL = url })
			s.ChangesAgain, s.RepeatsAfterRerun, s.Secrets = unreadable, unreadable, []string{"swordfish", "0f1e2d3c4b5a"}
			return s
		}},
	})
}
