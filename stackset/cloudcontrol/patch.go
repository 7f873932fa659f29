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
	call, err := c.begin(optFns)
	if err != nil {
		return nil, err
	}
	req, err := in.check(func() string { return c.api.Options().Region })
	if err != nil {
		return nil, call.Fail(err)
	}
	call.Call = call.For(req.name)
	job := &patchJob{call: call, req: req}
	if err = job.run(ctx); err != nil && !call.Wrote() {
		return nil, call.Fail(err)
	}
	return job.result, call.Fail(err)
}

// patchJob is one PatchStackSet on its way.
type patchJob struct {
	*call
	req *patchRequest

	// The latest planning sets these. update is nil if there is nothing to send.
	plan   *plan
	result *Result
	update *sdk.UpdateResourceInput
	// inDoubt means that update may have landed. Only the same one is then safe to
	// send, since AWS knows it by its ClientToken.
	inDoubt bool
}

func (j *patchJob) run(ctx context.Context) error {
	patient := j.Options.Retry
	patient.Timeout = j.busyTimeout
	event, err := request.Retry(ctx, j.WithRetry(patient), "UpdateResource", j.start)
	var invalid *awsteady.InvalidInputError
	var failed *RequestError
	switch {
	case errors.As(err, &invalid), errors.As(err, &failed):
		return err
	case retry.Code(err) == "ValidationException" && j.plan != nil && j.plan.pinned():
		return fmt.Errorf("patch %s: %w. If a test failed, a list's items have moved since the read; replace the whole list", j.req.name, err)
	case err != nil:
		return fmt.Errorf("patch %s: %w", j.req.name, withHint(err))
	case event == nil:
		return nil
	}
	j.result.RequestToken = aws.ToString(event.RequestToken)
	if _, err := j.wait(ctx, j.result.RequestToken, j.req.name, event); err != nil {
		return err
	}
	return j.confirm(ctx)
}

// start is one try at starting the request, and is repeated while the set is busy.
// It returns no event if there is nothing to start.
func (j *patchJob) start(ctx context.Context) (*types.ProgressEvent, error) {
	if !j.inDoubt {
		if err := j.prepare(ctx); err != nil {
			return nil, err
		}
	}
	switch {
	case j.Options.DryRun:
		return nil, nil
	case j.update == nil:
		return nil, j.settled(ctx)
	}
	event, err := j.submit(ctx)
	// With a position, the item that this plan would change is not the one that the first run did.
	if retry.Code(err) == codeTokenConflict && !j.plan.pinned() {
		return j.rejoin(ctx, err)
	}
	return event, err
}

// prepare plans against a fresh read.
func (j *patchJob) prepare(ctx context.Context) error {
	id, live, err := j.read(ctx, j.req.identifier)
	if retry.Code(err) == "ResourceNotFoundException" {
		return fmt.Errorf("%w: %w", awsteady.ErrNotFound, err)
	}
	if err != nil {
		return err
	}
	j.result, j.update = &Result{StackSetID: id}, nil
	if j.plan, err = makePlan(live, j.req.ops); err != nil {
		return err
	}
	j.Hide(j.plan.secrets()...)
	j.result.Changes, j.result.Warnings = j.plan.changes(j.req.name), j.plan.allWarnings()
	differs := slices.ContainsFunc(j.plan.touched, j.plan.differs)
	// A test that fails is forgiven if the patch's work is done, as it is on a second run.
	onlyTests := !slices.ContainsFunc(j.req.ops, func(o patchOp) bool { return o.op != opTest })
	if onlyTests && j.plan.failedTest != nil {
		return j.plan.failedTest
	}
	// CallAs comes last, since by itself it is no reason to write.
	if err := j.plan.addCallAs(j.req.callAs); err != nil || !differs {
		return err
	}
	return j.buildUpdate()
}

func (j *patchJob) buildUpdate() error {
	if err := j.plan.checkSendable(); err != nil {
		return err
	}
	document, err := j.plan.document(true)
	if err != nil {
		return err
	}
	j.update = &sdk.UpdateResourceInput{
		TypeName: aws.String(typeName), Identifier: aws.String(j.result.StackSetID), PatchDocument: &document, ClientToken: aws.String(j.clientToken()),
	}
	return nil
}

// clientToken covers the patch too, so that one IdempotencyToken can serve several. It takes the
// patch as given: the repaired one depends on the set, which the first run has changed.
func (j *patchJob) clientToken() string {
	if j.req.idempotencyToken == "" {
		return rand.Text()
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", j.req.idempotencyToken, j.result.StackSetID, j.req.callAs, formatPatch(j.req.ops...))))
}

// read returns a set's primary identifier and its live model.
func (c *call) read(ctx context.Context, identifier string) (id string, live model, err error) {
	live, err = request.Retry(ctx, c.Call, "GetResource", func(ctx context.Context) (model, error) {
		out, err := request.Once(ctx, c.Call, c.api.GetResource, &sdk.GetResourceInput{TypeName: aws.String(typeName), Identifier: &identifier})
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
func (j *patchJob) submit(ctx context.Context) (*types.ProgressEvent, error) {
	var refusal error
	event, err := request.Retry(ctx, j.Call, "UpdateResource", func(ctx context.Context) (*types.ProgressEvent, error) {
		out, err := request.Once(ctx, j.Call, j.api.UpdateResource, j.update)
		switch {
		case retry.Classify(err, j.Options.Retry.Rules) == retry.Busy:
			refusal = err
			return nil, nil
		case j.inDoubt && retry.Code(err) == "ValidationException":
			// AWS took it for a new request, so the earlier one never landed; and the set has moved on since.
			refusal, j.inDoubt = retry.Mark(err, retry.Transient), false
			return nil, nil
		case err != nil:
			j.inDoubt = j.inDoubt || request.Uncertain(err)
			return nil, err
		case out.ProgressEvent == nil || aws.ToString(out.ProgressEvent.RequestToken) == "":
			j.inDoubt = true
			return nil, retry.Mark(errors.New("UpdateResource: the reply has no request token"), retry.Transient)
		}
		return out.ProgressEvent, nil
	})
	return event, cmp.Or(err, refusal)
}
