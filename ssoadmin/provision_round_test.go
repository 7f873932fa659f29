package ssoadmin_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/waiter"
)

// attachAfter starts an attach after a delay, and checks on its success that the policy is in force.
func (w *harness) attachAfter(ctx context.Context, delay time.Duration, arn, policy string, optFns ...func(*ssoadmin.Options)) <-chan error {
	done := make(chan error, 1)
	go func() {
		time.Sleep(delay)
		_, err := w.client.AttachManagedPolicy(ctx, &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policy}, optFns...)
		if role, _ := w.Provisioned(arn, prod); err == nil {
			assert.Contains(w.t, role.ManagedPolicies, policy)
		}
		done <- err
	}()
	return done
}

func TestALaterWriteGetsALaterProvisioning(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.SetLatency(latency)
		for _, done := range []<-chan error{
			w.attachAfter(t.Context(), 0, arn, readOnly),
			w.attachAfter(t.Context(), time.Second, arn, billing),
			w.attachAfter(t.Context(), 2*time.Second, arn, power),
		} {
			assert.NoError(t, <-done)
		}
		assert.Equal(t, 2, w.count(opProvision), "the two late calls share one")
	})
}

func TestCancellingOneCallerDoesNotFailTheOther(t *testing.T) {
	for at := 50 * time.Millisecond; at < 3*time.Second; at += 150 * time.Millisecond {
		for _, delay := range []time.Duration{0, 2 * time.Millisecond} { // as the leader, and as a follower
			inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
				arn := w.seed(fakeSet{})
				w.SetLatency(latency)
				ctx, cancel := context.WithTimeout(t.Context(), at)
				defer cancel()
				start := time.Now()
				cancelled, other := w.attachAfter(ctx, delay, arn, readOnly), w.attachAfter(t.Context(), time.Millisecond, arn, billing)
				if err := <-cancelled; err != nil {
					assert.ErrorIs(t, err, context.DeadlineExceeded)
					assert.Equal(t, at, time.Since(start))
					if at > 600*time.Millisecond {
						assert.NotEmpty(t, requireTimeout(t, err).Operation.ID)
					}
				}
				assert.NoError(t, <-other)
				if at > 600*time.Millisecond {
					assert.Equal(t, 1, w.count(opProvision), "the other carries on with the same provisioning")
				}
			})
		}
	}
}

func TestEachCallerKeepsItsOwnTimeout(t *testing.T) {
	inVirtualTime(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *harness) {
		arn, start := w.seed(fakeSet{}), time.Now()
		w.SetLatency(latency)
		patient, hasty := w.attachAfter(t.Context(), 0, arn, readOnly), w.attachAfter(t.Context(), time.Millisecond, arn, billing, waitAtMost(5*time.Second))
		_ = requireTimeout(t, <-hasty)
		assert.Less(t, time.Since(start), 6*time.Second)
		assert.NoError(t, <-patient)
	})
}

func TestCallersShareAFailure(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.SetLatency(latency)
		w.FailOperations(ssoadmintest.Failure{Reason: "broken"})
		first, second := w.attachAfter(t.Context(), 0, arn, readOnly), w.attachAfter(t.Context(), 0, arn, billing)
		assert.Equal(t, requireFailed(t, <-first).Operation, requireFailed(t, <-second).Operation)

		stale, err := paging.Collect(w.client.ListStaleAccounts(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: arn}))
		require.NoError(t, err)
		assert.Equal(t, []string{prod, dev}, stale)
	})
}

// Reported in https://github.com/aws/aws-sdk-js-v3/issues/3822
func TestConcurrentAttachesToOneSetTakeTurns(t *testing.T) {
	const attachCustomer = "AttachCustomerManagedPolicyReferenceToPermissionSet"
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.SetLatency(latency)
		w.Inject(awstest.Fault{Operation: attachCustomer, Times: awstest.Always, When: awstest.OverRate(10, 1), Code: conflict})
		tenAtOnce := func(attach func(ref reference) error) (failed int) {
			errs := make(chan error)
			for i := range 10 {
				go func() { errs <- attach(reference{Name: aws.String(fmt.Sprint("Policy", i))}) }()
			}
			for range 10 {
				if <-errs != nil {
					failed++
				}
			}
			return failed
		}
		naive, ours := w.seed(fakeSet{}), w.seed(fakeSet{})
		assert.Equal(t, 9, tenAtOnce(func(ref reference) error {
			_, err := w.plain.AttachCustomerManagedPolicyReferenceToPermissionSet(t.Context(),
				&sdk.AttachCustomerManagedPolicyReferenceToPermissionSetInput{InstanceArn: instance, PermissionSetArn: &naive, CustomerManagedPolicyReference: &ref})
			return err
		}))
		w.ClearCalls()
		assert.Zero(t, tenAtOnce(func(ref reference) error {
			_, err := w.client.AttachCustomerManagedPolicy(t.Context(), &ssoadmin.CustomerManagedPolicyInput{PermissionSetARN: ours, Policy: ref})
			return err
		}))
		assert.Len(t, w.live(ours).CustomerManagedPolicies, 10)
		assert.Equal(t, 10, w.count(attachCustomer), "taking turns, they never conflict")
		assert.Equal(t, 1, w.count(opProvision))
	})
}

func TestCallsThatShareAStuckProvisioningEndTogether(t *testing.T) {
	inVirtualTime(t, fakeOptions{OperationTime: 100 * time.Hour}, func(t *testing.T, w *harness) {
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
	inVirtualTime(t, fakeOptions{OperationTime: 100 * time.Hour}, func(t *testing.T, w *harness) {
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

func TestAFollowerKeepsItsOwnTimeoutsWhileTheLeaderCannotSubmit(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn, start := w.seed(fakeSet{}), time.Now()
		w.SetLatency(latency)
		w.MustInject(t, always(opProvision, conflict))
		leader, follower := w.attachAfter(t.Context(), 0, arn, readOnly), w.attachAfter(t.Context(), time.Millisecond, arn, billing, fiveSeconds)
		assert.True(t, awsteady.Pending(<-follower))
		assert.Less(t, time.Since(start), 11*time.Second)
		_ = requireExhausted(t, <-leader)
	})
}

func TestEveryCallOfARoundIsToldOfEachSubmit(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.SetLatency(latency)
		w.FailOperations(ssoadmintest.Failure{Reason: "Assignment not found"})
		var led, followed []awsteady.Event
		leader, follower := w.attachAfter(t.Context(), 0, arn, readOnly, submits(&led)), w.attachAfter(t.Context(), 0, arn, billing, submits(&followed))
		require.NoError(t, errors.Join(<-leader, <-follower))
		assert.Len(t, led, 2)
		assert.Equal(t, led, followed)
	})
}
