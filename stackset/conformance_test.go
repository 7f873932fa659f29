package stackset_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/conformance"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const (
	newSecret = "tr0ub4dor-and-three"
	bystander = "900000000009"

	onlyAWSKnows = "only AWS knows an OU's accounts, so with no token it is asked again"
	redeploys    = "with no token, nothing tells a finished redeployment from one that is wanted"
)

// row makes a conformance row of a call. arrange seeds the fake, and may excuse what AWS forces.
func row[In, Out any](title string, set stacksettest.StackSet, call func(*stackset.Client, context.Context, *In, ...func(*stackset.Options)) (Out, error), in In, arrange func(*env, *conformance.Scenario)) conformance.Row {
	return conformance.Row{Name: title, Setup: func(world conformance.World) conformance.Scenario {
		e := newEnv(set, func(o *stacksettest.Options) {
			o.OperationTime, o.PageSize, o.EmptyPages, o.ReadLag = 200*time.Millisecond, world.PageSize, world.EmptyPages, world.ReadLag
			if world.OtherWay {
				otherWay(o)
			}
		})
		e.AddStackSet(stacksettest.StackSet{Name: "Other"})
		scenario := conformance.Scenario{
			Server: e.Server, Input: &in, ThrottleCode: "Throttling", BusyCode: "OperationInProgressException", Secrets: strs{newSecret},
			Call: func(ctx context.Context, opts awsteady.Options) (conformance.Result, error) {
				return conformance.Outcome(call(stackset.NewFromConfig(e.Config(), func(o *stackset.Options) { o.Options = opts }), ctx, &in))
			},
			State: func() string { return fmt.Sprintf("%+v %s", e.definition(), e.describe("")) },
			Kept: func() string {
				other, _ := e.StackSet("Other")
				return fmt.Sprint(other, e.describe(bystander))
			},
			Started: func() int { return len(e.Operations(name)) },
			Pending: func() string {
				if slices.ContainsFunc(e.Operations(name), func(op stacksettest.Operation) bool { return op.Status != types.StackSetOperationStatusSucceeded }) {
					return "an operation"
				}
				return ""
			},
		}
		arrange(e, &scenario)
		return scenario
	}}
}

// describe shows the instances of one account, or of all.
func (e *env) describe(account string) (text []string) {
	for _, in := range e.Instances(name) {
		if account == "" {
			text = append(text, fmt.Sprint(in.Account, in.Region, in.Current(), in.Overrides))
		} else if in.Account == account {
			text = append(text, fmt.Sprint(in.Region, in.Overrides))
		}
	}
	return text
}

func TestConformance(t *testing.T) {
	type client = stackset.Client
	token := stackset.Run{IdempotencyToken: "deploy-42"}
	seeded := func(e *env, s *conformance.Scenario) {
		e.seed(prod, east, values{"Size": "huge"}, a1)
		e.seed(prod, east, nil, a2, a3)
		e.seed("ou-1abc-bystander", east, values{"Env": "theirs"}, bystander)
		s.Secrets = nil
	}
	conformance.Run(t, []conformance.Row{
		row("CreateStackSet", stacksettest.StackSet{}, (*client).CreateStackSet,
			stackset.CreateStackSetInput{StackSetName: name, TemplateBody: body, Capabilities: iam, Parameters: values{"Env": "x", "Password": newSecret}},
			func(_ *env, s *conformance.Scenario) { s.BusyCode = "" }),
		row("DeleteStackSet", selfManaged(), (*client).DeleteStackSet, stackset.DeleteStackSetInput{StackSetName: name},
			func(_ *env, s *conformance.Scenario) { s.Secrets = nil }),
		row("UpdateStackSet", serviceManaged(), (*client).UpdateStackSet,
			setInput{StackSetName: name, ResetParameters: strs{"Size"}, RemoveTags: strs{"cost"}, ManagedExecution: aws.Bool(true)}, seeded),
		row("UpdateStackSetSecret", selfManaged(), (*client).UpdateStackSet,
			setInput{StackSetName: name, SetParameters: values{"Password": newSecret}, Run: token},
			func(e *env, _ *conformance.Scenario) { e.seed("", east, nil, bystander) }),
		row("CreateAccounts", selfManaged(), (*client).CreateStackInstances,
			createInput{StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east}, SetOverrides: values{"Env": "x"}},
			func(e *env, s *conformance.Scenario) { e.seed("", east, nil, bystander); s.Secrets = nil }),
		row("UpdateOU", serviceManaged(), (*client).UpdateStackInstances, updateInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}},
			func(e *env, s *conformance.Scenario) {
				seeded(e, s)
				s.RepeatsAfterRerun, s.ChangesAgain = redeploys, redeploys
			}),
		row("UpdateOverrides", serviceManaged(), (*client).UpdateStackInstances,
			updateInput{StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east}, SetOverrides: values{"Password": newSecret}, Run: token},
			func(e *env, s *conformance.Scenario) { seeded(e, s); s.Secrets = strs{newSecret} }),
		row("DeleteOU", serviceManaged(), (*client).DeleteStackInstances,
			deleteInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}, RetainStacks: destroy}, seeded),
		row("Sync", serviceManaged(), (*client).SyncStackInstances,
			syncInput{StackSetName: name, Prune: true, RetainStacks: destroy, Groups: []stackset.Group{{Targets: strs{dev}, Regions: strs{east}}}},
			func(e *env, s *conformance.Scenario) {
				e.seed(prod, east, nil, a1)
				s.Secrets, s.RepeatsAfterRerun = nil, onlyAWSKnows
			}),
	})
}
