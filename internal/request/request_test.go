package request_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

var service = &request.Service[sdk.Options]{
	Name:    "demo",
	Retry:   retry.Options{Rules: retry.Rules{"ServiceRule": retry.Busy}},
	Wait:    waiter.Options{Timeout: 5 * time.Minute},
	Prepare: func(o *sdk.Options) { request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions) },
}

type countingPacer struct{ waits, throttles int }

func (p *countingPacer) Wait(context.Context) error { p.waits++; return nil }
func (p *countingPacer) Throttled(time.Time)        { p.throttles++ }

type rig struct {
	*awstest.Server
	api   *sdk.Client
	pacer *countingPacer
	frame *request.Frame[*call, awsteady.Options, sdk.Options]
	call  *call // one that has begun
}

func newRig(opts awsteady.Options) *rig {
	server := awstest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	cfg := server.Config()
	cfg.RetryMaxAttempts = 25 // as a provider sets it
	r := &rig{Server: server, api: sdk.NewFromConfig(cfg), pacer: &countingPacer{}}
	r.frame = &request.Frame[*call, awsteady.Options, sdk.Options]{
		Service: service, Options: opts, Tracing: r.api.Options().TracerProvider,
		Shared: func(o *awsteady.Options) *awsteady.Options { return o },
		Pacer:  func(string) request.Pacer { return r.pacer },
		Begin:  func(c *call, _ awsteady.Options) *call { return c },
	}
	r.call, _ = request.Run(context.Background(), r.frame, "Begin", &struct{}{}, nil,
		func(c *call, _ context.Context, _ *struct{}) (*call, error) { return c.For("thing"), nil })
	return r
}

func (r *rig) write(ctx context.Context) error {
	_, err := request.Write(ctx, r.call, r.api.CreateInstance, &sdk.CreateInstanceInput{})
	return r.call.Fail(err)
}

func TestOnlyTheLibraryRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(awsteady.Options{Retry: retry.Options{MaxAttempts: 3}})
		r.Inject(awstest.Fault{Times: awstest.Always})
		require.Error(t, r.write(t.Context()))
		assert.Len(t, r.Calls(), 3)
		assert.Equal(t, 25, r.api.Options().Retryer.MaxAttempts(), "the caller's client is as it was")
	})
}

func TestThrottlesOutlastTheSDKsRetryBudgetAndSlowThePacer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []awsteady.Event
		r := newRig(awsteady.Options{Retry: retry.Options{MaxDelay: time.Second}, OnProgress: func(e awsteady.Event) { events = append(events, e) }})
		r.Inject(awstest.Fault{Times: 200, Code: "ThrottlingException", Message: "Rate exceeded"})
		require.NoError(t, r.write(t.Context()))
		assert.Equal(t, &countingPacer{waits: 201, throttles: 200}, r.pacer)
		require.Len(t, events, 200)
		assert.Contains(t, events[0].String(), "retry: CreateInstance thing: throttled: CreateInstance: ThrottlingException: Rate exceeded")
	})
}

func TestCallersRulesJoinTheServices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(awsteady.Options{Retry: retry.Options{Rules: retry.Rules{"CallerRule": retry.Busy}}})
		r.Inject(awstest.Fault{Code: "ServiceRule"}, awstest.Fault{Code: "CallerRule"})
		require.NoError(t, r.write(t.Context()))
		assert.Len(t, r.Calls(), 3)
	})
}

func TestCallersLimiterReplacesThePacerAndEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(awsteady.Options{Limiter: rate.NewLimiter(rate.Every(time.Hour), 1)})
		require.NoError(t, r.write(t.Context()))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, r.write(ctx), context.DeadlineExceeded)
		assert.Zero(t, r.pacer.waits)
	})
}

func TestCallersLimiterIsNotChargedForRequestsThatGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const perSecond, seconds = 2, 30
		r := newRig(awsteady.Options{Limiter: rate.NewLimiter(perSecond, 1)})
		var running sync.WaitGroup
		for range 5 * perSecond * seconds {
			running.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
				defer cancel()
				_ = r.write(ctx) // Most run out of time.
			})
			time.Sleep(time.Second / (5 * perSecond))
		}
		running.Wait()
		assert.GreaterOrEqual(t, len(r.Calls()), perSecond*seconds)
	})
}

func TestAQuietConnectionIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(awsteady.Options{})
		r.SetLatency(time.Hour)
		time.AfterFunc(time.Second, func() { r.SetLatency(0) })
		start := time.Now()
		require.NoError(t, r.write(t.Context()))
		assert.InDelta(t, 60, time.Since(start).Seconds(), 1)
	})
}

func TestWroteMeansAWriteMayHaveLanded(t *testing.T) {
	for name, tt := range map[string]struct {
		fault awstest.Fault
		want  bool
	}{
		"refused":     {awstest.Fault{Code: "AccessDeniedException"}, false},
		"throttled":   {awstest.Fault{Code: "ThrottlingException"}, false},
		"expired":     {awstest.Fault{Code: "ExpiredToken"}, false},
		"server down": {awstest.Fault{}, true},
		"reply lost":  {awstest.Fault{Effect: awstest.LoseReply}, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(awsteady.Options{})
			r.Inject(tt.fault)
			_, err := request.WriteOnce(t.Context(), r.call, r.api.CreateInstance, &sdk.CreateInstanceInput{})
			require.Error(t, err)
			assert.Equal(t, tt.want, r.call.Wrote())
		})
	}
}

func TestDryRunCannotWrite(t *testing.T) {
	r := newRig(awsteady.Options{DryRun: true})
	require.ErrorContains(t, r.write(t.Context()), "dry run")
	assert.Empty(t, r.Calls())
}

func TestErrorIsOneShortLineWithNoSecret(t *testing.T) {
	var log bytes.Buffer
	r := newRig(awsteady.Options{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	r.call.Hide("hunter2\nhunter2")
	r.Inject(awstest.Fault{Code: "ValidationException", Message: "Value hunter2\nhunter2 in\n" + strings.Repeat("x", 9000) + " is too long"})

	err := r.write(t.Context())

	var typed *types.ValidationException
	require.ErrorAs(t, err, &typed)
	assert.Regexp(t, `^demo: CreateInstance: ValidationException: Value \(sensitive\) in\\nx+…x+ is too long \(AWS request [-0-9]+\)$`, err.Error())
	assert.Less(t, len(err.Error()), 800)
	assert.Contains(t, log.String(), "operation=CreateInstance resource=thing")
	assert.NotContains(t, log.String(), "hunter2")
}

func TestJoinWrapsAllAndShowsAFew(t *testing.T) {
	call := newRig(awsteady.Options{}).call
	failures := make([]error, 100)
	for i := range failures[1:] {
		failures[i+1] = call.Fail(errors.New("no"))
	}
	err := call.Join(failures, 100)
	assert.EqualError(t, err, "demo: 99 of 100 failed: no; no; no; no; no; and 94 more")
	assert.ErrorIs(t, err, failures[99])
	assert.NoError(t, call.Join(failures[:1], 1))
}

func TestWaitTakesTheServicesTimeoutAndTheCallersRules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		call := newRig(awsteady.Options{Retry: retry.Options{Rules: retry.Rules{"CallerRule": retry.Busy}}}).call
		_, err := request.Wait(t.Context(), call, waiter.Operation{}, func(context.Context) (request.Poll[int], error) {
			return request.Poll[int]{}, awstest.Error("CallerRule", "")
		})
		var timeout *waiter.TimeoutError
		require.ErrorAs(t, err, &timeout)
		assert.Equal(t, 5*time.Minute, timeout.Elapsed)
	})
}

func TestPerCallOptionsApplyToACopy(t *testing.T) {
	base := awsteady.Options{Retry: retry.Options{Rules: retry.Rules{"A": retry.Busy}}}
	got := request.Configure(base, func(o *awsteady.Options) *awsteady.Options { return o },
		[]func(*awsteady.Options){nil, func(o *awsteady.Options) { o.Retry.Rules["A"] = retry.Permanent }})
	assert.Equal(t, retry.Permanent, got.Retry.Rules["A"])
	assert.Equal(t, retry.Busy, base.Retry.Rules["A"])
}
