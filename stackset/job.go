package stackset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
)

// maxSteps ends a phase whose plan, against a server that reports nothing, never shrinks.
const maxSteps = 10_000

// job is a writing call, as the runner sees it.
type job struct {
	run    Run
	ids    *operationIDs
	phases []phase
	values []map[string]string // the parameter values that it was given
	retain *bool

	// read adds to the world, which has the set, what the plan needs.
	read func(context.Context, *runner, *world) error
	// overridesOf returns the instances whose overrides the plan needs. It may be nil.
	overridesOf func(*world) []*instance
	// check refuses input that the world shows to be bad. It returns the targeted instances.
	check func(context.Context, *world, *Result) ([]*instance, error)

	// fragile means that the plan would do harm if another operation ran before it.
	fragile bool
	// rivals are the actions of other operations that may undo what looks done.
	rivals []types.StackSetOperationAction
}

// runner takes a job through read, plan, write and wait, one operation at a time.
type runner struct {
	*session
	job
	result  Result
	ledger  *ledger
	steps   []int  // by phase: how many operations it has had
	closed  []bool // by phase: it is over
	endTurn func()

	world      *world      // as last read
	targeted   []*instance // in that world
	unsure     *submitted  // a write that may have landed
	busy       error       // why the last attempt could not start
	narrow     bool        // see world.narrow
	refusals   []refusal
	listedFrom int             // where the latest step's changes start
	rejoined   map[string]bool // operations met while running, so that each is looked for once
}

// submitted is an operation of this job. Its step is nil if an earlier run planned it.
type submitted struct {
	id    string
	phase int
	last  bool
	step  *step
	seen  *types.StackSetOperation // if it has been read already
}

// errRejoin says that an operation of this job's has turned up which the runner has not followed.
var errRejoin = errors.New("an earlier run's operation is under way")

func (s *session) execute(ctx context.Context, j job) (*Result, error) {
	r := &runner{session: s, job: j, ledger: newLedger(), rejoined: map[string]bool{}, steps: make([]int, len(j.phases)), closed: make([]bool, len(j.phases))}
	err := r.finish(ctx)
	if err != nil && r.unsure != nil {
		r.accept(r.unsure)
	}
	if err != nil && len(r.result.Operations) == 0 {
		return nil, err
	}
	if errors.As(err, new(*awsteady.InvalidInputError)) {
		// That type promises that nothing was written.
		err = fmt.Errorf("stopped part-way: %v", err) //nolint:errorlint // See above.
	}
	r.reportSkipped()
	slices.SortStableFunc(r.result.Changes, func(a, b awsteady.Change) int {
		return cmp.Or(strings.Compare(a.Resource, b.Resource), strings.Compare(a.Path, b.Path))
	})
	return &r.result, err
}

func (r *runner) finish(ctx context.Context) error {
	if r.call.Options.DryRun {
		return r.rehearse(ctx)
	}
	release, err := r.turns.Take(ctx, r.name)
	if err != nil {
		return err
	}
	r.endTurn = sync.OnceFunc(release)
	defer r.endTurn()

	for rejoin := r.ids.token; ; {
		if rejoin {
			if ended, err := r.rejoin(ctx); err != nil || !ended {
				return err
			}
		}
		sub, err := r.startNext(ctx)
		if rejoin = errors.Is(err, errRejoin); rejoin {
			continue
		}
		if err != nil || sub == nil {
			r.result.Done = err == nil
			return err
		}
		if ended, err := r.follow(ctx, sub); err != nil || !ended {
			return err
		}
	}
}

// rejoin follows the operations that earlier runs started, and reports whether all have ended.
func (r *runner) rejoin(ctx context.Context) (bool, error) {
	for i, ph := range r.phases {
		for more := !ph.oneStep; !r.closed[i]; {
			sub := &submitted{phase: i, last: !more}
			sub.id = r.idFor(i, sub.last)
			var err error
			if sub.seen, err = r.findOperation(ctx, sub.id); err != nil {
				return false, err
			}
			if sub.seen == nil && sub.last {
				break
			}
			if more = sub.seen != nil; !more {
				continue
			}
			if ended, err := r.follow(ctx, sub); err != nil || !ended {
				return false, err
			}
		}
	}
	return true, nil
}

func (r *runner) idFor(phase int, last bool) string {
	if last {
		return r.ids.id(phase, lastStep)
	}
	return r.ids.id(phase, r.steps[phase]+1)
}

// startNext submits the job's next operation, or returns nil if there is none. While the
// set is busy it waits, and then reads and plans afresh.
func (r *runner) startNext(ctx context.Context) (*submitted, error) {
	r.busy = nil
	// The attempts keep ctx, so that the limit on waiting does not cut a long read short.
	return request.Retry(ctx, r.patient, "wait for stack set", func(context.Context) (*submitted, error) {
		for slices.Contains(r.closed, false) {
			if sub, err := r.landed(ctx); sub != nil || err != nil {
				return sub, err
			}
			plan, err := r.observeAndPlan(ctx)
			if err != nil || len(plan) == 0 {
				return nil, err
			}
			if sub, err := r.submit(ctx, plan[0]); sub != nil || err != nil {
				return sub, err
			}
		}
		return nil, nil
	})
}

func (r *runner) observeAndPlan(ctx context.Context) ([]*submitted, error) {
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
		return nil, r.checkIdle(ctx, func(action types.StackSetOperationAction) bool { return slices.Contains(r.rivals, action) })
	case len(plan) > 1 && r.run.NoWait && !r.ids.token:
		return nil, refuse("Run.NoWait", "the change takes %d operations; give an IdempotencyToken, and call again until Result.Done", len(plan))
	}
	return plan, nil
}

// plan returns all the steps that remain, as far as they can be known now.
func (r *runner) plan(ctx context.Context) ([]*submitted, error) {
	var plan []*submitted
	expected := r.ledger.clone()
	for i, ph := range r.phases {
		if r.closed[i] {
			continue
		}
		steps := ph.plan(r.world, progress{ledger: expected, phase: i, group: ph.group, ours: r.ids.ours})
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
		if r.steps[i] >= maxSteps {
			return nil, fmt.Errorf("the plan is no shorter after %d operations", maxSteps)
		}
	}
	return plan, nil
}

// rehearse lists what a real run would do.
func (r *runner) rehearse(ctx context.Context) error {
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
	r.result.Done = err == nil && len(plan) == 0 && !(r.ids.token && slices.Contains(r.closed, true))
	return err
}

func (r *runner) listChanges(st *step) {
	r.listedFrom = len(r.result.Changes)
	r.result.Changes = append(r.result.Changes, st.changes...)
	for _, it := range st.items {
		r.result.Changes = append(r.result.Changes, it.changes...)
	}
	r.result.addWarnings(st.warnings)
}
