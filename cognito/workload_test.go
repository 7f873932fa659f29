package cognito_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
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
	workload.Check(t, []workload.Workload{
		{Name: "100 app clients of one pool", Run: editManyClients},
		{Name: "A tenant of 9 resources, made and applied again", Run: onboardATenant},
		{Name: "200 edits of one client by 20 processes, with Lock", Run: func(t *testing.T) []workload.Figure {
			return raceRunners(t, withSharedLock()).losesNoneIn(120)
		}},
		{Name: "200 edits of one client by 20 processes, with a Settle of 5 s",
			Run: func(t *testing.T) []workload.Figure {
				return raceRunners(t, settleFor(5*time.Second)).losesNoneIn(400)
			}},
	})
}

func editManyClients(t *testing.T) []workload.Figure {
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
			_, err := w.client.UpdateClient(t.Context(), &cognito.UpdateClientInput{
				UserPoolID: poolID, ClientID: id, Edit: cognito.AddCallbackURLs(url),
			})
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
}

func onboardATenant(t *testing.T) []workload.Figure {
	fake := cognitotest.New(func(o *cognitotest.Options) { o.Quotas = true })
	fake.SetLatency(100 * time.Millisecond)
	client := cognito.NewFromConfig(fake.Config())
	onboard := func() (requests float64) {
		fake.ClearCalls()
		pool, err := applyPool("acme", emailAsUsername, closeSignUp)(t.Context(), client)
		require.NoError(t, err)
		id := *pool.UserPool.Id
		steps := []action{
			bind((*cognito.Client).ApplyDomain, &cognito.ApplyDomainInput{
				UserPoolID: id, Domain: "acme", Edit: useManagedLogin,
			}),
			bind((*cognito.Client).ApplyIdentityProvider, &cognito.ApplyIdentityProviderInput{
				UserPoolID: id, ProviderName: "Okta", ProviderType: "OIDC", Edit: partnerDetails,
			}),
			bind((*cognito.Client).ApplyResourceServer, &cognito.ApplyResourceServerInput{
				UserPoolID: id, Identifier: "orders",
			}),
			bind((*cognito.Client).ApplyClient, &cognito.ApplyClientInput{
				UserPoolID: id, Name: "web", Edit: setLogoutURL,
			}),
			bind((*cognito.Client).ApplyClient, &cognito.ApplyClientInput{
				UserPoolID: id, Name: "backend", GenerateSecret: true,
			}),
		}
		for _, group := range []string{"admins", "staff", "guests"} {
			steps = append(steps, bind((*cognito.Client).ApplyGroup, &cognito.ApplyGroupInput{
				UserPoolID: id, GroupName: group,
			}))
		}
		for _, step := range steps {
			_, err := step(t.Context(), client)
			require.NoError(t, err)
		}
		return float64(len(fake.Calls()))
	}
	first, again := onboard(), onboard()
	return []workload.Figure{
		{Unit: "requests", Value: first, AtMost: 45},
		{Unit: "requests again", Value: again, AtMost: 25},
		{Unit: "writes again", Value: float64(len(fake.Calls().Writes())), AtMost: 0},
	}
}

// race is how twenty processes fared.
type race struct{ lost, seconds float64 }

func (r race) losesNoneIn(seconds float64) []workload.Figure {
	return []workload.Figure{
		{Unit: "edits lost", Value: r.lost, AtMost: 0}, {Unit: "s", Value: r.seconds, AtMost: seconds},
	}
}

// raceRunners has each of twenty processes add five callback URLs to one client, and then remove them again.
// Every call must succeed.
func raceRunners(t *testing.T, optFns ...func(*cognito.Options)) race {
	const runners, each = 20, 5
	fake := cognitotest.New(func(o *cognitotest.Options) { o.Quotas = true })
	fake.SetLatency(100 * time.Millisecond)
	wanted := numbered("https://new%d.example.com", runners*each)
	require.NoError(t,
		fake.Seed(`{"UserPoolClient": {"UserPoolId": "`+poolID+`", "ClientId": "`+clientID+`", "ClientName": "web"}}`))

	var r race
	start := time.Now()
	inRounds := func(edit func(...string) func(*clientInput) error, urls []string) {
		var running sync.WaitGroup
		for own := range slices.Chunk(urls, each) {
			running.Go(func() {
				client := cognito.NewFromConfig(fake.Config(), optFns...)
				for _, url := range own {
					_, err := editClient(edit(url))(t.Context(), client)
					assert.NoError(t, err)
				}
			})
		}
		running.Wait()
	}
	inRounds(cognito.AddCallbackURLs, wanted)
	r.lost = float64(len(wanted) - len(fake.Client(poolID, clientID).CallbackURLs))
	inRounds(cognito.RemoveCallbackURLs, wanted)
	r.lost += float64(len(fake.Client(poolID, clientID).CallbackURLs))
	r.seconds = time.Since(start).Seconds()
	return r
}

func TestWorkloads_RacingProcessesLoseEditsWithNeitherOption(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := raceRunners(t)
		t.Logf("%g of 200 edits were lost", r.lost)
		assert.Positive(t, r.lost)
	})
}

func (w *world) answered(code string) int {
	return len(w.Calls().Where(func(call awstest.Call) bool { return call.Code == code }))
}

// BenchmarkOverhead sets one UpdateClient beside the two bare requests that it makes.
func BenchmarkOverhead(b *testing.B) {
	const url = "https://c.example.com/in"
	// The date keeps the canned read from looking older than the last write.
	before, after := with(clientBody,
		`"LastModifiedDate": 1000000000`), with(clientBody,
		`"CallbackURLs": ["https://a.example.com/in", "https://b.example.com/in", "`+url+`"]`)
	head, tail, _ := strings.Cut(before, "1000000000")
	date := 1000000000
	cfg := cognitotest.New().Config()
	cfg.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		body := after
		if strings.Contains(r.Header.Get("X-Amz-Target"), "Describe") {
			date++
			body = head + strconv.Itoa(date) + tail
		}
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{}, ContentLength: int64(len(body)),
			Body: io.NopCloser(strings.NewReader(body)),
		}, nil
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
