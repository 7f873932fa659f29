package ssoadmin_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/waiter"
)

// These tests are of one call after, or beside, another on the same Client.

func TestARemovalSeesAWriteThatWasCutOff(t *testing.T) {
	inWorld(t, fakeOptions{ReadLag: 3 * time.Second}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.Inject(awstest.Fault{Operation: opAttach, Effect: awstest.LoseReply})
		_, err := w.attach(arn, power, func(o *ssoadmin.Options) { o.Retry.MaxAttempts = 1 })
		_ = requireExhausted(t, err)

		_, err = w.detach(arn, power)
		require.NoError(t, err)
		assert.Empty(t, w.live(arn).ManagedPolicies)
	})
}

func TestASkippedProvisioningIsOwedWhileTheStaleFilterLags(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{ManagedPolicies: []string{power}})
		w.Inject(awstest.Fault{Operation: "ListAccountsForProvisionedPermissionSet", Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" }})
		w.mustApply(spec{PermissionSetARN: arn, ManagedPolicies: managed{Prune: true}, SkipProvision: true})

		assert.True(t, w.mustApply(spec{PermissionSetARN: arn, ManagedPolicies: managed{Prune: true}}).Provisioned)
		assert.Empty(t, w.live(arn).ManagedPolicies)
	})
}

func TestARevokeOutlastsAGrantThatNobodyWatches(t *testing.T) {
	t.Run("in progress, and not listed", func(t *testing.T) {
		bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
			grant := user(w.AddPermissionSet(fakeSet{}), prod, alice)
			require.NoError(t, w.plainAssign(grant))
			w.Inject(always("ListAccountAssignmentCreationStatus", denied))

			_, err := w.unassign(grant)
			require.NoError(t, err)
			time.Sleep(time.Minute)
			assert.Empty(t, w.Assignments())
		})
	})
	t.Run("ended, and not yet shown", func(t *testing.T) {
		inWorld(t, fakeOptions{OperationTime: 20 * time.Second}, func(t *testing.T, w *world) {
			grant := user(w.AddPermissionSet(fakeSet{}), prod, alice)
			_, err := w.client.AssignAccounts(t.Context(), &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{grant}}, waitAtMost(time.Second))
			_ = requireTimeout(t, err)
			time.Sleep(20 * time.Second)
			w.Inject(awstest.Fault{Operation: "ListAccountAssignments", Times: 2, Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" }})

			_, err = w.unassign(grant)
			require.NoError(t, err)
			assert.Empty(t, w.Assignments())
		})
	})
}

func TestAFailedGrantIsSentAgainEvenIfItIsListed(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		grant := user(w.AddPermissionSet(fakeSet{}), prod, alice)
		w.FailOperations(ssoadmintest.Failure{Reason: "no room for the role"})
		_, err := w.assign(grant)
		_ = requireFailed(t, err)
		w.AddAssignment(asFake(grant))

		_, err = w.assign(grant)
		require.NoError(t, err)
		assert.Equal(t, 2, w.started(opAssign))
	})
}

func TestCallsThatShareAStuckProvisioningEndTogether(t *testing.T) {
	inWorld(t, fakeOptions{OperationTime: 100 * time.Hour}, func(t *testing.T, w *world) {
		w.SetLatency(100 * time.Millisecond)
		arn, start := w.seed(fakeSet{}), time.Now()
		var calls sync.WaitGroup
		for _, policy := range []string{readOnly, billing, power} {
			calls.Go(func() {
				_, err := w.attach(arn, policy)
				assert.ErrorAs(t, err, new(*waiter.TimeoutError))
			})
		}
		calls.Wait()
		assert.Less(t, time.Since(start), 31*time.Minute)
	})
}

func TestACallBehindAStuckProvisioningKeepsToItsOwnLimits(t *testing.T) {
	inWorld(t, fakeOptions{OperationTime: 100 * time.Hour}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		var first sync.WaitGroup
		first.Go(func() { _, _ = w.attach(arn, readOnly) })
		time.Sleep(time.Second)

		start := time.Now()
		_, err := w.attach(arn, power, func(o *ssoadmin.Options) { o.Retry.Timeout, o.Wait.Timeout = 10*time.Second, 10*time.Second })
		_ = requireExhausted(t, err)
		assert.Equal(t, 20*time.Second, time.Since(start))
		first.Wait()
	})
}

func TestBusySetsDoNotSlowTheRestOfABatch(t *testing.T) {
	inWorld(t, fakeOptions{Quotas: true}, func(t *testing.T, w *world) {
		w.SetLatency(100 * time.Millisecond)
		arns, start := w.seedMany(45), time.Now()
		w.Inject(awstest.Fault{Operation: opProvision, Code: conflict, Times: awstest.Always, When: func(call awstest.Call) bool {
			return time.Since(start) < 3*time.Minute && slices.ContainsFunc(arns[:5], func(arn string) bool { return strings.Contains(call.Body, arn) })
		}})
		var rest time.Duration
		_, err := w.client.ApplyPermissionSets(t.Context(), caseOneSpecs(arns), func(o *ssoadmin.Options) {
			o.OnProgress = func(event awsteady.Event) {
				if event.Kind == awsteady.EventItem && event.Done == 40 {
					rest = time.Since(start)
				}
			}
		})
		require.NoError(t, err)
		assert.Less(t, rest, 35*time.Second)
	})
}
