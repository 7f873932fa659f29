package ssoadmin

import (
	"cmp"
	"context"
	"errors"

	"github.com/awsteady/awsteady"
)

// Every call that changes a set takes the same steps. Its input is checked and becomes a desired (set_check.go). In the
// set's turn, the parts that it names are read into a state (set_read.go). The two give a plan (set_plan.go), whose
// steps are written (set_write.go). The call then joins a round (provision_round.go), which is one provisioning for all
// the calls that have just written to the set.

// ApplyPermissionSet makes a permission set match spec, and returns when its
// accounts have the result. A set given by name is created if it is missing.
//
// It reads only the parts that spec names, or all with Exact. Any number of changes ends in one
// provisioning. With no change it provisions if accounts are stale, or if spec
// names a removal (Prune and Exact name none).
//
// A failed provisioning is a [*waiter.FailedError] whose Failures are the stale
// accounts. The changes stay stored, and the same call provisions again.
func (c *Client) ApplyPermissionSet(
	ctx context.Context, spec *PermissionSetSpec, optFns ...func(*Options),
) (*Result, error) {
	return applyOne(ctx, c, "ApplyPermissionSet", spec, optFns, call.applySet, checkSpec)
}

// applyOne runs a public call that changes one set. check turns the input into what is desired, and act brings it about.
func applyOne[In any](
	ctx context.Context, client *Client, name string, in *In, optFns []func(*Options),
	act func(call, context.Context, *desired, *Result) error, check func(*In) (*desired, error),
) (*Result, error) {
	return apply(ctx, client, name, in, optFns, func(c call, ctx context.Context, in *In, result *Result) error {
		want, err := check(in)
		if err != nil {
			return err
		}
		c = c.on(want.set)
		result.PermissionSetARN = want.set.arn
		return c.fail(act(c, ctx, want, result))
	}, (*Result).changes)
}

// applySet finds the set, creating it if need be, and converges it.
func (c call) applySet(ctx context.Context, want *desired, result *Result) error {
	if want.set.arn != "" {
		return c.converge(ctx, want, nil, result)
	}
	return c.byName(ctx, func(c call) error { return c.applyFound(ctx, want, result) })
}

// applyFound is [call.applySet] after the lookup, which left c.set.arn empty if there is no such set.
func (c call) applyFound(ctx context.Context, want *desired, result *Result) error {
	result.PermissionSetARN = c.set.arn
	if c.set.arn != "" {
		return c.converge(ctx, want, nil, result)
	}
	err := c.create(ctx, want, nil, result)
	var taken *nameTakenError
	if errors.As(err, &taken) && taken.name == want.set.name {
		c.set.arn, result.PermissionSetARN = taken.arn, taken.arn
		return c.converge(ctx, want, nil, result)
	}
	return err
}

// converge writes to an existing set and provisions it. p is nil unless the call has just created the set.
func (c call) converge(ctx context.Context, want *desired, p *plan, result *Result) error {
	if c.dryRun() {
		return c.planOnly(ctx, want, result)
	}
	round, err := c.writeInTurn(ctx, want, p, result)
	if round != nil {
		err = c.share(ctx, round, result)
	}
	if failureOf(err) != nil {
		c.note(want.key(), work{}) // The reason has been given, so a rerun tries again.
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

// planOnly fills in what [call.converge] would do.
func (c call) planOnly(ctx context.Context, want *desired, result *Result) error {
	p, err := c.plan(ctx, want)
	if err != nil {
		return err
	}
	result.Changes, result.Warnings = changesOf(p.steps), p.warnings
	switch {
	case want.skipProvision:
	case len(p.steps) > 0 || want.alwaysProvisions() || c.earlierProvisioning(c.recall(want.key())) != nil:
		result.Provisioned = true
	default:
		result.Provisioned, err = c.needsProvisioning(ctx)
	}
	if err != nil || len(p.steps) == 0 && !result.Provisioned {
		return err
	}
	return c.Intend(result.Changes...)
}

// plan reads the parts of the set that want names, and plans the writes.
func (c call) plan(ctx context.Context, want *desired) (*plan, error) {
	parts := want.parts()
	nothingElseProvesItExists := parts == 0 && (want.skipProvision || c.dryRun())
	if want.set.namedTwice() || nothingElseProvesItExists {
		parts |= PartAttributes
	}
	live, err := c.readSet(ctx, parts)
	switch {
	case err == nil:
		return planSet(live, want)
	case ctx.Err() != nil || errors.Is(err, awsteady.ErrNotFound):
		return nil, err
	}
	return nil, cmp.Or(want.refusal(&state{}), err) // Only a read could have lifted the refusal.
}

// writeInTurn plans and writes as the Client's only writer of the set, and joins the round that will provision it, if
// there is to be one. A set that has just been created comes with its plan.
func (c call) writeInTurn(ctx context.Context, want *desired, p *plan, result *Result) (*round, error) {
	release, err := c.takeTurn(ctx, c.set.arn)
	if err != nil {
		return nil, err
	}
	defer release()
	key, isNew := want.key(), p != nil
	progress := c.recall(key)
	if !progress.planned {
		progress.planned, progress.lastProvisioning = true, c.own.provisionings.Last(c.set.arn)
	}
	c.note(key, progress)

	if !isNew {
		if p, err = c.plan(ctx, want); err != nil {
			return nil, err
		}
	}
	write := c.writeUnprovisioned
	if isNew {
		write = c.writeAll
	}
	made, err := write(ctx, p.steps)
	result.Changes, result.Warnings = append(result.Changes, changesOf(made)...), p.warnings
	if err != nil || want.skipProvision || isNew && want.skipProvisionIfNew {
		return nil, err
	}

	needed := isNew || len(p.steps) > 0 || want.alwaysProvisions()
	if earlier := c.earlierProvisioning(progress); earlier != nil {
		if needed, err = c.resumeProvisioning(ctx, earlier, result); err != nil || !needed {
			return nil, err
		}
	}
	return c.rounds.join(c.set.arn, needed), nil
}
