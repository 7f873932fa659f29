package cognito

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/awsteady/awsteady/retry"
)

var errLocked = retry.Mark(errors.New("Options.Lock is still held elsewhere"), retry.Busy)

// inTurn runs work while no other call of this Client writes to a pool, and under the caller's Lock.
// AWS's own lock is wider than one resource, and two edits of one resource must not share a read.
// The key is the pool's ID, or the name of a pool that does not exist yet.
func (c *call) inTurn(ctx context.Context, key string, work func() error) error {
	if c.turn != "" {
		return work() // It is one step of a call that has the turn already.
	}
	began := time.Now()
	release, err := c.client.turns.TakeWithin(ctx, key, c.timeout())
	if err != nil {
		return err
	}
	defer release()
	if c.lock != nil {
		unlock, err := c.takeLock(ctx, key, c.timeout()-time.Since(began))
		if err != nil {
			return err
		}
		defer unlock()
	}
	c.turn = key
	defer func() { c.turn = "" }()
	return work()
}

// takeLock calls the caller's Lock, and gives up after limit. A lease may be tied to the context
// that Lock gets, so that context has no such deadline, and lasts until the lock is released.
func (c *call) takeLock(ctx context.Context, key string, limit time.Duration) (func(), error) {
	held, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(limit, cancel)
	unlock, err := c.lock(held, key)
	inTime := timer.Stop()
	release := func() {
		defer cancel()
		if err == nil && unlock != nil {
			unlock()
		}
	}
	if err == nil && inTime {
		return release, nil
	}
	release()
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("waiting for Options.Lock: %w", ctx.Err())
	case !inTime:
		return nil, &retry.ExhaustedError{Attempts: 1, Elapsed: c.timeout(), Err: errLocked}
	}
	return nil, &callbackError{"Lock", err}
}
