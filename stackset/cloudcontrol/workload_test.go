package cloudcontrol_test

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady/internal/testing/wire"
	"github.com/awsteady/awsteady/internal/testing/workload"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestWorkloads(t *testing.T) {
	lasting := func(length time.Duration, late, polls float64) func(*testing.T) []workload.Figure {
		return func(t *testing.T) []workload.Figure {
			w := newFixture(stacksettest.Options{OperationTime: length, Quotas: true})
			w.SetLatency(100 * time.Millisecond)
			_, err := w.patch(t, newDescription)
			require.NoError(t, err)
			ended := w.Calls().To("UpdateResource")[0].Time.Add(length)
			return []workload.Figure{
				{Unit: "s late", Value: time.Since(ended).Seconds(), AtMost: late},
				{Unit: "polls", Value: float64(len(w.Calls().To("GetResourceRequestStatus"))), AtMost: polls},
			}
		}
	}
	workload.Check(t, []workload.Workload{
		{Name: "A Cloud Control patch of 10 s", Run: lasting(10*time.Second, 3, 15)},
		{Name: "A Cloud Control patch of 60 minutes", Run: lasting(time.Hour, 20, 300)},
	})
}

func BenchmarkOverhead(b *testing.B) {
	replies := map[string]string{
		"GetResource":              `{"ResourceDescription": {"Identifier": "baseline:1", "Properties": ` + strconv.Quote(plainModel) + `}}`,
		"UpdateResource":           `{"ProgressEvent": {"RequestToken": "t", "OperationStatus": "IN_PROGRESS"}}`,
		"GetResourceRequestStatus": `{"ProgressEvent": {"RequestToken": "t", "OperationStatus": "SUCCESS"}}`,
	}
	cfg := stacksettest.New().Config()
	cfg.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		body := replies[wire.Operation(r.Header, "")]
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{}, ContentLength: int64(len(body)),
			Body: io.NopCloser(strings.NewReader(body)),
		}, nil
	})
	ctx, api, document := context.Background(), sdk.NewFromConfig(cfg), patch(addURL)

	b.Run("PatchStackSet/sdk", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, errGet := api.GetResource(ctx, &sdk.GetResourceInput{
				TypeName: aws.String(typeName), Identifier: aws.String(setName),
			})
			_, errUpdate := api.UpdateResource(ctx, &sdk.UpdateResourceInput{
				TypeName: aws.String(typeName), Identifier: aws.String(setName), PatchDocument: &document,
			})
			_, errStatus := api.GetResourceRequestStatus(ctx, &sdk.GetResourceRequestStatusInput{RequestToken: aws.String("t")})
			if errGet != nil || errUpdate != nil || errStatus != nil {
				b.Fatal(errGet, errUpdate, errStatus)
			}
		}
	})
	b.Run("PatchStackSet/awsteady", func(b *testing.B) {
		client := cloudcontrol.New(api, func(o *cloudcontrol.Options) { o.Limiter = rate.NewLimiter(rate.Inf, 0) })
		b.ReportAllocs()
		for b.Loop() {
			if _, err := client.PatchStackSet(ctx, &input{Identifier: setName, Patch: document}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
