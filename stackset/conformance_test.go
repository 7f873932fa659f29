package stackset_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/testing/conformance"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const (
	newSecret = "tr0ub4dor-and-three"
	bystander = "900000000009"

	onlyAWSKnows = "only AWS knows an OU's accounts, so with no token it is asked again"
	redeploys    = "with no token, nothing tells a finished redeployment from one that is wanted"
)

// row makes a conformance row of a call, which may change the lines of state that hold one of mentions.
// arrange seeds the fake, and may excuse what AWS forces.
func row[In, Out any](
	title string, set stacksettest.StackSet,
	call func(*stackset.Client, context.Context, *In, ...func(*stackset.Options)) (Out, error), in In,
	mentions strs, arrange func(*env, *conformance.Scenario),
) conformance.Row {
	return conformance.Row{Name: title, Setup: func(world conformance.World) conformance.Scenario {
		e := newEnv(set, func(o *stacksettest.Options) {
			o.OperationTime, o.PageSize, o.EmptyPages, o.ReadLag = world.OperationTime, world.PageSize, world.EmptyPages, world.ReadLag
			o.Contrary = world.OtherWay
		})
		e.AddStackSet(stacksettest.StackSet{Name: "Other"})
		scenario := conformance.Scenario{
			Server: e.Server, Input: &in, ThrottleCode: "Throttling", BusyCode: "OperationInProgressException", Secrets: strs{newSecret},
			Connect: conformance.Connect(stackset.NewFromConfig, e.Config(), call, &in, func(o *stackset.Options) { o.Organization = e.inventory }),
			State:   e.state, Mentions: mentions,
			Started: func() int { return len(e.Operations(name)) },
			Pending: func() string {
				if slices.ContainsFunc(e.Operations(name), func(op stacksettest.Operation) bool { return op.Status != types.StackSetOperationStatusSucceeded }) {
					return "an operation"
				}
				return ""
			},
			FailOperations: func(reason string) {
				for _, account := range (strs{a1, a2, a3, b1, b2, bystander}) {
					e.FailAccount(account, reason)
				}
			},
		}
		arrange(e, &scenario)
		return scenario
	}}
}

func (e *env) state() []string {
	other, _ := e.StackSet("Other")
	state := append(conformance.Lines("set", e.definition()), conformance.Lines("other", other)...)
	for _, in := range e.Instances(name) {
		place := in.Account + "/" + in.Region
		state = append(state, fmt.Sprint(place, " is current: ", in.Current()))
		state = append(state, conformance.Lines(place, in.Overrides)...)
	}
	return state
}

func TestConformance(t *testing.T) {
	type client = stackset.Client
	token := stackset.Run{IdempotencyToken: "deploy-42"}
	untidy := stackset.Run{Preferences: &types.StackSetOperationPreferences{RegionConcurrencyType: "sequential", RegionOrder: strs{west, "US-EAST-1"}}}
	seeded := func(e *env, s *conformance.Scenario) {
		e.seed(prod, east, values{"Size": "huge"}, a1)
		e.seed(prod, east, nil, a2, a3)
		e.seed("ou-1abc-bystander", east, values{"Env": "theirs"}, bystander)
		s.Secrets = nil
	}
	conformance.Run(t, []conformance.Row{
		row("CreateStackSet", stacksettest.StackSet{}, (*client).CreateStackSet,
			stackset.CreateStackSetInput{StackSetName: name, TemplateBody: body, Capabilities: iam, Parameters: values{"Env": "x", "Password": newSecret}},
			strs{"set."}, func(_ *env, s *conformance.Scenario) { s.BusyCode = "" }),
		row("DeleteStackSet", selfManaged(), (*client).DeleteStackSet, stackset.DeleteStackSetInput{StackSetName: name},
			strs{"set."}, func(_ *env, s *conformance.Scenario) { s.Secrets = nil }),
		row("UpdateStackSet", serviceManaged(), (*client).UpdateStackSet,
			setInput{StackSetName: name, ResetParameters: strs{"Size"}, RemoveTags: strs{"cost", " absent"}, ManagedExecution: aws.Bool(true)},
			strs{"set.Parameters.Size", "Tags.cost", "ManagedExecution"}, seeded),
		row("UpdateStackSetSecret", selfManaged(), (*client).UpdateStackSet,
			setInput{StackSetName: name, SetParameters: values{"Password": newSecret}, Run: token},
			strs{"set.Parameters.Password"}, func(e *env, _ *conformance.Scenario) { e.seed("", east, nil, bystander) }),
		row("CreateAccounts", selfManaged(), (*client).CreateStackInstances,
			createInput{StackSetName: name, Targets: strs{a2, a1 + " ", a2}, Regions: strs{" US-EAST-1", east}, SetOverrides: values{"Env ": "x"}, Run: untidy},
			strs{a1, a2}, func(e *env, s *conformance.Scenario) {
				e.seed("", east, nil, bystander)
				s.Secrets, s.Move = nil, func() { e.seed("", east, values{"Env": "theirs"}, a1) }
			}),
		row("UpdateOU", serviceManaged(), (*client).UpdateStackInstances, *updateOf(nil, prod),
			nil, func(e *env, s *conformance.Scenario) {
				seeded(e, s)
				s.RepeatsAfterRerun, s.ChangesAgain = redeploys, redeploys
			}),
		row("UpdateOverrides", serviceManaged(), (*client).UpdateStackInstances,
			updateInput{StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east}, SetOverrides: values{"Password": newSecret}, Run: token},
			strs{a1 + "/" + east + ".Password", a2 + "/" + east + ".Password"}, func(e *env, s *conformance.Scenario) {
				seeded(e, s)
				s.Secrets = strs{newSecret}
			}),
		row("DeleteOU", serviceManaged(), (*client).DeleteStackInstances, *deleteOf(prod),
			strs{a1, a2, a3}, func(e *env, s *conformance.Scenario) {
				e.seed(prod, east, nil, a1, a2, a3)
				e.seed(dev, west, nil, b1)
				s.Secrets, s.Move = nil, func() { e.seed(prod, east, nil, bystander) }
			}),
		row("CreateOU", serviceManaged(), (*client).CreateStackInstances, *createOf(dev),
			strs{b1, b2}, func(e *env, s *conformance.Scenario) {
				seeded(e, s)
				s.RepeatsAfterRerun = onlyAWSKnows
			}),
		row("Stage", selfManaged(), (*client).UpdateStackSet,
			setInput{StackSetName: name, SetTags: values{"team": "ops"}, PruneTags: true, Only: &stackset.Scope{Targets: strs{a1, a2}}},
			strs{"set.Tags", "is current"}, func(e *env, s *conformance.Scenario) {
				e.seed("", east, values{"Size": "huge"}, a1, b1)
				e.seed("", west, nil, a2) // It takes a second operation.
				s.Secrets = nil
			}),
		row("ApplyNewSet", stacksettest.StackSet{}, (*client).ApplyStackSet, applyInput{
			UpdateStackSetInput: setInput{StackSetName: name, TemplateBody: plainBody, SetParameters: values{"Env": "x"}},
			Groups:              []stackset.Group{inEast(values{"Size": "huge"}, a1)},
		}, strs{"set.", a1}, func(_ *env, s *conformance.Scenario) { s.Secrets = nil }),
		row("ApplyChange", selfManaged(), (*client).ApplyStackSet, applyInput{
			UpdateStackSetInput: setInput{StackSetName: name, SetParameters: values{"Env": "x"}},
			Groups:              []stackset.Group{inEast(nil, a1, a2)}, Prune: true, RetainStacks: destroy,
		}, strs{"set.Parameters.Env", a1, a2, b1, b2}, func(e *env, s *conformance.Scenario) {
			e.seed("", east, nil, a1, b1)
			s.Secrets, s.Move = nil, func() { e.seed("", east, nil, b2) }
		}),
		row("Retire", autoDeploying(), (*client).RetireStackSet, stackset.RetireStackSetInput{StackSetName: name, RetainStacks: destroy},
			strs{"set.", a1, a2, b1}, func(e *env, s *conformance.Scenario) {
				e.seed(prod, east, nil, a1, a2)
				s.Secrets, s.Move = nil, func() { e.seed(dev, east, nil, b1) }
				// The fake's operations go with the set.
				s.Started = func() int {
					ids := map[string]bool{}
					for _, call := range e.Calls().To("DeleteStackInstances").Applied() {
						form, _ := url.ParseQuery(call.Body)
						ids[form.Get("OperationId")] = true
					}
					return len(ids)
				}
			}),
		row("Stop", selfManaged(), (*client).StopOperation, stackset.StopOperationInput{StackSetName: name, All: true},
			nil, func(e *env, s *conformance.Scenario) {
				e.StartOperation(name, 1000*time.Hour)
				s.Secrets, s.BusyCode, s.Started, s.FailOperations = nil, "", nil, nil
				s.Pending = func() string {
					return strings.TrimPrefix(string(e.Operations(name)[0].Status), string(types.StackSetOperationStatusStopped))
				}
			}),
		row("DetectDrift", selfManaged(), (*client).DetectDrift, stackset.DetectDriftInput{StackSetName: name, Run: token},
			nil, func(e *env, s *conformance.Scenario) {
				e.seed("", east, nil, a1, a2)
				e.SetDrift(name, a1, east, modifiedRole)
				s.Secrets, s.NoChanges = nil, "a detection changes no stack"
			}),
		row("SyncWithOrganization", serviceManaged(), (*client).SyncStackInstances, *pruneTo(inEast(nil, dev)),
			strs{a1, a2, b1, b2}, func(e *env, s *conformance.Scenario) {
				e.inventory = wholeOrganization()
				e.seed(prod, east, nil, a1)
				s.Secrets, s.Move = nil, func() { e.seed(prod, east, nil, a2) }
			}),
	})
}
