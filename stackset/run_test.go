package stackset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset"
)

// A pointer to zero counts as set.
// https://github.com/hashicorp/terraform-provider-aws/pull/24250
func TestToleranceCountAndPercentageAreRefusedTogether(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		both := &types.StackSetOperationPreferences{FailureToleranceCount: aws.Int32(0), FailureTolerancePercentage: aws.Int32(0)}
		_, err := e.sdk.CreateStackInstances(t.Context(), &cfn.CreateStackInstancesInput{StackSetName: setName, Accounts: strs{a1}, Regions: strs{east}, OperationPreferences: both})
		require.ErrorContains(t, err, "Exactly one of FailureTolerancePercentage and FailureToleranceCount")
		e.ClearCalls()

		in := &createInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}, Run: stackset.Run{Preferences: both}}
		_, err = e.client.CreateStackInstances(t.Context(), in)
		e.requireRefused(t, err, "Run.Preferences.FailureToleranceCount", "leave one nil")
		both.FailureTolerancePercentage = nil
		done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Equal(t, *both, e.Operations(name)[0].Preferences)
	})
}

// By default AWS holds the concurrency to one more than the failure tolerance.
// https://github.com/aws-solutions/aws-control-tower-customizations/issues/73
func TestConcurrencyThatAWSWillCapIsWarnedOf(t *testing.T) {
	type preferences = types.StackSetOperationPreferences
	n := aws.Int32
	for _, c := range []struct {
		given preferences
		warns bool
	}{
		{preferences{MaxConcurrentCount: n(2)}, true},
		{preferences{MaxConcurrentPercentage: n(100)}, true},
		{preferences{MaxConcurrentPercentage: n(50), FailureTolerancePercentage: n(10)}, true},
		{preferences{MaxConcurrentCount: n(3), FailureToleranceCount: n(2)}, false},
		{preferences{MaxConcurrentCount: n(9), FailureTolerancePercentage: n(50)}, false},
		{preferences{MaxConcurrentCount: n(9), ConcurrencyMode: types.ConcurrencyModeSoftFailureTolerance}, false},
	} {
		in := createOf(a1)
		in.Run.Preferences = &c.given
		result, err := newEnv(selfManaged()).client.CreateStackInstances(t.Context(), in, dryRun)
		require.NoError(t, err)
		assert.Equal(t, c.warns, strings.Contains(fmt.Sprint(result.Warnings), "SOFT_FAILURE_TOLERANCE"), "%+v", c.given)
	}
}
