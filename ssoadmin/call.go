package ssoadmin

import (
	"context"
	"errors"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// These bound the retries of a read that a call can do without.
const (
	optionalReadTimeout  = 30 * time.Second
	optionalReadAttempts = 3
)

// call is one public call at work, or the part of it that acts on one permission set.
// It is passed by value, so that a part can have its own set, priority and limits.
type call struct {
	*Client
	*request.Call[sdk.Options]
	options Options
	set     setID
	// highPriority lets reads skip the slow lane, because a write is waiting for them.
	highPriority bool
	run          *run
}

func (c *Client) begin(frame *request.Call[sdk.Options], options Options) call {
	return call{Client: c, Call: frame, options: options, run: &run{}}
}

// apply runs a public call that writes, and keeps what it leaves unfinished for a rerun.
func apply[In, Out any](
	ctx context.Context, client *Client, name string, in *In, optFns []func(*Options),
	work func(call, context.Context, *In, *Out) error, changes func(*Out) []awsteady.Change,
) (*Out, error) {
	remembering := func(c call, ctx context.Context, in *In, out *Out) error {
		err := work(c, ctx, in, out)
		c.endRun(err)
		return err
	}
	return request.Apply(ctx, client.frame(), name, in, optFns, remembering, changes)
}

// on returns the part of c that acts on set.
func (c call) on(set setID) call {
	c.set = set
	c.Call = c.For(set.String())
	return c
}

// onARN returns the part of c that acts on a set of c's instance.
func (c call) onARN(arn string) call { return c.on(setID{arn: arn, instance: c.set.instance}) }

func (c call) withHighPriority() call {
	c.highPriority = true
	return c
}

// forOptionalRead returns c with the short retries of a read that the call can do without.
func (c call) forOptionalRead() call {
	opts := c.Options.Retry
	opts.Timeout, opts.MaxAttempts = min(opts.Timeout, optionalReadTimeout), optionalReadAttempts
	c.Call = c.WithRetry(opts)
	return c.withHighPriority()
}

// asDryRun returns c as a call that only reads and plans.
func (c call) asDryRun() call {
	dry := *c.Call
	dry.Options.DryRun = true
	c.Call = &dry
	return c
}

// queueLimit returns how long c waits behind another call of the Client: as long as it would let a submit and an
// operation of its own take. It is 0 if that is left to the context's deadline.
func (c call) queueLimit(ctx context.Context) time.Duration {
	wait := c.WaitTimeout(ctx)
	if wait == 0 {
		return 0
	}
	return max(wait, wait+c.Options.Retry.Timeout) // The sum may overflow.
}

// takeTurn waits to be the Client's only call at work on a set, an assignment or an instance's names.
func (c call) takeTurn(ctx context.Context, key string) (release func(), err error) {
	return c.turns.TakeWithin(ctx, key, c.queueLimit(ctx))
}

// gaveUpQueueing is the error of a call that waited for its whole [call.queueLimit].
func gaveUpQueueing(limit time.Duration, reason string) error {
	return &retry.ExhaustedError{Attempts: 1, Elapsed: limit, Err: retry.Mark(errors.New(reason), retry.Busy)}
}

func (c call) dryRun() bool { return c.Options.DryRun }

func (c call) classify(err error) retry.Class { return retry.Classify(err, c.Options.Retry.Rules) }
