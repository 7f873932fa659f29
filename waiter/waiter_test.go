package waiter_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

var (
	provision = waiter.Operation{Name: "provision", ID: "req-1", Resource: "ps-1"}
	running   = waiter.Status{Name: "IN_PROGRESS"}
	succeeded = waiter.Status{State: waiter.Succeeded, Name: "SUCCEEDED"}
)

func coded(code string) error { return &smithy.GenericAPIError{Code: code} }

// wait polls an operation whose answer depends on its age, and returns the age of each poll.
func wait(ctx context.Context, opts waiter.Options, answer func(age time.Duration) (waiter.Status, error)) ([]time.Duration, error) {
	var polls []time.Duration
	start := time.Now()
	_, err := waiter.Wait(ctx, provision, opts, func(context.Context) (struct{}, waiter.Status, error) {
		polls = append(polls, time.Since(start))
		status, err := answer(time.Since(start))
		return struct{}{}, status, err
	})
	return polls, err
}

func until(end time.Duration, status waiter.Status, err error) func(time.Duration) (waiter.Status, error) {
	return func(age time.Duration) (waiter.Status, error) {
		if age >= end {
			return succeeded, nil
		}
		return status, err
	}
}

func TestPollsEarlyAndThenLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		polls, err := wait(t.Context(), waiter.Options{}, until(20*time.Minute, running, nil))
		require.NoError(t, err)
		assert.Equal(t, []time.Duration{0, 250 * time.Millisecond}, polls[:2])
		for i := 2; i < len(polls); i++ {
			assert.GreaterOrEqual(t, polls[i]-polls[i-1], polls[i-1]-polls[i-2])
		}
		assert.Equal(t, 15*time.Second, polls[len(polls)-1]-polls[len(polls)-2])
	})
}

func TestFailureCarriesTheReasonAndTheValue(t *testing.T) {
	got, err := waiter.Wait(t.Context(), provision, waiter.Options{}, func(context.Context) (int, waiter.Status, error) {
		return 7, waiter.Status{State: waiter.Failed, Name: "FAILED", FailureReason: "bad\npolicy"}, nil
	})
	var failed *waiter.FailedError
	require.ErrorAs(t, err, &failed)
	assert.Equal(t, 7, got)
	assert.Equal(t, "bad\npolicy", failed.FailureReason)
	assert.EqualError(t, err, `provision ps-1 (request req-1): FAILED: bad\npolicy`)
}

func TestPollErrors(t *testing.T) {
	for name, tt := range map[string]struct {
		status   waiter.Status
		code     string
		lasts    time.Duration
		endsWait bool
	}{
		"throttles":            {code: "Throttling", lasts: 10 * time.Minute},
		"server faults":        {code: "InternalFailure", lasts: 10 * time.Minute},
		"a brief not-found":    {code: "OperationNotFoundException", lasts: 20 * time.Second},
		"a lasting not-found":  {code: "ResourceNotFoundException", lasts: time.Minute, endsWait: true},
		"denied":               {code: "AccessDeniedException", lasts: 1, endsWait: true},
		"given with a failure": {status: waiter.Status{State: waiter.Failed}, code: "StackSetNotFoundException", lasts: 1, endsWait: true},
		"given with a success": {status: succeeded, code: "AccessDeniedException", lasts: 1, endsWait: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				_, err := wait(t.Context(), waiter.Options{}, until(tt.lasts, tt.status, coded(tt.code)))
				if !tt.endsWait {
					require.NoError(t, err)
					return
				}
				assert.Equal(t, tt.code, retry.Code(err))
				assert.ErrorContains(t, err, "req-1")
			})
		})
	}
}

func TestUnknownStatusTimesOutWithWhatIsNeededToResume(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := wait(t.Context(), waiter.Options{Timeout: time.Minute}, func(age time.Duration) (waiter.Status, error) {
			if age > 30*time.Second {
				return waiter.Status{}, coded("Throttling")
			}
			return waiter.Status{State: 9, Name: "NOVEL"}, nil
		})
		var timeout *waiter.TimeoutError
		require.ErrorAs(t, err, &timeout)
		assert.Equal(t, provision, timeout.Operation)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, "Throttling", retry.Code(err))
		assert.ErrorContains(t, err, "provision ps-1 (request req-1): stopped waiting after 1m0s with status NOVEL")
	})
}

func TestWhatBoundsTheWait(t *testing.T) {
	for name, tt := range map[string]struct{ timeout, deadline, want time.Duration }{
		"the default":                   {want: 30 * time.Minute},
		"a deadline beyond the default": {deadline: 2 * time.Hour, want: 2 * time.Hour},
		"a timeout before the deadline": {timeout: time.Minute, deadline: time.Hour, want: time.Minute},
		"a deadline before the timeout": {timeout: time.Hour, deadline: time.Minute, want: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx := t.Context()
				if tt.deadline > 0 {
					var cancel context.CancelFunc
					ctx, cancel = context.WithTimeout(ctx, tt.deadline)
					defer cancel()
				}
				_, err := wait(ctx, waiter.Options{Timeout: tt.timeout}, until(100*time.Hour, running, nil))
				var timeout *waiter.TimeoutError
				require.ErrorAs(t, err, &timeout)
				assert.Equal(t, tt.want, timeout.Elapsed)
			})
		})
	}
}

func TestCancelDuringAPollIsATimeoutError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := waiter.Wait(ctx, provision, waiter.Options{}, func(ctx context.Context) (int, waiter.Status, error) {
		cancel()
		return 0, waiter.Status{}, ctx.Err()
	})
	var timeout *waiter.TimeoutError
	assert.ErrorAs(t, err, &timeout)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestRetryAfterOutranksMaxDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		polls, err := wait(t.Context(), waiter.Options{}, until(1, waiter.Status{RetryAfter: time.Minute}, nil))
		require.NoError(t, err)
		assert.Equal(t, []time.Duration{0, time.Minute}, polls)
	})
}

func TestAnEnclosingRetryDoesNotSubmitAgainAfterATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		submits := 0
		_, err := retry.Do(t.Context(), retry.Options{}, func(ctx context.Context) ([]time.Duration, error) {
			submits++
			return wait(ctx, waiter.Options{Timeout: time.Minute}, until(time.Hour, running, coded("ThrottlingException")))
		})
		assert.ErrorAs(t, err, new(*waiter.TimeoutError))
		assert.Equal(t, 1, submits)
	})
}

func TestExpiredCredentialsEndTheWaitUnlessTheyAreReplaced(t *testing.T) {
	for expiredFor, wantErr := range map[time.Duration]bool{time.Minute: false, time.Hour: true} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := waiter.Wait(t.Context(), waiter.Operation{ID: "op-1"}, waiter.Options{Timeout: 36 * time.Hour},
				func(context.Context) (int, waiter.Status, error) {
					switch age := time.Since(start); {
					case age < 10*time.Minute:
						return 0, waiter.Status{}, nil
					case age < 10*time.Minute+expiredFor:
						return 0, waiter.Status{}, &smithy.GenericAPIError{Code: "ExpiredToken"}
					}
					return 0, waiter.Status{State: waiter.Succeeded}, nil
				})
			assert.Less(t, time.Since(start), 13*time.Minute)
			if assert.Equal(t, wantErr, err != nil) && wantErr {
				assert.ErrorContains(t, err, "op-1")
			}
		})
	}
}
