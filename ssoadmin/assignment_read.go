package ssoadmin

import (
	"context"
	"maps"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// optionalReadAttempts bounds the faults ridden out on a read that the batch can do without.
const optionalReadAttempts = 3

// batchReads holds the reads that the items of one batch of assignments share.
type batchReads struct {
	turns keylock.Keyed

	listings  memo[[2]string, listing] // by set and account
	snapshots memo[string, snapshot]   // by instance
	subjects  memo[string, Assignment] // by request ID
}

// listing is a set's assignments in one account.
type listing struct {
	assignments  []Assignment
	afterRunning bool // it was read after the operations in progress were
}

type runningOperation struct {
	id  string
	way direction
}

type snapshot struct {
	running map[Assignment]runningOperation
	err     error
}

// memo is a map that is safe for concurrent use.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

func (m *memo[K, V]) get(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *memo[K, V]) put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
}

func (s *batchReads) listing(ctx context.Context, c call, account string) (listing, error) {
	release, err := s.turns.Take(ctx, c.set.arn+account)
	if err != nil {
		return listing{}, err
	}
	defer release()
	key := [2]string{c.set.arn, account}
	taken, afterRunning := s.snapshots.get(c.set.instance)
	if known, ok := s.listings.get(key); ok && (known.afterRunning == afterRunning || taken.err != nil) {
		return known, nil
	}
	assignments, err := paging.Collect(c.assignmentsIn(ctx, account))
	if err == nil {
		s.listings.put(key, listing{assignments, afterRunning})
	}
	return listing{assignments, afterRunning}, err
}

// running returns the instance's operations that were in progress when the batch first asked.
func (s *batchReads) running(ctx context.Context, c call) (map[Assignment]runningOperation, error) {
	release, err := s.turns.Take(ctx, c.set.instance)
	if err != nil {
		return nil, err
	}
	defer release()
	taken, ok := s.snapshots.get(c.set.instance)
	if !ok {
		if taken.running, taken.err = s.inProgress(ctx, c, grant); taken.err == nil {
			var revoking map[Assignment]runningOperation
			revoking, taken.err = s.inProgress(ctx, c, revoke)
			maps.Copy(taken.running, revoking)
		}
		s.snapshots.put(c.set.instance, taken)
	}
	return taken.running, taken.err
}

// started spares a request to learn what one of the batch's own operations is about.
func (s *batchReads) started(id string, subject Assignment) { s.subjects.put(id, subject) }

// inProgress reads the instance's operations of one direction that have not ended.
func (s *batchReads) inProgress(ctx context.Context, c call, way direction) (map[Assignment]runningOperation, error) {
	c = c.withHighPriority().within(optionalReadTimeout)
	c.Options.Retry.MaxAttempts = optionalReadAttempts
	running := map[Assignment]runningOperation{}
	return running, each(c.requestsInProgress(ctx, way), func(id string) error {
		subject, known := s.subjects.get(id)
		if !known {
			var err error
			if subject, err = c.subjectOf(ctx, way, id); err != nil {
				return err
			}
			s.subjects.put(id, subject)
		}
		running[subject] = runningOperation{id, way}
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
		return Assignment{aws.ToString(status.PermissionSetArn), aws.ToString(status.TargetId), aws.ToString(status.PrincipalId), status.PrincipalType}.key(), nil
	})
}
