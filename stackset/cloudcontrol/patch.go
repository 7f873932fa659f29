package cloudcontrol

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// PatchStackSet reads a stack set, repairs the patch as [RepairPatch] does, sends it, and
// waits for the request to end. A failed or cancelled request gives a [*RequestError].
//
// A patch that changes nothing is not sent. The call then waits for any request still
// running on the set, and fails if the last one left the set's instances out of date.
//
// Cloud Control weakens the promises:
//   - A write-only property, such as TemplateURL, cannot be compared. A patch with one is sent
//     on every run, unless IdempotencyToken is set.
//   - A patch that adds to or removes from a list by position is not safe to run again.
//   - It reports no account or region, and counts failures within the tolerance as success.
//   - It cannot read instances. Those that StackInstancesGroup names may lose their other overrides.
//     Reports suggest that those it leaves out are left alone, but AWS does not document that.
func (c *Client) PatchStackSet(ctx context.Context, in *PatchStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "PatchStackSet", in, optFns, (*call).patchStackSet, (*Result).changes)
}

func (c *call) patchStackSet(ctx context.Context, in *PatchStackSetInput, result *Result) error {
	desired, err := in.check(c.client.api.Options().Region)
	if err != nil {
		return err
	}
	c.Call = c.For(desired.name)
	return (&patchCall{call: c, desired: desired, result: result}).run(ctx)
}

// patchCall is a call of PatchStackSet.
type patchCall struct {
	*call
	desired *desiredPatch
	result  *Result

	// The latest planning sets these. update is nil if there is nothing to send.
	plan   *plan
	update *sdk.UpdateResourceInput
	// inDoubt means that update may have landed. Only the same one is then safe to
	// send, since AWS knows it by its ClientToken.
	inDoubt bool
}

func (c *patchCall) run(ctx context.Context) error {
	event, err := request.Retry(ctx, c.WhileBusy(), "UpdateResource", c.start)
	var invalid *awsteady.InvalidInputError
	var failed *RequestError
	switch {
	case errors.As(err, &invalid), errors.As(err, &failed):
		return err
	case retry.Code(err) == "ValidationException" && c.plan != nil && c.plan.pinned():
		return fmt.Errorf("patch %s: %w. If a test failed, a list's items have moved since the read; replace the whole list", c.desired.name, err)
	case err != nil:
		return fmt.Errorf("patch %s: %w", c.desired.name, withHint(err))
	case event == nil:
		return nil
	}
	c.result.RequestToken = aws.ToString(event.RequestToken)
	c.Submitted(ctx, requestOperation(c.result.RequestToken, c.desired.name))
	if _, err := c.wait(ctx, c.result.RequestToken, c.desired.name, event); err != nil {
		return err
	}
	return c.confirm(ctx)
}

// start is one try at starting the request, and is repeated while the set is busy.
// It returns no event if there is nothing to start.
func (c *patchCall) start(ctx context.Context) (*types.ProgressEvent, error) {
	if !c.inDoubt {
		if err := c.prepare(ctx); err != nil {
			return nil, err
		}
	}
	switch {
	case c.Options.DryRun:
		return nil, nil
	case c.update == nil:
		return nil, c.settled(ctx)
	}
	event, err := c.submit(ctx)
	// With a position, the item that this plan would change is not the one that the first run did.
	if retry.Code(err) == codeTokenConflict && !c.plan.pinned() {
		return c.rejoin(ctx, err)
	}
	return event, err
}

// prepare plans against a fresh read.
func (c *patchCall) prepare(ctx context.Context) error {
	id, live, err := c.read(ctx, c.desired.identifier)
	if retry.Code(err) == "ResourceNotFoundException" {
		return fmt.Errorf("%w: %w", awsteady.ErrNotFound, err)
	}
	if err != nil {
		return err
	}
	*c.result, c.update = Result{StackSetID: id}, nil
	if c.plan, err = makePlan(live, c.desired.ops); err != nil {
		return err
	}
	c.Hide(c.plan.secrets()...)
	c.result.Changes, c.result.Warnings = c.plan.changes(c.desired.name), c.plan.allWarnings()
	differs := slices.ContainsFunc(c.plan.touched, c.plan.differs)
	// A test that fails is forgiven if the patch's work is done, as it is on a second run.
	onlyTests := !slices.ContainsFunc(c.desired.ops, func(o patchOp) bool { return o.op != opTest })
	if onlyTests && c.plan.failedTest != nil {
		return c.plan.failedTest
	}
	// CallAs comes last, since by itself it is no reason to write.
	if err := c.plan.addCallAs(c.desired.callAs); err != nil || !differs {
		return err
	}
	return c.buildUpdate()
}

func (c *patchCall) buildUpdate() error {
	if err := c.plan.checkSendable(); err != nil {
		return err
	}
	document, err := c.plan.document(true)
	if err != nil {
		return err
	}
	c.update = &sdk.UpdateResourceInput{
		TypeName: aws.String(typeName), Identifier: aws.String(c.result.StackSetID), PatchDocument: &document, ClientToken: aws.String(c.clientToken()),
	}
	return c.Intend(c.result.Changes...)
}

// clientToken covers the patch too, so that one IdempotencyToken can serve several. It takes the
// patch as given: the repaired one depends on the set, which the first run has changed.
func (c *patchCall) clientToken() string {
	if c.desired.idempotencyToken == "" {
		return rand.Text()
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", c.desired.idempotencyToken, c.result.StackSetID, c.desired.callAs, formatPatch(c.desired.ops...))))
}

// read returns a set's primary identifier and its live model.
func (c *call) read(ctx context.Context, identifier string) (id string, live model, err error) {
	live, err = request.Retry(ctx, c.Call, "GetResource", func(ctx context.Context) (model, error) {
		out, err := request.ReadOnce(ctx, c.Call, c.client.api.GetResource, &sdk.GetResourceInput{TypeName: aws.String(typeName), Identifier: &identifier})
		if err != nil {
			return model{}, err
		}
		found := cmp.Or(out.ResourceDescription, &types.ResourceDescription{})
		live, err := parseModel(aws.ToString(found.Properties))
		if err != nil || len(live.Children) == 0 {
			return model{}, retry.Mark(errors.New("GetResource: the reply has no readable properties"), retry.Transient)
		}
		id = cmp.Or(live.Get(stackSetID).Text, aws.ToString(found.Identifier), identifier)
		return live, nil
	})
	return id, live, err
}

// submit sends the update until AWS accepts it. It leaves to its caller the refusals that call for a new plan.
func (c *patchCall) submit(ctx context.Context) (*types.ProgressEvent, error) {
	var refusal error
	event, err := request.Retry(ctx, c.Call, "UpdateResource", func(ctx context.Context) (*types.ProgressEvent, error) {
		out, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateResource, c.update)
		switch {
		case retry.Classify(err, c.Options.Retry.Rules) == retry.Busy:
			refusal = err
			return nil, nil
		case c.inDoubt && retry.Code(err) == "ValidationException":
			// AWS took it for a new request, so the earlier one never landed; and the set has moved on since.
			refusal, c.inDoubt = retry.Mark(err, retry.Transient), false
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
