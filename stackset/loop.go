package stackset

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// maxOperations ends a loop that an odd server would keep going for ever.
const maxOperations = 10_000

// work is what a writing call gives the loop: how to read the state, and how to plan from it.
type work struct {
	ids    *operationIDs
	phases []plan.Phase
	values []map[string]string // the parameter values that the call was given, some of which may be secret

	// listing says which instances the state must have. If it is nil, read may list them.
	listing *listing
	// read adds to the state what else the plan needs, and may refuse the input. It may be nil.
	read func(context.Context, *loop, *plan.State) error
	// plan returns the steps that remain.
	plan func(*plan.State) (plan.Plan, error)

	// needsIdleSet means that the plan would do harm if another operation ran before it.
	needsIdleSet bool
	// conflictingActions are those of other operations that may undo what looks done.
	conflictingActions []types.StackSetOperationAction

	// newSet and assume are for a plan that is not carried out, of a state that earlier work has yet to bring about.
	// newSet stands in for a set that does not exist. assume changes the state that was read.
	newSet *types.StackSet
	assume func(*plan.State)
}

// loop takes one work to its end, an operation at a time.
type loop struct {
	*call
	work

	history    []plan.Operation
	seenWanted map[plan.Place]bool
	state      *plan.State     // as last read
	latest     plan.Plan       // made from state
	knownSet   *types.StackSet // if it need not be read again

	unconfirmed  *operation // one whose request may have landed
	busy         error      // why the last attempt could not start
	refusals     []refusal
	listedOps    map[string]bool // the IDs in the last list of the set's operations
	endedOps     map[string]bool // those that are known to have ended
	lookedAgain  bool            // the list of operations has been given time to catch up, and read again
	outwaitedLag bool            // the instances have been given time to catch up after a refusal
}

func (c *call) newLoop(w work) *loop {
	return &loop{call: c, work: w, seenWanted: map[plan.Place]bool{}, endedOps: map[string]bool{}}
}

// execute does the whole of a writing call that has one work.
func (c *call) execute(ctx context.Context, result *Result, run Run, w work) error {
	return c.inTurn(ctx, result, run, func() (bool, error) { return c.finish(ctx, w) })
}

// inTurn runs the body of a writing call, after the Client's earlier calls on the set, and completes its result.
// body reports whether the whole job is done.
func (c *call) inTurn(ctx context.Context, result *Result, run Run, body func() (done bool, err error)) error {
	c.result, c.run = result, run
	defer c.endTurn()
	if err := c.takeTurn(ctx); err != nil {
		return err
	}
	done, err := body()
	result.Done = done && err == nil
	result.sortChanges()
	result.dropFromOutdated(c.name)
	// A call that ran out of time will be run again, and that run must find its operations.
	cutOff := awsteady.Pending(err) || err != nil && ctx.Err() != nil
	if willRerun := cutOff || err == nil && !done; !willRerun && !c.Options.DryRun {
		c.closeLog()
	}
	return err
}

func (c *call) takeTurn(ctx context.Context) (err error) {
	if c.release == nil && c.waits() {
		c.release, err = c.turns.TakeWithin(ctx, c.name, c.WhileBusy().Options.Retry.Timeout)
	}
	return err
}

func (c *call) endTurn() {
	if c.release != nil {
		c.release()
		c.release = nil
	}
}

// waits reports whether the call waits for other operations. A dry run does not, unless its plan is to be approved.
func (c *call) waits() bool { return !c.Options.DryRun || c.Previewing() }

// finish runs the work's operations, and reports whether it is done. In a dry run it lists their changes.
func (c *call) finish(ctx context.Context, w work) (done bool, err error) {
	l := c.newLoop(w)
	defer func() { l.conclude(err) }()
	if goOn, err := l.joinEarlierRuns(ctx); err != nil || !goOn {
		return false, err
	}
	for len(l.history) < maxOperations {
		op, err := l.next(ctx)
		switch {
		case err != nil:
			return false, err
		case op == nil && c.Options.DryRun:
			return l.listPlan()
		case op == nil && l.latest.Unfinished != nil && len(l.refusals) > 0 && !l.outwaitedLag:
			// AWS may have refused a step because another writer had done it, which the instances do not show yet.
			l.outwaitedLag = true
			if err := sleep.For(ctx, readLag); err != nil {
				return false, err
			}
			continue
		case op == nil:
			return true, l.latest.Unfinished
		}
		if goOn, err := l.track(ctx, op); err != nil || !goOn {
			return false, err
		}
		l.knownSet = nil
		if l.isFinal(op) {
			if !l.passedOverAny(op) {
				return true, l.latest.Unfinished
			}
			l.knownSet = l.state.Set // Only the instances can explain that.
		}
	}
	return false, fmt.Errorf("the work is not done after %d operations", maxOperations)
}

// next reads, plans and submits. It returns the operation to track, or nil if there is none.
// While the set is busy it waits, and then reads and plans afresh.
func (l *loop) next(ctx context.Context) (*operation, error) {
	l.busy = nil
	if err := l.takeTurn(ctx); err != nil {
		return nil, err
	}
	// The attempts keep ctx, so that the limit on waiting does not cut a long read short.
	return request.Retry(ctx, l.WhileBusy(), "wait for stack set", func(context.Context) (*operation, error) {
		for {
			if op, err := l.landed(ctx); op != nil || err != nil {
				return op, err
			}
			if op, err := l.readAndPlan(ctx); op != nil || err != nil {
				return op, err
			}
			if len(l.latest.Steps) == 0 || l.Options.DryRun {
				return nil, l.failIfMissed()
			}
			if err := cmp.Or(l.failIfMissed(), l.intend()); err != nil {
				return nil, err
			}
			if op, err := l.submit(ctx, l.latest.Steps[0]); op != nil || err != nil {
				return op, err
			}
			// AWS has refused the step, and the next plan may get round that.
		}
	})
}

// preview returns a loop that has planned the work as things stand, or as the work assumes them. It waits for no
// operation, but reads again if its reads disagree.
func (c *call) preview(ctx context.Context, w work) (*loop, error) {
	l := c.newLoop(w)
	return request.Retry(ctx, c.WhileBusy(), "read stack set", func(context.Context) (*loop, error) {
		state, err := l.readState(ctx)
		if err != nil {
			return nil, err
		}
		return l, l.makePlan(ctx, state)
	})
}
