package stackset

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// slowRead is how long the reads for a plan may take before a whole operation could have run meanwhile.
const slowRead = 5 * time.Second

// readAndPlan makes a plan from a state that no other operation is about to change. If it meets an operation of this
// same request under way, it returns that instead.
func (l *loop) readAndPlan(ctx context.Context) (*operation, error) {
	if op, err := l.checkBeforeRead(ctx); op != nil || err != nil {
		return op, err
	}
	for readTwice := false; ; {
		state, err := l.readState(ctx)
		if err != nil {
			return nil, err
		}
		if op, err := l.checkAfterRead(ctx, state); op != nil || err != nil {
			return op, err
		}
		began := time.Now()
		if err := l.makePlan(ctx, state); err != nil {
			return nil, err
		}
		if slow := time.Since(began) > slowRead; slow && !readTwice && l.waits() {
			readTwice = true
			continue
		}
		op, changed, err := l.checkAfterPlan(ctx)
		if op != nil || err != nil || !changed {
			return op, err
		}
	}
}

// makePlan plans from the state, and reads what the plan turns out to need.
func (l *loop) makePlan(ctx context.Context, state *plan.State) error {
	var made plan.Plan
	ask := func() (needs plan.Needs, err error) {
		made, err = l.plan(state)
		return made.Needs, err
	}
	err := l.satisfy(ctx, state, ask)
	// Accounts move while operations run, and no stack must be deleted, nor the call fail, for where one used to be.
	deletesNext := len(made.Steps) > 0 && made.Steps[0].Action == actionDelete
	if err == nil && l.tree != nil && l.treeIsOld && (deletesNext || len(made.Missed) > 0) {
		l.forgetOrganization()
		err = l.satisfy(ctx, state, ask)
	}
	l.state = state
	if err != nil {
		return err
	}
	if made.Steps, err = l.dropRepeatedDeletes(ctx, made.Steps); err != nil {
		return err
	}
	made.Steps = plan.Arrange(made.Steps, l.phases, state.RegionOrder)
	l.latest = made
	l.result.Reach = max(l.result.Reach, made.Reach) // A later plan no longer has the change.
	for _, place := range made.Wanted {
		l.seenWanted[place] = true
	}
	l.correctChanges(made)
	return nil
}

// dropRepeatedDeletes drops each delete of which nothing is known to remain, if a run of this same request has done it
// and nothing has been created since. Otherwise such a call could never find itself done.
func (l *loop) dropRepeatedDeletes(ctx context.Context, steps []plan.Step) ([]plan.Step, error) {
	created := slices.ContainsFunc(l.log.Of(l.name), func(entry *logEntry) bool {
		return entry.Value().Step.Action == actionCreate
	})
	if created || !slices.ContainsFunc(steps, func(st plan.Step) bool { return st.Speculative }) {
		return steps, nil
	}
	recent, err := l.recentOperations(ctx)
	doneBefore := map[int]bool{}
	for _, op := range recent { // The newest is first.
		if op.Action == actionCreate {
			break
		}
		phase, last := positionOf(*op.OperationId)
		if last && op.Status == types.StackSetOperationStatusSucceeded && l.ids.ours(*op.OperationId) {
			doneBefore[phase] = true
		}
	}
	return slices.DeleteFunc(steps, func(st plan.Step) bool { return st.Speculative && doneBefore[st.Phase] }), err
}
