package cloudcontrol

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// submit starts the request for the plan, or finds the one that its client token has started before.
// It logs the write first, and keeps it in the log unless it is sure to have landed nowhere.
func (c *patchCall) submit(ctx context.Context) (*types.ProgressEvent, error) {
	sent := sentPatch{
		identity:    c.identity,
		clientToken: aws.ToString(c.update.ClientToken),
		plan:        c.plan,
		result:      c.result.clone(),
		sentAt:      time.Now(),
		onlyOnce:    c.plan.pinned() || c.desired.idempotencyToken != "",
		repeated:    c.write != nil && c.write.Value().stands(),
	}
	earlier := c.write
	resent := earlier != nil && earlier.Value().event == nil && earlier.Value().clientToken == sent.clientToken
	if !resent {
		c.write = c.client.writes.Begin(c.desired.name, sent)
	}

	var event *types.ProgressEvent
	err := c.checkReleasedToken(ctx)
	if err == nil {
		event, err = c.send(ctx)
	}
	switch token := conflictingRequest(err); {
	case token != "":
		// The patch was repaired otherwise for the token's request, since that has changed the set.
		event, err = &types.ProgressEvent{RequestToken: &token}, nil
		if resent {
			sent = earlier.Value()
		} else if c.plan.pinned() {
			// A position now means another item, so what that request changed is not known.
			sent.plan, sent.result.Changes = &plan{}, nil
		}
		c.replayed = c.desired.idempotencyToken != ""
	case err == nil:
		c.replayed = c.desired.idempotencyToken != "" && statusOf(event, nil).State != waiter.Pending
	case resent:
		sent = earlier.Value()
	case !c.inDoubt:
		c.write.Forget()
		c.write = earlier
		return nil, err
	}

	sent.event, sent.sentAt, sent.endedAt = event, time.Now(), time.Time{}
	c.write.Update(sent)
	c.supersedeEarlier()
	if err == nil {
		c.announce(ctx)
	}
	return event, err
}

// send sends the update until AWS accepts it. It leaves to its caller the refusals that call for a new plan.
func (c *patchCall) send(ctx context.Context) (*types.ProgressEvent, error) {
	var refusal error
	event, err := request.Retry(ctx, c.Call, "UpdateResource", func(ctx context.Context) (*types.ProgressEvent, error) {
		out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateResource, c.update)
		switch {
		case retry.Classify(err, c.Options.Retry.Rules) == retry.Busy:
			refusal = err
			return nil, nil
		case c.inDoubt && retry.Code(err) == codeValidation:
			// AWS took it for a new request, so the earlier one never landed; and the set has moved on since.
			refusal, c.inDoubt = retry.Mark(err, retry.Transient), false
			return nil, nil
		case c.mayHaveMissedAChange(err):
			refusal = retry.Mark(err, retry.Busy)
			return nil, nil
		case err != nil:
			c.inDoubt = c.inDoubt || request.Uncertain(err)
			return nil, err
		case out.ProgressEvent == nil || aws.ToString(out.ProgressEvent.RequestToken) == "":
			c.inDoubt = true
			return nil, retry.Mark(errors.New("UpdateResource: the reply has no request token"), retry.Transient)
		}
		return out.ProgressEvent, nil
	})
	return event, cmp.Or(err, refusal)
}

// mayHaveMissedAChange reports whether AWS refused an operation that applied to the call's own read, and a later read
// may yet show why. A patch that works by position is not planned again, since it would then mean another item.
func (c *patchCall) mayHaveMissedAChange(err error) bool {
	hasTest := slices.ContainsFunc(c.plan.ops, func(o patchOp) bool { return o.op == opTest })
	if retry.Code(err) != codeValidation || c.plan.pinned() || !hasTest && !strings.Contains(err.Error(), "noSuchPath") {
		return false
	}
	c.firstRefused = cmp.Or(c.firstRefused, time.Now())
	return time.Since(c.firstRefused) < readLag
}

// announce makes the call's logged request its result, and tells the caller of it.
func (c *patchCall) announce(ctx context.Context) {
	sent := c.write.Value()
	c.Hide(sent.plan.secrets()...)
	*c.result = sent.result.clone()
	c.result.RequestToken = aws.ToString(sent.event.RequestToken)
	if !c.Previewing() {
		c.Submitted(ctx, requestOperation(c.result.RequestToken, c.desired.name))
	}
}

// await waits for the call's request, and logs its end. accepted, if it is not nil, is AWS's last word on it.
func (c *patchCall) await(ctx context.Context, accepted *types.ProgressEvent) error {
	event, err := c.wait(ctx, c.result.RequestToken, c.desired.name, accepted)
	switch {
	case err == nil, errors.As(err, new(*RequestError)):
		logEnd(c.write, event)
		if c.write.Value().changedNothing() {
			c.result.Changes = nil
		}
	case retry.Code(err) == codeRequestNotFound && !errors.As(err, new(*waiter.TimeoutError)):
		logEnd(c.write, nil) // AWS does not know the request, so no rerun could join it.
	}
	return err
}
