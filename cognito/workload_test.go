package cognito_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/testing/workload"
)

func TestWorkloads(t *testing.T) {
	workload.Check(t, []workload.Workload{{Name: "100 app clients of one pool", Run: func(t *testing.T) []workload.Figure {
		const clients, url = 100, "https://new.example.com/in"
		w := newWorld(t, cognitotest.Options{Quotas: true, WriteTime: 50 * time.Millisecond})
		w.SetLatency(100 * time.Millisecond)
		for i := range clients {
			w.seed(with(clientBody, fmt.Sprintf(`"ClientId": "client%d"`, i)))
		}

		start := time.Now()
		var running sync.WaitGroup
		for i := range clients {
			running.Go(func() {
				id := fmt.Sprint("client", i)
				_, err := w.client.UpdateClient(t.Context(), &cognito.UpdateClientInput{UserPoolID: poolID, ClientID: id, Edit: cognito.AddCallbackURLs(url)})
				assert.NoError(t, err)
				assert.Contains(t, w.Client(poolID, id).CallbackURLs, url)
			})
		}
		running.Wait()
		return []workload.Figure{
			{Unit: "s", Value: time.Since(start).Seconds(), AtMost: 25},
			{Unit: "requests", Value: float64(len(w.Calls())), AtMost: 2*clients + 10},
			{Unit: "conflicts", Value: float64(w.answered("ConcurrentModificationException")), AtMost: 0},
			{Unit: "throttles", Value: float64(w.answered("TooManyRequestsException")), AtMost: 5},
		}
	}}})
}

func (w *world) answered(code string) int {
	return len(w.Calls().Where(func(call awstest.Call) bool { return call.Code == code }))
}

// BenchmarkOverhead sets one UpdateClient beside the two bare requests that it makes.
func BenchmarkOverhead(b *testing.B) {
	const url = "https://c.example.com/in"
	// The date keeps the canned read from looking older than the last write.
	before, after := with(clientBody, `"LastModifiedDate": 1000000000`), with(clientBody, `"CallbackURLs": ["https://a.example.com/in", "https://b.example.com/in", "`+url+`"]`)
	head, tail, _ := strings.Cut(before, "1000000000")
	date := 1000000000
	cfg := cognitotest.New().Config()
	cfg.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		body := after
		if strings.Contains(r.Header.Get("X-Amz-Target"), "Describe") {
			date++
			body = head + strconv.Itoa(date) + tail
		}
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, ContentLength: int64(len(body)), Body: io.NopCloser(strings.NewReader(body))}, nil
	})
	api := sdk.NewFromConfig(cfg)

	b.Run("UpdateClient/sdk", func(b *testing.B) {
		describe := &sdk.DescribeUserPoolClientInput{UserPoolId: aws.String(poolID), ClientId: aws.String(clientID)}
		described, err := api.DescribeUserPoolClient(b.Context(), describe)
		require.NoError(b, err)
		update := cognito.ClientSettings(described.UserPoolClient)
		b.ReportAllocs()
		for b.Loop() {
			_, readErr := api.DescribeUserPoolClient(b.Context(), describe)
			if _, err := api.UpdateUserPoolClient(b.Context(), update); err != nil || readErr != nil {
				b.Fatal(readErr, err)
			}
		}
	})
	b.Run("UpdateClient/awsteady", func(b *testing.B) {
		client := cognito.New(api, func(o *cognito.Options) { o.Limiter = rate.NewLimiter(rate.Inf, 0) })
		in := &cognito.UpdateClientInput{UserPoolID: poolID, ClientID: clientID, Edit: cognito.AddCallbackURLs(url)}
		b.ReportAllocs()
		for b.Loop() {
			if result, err := client.UpdateClient(b.Context(), in); err != nil || len(result.Changes) != 1 {
				b.Fatal(result, err)
			}
		}
	})
}
