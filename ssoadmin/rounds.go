package ssoadmin

import (
	"context"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/waiter"
)

// round is one provisioning of a set, shared by the calls that finished their
// writes before it was submitted. One of them leads. If that one gives up, another
// carries on, so there is no goroutine of our own and no call fails for another's context.
type round struct {
	lead      chan struct{} // held by the leader
	submitted chan struct{} // closed at the first submit
	done      chan struct{} // closed once outcome is final
	outcome   error

	// These are guarded by rounds.mu.
	members int
	needed  bool // else it is run only if accounts are stale
	id      string
}

// rounds holds each set's round that may still be joined.
type rounds struct {
	mu   sync.Mutex
	open map[string]*round
}

// join must be called in the set's turn, after the caller's writes.
func (rs *rounds) join(arn string, needed bool) *round {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r := rs.open[arn]
	if r == nil {
		r = &round{lead: make(chan struct{}, 1), submitted: make(chan struct{}), done: make(chan struct{})}
		if rs.open == nil {
			rs.open = map[string]*round{}
		}
		rs.open[arn] = r
	}
	r.members++
	r.needed = r.needed || needed
	return r
}

func (rs *rounds) leave(arn string, r *round) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r.members--; r.members == 0 && rs.open[arn] == r {
		delete(rs.open, arn)
	}
}

// seal must be called in the set's turn. Later writes get another round.
func (rs *rounds) seal(arn string, r *round) (needed bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.open[arn] == r {
		delete(rs.open, arn)
	}
	return r.needed
}

func (rs *rounds) requestID(r *round) string {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return r.id
}

func (rs *rounds) setRequestID(r *round, id string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r.id = id
	if !closed(r.submitted) {
		close(r.submitted)
	}
}

func closed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// share sees r to its end, as its leader or as a follower, and fills in result.
func (j job) share(ctx context.Context, r *round, result *Result) (err error) {
	defer func() {
		j.rounds.leave(j.set.arn, r)
		result.RequestID, result.Provisioned = j.rounds.requestID(r), err == nil && closed(r.submitted)
	}()
	start := time.Now()
	for submitted := r.submitted; ; submitted = nil {
		select {
		case r.lead <- struct{}{}:
			defer func() { <-r.lead }()
			if !closed(r.done) {
				return j.lead(ctx, r)
			}
			return j.follow(r)
		case <-r.done:
			return j.follow(r)
		case <-submitted:
			if timeout := j.call.WaitTimeout(ctx); timeout > 0 {
				limited, cancel := context.WithTimeout(ctx, timeout)
				defer cancel()
				ctx = limited
			}
		case <-ctx.Done():
			id := j.rounds.requestID(r)
			if id == "" {
				return ctx.Err()
			}
			return &waiter.TimeoutError{
				Operation:  waiter.Operation{Name: provisionName, ID: id, Resource: j.set.arn},
				LastStatus: string(types.StatusValuesInProgress), Elapsed: time.Since(start), Err: ctx.Err(),
			}
		}
	}
}

// follow takes the outcome that another call saw.
func (j job) follow(r *round) error {
	if closed(r.submitted) {
		status := types.StatusValuesSucceeded
		if r.outcome != nil {
			status = types.StatusValuesFailed
		}
		j.call.Report(awsteady.Event{Kind: awsteady.EventPoll, Operation: provisionName, Resource: j.set.arn, Status: string(status)})
	}
	return r.outcome
}

// lead runs the round. Only AWS's verdict is shared: any other error is the leader's own.
func (j job) lead(ctx context.Context, r *round) error {
	// Queueing again lets the calls that came meanwhile write, and join this round.
	// The turn is kept to the end, since AWS may refuse a write during a provisioning.
	resume := j.rounds.requestID(r)
	if resume == "" {
		release, err := j.takeTurn(ctx)
		if err != nil {
			return err
		}
		defer release()
	}
	err := j.provisionRound(ctx, r, resume)
	if failed := failureOf(err); failed != nil && ctx.Err() == nil {
		err = j.withStaleAccounts(ctx, failed)
	} else if err != nil {
		return err
	}
	r.outcome = err
	close(r.done)
	return err
}

func (j job) provisionRound(ctx context.Context, r *round, resume string) error {
	inTurn := resume == ""
	if inTurn && !j.rounds.seal(j.set.arn, r) {
		if owed, err := j.owesProvisioning(ctx); err != nil || !owed {
			return err
		}
	}
	op := j.provisioning("")
	op.submitted = func(id string) {
		j.rounds.setRequestID(r, id)
		if inTurn {
			j.owed.Put(j.set.arn, id)
		}
	}
	id, err := j.run(ctx, op, resume)
	if failureOf(err) != nil {
		j.owed.Put(j.set.arn, "")
	} else if err == nil {
		j.settle(id)
	}
	return err
}
