package ssoadmin

import (
	"context"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/waiter"
)

// round is one provisioning of a set, shared by the calls that finished their writes before it was submitted. One of
// them leads it. If that one gives up, another carries on, so the library needs no goroutine of its own and no call
// fails because another's context ended.
type round struct {
	// lead is held by the leader, and guards ended and outcome.
	lead    chan struct{}
	ended   bool
	outcome error

	// These are guarded by rounds.mu.
	members   int
	needed    bool // If it is false, the round provisions only if accounts are stale.
	submitted bool
	id        string
	newID     chan struct{} // closed and replaced at each submit
}

// rounds holds each set's round that may still be joined.
type rounds struct {
	mu   sync.Mutex
	open map[string]*round
}

// join adds a call to the set's open round, or opens one. It must be called in the set's turn, after the call's writes.
func (rs *rounds) join(arn string, needed bool) *round {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r := rs.open[arn]
	if r == nil {
		r = &round{lead: make(chan struct{}, 1), newID: make(chan struct{})}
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

// seal closes r to further calls, whose writes it might miss. It must be called in the set's turn.
func (rs *rounds) seal(arn string, r *round) (needed bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.open[arn] == r {
		delete(rs.open, arn)
	}
	return r.needed
}

// status returns whether r has been submitted, its latest ID, and a channel that the next submit closes.
func (rs *rounds) status(r *round) (submitted bool, id string, newID <-chan struct{}) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return r.submitted, r.id, r.newID
}

func (rs *rounds) setRequestID(r *round, id string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r.submitted, r.id = true, id
	close(r.newID)
	r.newID = make(chan struct{})
}

// share sees r to its end, as its leader or as a follower, and fills in result.
func (c call) share(ctx context.Context, r *round, result *Result) (err error) {
	defer func() {
		c.rounds.leave(c.set.arn, r)
		submitted, id, _ := c.rounds.status(r)
		result.RequestID, result.Provisioned = id, err == nil && submitted
	}()
	for again := true; again; {
		again, err = c.leadOrFollow(ctx, r)
	}
	return err
}

// leadOrFollow leads r, or else follows its present submit, under this call's own limits.
// It reports whether the leader has made a new submit, which is to be followed in its turn.
func (c call) leadOrFollow(ctx context.Context, r *round) (again bool, err error) {
	_, id, newID := c.rounds.status(r)
	c.announce(ctx, provisionName, id)
	start, limited, limit := time.Now(), ctx, c.queueLimit(ctx)
	if id != "" {
		limit = c.WaitTimeout(ctx)
	}
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	select {
	case <-newID:
		return true, nil
	case r.lead <- struct{}{}:
		defer func() { <-r.lead }()
	case <-limited.Done():
		switch {
		case id != "":
			return false, &waiter.TimeoutError{
				Operation:  waiter.Operation{Name: provisionName, ID: id, Resource: c.set.arn},
				LastStatus: string(types.StatusValuesInProgress), Elapsed: time.Since(start), Err: limited.Err(),
			}
		case ctx.Err() != nil:
			return false, ctx.Err()
		}
		return false, gaveUpQueueing(limit, "another call of this Client is still trying to provision it")
	}

	switch _, latest, _ := c.rounds.status(r); {
	case latest != id:
		return true, nil
	case r.ended:
		return false, c.takeOutcome(r)
	case id != "":
		return false, c.lead(limited, r, id) // The time spent following counts towards the wait.
	}
	return false, c.lead(ctx, r, "")
}

// takeOutcome returns how the round ended, as another call saw it.
func (c call) takeOutcome(r *round) error {
	if submitted, id, _ := c.rounds.status(r); submitted {
		status := types.StatusValuesSucceeded
		if r.outcome != nil {
			status = types.StatusValuesFailed
		}
		c.Report(awsteady.Event{
			Kind: awsteady.EventPoll, Operation: provisionName, Resource: c.set.arn, ID: id, Status: string(status),
		})
	}
	return r.outcome
}

// lead runs the round, or carries on with the submit whose ID is resume.
// Only AWS's verdict is shared with the followers: any other error is the leader's own.
func (c call) lead(ctx context.Context, r *round, resume string) error {
	// Queueing again lets the calls that came meanwhile write, and join this round.
	// The turn is kept to the end, since AWS may refuse a write during a provisioning.
	if resume == "" {
		release, err := c.takeTurn(ctx, c.set.arn)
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
	r.ended, r.outcome = true, err
	return err
}

func (c call) provisionRound(ctx context.Context, r *round, resume string) error {
	inTurn := resume == ""
	if inTurn && !c.rounds.seal(c.set.arn, r) {
		if needed, err := c.needsProvisioning(ctx); err != nil || !needed {
			return err
		}
	}
	if inTurn {
		// A grant in progress may give its account the older definition, and the provisioning may pass that account over.
		if err := c.awaitOwnAssignments(ctx, grant); err != nil {
			return err
		}
	}
	op := c.provisioning("")
	op.submitted = func(id string) {
		c.rounds.setRequestID(r, id)
		if inTurn {
			c.logProvisioning(id)
		}
	}
	id, err := c.runOperation(ctx, op, resume)
	c.logProvisioningEnd(id, err, false)
	return err
}
