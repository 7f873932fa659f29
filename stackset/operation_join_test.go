package stackset_test

import (
	"context"
	"fmt"
	"regexp"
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
	"github.com/awsteady/awsteady/waiter"
)

// A retry under a new ID collides with its own operation.
// https://github.com/hashicorp/terraform-provider-aws/issues/28675
func TestRerunJoinsTheOperationThatOutlastedItsWait(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		in := createOf(a1)
		result, err := e.client.CreateStackInstances(t.Context(), in, func(o *stackset.Options) {
			o.Wait.Timeout = 50 * time.Minute
			o.Wait.MinDelay = time.Minute
		})
		var timeout *waiter.TimeoutError
		require.ErrorAs(t, err, &timeout)
		assert.Equal(t, result.Operations[0].ID, timeout.Operation.ID)
		assert.Len(t, e.Calls().Writes(), 1)

		_, err = e.sdk.CreateStackInstances(t.Context(), &cfn.CreateStackInstancesInput{
			StackSetName: setName, Accounts: strs{a1}, Regions: strs{east},
		})
		require.Equal(t, "OperationInProgressException", retry.Code(err))

		again := done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Equal(t, timeout.Operation.ID, again.Operations[0].ID)
		assert.Len(t, e.Operations(name), 1)
	}, func(o *stacksettest.Options) { o.OperationTime = 52 * time.Minute })
}

func TestTokenAndNoWaitDriveSeveralLongOperations(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, values{"Size": "huge"}, a1)
		e.seed("", east, values{"Password": secret}, a2)
		e.seed("", east, nil, a3)
		in := &updateInput{
			StackSetName: name, Targets: strs{a1, a2, a3}, Regions: strs{east}, SetOverrides: values{"Env": "x"},
			Run: stackset.Run{NoWait: true},
		}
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
		assert.Equal(t, map[string]values{
			a1: {"Env": "x", "Size": "huge"}, a2: {"Env": "x", "Password": secret}, a3: {"Env": "x"},
		}, e.overrides())
	}, func(o *stacksettest.Options) { o.OperationTime = time.Hour })
}

func TestTokenReportsItsOwnFailureAndANewOneTriesAgain(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		e.FailAccount(a1, "bad value "+newSecret)
		in := &setInput{
			StackSetName: name, SetParameters: values{"Password": newSecret}, Run: stackset.Run{IdempotencyToken: "1"},
		}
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
			done(t)(e.client.UpdateStackSet(t.Context(), &setInput{
				StackSetName: name, SetParameters: values{"Password": value}, Run: stackset.Run{IdempotencyToken: "1"},
			}))
			assert.Equal(t, value, e.definition().Parameters["Password"])
		}
	})
}

func TestTokenCoversTheWholeRequestButNotItsOrder(t *testing.T) {
	e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Instant = true })
	in := &createInput{
		StackSetName: name, Targets: strs{prod, a1, a2}, AccountFilter: intersection, Regions: strs{east, west},
		Run: stackset.Run{IdempotencyToken: "1"},
	}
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

func TestFinishedTokenDoesNotDeleteWhatCameLater(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1)
		in := &deleteInput{
			StackSetName: name, Targets: strs{dev, b2}, AccountFilter: difference, Regions: strs{east}, RetainStacks: destroy,
			Run: stackset.Run{IdempotencyToken: "1"},
		}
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
			in := &updateInput{
				StackSetName: name, Targets: strs{a1}, Regions: strs{east}, SetOverrides: values{key: "first"},
				Run: stackset.Run{NoWait: true},
			}
			result, err := e.client.UpdateStackInstances(t.Context(), in)
			require.NoError(t, err)
			require.False(t, result.Done)
			in.SetOverrides, in.Run.NoWait = values{key: "second"}, false
			done(t)(e.client.UpdateStackInstances(t.Context(), in))
			assert.Equal(t, "second", e.overrides()[a1][key])
		})
	}
}

func TestAStubThatAnswersForAnyOperationStillSeesTheWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stub := awstest.NewStub(t)
		awstest.Reply(stub, &cfn.DescribeStackSetOutput{StackSet: &types.StackSet{}})
		awstest.Reply(stub, &cfn.ListStackInstancesOutput{}).Times(2)
		awstest.Reply(stub, &cfn.CreateStackInstancesOutput{})
		awstest.Reply(stub, &cfn.DescribeStackSetOperationOutput{
			StackSetOperation: &types.StackSetOperation{Status: "SUCCEEDED"},
		}).Times(awstest.Always)
		awstest.Reply(stub, &cfn.ListStackSetOperationResultsOutput{})
		result := done(t)(stackset.NewFromConfig(stub.Config()).CreateStackInstances(t.Context(), &createInput{
			StackSetName: name, Targets: strs{a1}, Regions: strs{east}, Run: stackset.Run{IdempotencyToken: "1"},
		}))
		assert.Len(t, result.Operations, 1)
	})
}

// untilDone repeats a NoWait call, a minute apart.
func untilDone(t *testing.T, call func() (*stackset.Result, error)) {
	t.Helper()
	for range 20 {
		result, err := call()
		require.NoError(t, err)
		if result.Done {
			return
		}
		time.Sleep(time.Minute)
	}
	require.Fail(t, "the call is never done")
}

func TestNoWaitWithNoTokenGetsDoneOnOneClient(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		create := createOf(prod)
		create.Run.NoWait, create.SetOverrides = true, values{"Password": secret}
		untilDone(t, func() (*stackset.Result, error) { return e.client.CreateStackInstances(t.Context(), create) })
		assert.Len(t, e.Operations(name), 1)

		e.seed(prod, west, nil, a1)
		update := &updateInput{StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east, west}, Run: create.Run}
		untilDone(t, func() (*stackset.Result, error) { return e.client.UpdateStackInstances(t.Context(), update) })
		assert.Len(t, e.Operations(name), 3)
	}, lagging)
}

func TestRerunWithNoTokenRepairsWhatWasUndoneMeanwhile(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1)
		in := createOf(dev)
		in.Run.NoWait = true
		_, err := e.client.CreateStackInstances(t.Context(), in)
		require.NoError(t, err)
		done(t)(stackset.NewFromConfig(e.Config()).DeleteStackInstances(t.Context(), deleteOf(b1)))
		time.Sleep(time.Minute)

		in.Run.NoWait = false
		done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Equal(t, at(east, b1, b2), e.places())
	})
}

func TestRerunReportsAFailureOnceAndThenTriesAgain(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.FailAccount(a1, "no room")
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		_, err := e.client.CreateStackInstances(ctx, createOf(a1))
		require.True(t, awsteady.Pending(err), "%v", err)
		time.Sleep(3 * time.Hour)
		e.FailAccount(a1, "")

		_, err = e.client.CreateStackInstances(t.Context(), createOf(a1))
		assert.Equal(t, "no room", requireFailed(t, err).Failures[0].Reason)
		assert.False(t, awsteady.Pending(err))
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(a1)))
	}, lasting(time.Minute))
}

// The release gave each of these groups an operation of its own, and was cut off after the first.
func TestTokenFinishesTheGroupsThatTheReleaseHadNotReached(t *testing.T) {
	for _, targets := range [][]string{{a1, a2, b1}, {team, dev, vacant}} {
		synctest.Test(t, func(t *testing.T) {
			set := selfManaged()
			first := &cfn.CreateStackInstancesInput{StackSetName: setName, Regions: strs{east}, Accounts: targets[:1]}
			if targets[0] == team {
				set, first.Accounts, first.DeploymentTargets = serviceManaged(), nil, &types.DeploymentTargets{OrganizationalUnitIds: targets[:1]}
			}
			in := syncOf(inEast(nil, targets[0]), inEast(nil, targets[1]), inEast(nil, targets[2]))
			in.Run.IdempotencyToken = "1"
			id := done(t)(newEnv(set).client.SyncStackInstances(t.Context(), in)).Operations[0].ID
			first.OperationId = aws.String(regexp.MustCompile(`-\d+-\w+$`).ReplaceAllString(id, "-0-last"))

			e := newEnv(set)
			_, err := e.sdk.CreateStackInstances(t.Context(), first)
			require.NoError(t, err)
			for range 2 {
				result := done(t)(stackset.NewFromConfig(e.Config()).SyncStackInstances(t.Context(), in))
				require.Len(t, result.Operations, 2)
				assert.Equal(t, *first.OperationId, result.Operations[0].ID)
			}
			assert.Len(t, e.touched(), 3)
			assert.ElementsMatch(t, e.places(), e.touched())
		})
	}
}
