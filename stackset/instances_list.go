package stackset

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// ListStackInstancesInput selects instances to read.
type ListStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Targets are account, OU and root IDs; none means all. An OU selects the instances
	// that were deployed through it, and a root every instance.
	Targets       []string
	AccountFilter types.AccountFilterType // required when Targets mixes OUs and accounts
	Regions       []string                // none means all
	// WithOverrides fills in ParameterOverrides, at the cost of a request for each instance.
	WithOverrides bool
}

// ListStackInstances yields a set's instances, following every page. An error is the
// last thing that it yields; for a missing set that is [awsteady.ErrNotFound].
func (c *Client) ListStackInstances(ctx context.Context, in *ListStackInstancesInput, optFns ...func(*Options)) iter.Seq2[types.StackInstance, error] {
	return func(yield func(types.StackInstance, error) bool) {
		if in == nil {
			yield(types.StackInstance{}, service.Fail(ident.NilInput()))
			return
		}
		s, setErr := c.begin(in.StackSetName, in.CallAs, optFns)
		sel, selErr := parseSelection("", in.Targets, in.AccountFilter, in.Regions)
		err := cmp.Or(setErr, selErr)
		if err == nil {
			err = s.scan(ctx, sel, in.WithOverrides, func(in types.StackInstance) bool { return yield(in, nil) })
		}
		if err != nil {
			yield(types.StackInstance{}, s.fail(err))
		}
	}
}

// scan gives yield the selected instances, a page's worth at a time, until it returns false.
func (s *call) scan(ctx context.Context, sel selection, withOverrides bool, yield func(types.StackInstance) bool) error {
	var batch []types.StackInstance
	flush := func() (more bool, err error) {
		if withOverrides {
			if batch, err = s.withOverrides(ctx, batch); err != nil {
				return false, err
			}
		}
		more = !slices.ContainsFunc(batch, func(in types.StackInstance) bool { return !yield(in) })
		batch = nil
		return more, nil
	}
	for summary, err := range s.summaries(ctx, sel.listing()) {
		if err != nil {
			return err
		}
		if !sel.lists(newInstance(summary)) {
			continue
		}
		batch = append(batch, fromSummary(summary))
		if !withOverrides || len(batch) == pageSize {
			if more, err := flush(); !more {
				return err
			}
		}
	}
	_, err := flush()
	return err
}

// lists reports whether a read of the selection shows the instance.
func (sel selection) lists(in *instance) bool {
	inOUs := slices.Contains(sel.OUs, in.ou) || in.ou != "" && slices.ContainsFunc(sel.OUs, isRoot)
	switch {
	case !sel.inRegions(in) || sel.excludes(in.account):
		return false
	case sel.Filter == filterIntersection:
		return inOUs && sel.named[in.account]
	}
	return inOUs || sel.named[in.account] || len(sel.OUs)+len(sel.Accounts) == 0
}

// withOverrides leaves out an instance that has gone since it was listed.
func (s *call) withOverrides(ctx context.Context, instances []types.StackInstance) ([]types.StackInstance, error) {
	places, found := make([]place, len(instances)), make([]types.StackInstance, len(instances))
	for i, in := range instances {
		places[i] = place{*in.Account, *in.Region}
	}
	err := s.describeInstances(ctx, places, func(i int, described *types.StackInstance) {
		found[i] = instances[i]
		found[i].ParameterOverrides = described.ParameterOverrides
	})
	return slices.DeleteFunc(found, func(in types.StackInstance) bool { return in.Account == nil }), err
}

func fromSummary(s types.StackInstanceSummary) types.StackInstance {
	return types.StackInstance{
		StackSetId: s.StackSetId, Account: s.Account, Region: s.Region, OrganizationalUnitId: s.OrganizationalUnitId, StackId: s.StackId,
		Status: s.Status, StatusReason: s.StatusReason, StackInstanceStatus: s.StackInstanceStatus, LastOperationId: s.LastOperationId,
		DriftStatus: s.DriftStatus, LastDriftCheckTimestamp: s.LastDriftCheckTimestamp,
	}
}
