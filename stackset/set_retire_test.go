package stackset_test

import (
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset"
)

func retireOf(retainStacks *bool) *stackset.RetireStackSetInput {
	return &stackset.RetireStackSetInput{StackSetName: name, RetainStacks: retainStacks}
}

func (e *env) hasSet() bool {
	_, exists := e.StackSet(name)
	return exists
}

// No call of AWS's removes a set with its instances.
// https://github.com/aws-solutions/aws-control-tower-customizations/issues/22
func TestRetireDeletesEveryInstanceAndTargetAndThenTheSet(t *testing.T) {
	eitherClient(t, autoDeploying(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a3)
		e.seed(dev, west, nil, b1)
		e.AddTargets(name, east, vacant)
		_, err := e.sdk.DeleteStackSet(t.Context(), &cfn.DeleteStackSetInput{StackSetName: setName})
		require.Equal(t, "StackSetNotEmptyException", retry.Code(err))

		planned, err := e.client.RetireStackSet(t.Context(), retireOf(destroy), dryRun)
		require.NoError(t, err)
		assert.Subset(t, lines(planned.Changes), strs{
			"remove " + name,
			"remove " + name + "/" + a1 + "/" + east + ": instance and stack",
			"remove " + name + "/" + a3 + "/" + east + ": instance and stack",
			"remove " + name + "/" + b1 + "/" + west + ": instance and stack",
		})
		require.True(t, e.hasSet())

		result := done(t)(e.client.RetireStackSet(t.Context(), retireOf(destroy), func(o *stackset.Options) {
			o.Approve = awsteady.Expect(planned.Changes)
		}))
		assert.Equal(t, planned.Changes, result.Changes)
		assert.Empty(t, result.Warnings)
		assert.False(t, e.hasSet())
		assert.Empty(t, done(t)(e.client.RetireStackSet(t.Context(), retireOf(destroy))).Changes)
	})
}

func TestRetireNeedsRetainStacks(t *testing.T) {
	e := newEnv(selfManaged())
	_, err := e.client.RetireStackSet(t.Context(), retireOf(nil))
	e.requireRefused(t, err, "RetainStacks", "is nil")
}

func TestRetireNamesTheStackOfAClosedAccount(t *testing.T) {
	eitherClient(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2)
		e.CloseAccount(a2)
		result, err := e.client.RetireStackSet(t.Context(), retireOf(destroy))
		require.ErrorIs(t, err, awsteady.ErrInUse)
		assert.ErrorContains(t, err, a2)
		assert.Equal(t, strs{"remove " + name + "/" + a1 + "/" + east + ": instance and stack"}, lines(result.Changes))

		done(t)(e.client.RetireStackSet(t.Context(), retireOf(aws.Bool(true))))
		assert.False(t, e.hasSet())
	})
}

func TestRetireDeletesAnInstanceThatCameAfterItsLastDelete(t *testing.T) {
	for title, run := range map[string]stackset.Run{"no token": {}, "token": {IdempotencyToken: "retire"}} {
		t.Run(title, func(t *testing.T) {
			bothWays(t, selfManaged(), func(t *testing.T, e *env) {
				e.seed("", east, nil, a1)
				var late sync.Once
				e.Inject(awstest.Fault{Operation: "DeleteStackSet", When: func(awstest.Call) bool {
					late.Do(func() { e.seed("", west, nil, b1) })
					return false
				}})
				in := retireOf(destroy)
				in.Run = run
				assert.Len(t, done(t)(e.client.RetireStackSet(t.Context(), in)).Changes, 3)
				assert.False(t, e.hasSet())
			})
		})
	}
}
