package ssoadmin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/retry"
)

// A controller gives a call a few seconds and runs it again later. A removal or a forced provisioning leaves no trace in
// AWS's state that says it is done, so each run would start another provisioning. The Client therefore remembers how
// far each piece of a call had come when the call ran out of time, until a run of that call ends.

// workKey names one piece of a call: a spec by its fingerprint, an assignment, or a set in one account.
type workKey struct {
	spec       [sha256.Size]byte
	assignment Assignment
}

// work is how far one piece of a call has come.
type work struct {
	// done says that an item of a batch has succeeded. A rerun checks it again, but after the other items.
	done bool

	// createSent says that a create may have landed. Its set is created or, until that is known, none of otherSets.
	createSent bool
	created    string
	otherSets  map[string]bool

	// planned says that the work has had the set's turn. lastProvisioning is what the Client's log of provisionings
	// ended with at that moment, so any later entry is about a provisioning that carries the work's writes.
	planned          bool
	lastProvisioning *writelog.Write[provisioningWrite]

	// requestID is the provisioning of one account, and succeeded is when that was seen to succeed.
	requestID string
	succeeded time.Time
}

// run is what all the parts of one call share.
type run struct {
	// admitted counts the operations that a window has let in.
	admitted atomic.Int64
	work     memo[workKey, work]
}

// key returns the same key for the same spec.
func (want *desired) key() workKey {
	plain := *want
	plain.refusals = refusals{} // They follow from the rest, and would print as addresses.
	return workKey{spec: sha256.Sum256(fmt.Appendf(nil, "%#v", plain))}
}

// recall returns how far the work has come, in this run or in one that ran out of time.
func (c call) recall(key workKey) work {
	if noted, ok := c.run.work.get(key); ok {
		return noted
	}
	if earlier := c.own.unfinished.Last(key); earlier != nil {
		return earlier.Value()
	}
	return work{}
}

// note records how far the work has come. The zero value has the next run start afresh.
func (c call) note(key workKey, progress work) {
	if !c.dryRun() {
		c.run.work.put(key, progress)
	}
}

// endRun keeps this run's work for a rerun if any of it ran out of time, and otherwise forgets that of earlier runs too.
func (c call) endRun(err error) {
	keep := ranOutOfTime(err)
	for key, progress := range c.run.work.values {
		for _, earlier := range c.own.unfinished.Of(key) {
			earlier.Forget()
		}
		if keep {
			c.own.unfinished.Begin(key, progress)
		}
	}
}

// ranOutOfTime reports whether any of the failures in err is a limit or a context that ended.
func ranOutOfTime(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) ||
		errors.As(err, new(*retry.ExhaustedError))
}
