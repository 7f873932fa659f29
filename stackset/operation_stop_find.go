package stackset

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

func (s *stopper) findByID(ctx context.Context, id string) error {
	seen, err := request.Retry(ctx, s.WhileBusy(), "wait for stack set", func(context.Context) (*types.StackSetOperation, error) {
		for _, entry := range s.log.Of(s.name) {
			if entry.Value().ID == id {
				return s.lookUp(ctx, entry) // Its request may still be on its way.
			}
		}
		return s.findOperation(ctx, id)
	})
	if err != nil {
		return err
	}
	if seen == nil {
		// The error does not match ErrNotFound, which would say that the set is missing.
		return fmt.Errorf("stack set %s has no operation %s", s.name, id)
	}
	s.toStop = []*stopping{{id: id, seen: seen}}
	return nil
}

// findUnderWay adds the operations that the Client's log, AWS's list or the instances tell of. It reports false if one
// of the Client's requests may still be on its way.
func (s *stopper) findUnderWay(ctx context.Context) (complete bool, err error) {
	own, err := s.ownRunning(ctx)
	if complete = !s.isBusy(err); complete && err != nil {
		return false, err
	}
	ids := collect.Distinct(own, func(op runningOperation) string { return op.id })
	for op, err := range s.operations(ctx) {
		if err != nil {
			return false, err
		}
		if !ended(op.Status) {
			ids = append(ids, aws.ToString(op.OperationId))
		}
	}
	if err := s.add(ctx, ids); err != nil {
		return false, err
	}

	// AWS states no bound on the list's lag. The instances may be many, so they are read only when no stop is waiting.
	if slices.ContainsFunc(s.toStop, (*stopping).needsStop) || time.Since(s.instancesReadAt) < readLag/2 {
		return complete, nil
	}
	for _, detail := range []types.StackInstanceDetailedStatus{
		types.StackInstanceDetailedStatusRunning, types.StackInstanceDetailedStatusPending,
	} {
		instances, err := s.listInstances(ctx, listing{detail: detail})
		if err != nil {
			return false, err
		}
		if err := s.add(ctx, collect.Distinct(instances, lastOperationOf)); err != nil {
			return false, err
		}
	}
	s.instancesReadAt = time.Now()
	return complete, nil
}

// add takes in those of the operations that are under way. Only DescribeStackSetOperation is strongly consistent.
func (s *stopper) add(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if id == "" || s.described[id] {
			continue
		}
		seen, err := s.findOperation(ctx, id)
		if err != nil {
			return err
		}
		if s.described[id] = seen != nil; seen != nil && !ended(seen.Status) {
			s.toStop = append(s.toStop, &stopping{id: id, seen: seen})
		}
	}
	slices.SortStableFunc(s.toStop, func(a, b *stopping) int {
		return aws.ToTime(a.seen.CreationTimestamp).Compare(aws.ToTime(b.seen.CreationTimestamp))
	})
	return nil
}
