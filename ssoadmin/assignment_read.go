package ssoadmin

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
)

// assignmentReads holds the reads that the items of one batch share.
type assignmentReads struct {
	turns keylock.Keyed

	listings  memo[place, listing]
	snapshots memo[string, snapshot]    // by instance
	subjects  memo[string, Assignment]  // by request ID
	accounts  memo[string, accountList] // by set
}

// accountList holds the only accounts in which a set had assignments when the list began.
type accountList struct {
	accounts map[string]bool
	began    time.Time
}

// listing is a set's assignments in one account.
type listing struct {
	assignments []Assignment
	began       time.Time
}

// snapshot is an instance's operations in progress.
type snapshot struct {
	running map[Assignment]*runningOperation
	ended   time.Time
	err     error
}

func newAssignmentReads() *assignmentReads { return &assignmentReads{} }

// newSet records that a set has just been created, and so has no assignment.
func (r *assignmentReads) newSet(arn string) { r.accounts.put(arn, accountList{began: time.Now()}) }

// listing returns the set's assignments in the account, from a list that began at notBefore or later.
func (r *assignmentReads) listing(ctx context.Context, c call, account string, notBefore time.Time) ([]Assignment, error) {
	if err := sleep.For(ctx, time.Until(notBefore)); err != nil {
		return nil, err
	}
	release, err := r.turns.Take(ctx, c.set.arn+account)
	if err != nil {
		return nil, err
	}
	defer release()
	key := place{c.set.arn, account}
	known, ok := r.listings.get(key)
	if list, listed := r.accounts.get(c.set.arn); !ok && listed && !list.accounts[account] {
		known.began, ok = list.began, true
	}
	if ok && !known.began.Before(notBefore) {
		return known.assignments, nil
	}
	began := time.Now()
	assignments, err := c.assignmentsIn(ctx, account)
	if err == nil {
		r.listings.put(key, listing{assignments, began})
	}
	return assignments, err
}

// snapshot returns the instance's operations that were in progress when the batch first asked.
func (r *assignmentReads) snapshot(ctx context.Context, c call) snapshot {
	release, err := r.turns.Take(ctx, c.set.instance)
	if err != nil {
		return snapshot{err: err}
	}
	defer release()
	taken, ok := r.snapshots.get(c.set.instance)
	if ok {
		return taken
	}
	if taken.running, taken.err = r.inProgress(ctx, c, grant); taken.err == nil {
		var revoking map[Assignment]*runningOperation
		revoking, taken.err = r.inProgress(ctx, c, revoke)
		maps.Copy(taken.running, revoking)
	}
	if taken.err == nil {
		taken.ended = time.Now()
	}
	r.snapshots.put(c.set.instance, taken)
	return taken
}

// inProgress reads the instance's operations of one direction that have not ended.
func (r *assignmentReads) inProgress(ctx context.Context, c call, way direction) (map[Assignment]*runningOperation, error) {
	c = c.forOptionalRead()
	running := map[Assignment]*runningOperation{}
	return running, each(c.requestsInProgress(ctx, way), func(id string) (err error) {
		subject, known := r.subjects.get(id)
		if !known {
			if subject, err = c.subjectOf(ctx, way, id); err != nil {
				return err
			}
			r.subjects.put(id, subject)
		}
		running[subject] = &runningOperation{way: way, id: id}
		return nil
	})
}

// subjectOf returns the assignment on which a listed operation acts.
func (c call) subjectOf(ctx context.Context, way direction, id string) (Assignment, error) {
	return request.Retry(ctx, c.Call, way.describeName(), func(ctx context.Context) (Assignment, error) {
		status, err := c.describeAssignment(ctx, way, id)
		switch {
		case isNotFound(err):
			return Assignment{}, retry.Mark(err, retry.Busy) // A new request ID may be unknown for a moment.
		case err != nil:
			return Assignment{}, err
		case status == nil || status.PermissionSetArn == nil || status.TargetId == nil || status.PrincipalId == nil:
			return Assignment{}, missingMember(way.describeName(), "the assignment")
		}
		return Assignment{*status.PermissionSetArn, *status.TargetId, *status.PrincipalId, status.PrincipalType}.key(), nil
	})
}

// readAssignment returns what is known of the item's assignment, and gives the item AWS's spelling of it.
// It must be called in the assignment's turn.
func (c call) readAssignment(
	ctx context.Context, reads *assignmentReads, item *assignmentItem,
) (live assignmentState, err error) {
	var lastEnd, trustedFrom time.Time
	for _, write := range c.ownWritesTo(item.Assignment) {
		c.learnOutcome(ctx, reads, write)
		w := write.Value()
		ended, ok := write.Ended()
		failed := w.status == types.StatusValuesFailed
		switch {
		case !ok && live.running != nil && live.running.way != w.way:
			live.running = &runningOperation{way: !item.way} // One of the two is the opposite, and may be the later.
		case !ok || failed && !w.reported && w.way == item.way:
			live.running = &runningOperation{way: w.way, id: w.id, own: true}
		case failed:
			live.failed = &w.way
		}
		lastEnd, trustedFrom = later(lastEnd, ended), later(trustedFrom, listTrustedFrom(write))
	}
	list := func(notBefore time.Time) error {
		listed, err := reads.listing(ctx, c, item.AccountID, notBefore)
		item.Assignment, live.listed = item.findIn(listed)
		return err
	}
	if err := list(lastEnd); err != nil || planAssignment(item.way, live).writes() {
		return live, err
	}

	// The list says that there is nothing to do, which is the one answer that has to be sure.
	taken := reads.snapshot(ctx, c)
	live.running, live.runningUnknown = taken.running[item.key()], taken.err != nil
	if live.runningUnknown && item.way == grant {
		warning := "not checked for an operation still in progress: " + taken.err.Error()
		item.result.Warnings = append(item.result.Warnings, warning)
	}
	err = list(later(trustedFrom, taken.ended)) // An operation may have ended between the two reads.
	return live, err
}

// readAccounts returns the accounts in which c's set may have assignments. It leaves them in reads, so that planning an
// assignment in any other account takes no request.
func (c call) readAccounts(ctx context.Context, reads *assignmentReads) ([]string, error) {
	reads.snapshot(ctx, c) // A list that comes after it need not be read again.
	began := time.Now()
	accounts, err := c.assignedAccounts(ctx)
	if err == nil {
		reads.accounts.put(c.set.arn, accountList{setOf(accounts), began})
	}
	return accounts, err
}

// readAssignments returns the assignments that c's set has, or may have once the operations in progress end, outside
// the accounts to skip. It leaves them in reads, so that planning any assignment of the set takes no other request.
func (c call) readAssignments(ctx context.Context, reads *assignmentReads, skip map[string]bool) ([]Assignment, error) {
	var unsettled []Assignment
	for _, write := range c.ownAssignmentsOfSet() {
		if w := write.Value(); !w.ended() {
			unsettled = append(unsettled, w.assignment)
		}
	}
	accounts, err := c.readAccounts(ctx, reads)
	if err != nil {
		return nil, err
	}
	accounts = slices.DeleteFunc(accounts, func(account string) bool { return skip[account] })
	listings := make([][]Assignment, len(accounts))
	err = fanout.Each(ctx, workers, len(accounts), func(ctx context.Context, i int) (err error) {
		listings[i], err = reads.listing(ctx, c, accounts[i], time.Time{})
		return err
	})
	if err != nil {
		return nil, err
	}

	// A list may not show a grant in progress yet, and may already hide an assignment whose revocation can still fail.
	all := slices.Concat(listings...)
	for a := range reads.snapshot(ctx, c).running {
		if a.PermissionSetARN == c.set.arn {
			unsettled = append(unsettled, a)
		}
	}
	slices.SortFunc(unsettled, compareAssignments)
	for _, a := range unsettled {
		if _, listed := a.findIn(all); !listed && !skip[a.AccountID] {
			all = append(all, a)
		}
	}
	return all, nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
