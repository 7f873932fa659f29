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
	return c.applyOne(ctx, optFns, job.apply, func() (*wish, error) { return checkSpec(spec) })
}

// applyOne is the frame of every call that changes one set.
func (c *Client) applyOne(
	ctx context.Context, optFns []func(*Options), act func(job, context.Context, *wish, *Result) error, check func() (*wish, error),
) (*Result, error) {
	j, err := c.begin(optFns)
	if err != nil {
		return nil, err
	}
	w, err := check()
	if err != nil {
		return nil, j.call.Fail(err)
	}
	j = j.on(w.set)
	result := &Result{PermissionSetARN: w.set.arn}
	err = j.fail(act(j, ctx, w, result))
	untouched := !j.call.Wrote() && result.RequestID == ""
	if err != nil && untouched {
		return nil, err
	}
	return result, err
}

// apply finds the set, creating it if need be, and converges it.
func (j job) apply(ctx context.Context, w *wish, result *Result) error {
	if w.set.arn != "" {
		return j.converge(ctx, w, nil, result)
	}
	return j.byName(ctx, func(j job) error { return j.applyFound(ctx, w, result) })
}

// applyFound is [job.apply] after the lookup, which left j.set.arn empty if there is no such set.
func (j job) applyFound(ctx context.Context, w *wish, result *Result) error {
	result.PermissionSetARN = j.set.arn
	if j.set.arn != "" {
		return j.converge(ctx, w, nil, result)
	}
	err := j.create(ctx, w, result)
	var taken *takenError
	if errors.As(err, &taken) && taken.name == w.set.name {
		j.set.arn, result.PermissionSetARN = taken.arn, taken.arn
		return j.converge(ctx, w, nil, result)
	}
	return err
}

// converge writes to an existing set and provisions it. Given no plan, it reads the set and makes one.
func (j job) converge(ctx context.Context, w *wish, p *plan, result *Result) error {
	if j.dryRun() {
		return j.rehearse(ctx, w, result)
	}
	round, err := j.writeInTurn(ctx, w, p, result)
	if round != nil {
		err = j.share(ctx, round, result)
	}
	var stale *staleError
	switch {
	case errors.As(err, &stale) && w.inline != "":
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

func (j job) rehearse(ctx context.Context, w *wish, result *Result) error {
	p, err := j.plan(ctx, w)
	if err != nil {
		return err
	}
	result.Changes, result.Warnings = changesOf(p.steps), p.warnings
	switch {
	case w.skipProvision:
	case len(p.steps) > 0 || w.alwaysProvisions():
		result.Provisioned = true
	default:
		result.Provisioned, err = j.owesProvisioning(ctx)
	}
	return err
}

func (j job) plan(ctx context.Context, w *wish) (*plan, error) {
	parts := w.parts()
	nothingElseProvesItExists := parts == 0 && (w.skipProvision || j.dryRun())
	if w.set.namedTwice() || nothingElseProvesItExists {
		parts |= PartAttributes
	}
	live, err := j.observe(ctx, parts)
	switch {
	case err != nil && w.inlineFault != nil && ctx.Err() == nil && !errors.Is(err, awsteady.ErrNotFound):
		return nil, w.inlineFault // Only a read could have excused it.
	case err != nil:
		return nil, err
	}
	return makePlan(live, w)
}

// writeInTurn plans and writes as the Client's only writer of the set, and joins
// the round that will provision it, if there is to be one.
func (j job) writeInTurn(ctx context.Context, w *wish, p *plan, result *Result) (*round, error) {
	release, err := j.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if p == nil {
		if p, err = j.plan(ctx, w); err != nil {
			return nil, err
		}
	}
	made, err := j.writeAll(ctx, p.steps)
	result.Changes, result.Warnings = append(result.Changes, changesOf(made)...), p.warnings
	if j.call.Wrote() {
		j.owed.Put(j.set.arn, "")
	}
	if err != nil || w.skipProvision {
		return nil, err
	}
	return j.rounds.join(j.set.arn, len(p.steps) > 0 || result.Created || w.alwaysProvisions()), nil
}
