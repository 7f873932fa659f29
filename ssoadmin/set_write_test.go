package ssoadmin_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
)

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/26138
func TestAttachingAnAttachedPolicySucceeds(t *testing.T) {
	for code, is500 := range map[string]bool{conflict: false, "InternalFailure": true} {
		// The lag hides the other writer's attach from our first read.
		inVirtualTime(t, fakeOptions{DuplicateAttachIs500: is500, ReadLag: 300 * time.Millisecond}, func(t *testing.T, w *harness) {
			assert.Equal(t, code, retry.Code(w.plainAttach(w.seed(fakeSet{ManagedPolicies: []string{readOnly}}), readOnly)))

			arn := w.seed(fakeSet{})
			require.NoError(t, w.plainAttach(arn, readOnly))
			result, err := w.attach(arn, readOnly)
			require.NoError(t, err)
			assert.True(t, result.Provisioned)
			assert.Equal(t, []string{readOnly}, w.live(arn).ManagedPolicies)
		})
	}
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/21543
func TestTwoClientsThatAttachOnePolicyBothEnd(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.SetLatency(latency)
		arn, start := w.seed(fakeSet{}), time.Now()
		var calls sync.WaitGroup
		var changes atomic.Int32
		for range 2 {
			calls.Go(func() {
				result, err := ssoadmin.NewFromConfig(w.Config()).AttachManagedPolicy(t.Context(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: readOnly})
				if assert.NoError(t, err) {
					changes.Add(int32(len(result.Changes)))
				}
			})
		}
		calls.Wait()
		assert.Len(t, w.Calls().To(opAttach).Where(func(c awstest.Call) bool { return c.Code == conflict }), 1)
		assert.EqualValues(t, 1, changes.Load())
		assert.Less(t, time.Since(start), 30*time.Second)
		w.live(arn)
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/19215
func TestConflictsBetweenDifferentSetsAreRetried(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arns := w.seedMany(10)
		crowded := awstest.OverRate(2, 1)
		w.Inject(awstest.Fault{Operation: opAttach, Times: awstest.Always, When: crowded, Code: conflict})
		require.NoError(t, w.plainAttach(arns[0], power))
		assert.Equal(t, conflict, retry.Code(w.plainAttach(arns[1], power)))

		_, err := w.client.ApplyPermissionSets(t.Context(), caseOneSpecs(arns))
		require.NoError(t, err)
		for _, arn := range arns {
			assert.Contains(t, w.live(arn).ManagedPolicies, readOnly)
		}
	})
}

// Reported in https://github.com/aws-samples/aws-iam-identity-center-extensions/issues/111
func TestAnEditWaitsForAnotherProcessesProvisioning(t *testing.T) {
	inVirtualTime(t, fakeOptions{Contrary: true, OperationTime: 10 * time.Second}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		_, err := w.plainSubmit(arn)
		require.NoError(t, err)
		time.Sleep(2 * time.Second)
		assert.ErrorContains(t, w.plainPut(arn, readLogs), "There is a conflicting operation in process.")

		w.Inject(awstest.Fault{Operation: opProvision, Code: throttle, Times: 3})
		_, err = w.put(arn, readLogs)
		require.NoError(t, err)
		assert.JSONEq(t, readLogs, w.live(arn).InlinePolicy)
	})
}

func TestASwapWorksAtTheQuota(t *testing.T) {
	inVirtualTime(t, fakeOptions{MaxPolicies: 3}, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		w.mustApply(spec{PermissionSetARN: arn, ManagedPolicies: managed{Attach: []string{power}}, CustomerManagedPolicies: customer{Prune: true}})
		assert.Equal(t, []string{readOnly, billing, power}, w.live(arn).ManagedPolicies)

		_, err := w.attach(arn, readOnly+"2")
		assert.Equal(t, "ServiceQuotaExceededException", retry.Code(err))
	})
}

func TestARemovalIsNotDoneBecauseSomethingIsNotFound(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.Inject(always(opDetach, notFound))
		start := time.Now()
		_, err := w.detach(w.seed(fullSet), readOnly)
		assert.Equal(t, notFound, retry.Code(err))
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		assert.Less(t, time.Since(start), time.Minute)
	})
}

func TestAnUpdateThatConflictsKeepsTheOtherWritersChange(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.Inject(awstest.Fault{Operation: "UpdatePermissionSet", Code: conflict, When: func(awstest.Call) bool {
			w.seed(fakeSet{ARN: arn, RelayState: "https://example.com/theirs"})
			return true
		}})
		w.mustApply(spec{PermissionSetARN: arn, SessionDuration: 2 * time.Hour})
		assert.Equal(t, "https://example.com/theirs", w.live(arn).RelayState)
	})
}

func TestAnUpdateThatConflictsMakesNoUnapprovedChange(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{Description: "old"})
		w.MustInject(t, awstest.Fault{Operation: "UpdatePermissionSet", Code: conflict, When: func(awstest.Call) bool {
			w.seed(fakeSet{ARN: arn, Description: "theirs"})
			return true
		}})
		_, err := w.apply(spec{PermissionSetARN: arn, Description: aws.String("ours")}, approving(func([]awsteady.Change) {}))
		assert.ErrorIs(t, err, awsteady.ErrPlanChanged)
		assert.Equal(t, "theirs", w.stored(arn).Description)
	})
}
