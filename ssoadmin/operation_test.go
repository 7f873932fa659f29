package ssoadmin_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestAtMostThreeProvisionRequestsAreInFlight(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.SetLatency(time.Second)
		var mu sync.Mutex
		var inFlight, most int
		cfg := w.Config()
		transport := cfg.HTTPClient
		cfg.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.Header.Get("X-Amz-Target"), "."+opProvision) {
				add := func(n int) { mu.Lock(); defer mu.Unlock(); inFlight += n; most = max(most, inFlight) }
				add(1)
				defer add(-1)
			}
			return transport.Do(r)
		})
		_, err := ssoadmin.NewFromConfig(cfg).ApplyPermissionSets(t.Context(), caseOneSpecs(w.seedMany(20)))
		require.NoError(t, err)
		assert.Equal(t, 3, most)
	})
}

func TestPollsFollowAChangeInAWSsSpeed(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		in := &ssoadmin.PermissionSetInput{PermissionSetARN: w.seed(fakeSet{})}
		for _, length := range []time.Duration{2 * time.Second, 20 * time.Second, time.Second} {
			w.SetOperationTime(length)
			var start time.Time
			for range 8 {
				w.ClearCalls()
				start = time.Now()
				_, err := w.client.Provision(t.Context(), in)
				require.NoError(t, err)
			}
			assert.LessOrEqual(t, time.Since(start), length+max(length/6, 600*time.Millisecond), length)
			assert.LessOrEqual(t, w.count(opPoll), 2+int(length/(2*time.Second)), length)
		}
	})
}

func TestASubmitThatHasEndedIsNotPolled(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &sdk.ProvisionPermissionSetOutput{PermissionSetProvisioningStatus: &types.PermissionSetProvisioningStatus{Status: types.StatusValuesSucceeded}})
	result, err := ssoadmin.NewFromConfig(stub.Config()).Provision(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: subject})
	require.NoError(t, err)
	assert.True(t, result.Provisioned)
}

func TestBusySetsDoNotSlowTheRestOfABatch(t *testing.T) {
	inVirtualTime(t, fakeOptions{Quotas: true}, func(t *testing.T, w *harness) {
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
