package cloudcontrol

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// A Client logs each patch under the name of its set. The entry stays open until a run of its call has told the caller
// how it ended, so that a rerun can join it. Any other call first waits for its request, and for reads to show it.

const (
	// readLag is how long a read may miss a request that has begun or ended.
	readLag = 15 * time.Second
	// rerunWindow is how long after its end a request's success answers a rerun. A later call with the same input is
	// taken for a new one, since what lies at its TemplateURL may have changed.
	rerunWindow = time.Hour
)

type loggedPatch = writelog.Write[sentPatch]

// sentPatch is what a Client remembers of an UpdateResource that may have landed.
type sentPatch struct {
	identity    string // of the call that sent it
	clientToken string
	plan        *plan
	result      Result

	// event is AWS's last word on the request. It is nil if no reply has come.
	event *types.ProgressEvent
	// sentAt is when the last try returned, and endedAt when the request was first known to be over.
	sentAt, endedAt time.Time

	// overwritten means that a later patch of this Client changes some of the same settings.
	overwritten bool
	// onlyOnce is true of a patch that works by position, or under an IdempotencyToken. No rerun sends it again.
	onlyOnce bool
	// repeated means that a rerun sent this because the set did not show the first request's work.
	// There is no third try, since AWS may never read back exactly what it was given.
	repeated bool
}

// outdated reports whether the request no longer answers a rerun, even if it succeeded.
func (s sentPatch) outdated() bool {
	lastNews := s.sentAt
	if s.event != nil && s.event.EventTime != nil {
		lastNews = *s.event.EventTime
	}
	return !s.onlyOnce && (s.overwritten || time.Since(lastNews) > rerunWindow)
}

// stands reports whether AWS has named the request, and the Client has no reason to think its work undone.
func (s sentPatch) stands() bool { return s.event != nil && !s.outdated() }

// finishes reports whether the request, which has succeeded, leaves a rerun nothing to send.
// fresh is the patch planned anew for the set with the given ID, or nil if it no longer applies, as a move does not.
func (s sentPatch) finishes(id string, fresh *plan) bool {
	if !s.stands() || id != s.result.StackSetID {
		return false
	}
	return s.onlyOnce || s.repeated || fresh == nil || !slices.ContainsFunc(fresh.edits(), func(e edit) bool {
		return !e.unpredictable && !e.shownBy(fresh.state)
	})
}

// changedNothing reports whether the handler refused the patch in the only step that it had.
func (s sentPatch) changedNothing() bool {
	return s.event != nil && statusOf(s.event, nil).State == waiter.Failed && !mayHaveRun(s.event) &&
		!s.plan.differs(managedExecution) && !s.plan.sets(instanceGroups)
}

// logEnd records that a request is over. event is nil if AWS has not said how it ended.
func logEnd(write *loggedPatch, event *types.ProgressEvent) {
	sent := write.Value()
	if sent.endedAt.IsZero() {
		sent.endedAt = time.Now()
	}
	sent.event = event
	write.Update(sent)
}

// ownWrites returns the Client's logged patches of the set, oldest first.
func (c *patchCall) ownWrites() []*loggedPatch { return c.client.writes.Of(c.desired.name) }

// joinEarlierRun takes over the patch that the same call left unfinished, and waits for its request if that is known.
// A dry run finishes nothing, so it joins only as the preview for Approve.
func (c *patchCall) joinEarlierRun(ctx context.Context) error {
	if c.Options.DryRun && !c.Previewing() {
		return nil
	}
	for _, write := range c.ownWrites() {
		if _, concluded := write.Ended(); !concluded && write.Value().identity == c.identity {
			c.write = write
		}
	}
	switch {
	case c.write == nil:
		return nil
	case c.write.Value().event != nil:
		c.replayed = c.desired.idempotencyToken != ""
		c.announce(ctx)
		return c.await(ctx, nil)
	case c.write.Value().outdated():
		c.write = nil // Its client token could only bring back a success that no longer holds.
	}
	return nil
}

// conclude closes the call's entries in the log if err is its outcome, and not just the end of its time or its means.
// A preview that succeeds is followed by the real run, which does this.
func (c *patchCall) conclude(err error) {
	failed := errors.As(err, new(*RequestError)) || errors.Is(err, errNotApplied)
	if !failed && (err != nil || c.Options.DryRun) {
		return
	}
	for _, write := range c.ownWrites() {
		if write.Value().identity == c.identity {
			write.End()
		}
	}
}

// supersedeEarlier tells the earlier patches of the set that the call's own may undo them.
// It drops the concluded runs of the same call, whose place it takes.
func (c *patchCall) supersedeEarlier() {
	for _, write := range c.ownWrites() {
		sent := write.Value()
		switch _, concluded := write.Ended(); {
		case write == c.write:
		case concluded && sent.identity == c.identity:
			write.Forget()
		case !concluded && sent.plan.overlaps(c.plan):
			sent.overwritten = true
			write.Update(sent)
		}
	}
}

// readAfterOwnWrites reads the set, and returns a Busy error if the read may miss one of the Client's own patches.
func (c *patchCall) readAfterOwnWrites(ctx context.Context) (id string, state model, err error) {
	for _, write := range c.ownWrites() {
		// The call's own patch, if its reply was lost, is safe to send again under its client token.
		if write != c.write {
			if err := c.checkEnded(ctx, write); err != nil {
				return "", model{}, err
			}
		}
	}
	expected := c.recentEdits()
	id, state, err = c.read(ctx, c.desired.identifier)
	if retry.Code(err) == "ResourceNotFoundException" {
		return "", model{}, fmt.Errorf("%w: %w", awsteady.ErrNotFound, err)
	}
	for _, e := range expected {
		if err == nil && !e.shownBy(state) {
			err = busy("reads do not yet show this Client's last patch")
		}
	}
	return id, state, err
}

// recentEdits returns the last edit of each setting by the Client's patches that a read sent now could still miss.
func (c *patchCall) recentEdits() map[setting]edit {
	edits := map[setting]edit{}
	for _, write := range c.ownWrites() {
		sent := write.Value()
		if time.Since(sent.endedAt) >= readLag || sent.changedNothing() {
			continue
		}
		for _, e := range sent.plan.edits() {
			// A URL may hold the template that the set had. The same patch again replaces it, and need not wait to see.
			if !e.isTemplateByURL() || sent.identity != c.identity {
				edits[e.setting] = e
			}
		}
	}
	return edits
}

// checkEnded returns a Busy error while a logged patch may be running.
func (c *patchCall) checkEnded(ctx context.Context, write *loggedPatch) error {
	sent := write.Value()
	if !sent.endedAt.IsZero() {
		return nil
	}
	if sent.event != nil {
		token := aws.ToString(sent.event.RequestToken)
		seen, err := request.Retry(ctx, c.Call, "GetResourceRequestStatus", func(ctx context.Context) (poll, error) {
			return c.poll(ctx, token)
		})
		switch {
		case err == nil && seen.Status.State == waiter.Pending:
			return busy("%s is %s", requestOperation(token, c.desired.name), seen.Status.Name)
		case err == nil:
			logEnd(write, seen.Value)
			return nil
		case retry.Code(err) != codeRequestNotFound:
			return err
		}
	}
	// AWS has not named the request, so only its list can say whether there is one.
	if time.Since(sent.sentAt) < readLag {
		return busy("this Client's last patch may have begun, and AWS's lists may not show it yet")
	}
	if _, err := c.lastRequest(ctx, sent.result.StackSetID); err != nil && !refusedByAWS(ctx, err) {
		return err
	}
	logEnd(write, nil)
	return nil
}

// busy returns an error after which a call starts again from its read.
func busy(format string, args ...any) error {
	return retry.Mark(fmt.Errorf("the set is busy: "+format, args...), retry.Busy)
}
