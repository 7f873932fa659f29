package stackset_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func unpaced(o *stackset.Options) { o.Limiter = rate.NewLimiter(rate.Inf, 0) }

// canned updates the instances once on the fake, and from then on repeats the last reply to each kind of request, so
// that the fake costs nothing. The replies name the latest operation, or the Client would take them for lagging reads.
func canned(b *testing.B, e *env) aws.Config {
	b.Helper()
	var (
		cfg              = e.Config()
		fake             = cfg.HTTPClient
		replies          = map[string]string{}
		recorded, latest string // operation IDs
	)
	cfg.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(r.Body)
		form, _ := url.ParseQuery(string(body))
		kind := form.Get("Action") + form.Get("Filters.member.1.Name")
		latest = cmp.Or(form.Get("OperationId"), latest)
		text := strings.ReplaceAll(replies[kind], recorded, latest)
		if recorded == "" {
			r.Body = io.NopCloser(bytes.NewReader(body))
			reply, err := fake.Do(r)
			require.NoError(b, err)
			defer func() { _ = reply.Body.Close() }()
			body, _ = io.ReadAll(reply.Body)
			text, replies[kind] = string(body), string(body)
		}
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(text))}, nil
	})
	in := &updateInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}}
	_, err := stackset.NewFromConfig(cfg, unpaced).UpdateStackInstances(b.Context(), in)
	require.NoError(b, err)
	recorded = latest
	return cfg
}

func BenchmarkOverhead(b *testing.B) {
	cfg := canned(b, twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1, a2, a3) }))
	b.Run("UpdateStackInstances/sdk", func(b *testing.B) {
		api, ctx, id := cfn.NewFromConfig(cfg), b.Context(), aws.String("op")
		errOf := func(_ any, err error) { require.NoError(b, err) }
		read := func() {
			errOf(api.DescribeStackSet(ctx, &cfn.DescribeStackSetInput{StackSetName: setName}))
			errOf(api.ListStackInstances(ctx, &cfn.ListStackInstancesInput{StackSetName: setName, StackInstanceRegion: aws.String(east)}))
		}
		b.ReportAllocs()
		for b.Loop() {
			read()
			errOf(api.UpdateStackInstances(ctx, &cfn.UpdateStackInstancesInput{
				StackSetName: setName, OperationId: id, Regions: strs{east}, DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{prod}},
			}))
			errOf(api.DescribeStackSetOperation(ctx, &cfn.DescribeStackSetOperationInput{StackSetName: setName, OperationId: id}))
			errOf(api.ListStackSetOperationResults(ctx, &cfn.ListStackSetOperationResultsInput{StackSetName: setName, OperationId: id}))
			errOf(api.ListStackInstances(ctx, &cfn.ListStackInstancesInput{
				StackSetName: setName, Filters: []types.StackInstanceFilter{{Name: "DETAILED_STATUS", Values: aws.String("SKIPPED_SUSPENDED_ACCOUNT")}},
			}))
			read()
		}
	})
	b.Run("UpdateStackInstances/awsteady", func(b *testing.B) {
		api := cfn.NewFromConfig(cfg)
		in := &updateInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}}
		b.ReportAllocs()
		for b.Loop() {
			// Each Client is new, because one would check its reads against thousands of recent operations on the set.
			_, err := stackset.New(api, unpaced).UpdateStackInstances(b.Context(), in)
			require.NoError(b, err)
		}
	})
}

// BenchmarkScale counts the fake's time and heap with ours.
func BenchmarkScale(b *testing.B) {
	for _, c := range []struct {
		title     string
		overrides values
	}{{"redeploy", nil}, {"overrides", values{"Env": "new"}}} {
		for _, size := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/instances=%d", c.title, size), func(b *testing.B) {
				runtime.GC()
				peak := watchHeap()
				for b.Loop() {
					e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Instant = true })
					e.seed("ou-1abc-thousand", east, values{"Size": "kept"}, manyAccounts(size)...)
					result, err := e.client.UpdateStackInstances(b.Context(), &updateInput{StackSetName: name, Targets: strs{"ou-1abc-thousand"}, Regions: strs{east}, SetOverrides: c.overrides}, unpaced)
					require.NoError(b, err)
					require.Len(b, result.Instances, size)
				}
				b.ReportMetric(float64(peak())/1e6, "peak-heap-MB")
			})
		}
	}
}

// watchHeap samples the heap until the function that it returns is called.
func watchHeap() (peak func() uint64) {
	var (
		most    uint64
		watcher sync.WaitGroup
	)
	stop := make(chan struct{})
	watcher.Go(func() {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for {
			metrics.Read(sample)
			most = max(most, sample[0].Value.Uint64())
			select {
			case <-stop:
				return
			case <-time.After(time.Millisecond):
			}
		}
	})
	return func() uint64 {
		close(stop)
		watcher.Wait()
		return most
	}
}
