package ssoadmin_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
)

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/35646
func TestASpentRetryBudgetOfTheSDKEndsNoCall(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.Inject(always("", throttle))
		var err error
		for range 51 {
			_, err = w.plain.DescribePermissionSet(t.Context(), &sdk.DescribePermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn})
		}
		require.ErrorContains(t, err, "retry quota exceeded")

		w.ClearFaults()
		w.Inject(awstest.Fault{Code: throttle, Times: 20})
		_, err = ssoadmin.New(w.plain).GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: arn})
		assert.NoError(t, err, "even on the SDK client whose budget is spent")
	})
}

type countingLimiter struct{ atomic.Int32 }

func (l *countingLimiter) Wait(context.Context) error { l.Add(1); return nil }

func TestACallersLimiterSeesEveryRequest(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		limiter := &countingLimiter{}
		_, err := w.client.ApplyPermissionSets(t.Context(), caseOneSpecs(w.seedMany(5)), func(o *ssoadmin.Options) { o.Limiter = limiter })
		require.NoError(t, err)
		assert.Len(t, w.Calls(), int(limiter.Load()))
	})
}

func TestAnOverloadedClientStillUsesItsQuota(t *testing.T) {
	for _, deadline := range []time.Duration{300 * time.Millisecond, 10 * time.Second} {
		inVirtualTime(t, fakeOptions{Quotas: true}, func(t *testing.T, w *harness) {
			const seconds = 30
			in := &ssoadmin.ManagedPolicyInput{PermissionSetARN: w.seed(fakeSet{}), PolicyARN: readOnly}
			w.SetLatency(latency)
			load := within(t, seconds*time.Second)
			var workers sync.WaitGroup
			var answered atomic.Int32
			for range 300 {
				workers.Go(func() {
					for load.Err() == nil {
						ctx, cancel := context.WithTimeout(load, deadline)
						if _, err := w.client.HasManagedPolicy(ctx, in); err == nil {
							answered.Add(1)
						}
						cancel()
					}
				})
				time.Sleep(time.Millisecond)
			}
			workers.Wait()
			assert.GreaterOrEqual(t, int(answered.Load()), seconds*20*9/10, deadline)

			start := time.Now()
			_, err := w.client.HasManagedPolicy(t.Context(), in)
			require.NoError(t, err)
			assert.Less(t, time.Since(start), 2*latency)
		})
	}
}
