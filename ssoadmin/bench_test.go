package ssoadmin_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func unpaced(o *ssoadmin.Options) { o.Limiter = rate.NewLimiter(rate.Inf, 0) }

// cannedConfig answers the requests of one attach at almost no cost.
func cannedConfig() aws.Config {
	const status = `{"PermissionSetProvisioningStatus":{"RequestId":"` + alice + `","Status":"%s"}}`
	replies := map[string]string{
		"SWBExternalService." + opProvision: fmt.Sprintf(status, "IN_PROGRESS"),
		"SWBExternalService." + opPoll:      fmt.Sprintf(status, "SUCCEEDED"),
	}
	cfg := ssoadmintest.New().Config()
	cfg.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		body, ok := replies[r.Header.Get("X-Amz-Target")]
		if !ok {
			body = "{}"
		}
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
	})
	return cfg
}

func attachBySDK(ctx context.Context, api *sdk.Client, arn *string) error {
	if _, err := api.ListManagedPoliciesInPermissionSet(ctx, &sdk.ListManagedPoliciesInPermissionSetInput{
		InstanceArn: instance, PermissionSetArn: arn, MaxResults: aws.Int32(100),
	}); err != nil {
		return err
	}
	if _, err := api.AttachManagedPolicyToPermissionSet(ctx, &sdk.AttachManagedPolicyToPermissionSetInput{
		InstanceArn: instance, PermissionSetArn: arn, ManagedPolicyArn: aws.String(readOnly),
	}); err != nil {
		return err
	}
	out, err := api.ProvisionPermissionSet(ctx, &sdk.ProvisionPermissionSetInput{
		InstanceArn: instance, PermissionSetArn: arn, TargetType: types.ProvisionTargetTypeAllProvisionedAccounts,
	})
	if err != nil {
		return err
	}
	_, err = api.DescribePermissionSetProvisioningStatus(ctx, &sdk.DescribePermissionSetProvisioningStatusInput{
		InstanceArn: instance, ProvisionPermissionSetRequestId: out.PermissionSetProvisioningStatus.RequestId,
	})
	return err
}

// BenchmarkOverhead is one attach: a list, the attach, a provisioning and a poll.
func BenchmarkOverhead(b *testing.B) {
	api := sdk.NewFromConfig(cannedConfig())
	client := ssoadmin.New(api, unpaced)
	sets := 0
	run := func(name string, attach func(arn string) error) {
		b.Run("AttachManagedPolicy/"+name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				// Each set is new, because the canned list would contradict an earlier attach.
				sets++
				if err := attach(fmt.Sprintf("%s%016x", subject[:len(subject)-16], sets)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("sdk", func(arn string) error { return attachBySDK(b.Context(), api, &arn) })
	run("awsteady", func(arn string) error {
		_, err := client.AttachManagedPolicy(b.Context(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: readOnly})
		return err
	})
}

// BenchmarkScale applies a batch with no quota and instant provisioning, so that
// it measures computing alone. Time and heap include the fake's.
func BenchmarkScale(b *testing.B) {
	for _, sets := range []int{450, 4500} {
		b.Run(fmt.Sprintf("sets=%d", sets), func(b *testing.B) {
			var peak uint64
			for b.Loop() {
				fake := ssoadmintest.New(func(o *fakeOptions) { o.Instant = true })
				arns := (&harness{Fake: fake}).seedMany(sets)
				_, err := ssoadmin.NewFromConfig(fake.Config(), unpaced).ApplyPermissionSets(b.Context(), caseOneSpecs(arns), func(o *ssoadmin.Options) {
					o.Wait.MinDelay = time.Millisecond
					o.OnProgress = func(event awsteady.Event) {
						if event.Kind == awsteady.EventItem && event.Done%50 == 0 {
							var memory runtime.MemStats
							runtime.ReadMemStats(&memory)
							peak = max(peak, memory.HeapAlloc)
							fake.ClearCalls()
						}
					}
				})
				require.NoError(b, err)
			}
			b.ReportMetric(float64(peak)/1e6, "peak-heap-MB")
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*sets), "µs/set")
		})
	}
}
