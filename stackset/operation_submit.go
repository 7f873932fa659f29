package stackset

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

const (
	actionCreate = types.StackSetOperationActionCreate
	actionUpdate = types.StackSetOperationActionUpdate
	actionDelete = types.StackSetOperationActionDelete
	actionDetect = types.StackSetOperationActionDetectDrift
)

// catchUpTime lets reads catch up with whatever removed an instance that AWS had listed.
const catchUpTime = 2 * time.Second

// operation is one that the call has submitted or joined.
type operation struct {
	plan.Operation
	entry *logEntry
	seen  *types.StackSetOperation // as last read, if it has been
}

// refusal is a step that AWS would not take, and why.
type refusal struct {
	step plan.Step
	err  error
}

// submit starts a step's operation. With neither that nor an error, it asks for a fresh plan.
func (l *loop) submit(ctx context.Context, st plan.Step) (*operation, error) {
	for _, earlier := range l.refusals {
		if sameRequest(earlier.step, st) {
			return nil, earlier.err
		}
	}
	if more := len(l.latest.Steps); more > 1 && l.run.NoWait && l.ids.token == "" {
		l.result.warn("%d operations remain; call again until Result.Done, on this Client or with an IdempotencyToken", more)
	}
	op, err := l.start(ctx, l.idFor(st), st)
	if op != nil {
		return op, nil
	}

	refused := plan.Operation{Step: st}
	switch code := retry.Code(err); {
	case l.isBusy(err):
		l.busy = err
		return nil, err
	case code == codeInstanceNotFound && len(st.Regions) > 0 && len(st.Items)+len(st.Unlisted) > 0:
		refused.Refusal = plan.NoInstance
	case code == codeValidation && st.Action != actionCreate && len(st.Regions) > 0 &&
		strings.Contains(err.Error(), "not found in StackSet"):
		refused.Refusal = plan.NoTarget
	case st.Optional && isDenial(err):
		refused.Refusal = plan.Denied
	default:
		return nil, err
	}
	l.refusals, l.history = append(l.refusals, refusal{st, err}), append(l.history, refused)
	if refused.Refusal == plan.NoInstance && (len(st.OUs) == 0 || st.Filter == plan.Intersection) {
		return nil, sleep.For(ctx, catchUpTime)
	}
	return nil, nil
}

func sameRequest(a, b plan.Step) bool {
	return a.Action == b.Action && a.Filter == b.Filter &&
		slices.Equal(a.OUs, b.OUs) && slices.Equal(a.Accounts, b.Accounts) && slices.Equal(a.Regions, b.Regions)
}

// idFor returns the ID that a rerun with the same token will look for.
func (l *loop) idFor(st plan.Step) string {
	numbered, hasLast := 0, false
	for _, op := range l.history {
		switch {
		case op.Step.Phase != st.Phase || op.Refusal != plan.Accepted:
		case op.Step.Last:
			hasLast = true
		default:
			numbered++
		}
	}
	if st.Last && !hasLast {
		return l.ids.id(st.Phase, lastStep)
	}
	return l.ids.id(st.Phase, numbered+1)
}

// start sends the step under the ID. However often it is sent, AWS starts at most one operation for that ID.
func (l *loop) start(ctx context.Context, id string, st plan.Step) (*operation, error) {
	_, st.Last = positionOf(id)
	op := &operation{Operation: plan.Operation{ID: id, Step: st, Submitted: time.Now()}}
	op.entry = l.log.Begin(l.name, &written{Operation: op.Operation, request: l.ids.requestKey(), sending: true})
	l.tracked = append(l.tracked, op.entry)
	defer amend(op.entry, func(w *written) { w.ID, w.sending, w.sentAt = op.ID, false, time.Now() })

	err := l.sendUnlessBusy(ctx, "start operation", func(ctx context.Context) error {
		given, err := l.send(ctx, id, st)
		if err == nil {
			op.ID = cmp.Or(aws.ToString(given), id) // An emulator may choose its own.
		} else if request.Uncertain(err) {
			l.replaceUnconfirmed(op)
		}
		return err
	})
	if err == nil {
		l.replaceUnconfirmed(op)
		return op, nil
	}
	if l.unconfirmed != op {
		op.entry.Forget()
	}
	switch exists := retry.Code(err) == codeOperationExists; {
	case exists && l.unconfirmed != nil && l.unconfirmed.ID == id:
		return l.unconfirmed, nil
	case exists:
		// Another run with this token got there first, perhaps with another plan.
		return l.earlierOperation(id, st.Action), nil
	}
	// A repeat of a request that landed can be refused for what the first one did.
	if landed, _ := l.landed(ctx); landed != nil {
		return landed, nil
	}
	return nil, err
}

// replaceUnconfirmed notes a request that may have landed. An earlier one has been looked for, and AWS does not have it.
func (l *loop) replaceUnconfirmed(op *operation) {
	if l.unconfirmed != nil && l.unconfirmed != op {
		l.unconfirmed.entry.Forget()
	}
	l.unconfirmed = op
}

// landed returns the operation whose reply was lost, if AWS turns out to have it.
func (l *loop) landed(ctx context.Context) (*operation, error) {
	op := l.unconfirmed
	if op == nil {
		return nil, nil
	}
	var err error
	if op.seen, err = l.findOperation(ctx, op.ID); op.seen == nil {
		return nil, err
	}
	return op, nil
}
