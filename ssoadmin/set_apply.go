package ssoadmin

import (
	"context"
	"errors"

	"github.com/awsteady/awsteady"
)

// Every call that changes a set becomes a wish (check.go). In the set's turn, its
// parts are read into a definition (read.go), the two make a plan of steps (plan.go),
// and the steps are written (write.go). The call then joins a round (rounds.go): one
// provisioning, run as an operation (operation.go) for all the calls that joined it.

// ApplyPermissionSet makes a permission set match spec, and returns when its
// accounts have the result. A set given by name is created if it is missing.
//
// It reads only the parts that spec names. Any number of changes ends in one
// provisioning. With no change it provisions if accounts are stale, or if spec
// names a removal (Prune alone names none).
//
// A failed provisioning is a [*waiter.FailedError] whose Failures are the stale
// accounts. The changes stay stored, and the same call provisions again.
func (c *Client) ApplyPermissionSet(ctx context.Context, spec *PermissionSetSpec, optFns ...func(*Options)) (*Result, error) {
	return c.applyOne(ctx, optFns, call.apply, func() (*desired, error) { return checkSpec(spec) })
}

// applyOne is the frame of every call that changes one set.
func (c *Client) applyOne(
	ctx context.Context, optFns []func(*Options), act func(call, context.Context, *desired, *Result) error, check func() (*desired, error),
) (*Result, error) {
	j, err := c.begin(optFns)
	if err != nil {
		return nil, err
	}
	want, err := check()
	if err != nil {
		return nil, j.frame.Fail(err)
	}
	j = j.on(want.set)
	result := &Result{PermissionSetARN: want.set.arn}
	err = j.fail(act(j, ctx, want, result))
	untouched := !j.frame.Wrote() && result.RequestID == ""
	if err != nil && untouched {
		return nil, err
	}
	return result, err
}

// apply finds the set, creating it if need be, and converges it.
func (c call) apply(ctx context.Context, want *desired, result *Result) error {
	if want.set.arn != "" {
		return c.converge(ctx, want, nil, result)
	}
	return c.byName(ctx, func(c call) error { return c.applyFound(ctx, want, result) })
}

// applyFound is [call.apply] after the lookup, which left c.set.arn empty if there is no such set.
func (c call) applyFound(ctx context.Context, want *desired, result *Result) error {
	result.PermissionSetARN = c.set.arn
	if c.set.arn != "" {
		return c.converge(ctx, want, nil, result)
	}
	err := c.create(ctx, want, result)
	var taken *nameTakenError
	if errors.As(err, &taken) && taken.name == want.set.name {
		c.set.arn, result.PermissionSetARN = taken.arn, taken.arn
		return c.converge(ctx, want, nil, result)
	}
	return err
}

// converge writes to an existing set and provisions it. Given no plan, it reads the set and makes one.
func (c call) converge(ctx context.Context, want *desired, p *plan, result *Result) error {
	if c.dryRun() {
		return c.planOnly(ctx, want, result)
	}
	round, err := c.writeInTurn(ctx, want, p, result)
	if round != nil {
		err = c.share(ctx, round, result)
	}
	var stale *staleError
	switch {
	case errors.As(err, &stale) && want.inline != "":
		own := *stale
		own.stored = "The policy is still stored"
		return &own
	case err == nil || failureOf(err) != nil || timeoutOf(err) != nil || errors.Is(err, awsteady.ErrNotFound):
		return err
	case len(result.Changes) > 0:
		return withSentence(err, "What was changed is stored, and not yet provisioned")
	}
	return err
}

func (c call) planOnly(ctx context.Context, want *desired, result *Result) error {
	p, err := c.plan(ctx, want)
	if err != nil {
		return err
	}
	result.Changes, result.Warnings = changesOf(p.steps), p.warnings
	switch {
	case want.skipProvision:
	case len(p.steps) > 0 || want.alwaysProvisions():
		result.Provisioned = true
	default:
		result.Provisioned, err = c.needsProvisioning(ctx)
	}
	return err
}

func (c call) plan(ctx context.Context, want *desired) (*plan, error) {
	parts := want.parts()
	nothingElseProvesItExists := parts == 0 && (want.skipProvision || c.dryRun())
	if want.set.namedTwice() || nothingElseProvesItExists {
		parts |= PartAttributes
	}
	live, err := c.readSet(ctx, parts)
	switch {
	case err != nil && want.inlineRefusal != nil && ctx.Err() == nil && !errors.Is(err, awsteady.ErrNotFound):
		return nil, want.inlineRefusal // Only a read could have excused it.
	case err != nil:
		return nil, err
	}
	return planSet(live, want)
}

// writeInTurn plans and writes as the Client's only writer of the set, and joins
// the round that will provision it, if there is to be one.
func (c call) writeInTurn(ctx context.Context, want *desired, p *plan, result *Result) (*round, error) {
	release, err := c.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if p == nil {
		if p, err = c.plan(ctx, want); err != nil {
			return nil, err
		}
	}
	made, err := c.writeAll(ctx, p.steps)
	result.Changes, result.Warnings = append(result.Changes, changesOf(made)...), p.warnings
	if c.frame.Wrote() {
		c.unprovisioned.Put(c.set.arn, "")
	}
	if err != nil || want.skipProvision {
		return nil, err
	}
	return c.rounds.join(c.set.arn, len(p.steps) > 0 || result.Created || want.alwaysProvisions()), nil
}
