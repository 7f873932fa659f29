package ssoadmin

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

const pageSize = 100

// submitPacer does not slow the Client when a submit is throttled. That usually means too many outstanding operations,
// which the window deals with. If the request rate is the cause, the polls are throttled too, and they slow it.
type submitPacer struct{ *pace.Pacer }

func (submitPacer) Throttled(time.Time) {}

func (c *Client) pacerFor(operation string) request.Pacer {
	switch operation {
	case "ProvisionPermissionSet", "CreateAccountAssignment", "DeleteAccountAssignment":
		return submitPacer{c.pacer}
	}
	return c.pacer
}

// lane is one request's way to the pacer. The slow lane lets only one request at a time queue there. Writes and
// submits therefore overtake the reads of a batch, and AWS has work to do while those reads wait.
type lane struct {
	held *keylock.Queue
	sent time.Time
}

func (c call) enterLane(ctx context.Context) (*lane, error) {
	if c.highPriority || c.Options.Limiter != nil {
		return &lane{}, nil
	}
	return &lane{held: &c.slowLane}, c.slowLane.Take(ctx)
}

// sending is an option for the SDK, which applies it once the pacer has let the request go.
func (l *lane) sending(*sdk.Options) {
	l.sent = time.Now()
	l.leave()
}

func (l *lane) leave() {
	if l.held != nil {
		l.held.Release()
		l.held = nil
	}
}

// get sends a read, with retries.
func get[In, Out any](ctx context.Context, c call, method request.Method[In, Out, sdk.Options], in *In) (*Out, error) {
	lane, err := c.enterLane(ctx)
	if err != nil {
		return nil, err
	}
	defer lane.leave()
	return request.Read(ctx, c.Call, method, in, lane.sending)
}

// getFromSet is [get] for a read whose only cause for not-found is a missing set.
func getFromSet[In, Out any](
	ctx context.Context, c call, method request.Method[In, Out, sdk.Options], in *In,
) (*Out, error) {
	own := c.ownExistence()
	if own.deleted {
		return nil, errSetNotFound
	}
	var (
		out      *Out
		notFound error
	)
	found, err := readCurrent(ctx, c, own.expected, func() (found bool, err error) {
		if out, err = get(ctx, c, method, in); isNotFound(err) {
			notFound = err
			return false, nil
		}
		return true, err
	})
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, c.setNotFound(ctx, notFound)
	}
	c.served.Store(c.set.instance, true)
	return out, nil
}

// writeOnce sends a write with no retry, and drops the reply.
func writeOnce[In, Out any](ctx context.Context, c call, method request.Method[In, Out, sdk.Options], in *In) error {
	_, err := request.WriteOnce(ctx, c.Call, method, in)
	return err
}

// attempts is what a retried write knows of its earlier tries.
type attempts struct {
	last      error
	uncertain bool // one of them may have landed
}

// retryWrite runs try until it succeeds or fails for good.
func (c call) retryWrite(ctx context.Context, name string, try func(context.Context, *attempts) error) error {
	var before attempts
	_, err := request.Retry(ctx, c.Call, name, func(ctx context.Context) (struct{}, error) {
		before.last = try(ctx, &before)
		return struct{}{}, before.last
	})
	return err
}

// note records the error of one try, and returns it.
func (a *attempts) note(err error) error {
	a.uncertain = a.uncertain || request.Uncertain(err)
	return err
}

// missingMember is the error for a reply that succeeded and says nothing.
func missingMember(operation, member string) error {
	return retry.Mark(fmt.Errorf("%s: AWS's reply lacks %s", operation, member), retry.Transient)
}
