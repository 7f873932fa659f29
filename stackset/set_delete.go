package stackset

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/waiter"
)

// visibleWithin bounds the wait for reads to show that a set was created or deleted.
const visibleWithin = 5 * time.Minute

// DeleteStackSetInput names a set to delete.
type DeleteStackSetInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
}

// DeleteStackSet deletes a set that has no instances. While it has any, the error is
// [awsteady.ErrInUse]: unlike [Client.RetireStackSet], the call never deletes them.
// A set that is gone already is success.
func (c *Client) DeleteStackSet(ctx context.Context, in *DeleteStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "DeleteStackSet", in, optFns, (*call).deleteStackSet, (*Result).changes)
}

func (c *call) deleteStackSet(ctx context.Context, in *DeleteStackSetInput, result *Result) error {
	if err := c.on(in.StackSetName, in.CallAs); err != nil {
		return err
	}
	err := c.inTurn(ctx, result, Run{}, func() (bool, error) {
		if c.waits() {
			if err := c.awaitOwnOperations(ctx); err != nil {
				return false, err
			}
		}
		if err := c.checkEmpty(ctx); err != nil {
			return false, err
		}
		return c.deleteEmptySet(ctx)
	})
	if isMissing(err) {
		c.alreadyGone(result)
		return nil
	}
	return err
}

func (c *call) checkEmpty(ctx context.Context) error {
	if _, err := c.describeSet(ctx); err != nil {
		return err
	}
	for summary, err := range c.summaries(ctx, listing{}) {
		if err != nil {
			return err
		}
		return fmt.Errorf("stack set %s is %w: it has instances, such as %s; delete them first, or use RetireStackSet",
			c.name, awsteady.ErrInUse, plan.NewInstance(summary))
	}
	return nil
}

// deleteEmptySet deletes the set, and lists that change. If AWS finds an instance in it, the error is ErrInUse.
func (c *call) deleteEmptySet(ctx context.Context) (done bool, err error) {
	removal := change.Remove(c.name, "", "")
	if err := c.Intend(removal); err != nil {
		return false, err
	}
	write := *c
	write.Call = c.For(c.name) // It tells whether this request may have landed, whatever the call wrote before.
	if !c.Options.DryRun {
		err = write.deleteSet(ctx)
	}
	if err == nil || write.Wrote() && !errors.Is(err, awsteady.ErrInUse) {
		c.result.Changes = append(c.result.Changes, removal)
	}
	if done = err == nil && !c.Options.DryRun; done {
		c.forgetSet()
	}
	return done, err
}

func (c *call) deleteSet(ctx context.Context) error {
	const name = "DeleteStackSet"
	_, err := request.Retry(ctx, c.WhileBusy(), name, func(context.Context) (struct{}, error) {
		return struct{}{}, c.sendUnlessBusy(ctx, name, func(ctx context.Context) error {
			in := &cloudformation.DeleteStackSetInput{StackSetName: c.ref, CallAs: c.callAs}
			_, err := request.WriteOnce(ctx, c.Call, c.api.DeleteStackSet, in)
			return err
		})
	})
	switch {
	case retry.Code(err) == codeNotEmpty:
		return also(err, awsteady.ErrInUse)
	case err != nil && !isMissing(err):
		return err
	}
	_, err = c.awaitSet(ctx, false)
	return err
}

// awaitSet waits until reads show the set to be there, or to be gone.
func (c *call) awaitSet(ctx context.Context, there bool) (*types.StackSet, error) {
	type poll = request.Poll[*types.StackSet]
	call := *c.Call
	if call.Options.Wait.Timeout <= 0 {
		call.Options.Wait.Timeout = visibleWithin
	}
	return request.Wait(ctx, &call, waiter.Operation{Name: "wait for", Resource: c.name}, func(ctx context.Context) (poll, error) {
		set, err := c.describeSet(ctx)
		if err != nil && !isMissing(err) {
			return poll{Status: waiter.Status{State: waiter.Failed}}, err
		}
		seen := poll{Value: set, Status: waiter.Status{Name: "absent"}}
		if set != nil {
			seen.Status.Name = "present"
		}
		if there == (set != nil) {
			seen.Status.State = waiter.Succeeded
		}
		return seen, nil
	})
}
