package stackset_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestLaterCallFollowsAnOperationThatTheClientLeftRunning(t *testing.T) {
	for _, set := range []stacksettest.StackSet{selfManaged(), queueing()} {
		bothWays(t, set, func(t *testing.T, e *env) {
			in := createOf(a1)
			in.Run.NoWait = true
			_, err := e.client.CreateStackInstances(t.Context(), in)
			require.NoError(t, err)
			assert.Len(t, done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(a1))).Changes, 1)
			assert.Empty(t, e.places())
		}, lagging)
	}
}

func TestEachCallSeesWhatTheOneBeforeItDid(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(a1)))
		done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(values{"Env": "x"}, a1)))
		done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(values{"Size": "y"}, a1)))
		d, err := e.client.GetStackInstances(t.Context(), &stackset.ListStackInstancesInput{
			StackSetName: name, WithOverrides: true,
		})
		require.NoError(t, err)
		assert.Equal(t, values{"Env": "x", "Size": "y"}, d.Overrides)
		done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(a1)))
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(a1)))
		assert.Equal(t, at(east, a1), e.places())
	}, lagging, lasting(time.Second))
}

func TestReadsThatDoNotLagCostNoWait(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		began := time.Now()
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(dev)))
		done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(values{"Env": "x"}, dev)))
		done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(dev)))
		assert.Less(t, time.Since(began), time.Second)
	}, func(o *stacksettest.Options) { o.Instant = true })
}

func TestShortTimeoutFailsRatherThanPlanFromAStaleRead(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		in := updateOf(values{"Env": "x"}, a1)
		in.Run.NoWait = true
		_, err := e.client.UpdateStackInstances(t.Context(), in)
		require.NoError(t, err)
		_, err = e.client.UpdateStackInstances(t.Context(), updateOf(values{"Size": "y"}, a1),
			func(o *stackset.Options) { o.Retry.Timeout = time.Second })
		assert.True(t, awsteady.Pending(err), "%v", err)
		assert.Equal(t, values{"Env": "x"}, e.overrides()[a1])
	}, lagging, func(o *stacksettest.Options) { o.Instant = true })
}

func TestReadAfterACreateThatIsStillRunningIsNotNotFound(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		in := createOf(a1)
		in.Run.NoWait = true
		_, err := e.client.CreateStackInstances(t.Context(), in)
		require.NoError(t, err)
		_, err = e.client.GetStackInstances(t.Context(), &stackset.ListStackInstancesInput{
			StackSetName: name, Targets: strs{a1},
		})
		assert.NoError(t, err)
	}, lagging)
}
