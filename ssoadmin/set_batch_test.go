package ssoadmin_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
)

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/28113
func TestTwoInlinePoliciesForOneSetAreRefused(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{Name: "Admin", InlinePolicy: fixtures.AssumeRolePolicy})
		require.NoError(t, w.plainPut(arn, readLogs))
		assert.JSONEq(t, readLogs, w.stored(arn).InlinePolicy)
		w.ClearCalls()

		_, err := w.client.ApplyPermissionSets(t.Context(), []spec{
			{PermissionSetARN: arn, InlinePolicy: aws.String(readLogs)},
			{InstanceARN: *instance, Name: "Admin", InlinePolicy: &fixtures.AssumeRolePolicy},
		})
		assert.Equal(t, "specs[1].Name", requireInvalid(t, err).Field)
		assert.Empty(t, w.writes())
	})
}

func TestABatchGoesOnPastAFailedItem(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		first, last := w.seed(fakeSet{}), w.seed(fakeSet{})
		results, err := w.client.ApplyPermissionSets(t.Context(), caseOneSpecs([]string{first, missingSet, last, first}))
		assert.ErrorContains(t, err, "ssoadmin: 1 of 4 failed: ps-ffffffffffffffff: permission set not found")
		assert.ErrorIs(t, results[1].Err, awsteady.ErrNotFound)
		for i, changes := range []int{2, 0, 2, 0} {
			assert.Len(t, results[i].Changes, changes)
		}
		assert.Equal(t, last, results[2].PermissionSetARN)
		assert.Equal(t, 2, w.count(opProvision))
	})
}

func TestABatchChecksEverythingFirst(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		specs := caseOneSpecs(w.seedMany(3))
		specs[2].InlinePolicy = &fixtures.BadBucketPolicy
		results, err := w.client.ApplyPermissionSets(t.Context(), specs)
		assert.Equal(t, "specs[2].InlinePolicy", requireInvalid(t, err).Field)
		assert.Nil(t, results)
		assert.Empty(t, w.writes())
	})
}

func TestACancelledBatchAccountsForEveryItem(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.SetLatency(latency)
		ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
		defer cancel()
		start := time.Now()
		results, err := w.client.ApplyPermissionSets(ctx, caseOneSpecs(w.seedMany(100)))
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, 15*time.Second, time.Since(start))
		for _, result := range results {
			assert.NotEqual(t, result.Provisioned, result.Err != nil)
		}
	})
}

func TestABatchRefusesTooManyPoliciesBeforeAnyWrite(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		var many managed
		for i := range 26 {
			many.Attach = append(many.Attach, fmt.Sprint(readOnly, i))
		}
		good := spec{PermissionSetARN: w.seed(fakeSet{}), ManagedPolicies: managed{Attach: []string{readOnly}}}
		for _, bad := range []spec{{PermissionSetARN: w.seed(fakeSet{}), ManagedPolicies: many}, {InstanceARN: *instance, Name: "New", ManagedPolicies: many}} {
			_, err := w.client.ApplyPermissionSets(t.Context(), []spec{good, bad})
			assert.Equal(t, "specs[1].ManagedPolicies", requireInvalid(t, err).Field)
		}
		assert.Empty(t, w.writes())
	})
}

func TestSetsUnderApproveAreReadAgainOnlyIfTheyChange(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		same, other := w.seed(fakeSet{Name: "Same", ManagedPolicies: []string{readOnly}}), w.seed(fakeSet{Name: "Other"})
		specs := []spec{named("Same"), named("Other"), named("Fresh"), {PermissionSetARN: missingSet}}
		var approved []awsteady.Change
		results, err := w.client.ApplyPermissionSets(t.Context(), specs, approving(func(changes []awsteady.Change) {
			approved = changes
			w.ClearCalls()
		}))
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.Equal(t, approved, slices.Concat(results[1].Changes, results[2].Changes))
		assert.Equal(t, same, results[0].PermissionSetARN)
		assert.Empty(t, w.Calls().Where(mentioning(same)))
		assert.Len(t, w.Calls().To("ListManagedPoliciesInPermissionSet").Where(mentioning(other)), 1)
		assert.Zero(t, w.count("ListPermissionSets"))
	})
}
