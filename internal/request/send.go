package request

import (
	"context"
	"errors"
	"fmt"
	"net"
	"reflect"
	"strings"
	"time"

	"github.com/aws/smithy-go"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/retry"
)

// replyTimeout ends a request on a connection that has gone quiet.
const replyTimeout = time.Minute

var errWriteNotAllowed = errors.New("tried to write in a dry run, or with no approval; this is a bug in awsteady")

// Method is a method of an SDK client, such as api.DescribeStackSet.
type Method[In, Out, O any] func(context.Context, *In, ...func(*O)) (*Out, error)

// Read sends a request that changes nothing, retrying what can pass.
func Read[In, Out, O any](ctx context.Context, c *Call[O], method Method[In, Out, O], in *In, optFns ...func(*O)) (*Out, error) {
	return Retry(ctx, c, operationName[In](), func(ctx context.Context) (*Out, error) {
		return ReadOnce(ctx, c, method, in, optFns...)
	})
}

// Write sends a write that is safe to repeat as it is, retrying what can pass.
func Write[In, Out, O any](ctx context.Context, c *Call[O], method Method[In, Out, O], in *In, optFns ...func(*O)) (*Out, error) {
	return Retry(ctx, c, operationName[In](), func(ctx context.Context) (*Out, error) {
		return WriteOnce(ctx, c, method, in, optFns...)
	})
}

// WriteOnce sends a write with no retry. If it fails, [Uncertain] says whether it may have landed.
func WriteOnce[In, Out, O any](ctx context.Context, c *Call[O], method Method[In, Out, O], in *In, optFns ...func(*O)) (*Out, error) {
	if c.Options.DryRun || c.Approved() && !c.whole.intended.Load() {
		return nil, fmt.Errorf("%s: %w", operationName[In](), errWriteNotAllowed)
	}
	out, err := ReadOnce(ctx, c, method, in, optFns...)
	if err == nil || Uncertain(err) {
		c.MarkWrote()
	}
	return out, err
}

// Retry runs a step until it succeeds, reporting each retry. It is for a write
// that must look before it tries again: step sends the write with [WriteOnce].
func Retry[T, O any](ctx context.Context, c *Call[O], name string, step func(context.Context) (T, error)) (T, error) {
	var last error
	return retry.Do(ctx, c.Options.Retry, func(ctx context.Context) (T, error) {
		if last != nil {
			c.reporter.retrying(ctx, name, c.resource, retry.Classify(last, c.Options.Retry.Rules), last)
		}
		value, err := step(ctx)
		last = err
		return value, err
	})
}

// ReadOnce paces, sends and logs one request, with no retry.
func ReadOnce[In, Out, O any](ctx context.Context, c *Call[O], method Method[In, Out, O], in *In, optFns ...func(*O)) (*Out, error) {
	operation := operationName[In]()
	pacer, err := c.pace(ctx, operation)
	if err != nil {
		return nil, fmt.Errorf("%s: not sent: %w", operation, err)
	}

	sent := time.Now()
	limited, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	out, err := method(limited, in, append([]func(*O){c.service.Prepare}, optFns...)...)
	switch {
	case err == nil:
	case errors.As(err, new(*credentialsError)):
		err = c.withoutCredentials(ctx, operation, err)
	case ctx.Err() == nil && limited.Err() != nil:
		// The cause is left out of the chain, lest it pass for the caller's deadline.
		err = retry.Mark(fmt.Errorf("%s: no reply in %s", operation, replyTimeout), retry.Transient)
	default:
		err = c.describe(operation, err)
	}
	if pacer != nil && retry.Classify(err, c.Options.Retry.Rules) == retry.Throttled {
		pacer.Throttled(sent)
	}
	c.reporter.sent(ctx, operation, c.resource, time.Since(sent), err)
	return out, err
}

// Optional leaves an empty string out of a request, where AWS would take it as a value.
func Optional(value string) *string {
	if value == "" {
		return nil
	}
	return &value
}

// Uncertain reports whether a write that failed with err, from [WriteOnce], may have landed all the same.
func Uncertain(err error) bool {
	switch {
	case neverSent(err), isExpired(err):
		return false
	case retry.Classify(err, nil) == retry.Transient:
		return true
	}
	return errors.As(err, new(*smithy.OperationError)) && retry.Code(err) == ""
}

// neverSent reports whether the SDK gave up on a request before any of it left.
func neverSent(err error) bool {
	var network *net.OpError
	return errors.As(err, new(*unsentError)) ||
		errors.As(err, new(smithy.InvalidParamsError)) ||
		errors.As(err, new(*smithy.SerializationError)) ||
		errors.As(err, &network) && network.Op == "dial"
}

// pace waits for the request's turn, and returns the Client's own pacer if that was used.
func (c *Call[O]) pace(ctx context.Context, operation string) (Pacer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if limiter := c.Options.Limiter; limiter != nil {
		return nil, waitFor(ctx, limiter)
	}
	pacer := c.pacer(operation)
	return pacer, pacer.Wait(ctx)
}

// limiterQueues has a queue for each rate.Limiter that requests are waiting for, whichever Clients share it.
var limiterQueues keylock.Keyed

// waitFor waits for the caller's own limiter.
func waitFor(ctx context.Context, limiter awsteady.Limiter) error {
	// A rate.Limiter refunds a waiter that gives up only if nobody has queued behind it, so they go one at a time.
	if shared, ok := limiter.(*rate.Limiter); ok {
		release, err := limiterQueues.Take(ctx, fmt.Sprintf("%p", shared))
		if err != nil {
			return err
		}
		defer release()
	}
	return limiter.Wait(hiddenDeadline{ctx})
}

// hiddenDeadline makes a rate.Limiter wait for the context's end. Shown a near
// deadline, it fails early with an error that is not the context's.
type hiddenDeadline struct{ context.Context } //nolint:containedctx // It is a context.

func (hiddenDeadline) Deadline() (time.Time, bool) { return time.Time{}, false }

func operationName[In any]() string {
	return strings.TrimSuffix(reflect.TypeFor[In]().Name(), "Input")
}
