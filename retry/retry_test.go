package retry_test

import (
	"context"
	"math"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
)

// script fails with each error in turn and then succeeds, and keeps the pauses between calls.
type script struct {
	errs   []error
	calls  int
	last   time.Time
	pauses []time.Duration
}

func failing(n int, code string) *script {
	return &script{errs: slices.Repeat([]error{coded(code)}, n)}
}

func (s *script) call(context.Context) (int, error) {
	if s.calls > 0 {
		s.pauses = append(s.pauses, time.Since(s.last))
	}
	s.calls++
	s.last = time.Now()
	if s.calls <= len(s.errs) {
		return 0, s.errs[s.calls-1]
	}
	return 42, nil
}

func TestPermanentErrorIsReturnedAsItIs(t *testing.T) {
	s := failing(5, "LimitExceededException")
	_, err := retry.Do(t.Context(), retry.Options{}, s.call)
	assert.Same(t, s.errs[0], err)
	assert.Equal(t, 1, s.calls)
}

func TestMaxAttemptsCountsOnlyTransientFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{errs: []error{coded("InternalFailure"), coded("Throttling"), coded("ConflictException"), coded("Throttling")}}
		got, err := retry.Do(t.Context(), retry.Options{MaxAttempts: 2}, s.call)
		require.NoError(t, err)
		assert.Equal(t, 42, got)

		s = failing(9, "InternalFailure")
		_, err = retry.Do(t.Context(), retry.Options{MaxAttempts: 3}, s.call)
		var exhausted *retry.ExhaustedError
		require.ErrorAs(t, err, &exhausted)
		assert.Equal(t, 3, exhausted.Attempts)
		assert.Equal(t, s.pauses[0]+s.pauses[1], exhausted.Elapsed, "no pause after the last attempt")
		assert.Equal(t, "InternalFailure", retry.Code(err))
	})
}

func TestThrottlingRunsToTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := retry.Do(t.Context(), retry.Options{}, failing(10_000, "Throttling").call)
		var exhausted *retry.ExhaustedError
		require.ErrorAs(t, err, &exhausted)
		assert.Equal(t, 10*time.Minute, exhausted.Elapsed)
		assert.Equal(t, "Throttling", retry.Code(err))
		assert.NotErrorIs(t, err, context.DeadlineExceeded, "the caller's context has not ended")
	})
}

func TestTimeoutEndsAHungAttemptAndKeepsTheEarlierFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := true
		_, err := retry.Do(t.Context(), retry.Options{Timeout: time.Minute}, func(ctx context.Context) (int, error) {
			if first {
				first = false
				return 0, coded("Throttling")
			}
			<-ctx.Done()
			return 0, ctx.Err()
		})
		assert.EqualError(t, err, "gave up after 2 attempts in 1m0s: api error Throttling: message")
	})
}

func TestBackoffSpreadsOverADoublingRange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := retry.Options{MinDelay: time.Second, MaxDelay: 10 * time.Second}
		ceilings := []time.Duration{2 * time.Second, 4 * time.Second, 8 * time.Second, 10 * time.Second, 10 * time.Second}
		seen := make([][]time.Duration, len(ceilings))
		for range 300 {
			s := failing(len(ceilings), "Throttling")
			_, err := retry.Do(t.Context(), opts, s.call)
			require.NoError(t, err)
			for i, pause := range s.pauses {
				seen[i] = append(seen[i], pause)
			}
		}
		for i, ceiling := range ceilings {
			tenth := float64(ceiling-opts.MinDelay) / 10
			assert.InDelta(t, float64(opts.MinDelay)+tenth/2, float64(slices.Min(seen[i])), tenth/2)
			assert.InDelta(t, float64(ceiling)-tenth/2, float64(slices.Max(seen[i])), tenth/2)
		}
	})
}

func TestOddDelaysStayInBounds(t *testing.T) {
	for name, tt := range map[string]struct {
		opts        retry.Options
		least, most time.Duration
	}{
		"only a small maximum": {retry.Options{MaxDelay: time.Millisecond}, time.Millisecond, time.Millisecond},
		"only a large minimum": {retry.Options{MinDelay: time.Minute, Timeout: 2 * time.Hour}, time.Minute, time.Minute},
		"crossed":              {retry.Options{MinDelay: time.Hour, MaxDelay: time.Second}, time.Second, time.Second},
		"negative":             {retry.Options{MinDelay: -1, MaxDelay: -1, Timeout: math.MaxInt64 / 2}, 100 * time.Millisecond, 20 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := failing(80, "Throttling") // more doublings than a Duration has bits
				_, err := retry.Do(t.Context(), tt.opts, s.call)
				require.NoError(t, err)
				assert.GreaterOrEqual(t, slices.Min(s.pauses), tt.least)
				assert.LessOrEqual(t, slices.Max(s.pauses), tt.most)
			})
		})
	}
}

func TestRetryAfterHeader(t *testing.T) {
	for _, tt := range []struct {
		header, value string
		want          time.Duration
	}{
		{"X-Amz-Retry-After", "7500", 7500 * time.Millisecond},
		{"Retry-After", "30", 30 * time.Second},
		{"Retry-After", "Sat, 01 Jan 2000 00:01:00 GMT", time.Minute}, // a bubble starts at midnight
		{"Retry-After", "-5", time.Second},
		{"Retry-After", "soon", time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			reply := &http.Response{StatusCode: http.StatusBadRequest, Header: http.Header{tt.header: {tt.value}}}
			s := &script{errs: []error{&smithyhttp.ResponseError{Response: &smithyhttp.Response{Response: reply}, Err: coded("Throttling")}}}
			_, err := retry.Do(t.Context(), retry.Options{MinDelay: time.Second, MaxDelay: time.Second}, s.call)
			require.NoError(t, err)
			assert.Equal(t, []time.Duration{tt.want}, s.pauses, tt.value)
		})
	}
}

func TestCancelReturnsAtOnceWithBothErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		_, err := retry.Do(ctx, retry.Options{MinDelay: time.Minute}, failing(5, "Throttling").call)
		assert.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, "Throttling", retry.Code(err))
		assert.Equal(t, time.Second, time.Since(start))

		s := failing(0, "")
		_, err = retry.Do(ctx, retry.Options{}, s.call)
		assert.ErrorIs(t, err, context.Canceled)
		assert.Zero(t, s.calls)
	})
}

func TestNestedRetriesDoNotMultiply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := failing(100, "InternalFailure")
		_, err := retry.Do(t.Context(), retry.Options{}, func(ctx context.Context) (int, error) {
			return retry.Do(ctx, retry.Options{}, s.call)
		})
		require.Error(t, err)
		assert.Equal(t, 8, s.calls)
	})
}

func TestNilFunctionIsAnError(t *testing.T) {
	_, err := retry.Do[int](t.Context(), retry.Options{}, nil)
	assert.EqualError(t, err, "retry: nil function")
}
