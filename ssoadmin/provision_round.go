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
func (c call) share(ctx context.Context, r *round, result *Result) (err error) {
	defer func() {
		c.rounds.leave(c.set.arn, r)
		result.RequestID, result.Provisioned = c.rounds.requestID(r), err == nil && closed(r.submitted)
	}()
	start := time.Now()
	for submitted := r.submitted; ; submitted = nil {
		select {
		case r.lead <- struct{}{}:
			defer func() { <-r.lead }()
			if !closed(r.done) {
				return c.lead(ctx, r)
			}
			return c.follow(r)
		case <-r.done:
			return c.follow(r)
		case <-submitted:
			if timeout := c.frame.WaitTimeout(ctx); timeout > 0 {
				limited, cancel := context.WithTimeout(ctx, timeout)
				defer cancel()
				ctx = limited
			}
		case <-ctx.Done():
			id := c.rounds.requestID(r)
			if id == "" {
				return ctx.Err()
			}
			return &waiter.TimeoutError{
				Operation:  waiter.Operation{Name: provisionName, ID: id, Resource: c.set.arn},
				LastStatus: string(types.StatusValuesInProgress), Elapsed: time.Since(start), Err: ctx.Err(),
			}
		}
	}
}

// follow takes the outcome that another call saw.
func (c call) follow(r *round) error {
	if closed(r.submitted) {
		status := types.StatusValuesSucceeded
		if r.outcome != nil {
			status = types.StatusValuesFailed
		}
		c.frame.Report(awsteady.Event{Kind: awsteady.EventPoll, Operation: provisionName, Resource: c.set.arn, Status: string(status)})
	}
	return r.outcome
}

// lead runs the round. Only AWS's verdict is shared: any other error is the leader's own.
func (c call) lead(ctx context.Context, r *round) error {
	// Queueing again lets the calls that came meanwhile write, and join this round.
	// The turn is kept to the end, since AWS may refuse a write during a provisioning.
	resume := c.rounds.requestID(r)
	if resume == "" {
		release, err := c.takeTurn(ctx)
		if err != nil {
			return err
		}
		defer release()
	}
	err := c.provisionRound(ctx, r, resume)
	if failed := failureOf(err); failed != nil && ctx.Err() == nil {
		err = c.withStaleAccounts(ctx, failed)
	} else if err != nil {
		return err
	}
	r.outcome = err
	close(r.done)
	return err
}

func (c call) provisionRound(ctx context.Context, r *round, resume string) error {
	inTurn := resume == ""
	if inTurn && !c.rounds.seal(c.set.arn, r) {
		if unprovisioned, err := c.needsProvisioning(ctx); err != nil || !unprovisioned {
			return err
		}
	}
	op := c.provisioning("")
	op.submitted = func(id string) {
		c.rounds.setRequestID(r, id)
		if inTurn {
			c.unprovisioned.Put(c.set.arn, id)
		}
	}
	id, err := c.run(ctx, op, resume)
	if failureOf(err) != nil {
		c.unprovisioned.Put(c.set.arn, "")
	} else if err == nil {
		c.markProvisioned(id)
	}
	return err
}
