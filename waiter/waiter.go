// Package waiter polls an asynchronous AWS operation to its end, and keeps the
// reason when it fails. It works with any aws-sdk-go-v2 client.
package waiter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
)

const (
	defaultTimeout  = 30 * time.Minute
	defaultMinDelay = 250 * time.Millisecond
	defaultMaxDelay = 15 * time.Second

	// notFoundGrace is how long a new operation may be unknown to the service.
	notFoundGrace = 30 * time.Second
	// expiredGrace is how long a provider of credentials gets to replace those that AWS calls expired.
	expiredGrace = 2 * time.Minute
	// ageFraction sets each pause to this part of the time waited, so that an
	// end is seen late by no more than that part of the operation's length.
	ageFraction = 8
)

// Options bounds a wait. A field that is zero or negative takes its default.
type Options struct {
	// Timeout bounds the whole wait. The default is the context's deadline or,
	// if it has none, 30 minutes; a service package may have a default of its own.
	Timeout time.Duration
	// MinDelay and MaxDelay bound the pause between polls; the defaults are 250 ms and 15 s.
	MinDelay, MaxDelay time.Duration
}

// Wait polls at once, and then less often as the operation ages, until poll
// reports [Succeeded] or [Failed]. It returns the value of the last poll that had no error.
//
// Failure gives a [*FailedError]; a wait cut short by the timeout or by ctx gives a
// [*TimeoutError]. Wait rides out poll errors that [retry.Classify] finds can pass,
// not-found codes in the first 30 seconds, and expired credentials for 2 minutes.
// Any other error ends the wait, as does one that poll returns together with the state Failed.
func Wait[T any](ctx context.Context, op Operation, opts Options, poll func(context.Context) (T, Status, error)) (T, error) {
	var (
		value      T
		lastStatus string
		lastErr    error
	)
	if poll == nil {
		return value, errors.New("waiter: nil poll function")
	}
	minDelay, maxDelay := sleep.Bounds(opts.MinDelay, opts.MaxDelay, defaultMinDelay, defaultMaxDelay)
	start := time.Now()
	authorized := start // when a poll last ended in anything but expired credentials
	ctx, cancel := withTimeout(ctx, opts.Timeout)
	defer cancel()

	for ctx.Err() == nil {
		polled, status, err := poll(ctx)
		age := time.Since(start)
		if code := retry.Code(err); code != "ExpiredToken" && code != "InvalidToken" {
			authorized = time.Now()
		} else if time.Since(authorized) > expiredGrace {
			err = retry.Mark(err, retry.Permanent)
		}
		switch {
		case err == nil:
			value, lastStatus, lastErr = polled, status.Name, nil
			if status.State == Succeeded {
				return value, nil
			}
			if status.State == Failed {
				return value, &FailedError{Operation: op, Status: status.Name, FailureReason: status.FailureReason, Failures: status.Failures}
			}
		case ctx.Err() != nil && errors.Is(err, ctx.Err()):
			// The poll was cut short, which says nothing about the operation.
		case ctx.Err() == nil && (status.State == Failed || !canPass(err, age)):
			return value, fmt.Errorf("%s: cannot read its status: %w", op, err)
		default:
			lastErr = err
		}
		pause := min(max(age/ageFraction, minDelay), maxDelay)
		if sleep.For(ctx, max(pause, status.RetryAfter, retry.After(err))) != nil {
			break
		}
	}
	cause := ctx.Err()
	if lastErr != nil {
		// Lest an enclosing retry take the last poll's class, and submit again what may still be running.
		cause = retry.Mark(fmt.Errorf("%w; last error: %w", cause, lastErr), retry.Permanent)
	}
	return value, &TimeoutError{Operation: op, LastStatus: lastStatus, Elapsed: time.Since(start), Err: cause}
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout > 0 {
		return context.WithTimeout(ctx, timeout)
	}
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, defaultTimeout)
}

func canPass(err error, age time.Duration) bool {
	if retry.Classify(err, nil) != retry.Permanent {
		return true
	}
	return age < notFoundGrace && strings.Contains(retry.Code(err), "NotFound")
}
