package request

import (
	"context"
	"time"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// Poll is what one look at an operation found.
type Poll[T any] struct {
	Value       T
	Status      waiter.Status
	Done, Total int // the operation's parts, if the service counts them
}

// Wait polls an operation to its end under the call's options, and reports each
// poll. poll sends its request with [ReadOnce], since the waiter rides out faults.
func Wait[T, O any](ctx context.Context, c *Call[O], op waiter.Operation, poll func(context.Context) (Poll[T], error)) (T, error) {
	opts := c.Options.Wait
	opts.Timeout = c.WaitTimeout(ctx)
	var last error
	return waiter.Wait(ctx, op, opts, func(ctx context.Context) (T, waiter.Status, error) {
		if last != nil {
			c.reporter.retrying(ctx, op.Name, op.Resource, retry.Classify(last, nil), last)
		}
		seen, err := poll(ctx)
		// The waiter knows only the built-in rules, so the caller's go with the error.
		if last = retry.Mark(err, retry.Classify(err, c.Options.Retry.Rules)); last != nil {
			return seen.Value, seen.Status, last
		}
		c.Report(awsteady.Event{
			Kind: awsteady.EventPoll, Operation: op.Name, Resource: op.Resource, ID: op.ID,
			Status: seen.Status.Name, Done: seen.Done, Total: seen.Total,
		})
		return seen.Value, c.reporter.secrets.redactStatus(seen.Status), nil
	})
}

// WaitTimeout returns how long the call waits for an operation, or 0 if that is left to ctx's deadline.
func (c *Call[O]) WaitTimeout(ctx context.Context) time.Duration {
	if _, bounded := ctx.Deadline(); c.Options.Wait.Timeout <= 0 && !bounded {
		return c.service.Wait.Timeout
	}
	return max(c.Options.Wait.Timeout, 0)
}
