package stackset

import (
	"context"
	"slices"

	"github.com/awsteady/awsteady/internal/ident"
)

func (r *loop) observeAndPlan(ctx context.Context) ([]*submitted, error) {
	if r.busy != nil {
		// Reading everything at each try would cost a large set hours of requests.
		if err := r.checkIdle(ctx, anyAction); err != nil {
			return nil, err
		}
	}
	if err := r.observe(ctx); err != nil {
		return nil, err
	}
	plan, err := r.plan(ctx)
	switch {
	case err != nil || len(r.result.Operations) > 0:
		return plan, err
	case len(plan) == 0:
		return nil, r.checkIdle(ctx, r.conflictsWith)
	case len(plan) > 1 && r.run.NoWait && !r.ids.token:
		return nil, ident.Refuse("Run.NoWait", "the change takes %d operations; give an IdempotencyToken, and call again until Result.Done", len(plan))
	}
	return plan, nil
}

// plan returns all the steps that remain, as far as they can be known now.
func (r *loop) plan(ctx context.Context) ([]*submitted, error) {
	var plan []*submitted
	expected := r.ledger.clone()
	for i, ph := range r.phases {
		if r.closed[i] {
			continue
		}
		steps := ph.plan(r.state, progress{ledger: expected, phase: i, group: ph.group, ours: r.ids.ours})
		if len(steps) > 0 && steps[0].speculative {
			var err error
			if r.closed[i], err = r.doneBefore(ctx, i); err != nil {
				return nil, err
			}
			if r.closed[i] {
				continue
			}
		}
		for n := range steps {
			plan = append(plan, &submitted{phase: i, last: n == len(steps)-1, step: &steps[n]})
			for _, it := range steps[n].items {
				mark(expected.reached, ph.group, it.place)
			}
		}
	}
	return plan, nil
}

// dryRun lists what a real run would do.
func (r *loop) dryRun(ctx context.Context) error {
	for i := range r.phases {
		if !r.ids.token {
			break
		}
		last, err := r.findOperation(ctx, r.ids.id(i, lastStep))
		if err != nil {
			return err
		}
		r.closed[i] = last != nil
	}
	if err := r.observe(ctx); err != nil {
		return err
	}
	plan, err := r.plan(ctx)
	for _, sub := range plan {
		r.listChanges(sub.step)
	}
	// An operation that the token has started may be running, or have failed.
	joins := r.ids.token && slices.Contains(r.closed, true)
	r.result.Done = err == nil && len(plan) == 0 && !joins
	return err
}

func (r *loop) listChanges(st *step) {
	r.listedFrom = len(r.result.Changes)
	r.result.Changes = append(r.result.Changes, st.changes...)
	for _, it := range st.items {
		r.result.Changes = append(r.result.Changes, it.changes...)
	}
	r.result.addWarnings(st.warnings)
}
