package stackset_test

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// A set runs one operation at a time.
// https://github.com/aws/copilot-cli/issues/1637
func TestParallelCallsTakeTurns(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.StartOperation(name, 40*time.Minute)
		_, err := e.sdk.CreateStackInstances(t.Context(), &cfn.CreateStackInstancesInput{
			StackSetName: setName, Accounts: strs{a1}, Regions: strs{east},
		})
		require.ErrorContains(t, err, "Another Operation on StackSet")

		var calls sync.WaitGroup
		for account, client := range map[string]*stackset.Client{
			a1: e.client, a2: e.client, a3: stackset.NewFromConfig(e.Config()),
		} {
			calls.Go(func() {
				_, err := client.CreateStackInstances(t.Context(), createOf(account))
				assert.NoError(t, err)
			})
		}
		calls.Wait()
		assert.Equal(t, at(east, a1, a2, a3), slices.Sorted(slices.Values(e.touched())))
	})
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
			done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(values{"Env": "ours"}, a1)))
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
			_, err := stackset.NewFromConfig(e.Config()).UpdateStackInstances(t.Context(), &updateInput{
				StackSetName: name, Targets: accounts[:1], Regions: strs{east}, SetOverrides: values{"Size": "theirs"},
			})
			rival <- err
		}()
		done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{
			StackSetName: name, Targets: accounts, Regions: strs{east}, SetOverrides: values{"Env": "ours"},
		}))
		require.NoError(t, <-rival)
		assert.Equal(t, values{"Env": "ours", "Size": "theirs"}, e.overrides()[accounts[0]])
	})
}

func TestOnlyABusySetIsWaitedForForHours(t *testing.T) {
	slow := func(o *stackset.Options) { o.Retry.MinDelay = time.Hour }
	for code, limit := range map[string]time.Duration{"OperationInProgressException": 36 * time.Hour,
		"Throttling": 10 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			e := newEnv(selfManaged())
			e.Inject(awstest.Fault{Operation: "CreateStackInstances", Code: code, Times: awstest.Always})
			began := time.Now()
			result, err := e.client.CreateStackInstances(t.Context(), createOf(a1), slow)
			require.ErrorAs(t, err, new(*retry.ExhaustedError))
			assert.Equal(t, code, retry.Code(err))
			assert.Equal(t, limit, time.Since(began))
			assert.Nil(t, result)
		})
	}
}

func TestAQueuedDeleteIsWaitedForBeforeACreateIsPlanned(t *testing.T) {
	set := selfManaged()
	set.ManagedExecution = true
	bothWays(t, set, func(t *testing.T, e *env) {
		e.StartOperation(name, time.Minute)
		e.seed("", east, nil, a1)
		_, err := e.sdk.DeleteStackInstances(t.Context(), &cfn.DeleteStackInstancesInput{
			StackSetName: setName, Accounts: strs{a1}, Regions: strs{east}, RetainStacks: destroy,
		})
		require.NoError(t, err)
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(a1, a2)))
		assert.Equal(t, at(east, a1, a2), e.places())
	})
}

func TestLaggingListDoesNotLetAPlanRunAheadOfAQueuedOperation(t *testing.T) {
	bothWays(t, queueing(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		e.StartOperation(name, time.Minute)
		_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
			StackSetName: setName, Accounts: strs{a1}, Regions: strs{east},
			ParameterOverrides: []types.Parameter{{ParameterKey: aws.String("Size"), ParameterValue: aws.String("theirs")}},
		})
		require.NoError(t, err)
		done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(values{"Env": "ours"}, a1)))
		assert.Equal(t, values{"Env": "ours", "Size": "theirs"}, e.overrides()[a1])
	}, lagging)
}

func TestInstanceThatReadsPendingWithNothingRunningIsNotWaitedFor(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		earlier := e.StartOperation(name, time.Second)
		time.Sleep(time.Minute)
		e.AddInstances(name, stacksettest.Instance{
			Account: a1, Region: east, Status: types.StackInstanceDetailedStatusPending, LastOperationID: earlier,
		})
		began := time.Now()
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(a1)))
		assert.Less(t, time.Since(began), 5*time.Second)
		assert.True(t, e.Instances(name)[0].Current())
	})
}

func TestCallsThatCannotHarmEachOtherAreQueuedTogether(t *testing.T) {
	bothWays(t, queueing(), func(t *testing.T, e *env) {
		var calls sync.WaitGroup
		for _, account := range (strs{a1, a2, a3}) {
			calls.Go(func() { done(t)(e.client.CreateStackInstances(t.Context(), createOf(account))) })
		}
		time.Sleep(time.Minute)
		assert.Len(t, e.Operations(name), 3)
		calls.Wait()
	}, lasting(time.Hour))
}
