// Package retry classifies AWS errors by their smithy code, and retries those
// that can pass. It works with any aws-sdk-go-v2 client.
//
// Switch the SDK's own retryer off for the calls that you wrap (set Retryer to
// aws.NopRetryer{}), or the attempts of the two multiply.
package retry

import (
	"context"
	"errors"
	"time"

	"github.com/awsteady/awsteady/internal/sleep"
)

const (
	defaultMaxAttempts = 8
	defaultTimeout     = 10 * time.Minute
	defaultMinDelay    = 100 * time.Millisecond
	defaultMaxDelay    = 20 * time.Second
)

// Options bounds a retry. A field that is zero or negative takes its default.
type Options struct {
	// MaxAttempts is how many [Transient] failures end the retry; the default is 8.
	// [Throttled] and [Busy] failures are not counted, and run to Timeout.
	MaxAttempts int
	// Timeout bounds all attempts and pauses together; the default is 10 minutes.
	Timeout time.Duration
	// MinDelay and MaxDelay bound each pause; the defaults are 100 ms and 20 s.
	// A server's retry-after header may exceed MaxDelay.
	MinDelay, MaxDelay time.Duration
	// Rules win over the built-in rules.
	Rules Rules
}

func (o Options) withDefaults() Options {
	if o.MaxAttempts <= 0 {
		o.MaxAttempts = defaultMaxAttempts
	}
	if o.Timeout <= 0 {
		o.Timeout = defaultTimeout
	}
	o.MinDelay, o.MaxDelay = sleep.Bounds(o.MinDelay, o.MaxDelay, defaultMinDelay, defaultMaxDelay)
	return o
}

// Do calls fn until it succeeds, with jittered exponential backoff, and returns
// fn's last value. The context given to fn ends at the timeout or when Do returns.
//
// A [Permanent] error is returned as it is, at once. Reaching a limit gives an
// [*ExhaustedError], which an enclosing Do does not retry. If ctx ends, the error
// wraps both the context's and the last call's.
func Do[T any](ctx context.Context, opts Options, fn func(context.Context) (T, error)) (T, error) {
	var (
		value                T
		last                 error
		attempts, transients int
	)
	if fn == nil {
		return value, errors.New("retry: nil function")
	}
	opts = opts.withDefaults()
	start := time.Now()
	limited, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()

	for limited.Err() == nil {
		var err error
		attempts++
		if value, err = fn(limited); err == nil {
			return value, nil
		}
		if cut := limited.Err(); cut != nil && errors.Is(err, cut) {
			// An attempt that was cut short says less than the failure before it.
			if last == nil || Code(err) != "" {
				last = err
			}
			break
		}
		last = err
		class := Classify(err, opts.Rules)
		var exhausted *ExhaustedError
		if class == Permanent || errors.As(err, &exhausted) {
			return value, withContextError(ctx, err)
		}
		if class == Transient {
			transients++
		}
		if transients >= opts.MaxAttempts || sleep.For(limited, max(opts.backoff(attempts), After(err))) != nil {
			break
		}
	}
	if ctx.Err() != nil {
		return value, interrupted(ctx, last)
	}
	if last == nil {
		last = limited.Err()
	}
	return value, &ExhaustedError{Attempts: attempts, Elapsed: time.Since(start), Err: last}
}
