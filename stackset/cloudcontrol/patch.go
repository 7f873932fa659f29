package cloudcontrol

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// PatchStackSet reads a stack set, repairs the patch as [RepairPatch] does, sends it, waits for the request to end,
// and reads the changes back. A failed or cancelled request gives a [*RequestError].
//
// A patch that changes nothing is not sent. The call then waits for any request still running on the set, and fails
// if the last one left the set's instances out of date.
//
// A Client's patches of one set take turns. If a call is cut short, the same call on the same Client joins the request
// that it left running, or reports how that ended.
//
// Cloud Control weakens the promises:
//   - A write-only property, such as TemplateURL, cannot be compared. A patch with one is sent by every new call,
//     unless IdempotencyToken is set.
//   - A patch that adds to or removes from a list by position is not safe to run again once it has succeeded.
//   - It reports no account or region, and counts failures within the tolerance as success.
//   - It cannot read instances. Those that StackInstancesGroup names may lose their other overrides, so on a set with
//     parameters such a patch is refused under Approve. See [PatchStackSetInput.RoleARN] for those that it leaves out.
func (c *Client) PatchStackSet(ctx context.Context, in *PatchStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "PatchStackSet", in, optFns, (*call).patchStackSet, (*Result).changes)
}

func (c *call) patchStackSet(ctx context.Context, in *PatchStackSetInput, result *Result) error {
	desired, err := in.check(c.client.api.Options().Region)
	if err != nil {
		return err
	}
	c.Call = c.For(desired.name)
	release, err := c.client.turns.TakeWithin(ctx, desired.name, c.WhileBusy().Options.Retry.Timeout)
	if err != nil {
		return fmt.Errorf("patch %s: %w", desired.name, err)
	}
	defer release()

	patch := &patchCall{call: c, desired: desired, identity: desired.identity(), result: result}
	err = patch.run(ctx)
	patch.conclude(err)
	return err
}

// patchCall is a call of PatchStackSet that has the set's turn.
type patchCall struct {
	*call
	desired  *desiredPatch
	identity string
	result   *Result

	// write is the call's own entry in the Client's log, from this run or from one that was cut short. It may be nil.
	write *loggedPatch
	// plan and update are from the latest read.
	plan   *plan
	update *sdk.UpdateResourceInput
	// inDoubt means that update may have landed, so it is sent again as it is until AWS answers.
	inDoubt bool
	// replayed means that the IdempotencyToken has given back the request of an earlier run.
	replayed bool
	// firstRefused is when AWS first found that the patch does not apply.
	firstRefused time.Time
}

// run shows the whole call: join an earlier run, read, plan, submit, wait and confirm.
func (c *patchCall) run(ctx context.Context) error {
	if err := c.joinEarlierRun(ctx); err != nil {
		return err
	}
	event, err := request.Retry(ctx, c.WhileBusy(), "UpdateResource", c.start)
	if err != nil || event == nil {
		return c.explain(err)
	}
	if err := c.await(ctx, event); err != nil {
		return err
	}
	if c.Previewing() {
		c.result.Changes = nil // An earlier run has made them, so there is nothing to approve.
		return nil
	}
	return c.confirm(ctx)
}

// start returns the request that does the patch's work, or nil if there is none to wait for.
// It is repeated from a fresh read for as long as the set is busy.
func (c *patchCall) start(ctx context.Context) (*types.ProgressEvent, error) {
	if c.inDoubt {
		return c.submit(ctx)
	}
	id, state, err := c.readAfterOwnWrites(ctx)
	if err != nil {
		return nil, err
	}
	c.plan, err = makePlan(state, c.desired.ops)
	if c.write != nil && c.write.Value().finishes(id, c.plan) {
		return c.write.Value().event, nil
	}
	if err != nil {
		return nil, err
	}
	c.Hide(c.plan.secrets()...)
	*c.result = Result{StackSetID: id, Changes: c.plan.changes(c.desired.name), Warnings: c.plan.allWarnings()}

	switch needed, err := c.prepareUpdate(); {
	case err != nil, c.Options.DryRun:
		return nil, err
	case !needed:
		return nil, c.checkLastRequest(ctx)
	}
	return c.submit(ctx)
}

// prepareUpdate makes the request for the plan, and reports whether one is needed.
func (c *patchCall) prepareUpdate() (needed bool, err error) {
	// A test that fails is forgiven if the patch's work is done, as it is on a second run.
	if !slices.ContainsFunc(c.desired.ops, func(o patchOp) bool { return o.op != opTest }) && c.plan.failedTest != nil {
		return false, c.plan.failedTest
	}
	needed = slices.ContainsFunc(c.plan.touched, c.plan.differs)
	// CallAs comes last, since by itself it is no reason to write.
	if err := c.plan.addCallAs(c.desired.callAs); err != nil || !needed {
		return false, err
	}
	document, err := c.plan.document(true)
	if err != nil {
		return false, err
	}
	if (c.Previewing() || c.Approved()) && c.plan.mayDropOverrides() {
		return false, invalidPatch("%s may remove overrides that Cloud Control cannot list for Approve; "+
			"use stackset.SyncStackInstances, which lists them", instanceGroups)
	}
	c.update = &sdk.UpdateResourceInput{
		TypeName:      aws.String(typeName),
		Identifier:    aws.String(c.result.StackSetID),
		PatchDocument: &document,
		ClientToken:   aws.String(c.clientToken()),
		RoleArn:       request.Optional(c.desired.roleARN),
	}
	return true, c.Intend(c.result.Changes...)
}

// read returns a set's primary identifier and its model.
func (c *patchCall) read(ctx context.Context, identifier string) (id string, state model, err error) {
	in := &sdk.GetResourceInput{
		TypeName: aws.String(typeName), Identifier: &identifier, RoleArn: request.Optional(c.desired.roleARN),
	}
	state, err = request.Retry(ctx, c.Call, "GetResource", func(ctx context.Context) (model, error) {
		out, err := request.ReadOnce(ctx, c.Call, c.client.api.GetResource, in)
		if err != nil {
			return model{}, err
		}
		found := cmp.Or(out.ResourceDescription, &types.ResourceDescription{})
		state, err := parseModel(aws.ToString(found.Properties))
		if err != nil || len(state.Children) == 0 {
			return model{}, retry.Mark(errors.New("GetResource: the reply has no readable properties"), retry.Transient)
		}
		id = cmp.Or(state.Get(stackSetID).Text, aws.ToString(found.Identifier), identifier)
		return state, nil
	})
	return id, state, err
}

// explain names the set in an error from start, and adds what is known of its cause.
func (c *patchCall) explain(err error) error {
	switch {
	case err == nil, errors.As(err, new(*awsteady.InvalidInputError)), errors.As(err, new(*RequestError)):
		return err
	case retry.Code(err) == codeValidation && c.plan != nil && c.plan.pinned():
		return fmt.Errorf("patch %s: %w. If a test failed, a list's items have moved since the read; replace the whole list",
			c.desired.name, err)
	}
	return fmt.Errorf("patch %s: %w", c.desired.name, withHint(err))
}
