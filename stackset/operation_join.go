package stackset

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// staleAfter is for how long an earlier run's operation stands for work that the state cannot show.
const staleAfter = time.Hour

// joinEarlierRuns tracks the operations that earlier runs of the request started, and reports whether the call can go on.
// A token names them to any Client. With none, only the Client that started them knows them.
func (l *loop) joinEarlierRuns(ctx context.Context) (goOn bool, err error) {
	find := l.findInLog
	if l.ids.token != "" {
		find = l.findByToken
	}
	if l.newSet != nil {
		return true, nil
	}
	ops, err := find(ctx)
	for _, op := range ops {
		if goOn, err := l.track(ctx, op); err != nil || !goOn {
			return false, err
		}
	}
	return err == nil, err
}

// findInLog returns the operations of this request whose outcome no call of the Client has returned yet.
func (l *loop) findInLog(ctx context.Context) ([]*operation, error) {
	var ops []*operation
	entries, key := l.log.Of(l.name), l.ids.requestKey()
	for i, entry := range entries {
		w := entry.Value()
		if _, returned := entry.Ended(); returned || w.request != key {
			continue
		}
		lookUp := func(context.Context) (*types.StackSetOperation, error) { return l.lookUp(ctx, entry) }
		seen, err := request.Retry(ctx, l.WhileBusy(), "wait for stack set", lookUp)
		if err != nil {
			return nil, err
		}
		if seen == nil {
			continue
		}
		op := l.earlierOperation(w.ID, w.Step.Action)
		op.seen = seen
		op.Overtaken = ended(seen.Status) && time.Since(endOf(seen)) > staleAfter ||
			slices.ContainsFunc(entries[i+1:], func(later *logEntry) bool { return later.Value().undoes(w) })
		ops = append(ops, op)
	}
	return ops, nil
}

// undoes reports whether w may have undone an earlier operation of another request without a trace in the state.
func (w *written) undoes(earlier *written) bool {
	recreates := earlier.Step.Action == actionDelete && w.Step.Action == actionCreate
	return w.request != earlier.request && (recreates || earlier.Step.Definition != nil && w.Step.Definition != nil)
}

// findByToken returns the token's operations, under today's IDs or else under those that the released version gave them.
func (l *loop) findByToken(ctx context.Context) ([]*operation, error) {
	own := l.ids.stem
	for _, stem := range append([]string{own}, l.ids.formerStems...) {
		l.ids.stem = stem
		if ops, err := l.findByID(ctx); err != nil || len(ops) > 0 {
			return ops, err
		}
	}
	l.ids.stem = own
	return nil, nil
}

// findByID asks AWS for each phase's numbered operations, and then for its last.
func (l *loop) findByID(ctx context.Context) ([]*operation, error) {
	var ops []*operation
	find := func(phase, step int) (found bool, err error) {
		op, err := l.findLastAttempt(ctx, l.ids.id(phase, step))
		if op != nil {
			ops = append(ops, op)
		}
		return op != nil, err
	}
	for i, phase := range l.phases {
		more := !phase.Single || l.run.regionOrder() != nil
		for step := 1; more && step <= maxOperations; step++ {
			var err error
			if more, err = find(i, step); err != nil {
				return nil, err
			}
		}
		if !phase.Shared {
			if _, err := find(i, lastStep); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(ops, func(a, b *operation) int {
		return aws.ToTime(a.seen.CreationTimestamp).Compare(aws.ToTime(b.seen.CreationTimestamp))
	})
	return ops, nil
}

// findLastAttempt returns the operation of that ID or, if it was a create that failed and was submitted again,
// the last of those.
func (l *loop) findLastAttempt(ctx context.Context, id string) (*operation, error) {
	var op *operation
	for {
		seen, err := l.findOperation(ctx, id)
		if seen == nil {
			return op, err
		}
		op = l.earlierOperation(id, seen.Action)
		op.seen = seen
		failed := seen.Status == types.StackSetOperationStatusFailed || failureCount(seen) > 0
		if !failed || seen.Action != actionCreate {
			return op, nil
		}
		id = nextAttempt(id)
	}
}

// earlierOperation returns one of this request that another run submitted, with its step if the Client remembers that.
func (l *loop) earlierOperation(id string, action types.StackSetOperationAction) *operation {
	op := &operation{Operation: plan.Operation{ID: id, Step: plan.Step{Action: action}}}
	op.Step.Phase, op.Step.Last = positionOf(id)
	for _, entry := range l.log.Of(l.name) {
		if w := entry.Value(); w.ID == id {
			op.Step, op.entry = w.Step, entry
		}
	}
	op.Origin = plan.SameRequest
	if l.ids.token != "" {
		op.Origin = plan.SameToken
	}
	return op
}

// learnTargets fills in as much of another Client's step as AWS tells.
func (l *loop) learnTargets(op *operation) {
	st := &op.Step
	if st.Items != nil || st.Definition != nil || op.Origin == plan.ThisRun || op.seen == nil {
		return
	}
	st.Action = op.seen.Action
	if targets := op.seen.DeploymentTargets; targets != nil {
		st.OUs, st.Accounts, st.Filter = targets.OrganizationalUnitIds, targets.Accounts, targets.AccountFilterType
	}
	if region := l.phases[st.Phase].Region; region != "" {
		st.Regions = []string{region}
	}
}
