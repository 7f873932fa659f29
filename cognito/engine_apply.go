package cognito

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// update is one run of the engine behind every public update. It reads a snapshot of
// a resource, has the resource's kind turn that and the caller's edit into a plan, writes
// the plan's request, and verifies the snapshot that follows against the plan.
type update[S, I any] struct {
	*resource[S, I]
	edit edit[I]

	unanswered []*plan[S, I] // writes that may have landed
	iam        iamRefusals
}

// outcome is what the attempts came to.
type outcome[S, I any] struct {
	plan  *plan[S, I]
	after *snapshot[S, I] // nil if the reply had no state
	late  bool            // the reply was lost, and a later read found the write
}

// run is the whole of a public update.
func (k *kind[S, I]) run(ctx context.Context, c *call, poolID, id string, e edit[I], result *Result) error {
	r, err := k.open(c, "update", poolID, id)
	if err != nil {
		return err
	}
	if e.apply == nil {
		return ident.Refuse("Edit", "is nil")
	}
	// AWS's lock is wider than one resource, and two edits of one resource must not share a read.
	release, err := c.client.turns.TakeWithin(ctx, r.poolID, cmp.Or(c.Options.Retry.Timeout, defaultTimeout))
	if err != nil {
		return err
	}
	defer release()

	done, err := (&update[S, I]{resource: r, edit: e}).finish(ctx)
	*result = valueOf(done)
	return err
}

func (u *update[S, I]) finish(ctx context.Context) (*Result, error) {
	done, err := request.Retry(ctx, u.Call, "update "+u.kind.noun, u.attempt)
	switch {
	case err != nil && len(u.unanswered) > 0:
		last := u.unanswered[len(u.unanswered)-1]
		u.remember(last)
		return u.result(last, nil), fmt.Errorf("%w; a write may have landed", err)
	case err != nil:
		return nil, err
	case len(done.plan.changed) == 0 || u.Options.DryRun:
		return u.result(done.plan, done.plan.snapshot), nil
	}
	return u.verify(ctx, done)
}

// attempt always starts from a read: whatever refused the last write may have changed the resource.
func (u *update[S, I]) attempt(ctx context.Context) (outcome[S, I], error) {
	seen, err := u.readFresh(ctx)
	if err != nil {
		return outcome[S, I]{}, err
	}
	for _, p := range slices.Backward(u.unanswered) {
		if u.landed(p, seen) {
			return outcome[S, I]{plan: p, after: seen, late: true}, nil
		}
	}
	p, err := u.plan(seen)
	if err == nil && len(p.changed) > 0 {
		err = u.Intend(u.result(p, nil).Changes...)
	}
	if err != nil || len(p.changed) == 0 || u.Options.DryRun {
		return outcome[S, I]{plan: p}, retry.Mark(err, retry.Permanent)
	}
	after, err := u.write(ctx, p)
	if err != nil {
		if request.Uncertain(err) {
			u.unanswered = append(u.unanswered, p)
		}
		return outcome[S, I]{}, u.explain(ctx, p, err)
	}
	return outcome[S, I]{plan: p, after: after}, nil
}

// plan is makePlan, with the secrets that Edit brings in hidden from what follows.
func (u *update[S, I]) plan(seen *snapshot[S, I]) (*plan[S, I], error) {
	e := u.edit
	e.apply = func(in *I) error {
		err := u.edit.apply(in)
		if err := checkSize(seen.live, in); err != nil {
			return err
		}
		u.hide(seen.state, in)
		return err
	}
	p, err := u.kind.makePlan(seen, e)
	if refusal, ours := err.(*awsteady.InvalidInputError); ours { //nolint:errorlint // A wrapped one is Edit's, and not ours to change.
		refusal.Reason = u.Redact(refusal.Reason)
	}
	return p, err
}

// write sends the plan once, and returns the state in the reply if there is one.
func (u *update[S, I]) write(ctx context.Context, p *plan[S, I]) (*snapshot[S, I], error) {
	var tap unknownfields.Tap
	state, err := u.kind.update(ctx, u.call, p, func(o *sdk.Options) {
		if members := slices.Concat(p.carried, p.pinned); len(members) > 0 {
			o.APIOptions = append(o.APIOptions, unknownfields.Into(members), tap.Install)
		}
	})
	if err != nil || state == nil {
		return nil, err
	}
	after := u.snapshotOf(state, tap.Body())
	if lost, _ := p.lostMembers(after); len(lost) > 0 || u.blank(after.live) {
		return nil, nil // Only a read can tell what the reply leaves out.
	}
	return after, nil
}

// blank reports whether in holds nothing but identifiers.
func (u *update[S, I]) blank(in *I) bool {
	rest := copyOf(in)
	for _, name := range u.kind.fixed {
		fieldOf(rest, name).SetZero()
	}
	return isZero(rest)
}

func (u *update[S, I]) result(p *plan[S, I], after *snapshot[S, I]) *Result {
	result := &Result{Changes: u.changes(p.changed), Carried: pathsOf(p.carried), Warnings: slices.Clone(p.warnings)}
	for _, path := range pathsOf(p.removed) {
		result.Changes = append(result.Changes, u.changes(differences{hidden(path, awsteady.Remove)})...)
	}
	if after != nil {
		u.kind.store(result, after.state)
	}
	return result
}

// changes returns ds as the caller sees them. A secret pasted into another field stays hidden there too.
func (u *update[S, I]) changes(ds differences) []awsteady.Change {
	changes := ds.changes(u.name)
	for i, each := range changes {
		if u.holdsSecret(each.Before) || u.holdsSecret(each.After) {
			changes[i] = change.Hidden(each)
		}
	}
	return changes
}
