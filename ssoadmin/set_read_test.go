package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestAClientSeesItsOwnWritesThroughLaggingReads(t *testing.T) {
	bothWays(t, fakeOptions{ReadLag: 5 * time.Second, Instant: true}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.mustApply(spec{PermissionSetARN: arn, RelayState: aws.String("https://example.com/"), ManagedPolicies: managed{Attach: []string{power}}})
		w.mustApply(spec{PermissionSetARN: arn, SessionDuration: 2 * time.Hour, ManagedPolicies: managed{Detach: []string{power}}})
		assert.Equal(t, "https://example.com/", w.live(arn).RelayState)
		assert.Empty(t, w.live(arn).ManagedPolicies)
	})
}

func TestAMissingInlinePolicyIsNotAMissingSet(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.Inject(awstest.Fault{Operation: "GetInlinePolicyForPermissionSet", Code: notFound})
		_, err := w.put(arn, readLogs)
		require.NoError(t, err)
		assert.JSONEq(t, readLogs, w.live(arn).InlinePolicy)
	})
}

func TestARemovalSeesAWriteThatWasCutOff(t *testing.T) {
	inVirtualTime(t, fakeOptions{ReadLag: 3 * time.Second}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.Inject(awstest.Fault{Operation: opAttach, Effect: awstest.LoseReply})
		_, err := w.attach(arn, power, func(o *ssoadmin.Options) { o.Retry.MaxAttempts = 1 })
		_ = requireExhausted(t, err)

		_, err = w.detach(arn, power)
		require.NoError(t, err)
		assert.Empty(t, w.live(arn).ManagedPolicies)
	})
}
