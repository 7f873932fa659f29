package request

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/aws/smithy-go"

	"github.com/awsteady/awsteady/retry"
)

// replyTimeout ends a request on a connection that has gone quiet.
const replyTimeout = time.Minute

var errWriteInDryRun = errors.New("a dry run tried to write; this is a bug in awsteady")

// Method is a method of an SDK client, such as api.DescribeStackSet.
type Method[In, Out, O any] func(context.Context, *In, ...func(*O)) (*Out, error)

// Do sends a request that is safe to repeat as it is, retrying what can pass.
func Do[In, Out, O any](ctx context.Context, c *Call[O], method Method[In, Out, O], in *In, optFns ...func(*O)) (*Out, error) {
	return Retry(ctx, c, operationName[In](), func(ctx context.Context) (*Out, error) {
		return Once(ctx, c, method, in, optFns...)
	})
}

// Retry runs a step until it succeeds, reporting each retry. It is for a write
// that must look before it tries again: step sends the write with [Once].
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

// Once paces, sends and logs one request, with no retry.
func Once[In, Out, O any](ctx context.Context, c *Call[O], method Method[In, Out, O], in *In, optFns ...func(*O)) (*Out, error) {
	operation := operationName[In]()
	write := isWrite(operation)
	if write && c.Options.DryRun {
		return nil, fmt.Errorf("%s: %w", operation, errWriteInDryRun)
	}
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
	case ctx.Err() == nil && limited.Err() != nil:
		// The cause is left out of the chain, lest it pass for the caller's deadline.
		err = retry.Mark(fmt.Errorf("%s: no reply in %s", operation, replyTimeout), retry.Transient)
	default:
		err = c.describe(operation, err)
	}
	if write && (err == nil || Uncertain(err)) {
		c.wrote.Store(true)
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

// Uncertain reports whether a write that failed with err, from [Once], may have landed all the same.
func Uncertain(err error) bool {
	var (
		sdkErr  *smithy.OperationError
		invalid smithy.InvalidParamsError
	)
	if retry.Classify(err, nil) == retry.Transient {
		return true
	}
	return errors.As(err, &sdkErr) && retry.Code(err) == "" && !errors.As(err, &invalid)
}

// pace waits for the request's turn, and returns the Client's own pacer if that was used.
func (c *Call[O]) pace(ctx context.Context, operation string) (Pacer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if limiter := c.Options.Limiter; limiter != nil {
		return nil, limiter.Wait(hiddenDeadline{ctx})
	}
	pacer := c.pacer(operation)
	return pacer, pacer.Wait(ctx)
}

// hiddenDeadline makes a rate.Limiter wait for the context's end. Shown a near
// deadline, it fails early with an error that is not the context's.
type hiddenDeadline struct{ context.Context } //nolint:containedctx // It is a context.

func (hiddenDeadline) Deadline() (time.Time, bool) { return time.Time{}, false }

func operationName[In any]() string {
	return strings.TrimSuffix(reflect.TypeFor[In]().Name(), "Input")
}

func isWrite(operation string) bool {
	return !strings.HasPrefix(operation, "Describe") && !strings.HasPrefix(operation, "Get") && !strings.HasPrefix(operation, "List")
}
