package stackset_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestTokenAndNoWaitDriveSeveralLongOperations(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, values{"Size": "huge"}, a1)
		e.seed("", east, values{"Password": secret}, a2)
		e.seed("", east, nil, a3)
		in := &updateInput{StackSetName: name, Targets: strs{a1, a2, a3}, Regions: strs{east}, SetOverrides: values{"Env": "x"}, Run: stackset.Run{NoWait: true}}
		var err error
		in.Run.IdempotencyToken = "release/2026 #1"
		result := &stackset.Result{}
		for calls := 0; !result.Done; calls++ {
			require.Less(t, calls, 20)
			began := time.Now()
			result, err = stackset.NewFromConfig(e.Config()).UpdateStackInstances(t.Context(), in)
			require.NoError(t, err)
			assert.Less(t, time.Since(began), time.Minute)
			time.Sleep(15 * time.Minute)
		}
		assert.ElementsMatch(t, e.places(), e.touched())
		assert.Len(t, result.Operations, 3)
		assert.Len(t, result.Instances, 3)
		assert.Equal(t, map[string]values{a1: {"Env": "x", "Size": "huge"}, a2: {"Env": "x", "Password": secret}, a3: {"Env": "x"}}, e.overrides())
	}, func(o *stacksettest.Options) { o.OperationTime = time.Hour })
}

func TestTokenReportsItsOwnFailureAndANewOneTriesAgain(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		e.FailAccount(a1, "bad value "+newSecret)
		in := &setInput{StackSetName: name, SetParameters: values{"Password": newSecret}, Run: stackset.Run{IdempotencyToken: "1"}}
		_, err := e.client.UpdateStackSet(t.Context(), in)
		first := requireFailed(t, err)
		assert.ErrorContains(t, err, "the set keeps its new definition")

		e.FailAccount(a1, "")
		result, err := e.client.UpdateStackSet(t.Context(), in)
		assert.Equal(t, first, requireFailed(t, err))
		assert.NotContains(t, fmt.Sprint(err, result), newSecret)
		assert.Len(t, e.Operations(name), 1)

		result = done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name}))
		assert.Equal(t, "update TestStackSet/"+a1+"/us-east-1 Status: OUTDATED -> CURRENT", result.Changes[0].String())
		assert.Empty(t, done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name})).Operations)
	})
}

func TestTokenWithAnotherRequestIsNotDone(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		for _, value := range (strs{"first-secret", "second-secret"}) {
			done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetParameters: values{"Password": value}, Run: stackset.Run{IdempotencyToken: "1"}}))
			assert.Equal(t, value, e.definition().Parameters["Password"])
		}
	})
}

func TestTokenCoversTheWholeRequestButNotItsOrder(t *testing.T) {
	e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Instant = true })
	in := &createInput{StackSetName: name, Targets: strs{prod, a1, a2}, AccountFilter: intersection, Regions: strs{east, west}, Run: stackset.Run{IdempotencyToken: "1"}}
	firstID := func() string {
		return done(t)(e.client.CreateStackInstances(t.Context(), in, unpaced)).Operations[0].ID
	}
	seen := strs{firstID()}
	in.Targets, in.Regions = strs{a2, a1, prod}, strs{west, east}
	assert.Equal(t, seen[0], firstID())
	for _, change := range []func(){
		func() { in.AccountFilter = difference },
		func() { in.Regions = strs{"ap-south-1"} },
		func() { in.Targets[2] = dev },
		func() { in.SetOverrides = values{"Env": "x"} },
		func() { in.Run.Preferences = tolerant().Preferences },
	} {
		change()
		id := firstID()
		assert.NotContains(t, seen, id)
		seen = append(seen, id)
	}
}

func TestOperationIsPolledByTheIDInTheReply(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &cfn.DescribeStackSetOutput{StackSet: &types.StackSet{}})
	awstest.Reply(stub, &cfn.ListStackInstancesOutput{}).Times(2)
	awstest.Reply(stub, &cfn.CreateStackInstancesOutput{OperationId: aws.String("theirs")})
	awstest.Reply(stub, &cfn.DescribeStackSetOperationOutput{StackSetOperation: &types.StackSetOperation{Status: "SUCCEEDED"}})
	awstest.Reply(stub, &cfn.ListStackSetOperationResultsOutput{})
	done(t)(stackset.NewFromConfig(stub.Config()).CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}}))
	assert.Equal(t, "theirs", *awstest.Inputs[cfn.DescribeStackSetOperationInput](stub)[0].OperationId)
}

func TestFinishedTokenDoesNotDeleteWhatCameLater(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1)
		in := &deleteInput{StackSetName: name, Targets: strs{dev, b2}, AccountFilter: difference, Regions: strs{east}, RetainStacks: destroy, Run: stackset.Run{IdempotencyToken: "1"}}
		done(t)(e.client.DeleteStackInstances(t.Context(), in))
		e.seed(dev, east, nil, b1)
		assert.Empty(t, done(t)(e.client.DeleteStackInstances(t.Context(), in)).Changes)
		assert.Equal(t, at(east, b1), e.places())
	})
}

func TestRunningOperationWithOtherValuesIsNotJoined(t *testing.T) {
	for _, key := range (strs{"Env", "Password"}) {
		bothWays(t, selfManaged(), func(t *testing.T, e *env) {
			e.seed("", east, nil, a1)
			in := &updateInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}, SetOverrides: values{key: "first"}, Run: stackset.Run{NoWait: true}}
			result, err := e.client.UpdateStackInstances(t.Context(), in)
			require.NoError(t, err)
			require.False(t, result.Done)
			in.SetOverrides, in.Run.NoWait = values{key: "second"}, false
			done(t)(e.client.UpdateStackInstances(t.Context(), in))
			assert.Equal(t, "second", e.overrides()[a1][key])
		})
	}
}

func TestPlanIsMadeAgainAfterAnotherOperation(t *testing.T) {
	for _, queues := range []bool{false, true} {
		set := selfManaged()
		set.ManagedExecution = queues
		bothWays(t, set, func(t *testing.T, e *env) {
			e.seed("", east, nil, a1)
			_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
				StackSetName: setName, Accounts: strs{a1}, Regions: strs{east},
				ParameterOverrides: []types.Parameter{{ParameterKey: aws.String("Size"), ParameterValue: aws.String("theirs")}},
			})
			require.NoError(t, err)
			done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}, SetOverrides: values{"Env": "ours"}}))
			assert.Equal(t, values{"Env": "ours", "Size": "theirs"}, e.overrides()[a1])
			assert.Len(t, e.Calls().To("DescribeStackInstance"), 1, "a busy set is not read over and over")
		}, func(o *stacksettest.Options) { o.OperationTime = 2 * time.Minute })
	}
}

func TestOverrideWrittenDuringASlowReadIsKept(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		accounts := manyAccounts(80)
		e.seed("", east, nil, accounts...)
		rival := make(chan error)
		go func() {
			time.Sleep(time.Second)
			_, err := stackset.NewFromConfig(e.Config()).UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: accounts[:1], Regions: strs{east}, SetOverrides: values{"Size": "theirs"}})
			rival <- err
		}()
		done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: accounts, Regions: strs{east}, SetOverrides: values{"Env": "ours"}}))
		require.NoError(t, <-rival)
		assert.Equal(t, values{"Env": "ours", "Size": "theirs"}, e.overrides()[accounts[0]])
	})
}

func TestOnlyABusySetIsWaitedForForHours(t *testing.T) {
	slow := func(o *stackset.Options) { o.Retry.MinDelay = time.Hour }
	for code, limit := range map[string]time.Duration{"OperationInProgressException": 36 * time.Hour, "Throttling": 10 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			e := newEnv(selfManaged())
			e.Inject(awstest.Fault{Operation: "CreateStackInstances", Code: code, Times: awstest.Always})
			began := time.Now()
			result, err := e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}}, slow)
			require.ErrorAs(t, err, new(*retry.ExhaustedError))
			assert.Equal(t, code, retry.Code(err))
			assert.Equal(t, limit, time.Since(began))
			assert.Nil(t, result)
		})
	}
}

func TestLostReplyThenBusyWithItself(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.FailAccount(a1, "no role")
		e.Inject(
			awstest.Fault{Operation: "CreateStackInstances", Effect: awstest.LoseReply},
			awstest.Fault{Operation: "CreateStackInstances", Code: "OperationInProgressException", Status: http.StatusConflict},
		)
		_, err := e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}})
		assert.Equal(t, "no role", requireFailed(t, err).Failures[0].Reason)
		assert.Len(t, e.Operations(name), 1)
	}, func(o *stacksettest.Options) { o.ReadLag = time.Second })
}

func TestSucceededWithFailedInstances(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.FailAccount(a2, "no role")
		in := &createInput{StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east}, Run: tolerant()}
		result, err := e.client.CreateStackInstances(t.Context(), in)
		assert.Equal(t, "SUCCEEDED", requireFailed(t, err).Status)
		assert.ErrorContains(t, err, "FAILED in "+a2+"/us-east-1: no role")
		assert.Equal(t, strs{"add TestStackSet/" + a1 + "/us-east-1"}, lines(result.Changes))
		assert.False(t, result.Done)

		in.Run.AllowPartialFailure = true
		result = done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Contains(t, result.Warnings[0], "1 of its instances failed")
		assert.Equal(t, at(east, a2), e.Operations(name)[1].Instances, "only the failed one is tried again")

		e.Inject(awstest.Fault{Operation: "ListStackSetOperationResults", Times: awstest.Always, Code: "AccessDenied"})
		_, err = e.client.WaitForOperation(t.Context(), &stackset.WaitForOperationInput{StackSetName: name, OperationID: result.Operations[0].ID})
		assert.Equal(t, "SUCCEEDED", requireFailed(t, err).Status)
		assert.Equal(t, "AccessDenied", retry.Code(err))
	})
}

func TestAThousandFailuresStayReadable(t *testing.T) {
	e := newEnv(selfManaged(), func(o *stacksettest.Options) { o.Instant = true })
	accounts := manyAccounts(1000)
	e.FailAccount(accounts[0], "the root cause")
	_, err := e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: accounts, Regions: strs{east}})
	assert.Len(t, requireFailed(t, err).Failures, 1000)
	assert.Less(t, len(err.Error()), 1000)
	assert.Less(t, strings.Index(err.Error(), "the root cause"), strings.Index(err.Error(), "Cancelled since"))
}

func TestStoppedOperationIsAFailure(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		id := e.StartOperation(name, time.Hour)
		in := &stackset.WaitForOperationInput{StackSetName: name, OperationID: id, AllowPartialFailure: true}
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		result, err := e.client.WaitForOperation(ctx, in)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, types.StackSetOperationStatusRunning, result.Operations[0].Status)

		_, err = e.sdk.StopStackSetOperation(t.Context(), &cfn.StopStackSetOperationInput{StackSetName: setName, OperationId: &id})
		require.NoError(t, err)
		_, err = e.client.WaitForOperation(t.Context(), in)
		assert.Equal(t, "STOPPED", requireFailed(t, err).Status)
	})
}

func TestProgressCountsInstances(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		seen := map[string]bool{}
		done(t)(e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: manyAccounts(4), Regions: strs{east}}, func(o *stackset.Options) {
			o.OnProgress = func(event awsteady.Event) {
				if event.Kind == awsteady.EventPoll {
					seen[fmt.Sprint(event.Done, "/", event.Total)] = true
				}
			}
		}))
		assert.Equal(t, map[string]bool{"0/4": true, "1/4": true, "2/4": true, "3/4": true, "4/4": true}, seen)
	})
}

func TestAQueuedDeleteIsWaitedForBeforeACreateIsPlanned(t *testing.T) {
	set := selfManaged()
	set.ManagedExecution = true
	bothWays(t, set, func(t *testing.T, e *env) {
		e.StartOperation(name, time.Minute)
		e.seed("", east, nil, a1)
		_, err := e.sdk.DeleteStackInstances(t.Context(), &cfn.DeleteStackInstancesInput{StackSetName: setName, Accounts: strs{a1}, Regions: strs{east}, RetainStacks: destroy})
		require.NoError(t, err)
		done(t)(e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east}}))
		assert.Equal(t, at(east, a1, a2), e.places())
	})
}

func TestAStubThatAnswersForAnyOperationStillSeesTheWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stub := awstest.NewStub(t)
		awstest.Reply(stub, &cfn.DescribeStackSetOutput{StackSet: &types.StackSet{}})
		awstest.Reply(stub, &cfn.ListStackInstancesOutput{}).Times(2)
		awstest.Reply(stub, &cfn.CreateStackInstancesOutput{})
		awstest.Reply(stub, &cfn.DescribeStackSetOperationOutput{StackSetOperation: &types.StackSetOperation{Status: "SUCCEEDED"}}).Times(awstest.Always)
		awstest.Reply(stub, &cfn.ListStackSetOperationResultsOutput{})
		result := done(t)(stackset.NewFromConfig(stub.Config()).CreateStackInstances(t.Context(), &createInput{
			StackSetName: name, Targets: strs{a1}, Regions: strs{east}, Run: stackset.Run{IdempotencyToken: "1"},
		}))
		assert.Len(t, result.Operations, 1)
	})
}

func TestAnAilingInstanceWithNoResultIsAFailure(t *testing.T) {
	ailing := &cfn.ListStackInstancesOutput{Summaries: []types.StackInstanceSummary{{Account: aws.String(a1), Region: aws.String(east), Status: "INOPERABLE"}}}
	synctest.Test(t, func(t *testing.T) {
		stub := awstest.NewStub(t)
		awstest.Reply(stub, &cfn.DescribeStackSetOutput{StackSet: &types.StackSet{}})
		awstest.Reply(stub, ailing).Times(awstest.Always)
		awstest.Reply(stub, &cfn.DeleteStackInstancesOutput{})
		awstest.Reply(stub, &cfn.DescribeStackSetOperationOutput{StackSetOperation: &types.StackSetOperation{Status: "SUCCEEDED"}})
		awstest.Reply(stub, &cfn.ListStackSetOperationResultsOutput{})
		_, err := stackset.NewFromConfig(stub.Config()).DeleteStackInstances(t.Context(), &deleteInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}, RetainStacks: destroy})
		assert.Equal(t, a1, requireFailed(t, err).Failures[0].Account)
	})
}
