package ssoadmin_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
)

func TestThePlainSDKIsThrottledOnManySets(t *testing.T) {
	inVirtualTime(t, fakeOptions{Quotas: true}, func(t *testing.T, w *harness) {
		w.SetLatency(latency)
		var calls sync.WaitGroup
		var throttled atomic.Int32
		for _, arn := range w.seedMany(45) {
			calls.Go(func() {
				if retry.Code(w.plainPut(arn, fixtures.AssumeRolePolicy)) == throttle || retry.Code(w.plainAttach(arn, readOnly)) == throttle {
					throttled.Add(1)
				} else if _, err := w.plainSubmit(arn); retry.Code(err) == throttle {
					throttled.Add(1)
				}
			})
		}
		calls.Wait()
		assert.Positive(t, throttled.Load())
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/26138
func TestManySetsEndAttachedAndProvisionedThroughFaults(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, _ *harness) {
		c := newCaseOne(t, 45, fakeOptions{DuplicateAttachIs500: true})
		c.Inject(
			awstest.Fault{Operation: opAttach, Times: 10, Effect: awstest.FailAfter},
			awstest.Fault{Operation: opAttach, Times: 10, Code: conflict},
			awstest.Fault{Times: awstest.Always, When: awstest.Chance(0.05, 7), Code: throttle},
		)
		c.singles()
	})
}
