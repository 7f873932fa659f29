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

// How a writing call fits together:
//
//   - The call cleans its input into a selection, and describes itself as a work.
//   - A work is a fixed list of phases, such as "create, then update, then prune". The
//     list follows from the input alone, so a rerun can name each phase's operations.
//   - The loop reads the state: the set and its instances. A scope is a selection laid
//     over the state: the instances known to be selected, and those only AWS can place.
//   - Each phase's plan is a pure function from the state to steps. A step is one operation.
//   - The loop submits only the first step, follows it to its outcome, and enters the
//     places that it covered in the ledger. Then it reads and plans again, until no step
//     is left. The ledger makes a plan shrink even where the state does not show the work.
//   - A rerun rebuilds the ledger from the results of the operations that it finds.

// work is a writing call, as the loop sees it.
type work struct {
	run    Run
	ids    *operationIDs
	phases []phase
	values []map[string]string // the parameter values that it was given
	retain *bool

	// read adds to the state, which has the set, what the plan needs.
	read func(context.Context, *loop, *state) error
	// overridesOf returns the instances whose overrides the plan needs. It may be nil.
	overridesOf func(*state) []*instance
	// check refuses input that the state shows to be bad. It returns the targeted instances.
	check func(context.Context, *state, *Result) ([]*instance, error)

	// needsIdleSet means that the plan would do harm if another operation ran before it.
	needsIdleSet bool
	// conflictingActions are the actions of other operations that may undo what looks done.
	conflictingActions []types.StackSetOperationAction
}

// loop takes a work through read, plan, write and wait, one operation at a time.
type loop struct {
	*call
	work
	result  Result
	ledger  *ledger
	steps   []int  // by phase: how many operations it has had
	closed  []bool // by phase: it is over
	endTurn func()

	state         *state      // as last read
	targeted      []*instance // in that state
	unsure        *submitted  // a write that may have landed
	busy          error       // why the last attempt could not start
	byAccountOnly bool        // see state.byAccountOnly
	refusals      []refusal
	listedFrom    int             // where the latest step's changes start
	rejoined      map[string]bool // operations met while running, so that each is looked for once
}

// submitted is an operation of this work. Its step is nil if an earlier run planned it.
type submitted struct {
	id    string
	phase int
	last  bool
	step  *step
	final bool                     // no step can follow it, so there is no need to read again
	seen  *types.StackSetOperation // if it has been read already
}

// errRejoin says that an operation of this work's has turned up which the loop has not followed.
var errRejoin = errors.New("an earlier run's operation is under way")

func (s *call) execute(ctx context.Context, j work) (*Result, error) {
	r := &loop{call: s, work: j, ledger: newLedger(), rejoined: map[string]bool{}, steps: make([]int, len(j.phases)), closed: make([]bool, len(j.phases))}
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

func (r *loop) finish(ctx context.Context) error {
	if r.Options.DryRun {
		return r.dryRun(ctx)
	}
	release, err := r.turns.TakeWithin(ctx, r.name, r.busyCall.Options.Retry.Timeout)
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
		rejoin = errors.Is(err, errRejoin)
		if rejoin {
			continue
		}
		if err != nil || sub == nil {
			r.result.Done = err == nil
			return err
		}
		ended, err := r.follow(ctx, sub)
		if err != nil || !ended || sub.final {
			r.result.Done = ended
			return err
		}
	}
}

// rejoin follows the operations that earlier runs started, and reports whether all have ended.
func (r *loop) rejoin(ctx context.Context) (bool, error) {
	for phase := range r.phases {
		for !r.closed[phase] {
			sub, err := r.findNext(ctx, phase)
			if err != nil {
				return false, err
			}
			if sub == nil {
				break
			}
			if ended, err := r.follow(ctx, sub); err != nil || !ended {
				return false, err
			}
		}
	}
	return true, nil
}

// findNext returns the phase's next numbered operation, or else its last, or else nil.
func (r *loop) findNext(ctx context.Context, phase int) (*submitted, error) {
	for _, last := range []bool{false, true} {
		if !last && r.phases[phase].oneStep {
			continue
		}
		id := r.idFor(phase, last)
		seen, err := r.findOperation(ctx, id)
		if err != nil {
			return nil, err
		}
		if seen != nil {
			return &submitted{id: id, phase: phase, last: last, seen: seen}, nil
		}
	}
	return nil, nil
}

func (r *loop) idFor(phase int, last bool) string {
	if last {
		return r.ids.id(phase, lastStep)
	}
	return r.ids.id(phase, r.steps[phase]+1)
}

// startNext submits the work's next operation, or returns nil if there is none. While the
// set is busy it waits, and then reads and plans afresh.
func (r *loop) startNext(ctx context.Context) (*submitted, error) {
	r.busy = nil
	// The attempts keep ctx, so that the limit on waiting does not cut a long read short.
	return request.Retry(ctx, r.busyCall, "wait for stack set", func(context.Context) (*submitted, error) {
		for slices.Contains(r.closed, false) {
			if sub, err := r.landed(ctx); sub != nil || err != nil {
				return sub, err
			}
			plan, err := r.observeAndPlan(ctx)
			if err != nil || len(plan) == 0 {
				return nil, err
			}
			// An operation on OUs can show more work, since only AWS knew what they hold.
			plan[0].final = len(plan) == 1 && len(plan[0].step.ous) == 0
			if sub, err := r.submit(ctx, plan[0]); sub != nil || err != nil {
				return sub, err
			}
		}
		return nil, nil
	})
}
