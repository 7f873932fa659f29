package stackset

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// ListStackInstancesInput selects instances to read.
type ListStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Targets are account, OU and root IDs; none means all. A root selects every instance. An OU selects those of the
	// accounts that are in it now or, with no [Options.Organization], those that were deployed through it.
	Targets       []string
	AccountFilter types.AccountFilterType // required when Targets mixes OUs and accounts
	Regions       []string                // none means all
	// WithOverrides fills in ParameterOverrides, at the cost of a request for each instance.
	WithOverrides bool
}

// ListStackInstances yields a set's instances, following every page. An error is the last thing that it yields; for a
// missing set that is [awsteady.ErrNotFound].
func (c *Client) ListStackInstances(
	ctx context.Context, in *ListStackInstancesInput, optFns ...func(*Options),
) iter.Seq2[types.StackInstance, error] {
	return request.List(ctx, c.frame(), "ListStackInstances", in, optFns, (*call).listStackInstances)
}

func (c *call) listStackInstances(ctx context.Context, in *ListStackInstancesInput) iter.Seq2[types.StackInstance, error] {
	return func(yield func(types.StackInstance, error) bool) {
		sel, selErr := parseSelection("", in.Targets, in.AccountFilter, in.Regions)
		err := cmp.Or(c.on(in.StackSetName, in.CallAs), selErr)
		if err == nil {
			err = c.scan(ctx, sel, in.WithOverrides, func(in types.StackInstance) bool { return yield(in, nil) })
		}
		if err != nil {
			yield(types.StackInstance{}, err)
		}
	}
}

// scan gives yield the selected instances, a page's worth at a time, until it returns false.
func (c *call) scan(
	ctx context.Context, sel plan.Selection, withOverrides bool, yield func(types.StackInstance) bool,
) error {
	var batch []types.StackInstance
	flush := func() (more bool, err error) {
		if batch, err = c.selected(ctx, sel, batch); err == nil && withOverrides {
			batch, err = c.withOverrides(ctx, batch)
		}
		more = err == nil && !slices.ContainsFunc(batch, func(in types.StackInstance) bool { return !yield(in) })
		batch = nil
		return more, err
	}
	inBatches := withOverrides || c.organization != nil && len(sel.OUs) > 0
	for summary, err := range c.summaries(ctx, *listingOf(sel)) {
		if err != nil {
			return err
		}
		if batch = append(batch, fromSummary(summary)); !inBatches || len(batch) == pageSize {
			if more, err := flush(); !more {
				return err
			}
		}
	}
	_, err := flush()
	return err
}

// selected returns those of the instances that a read of the selection shows.
func (c *call) selected(
	ctx context.Context, sel plan.Selection, instances []types.StackInstance,
) ([]types.StackInstance, error) {
	if c.organization != nil && len(sel.OUs) > 0 && len(instances) > 0 {
		if c.tree == nil {
			c.forgetOrganization()
			if err := c.readOrganization(ctx, sel.OUs); err != nil {
				return nil, err
			}
		}
		var unplaced []string
		for _, in := range instances {
			if sel.MayHaveMissed(c.tree, instanceOf(in)) && !c.asked[*in.Account] {
				unplaced = append(unplaced, *in.Account)
			}
		}
		if len(unplaced) > 0 {
			if err := c.readOrganization(ctx, unplaced); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(instances, func(in types.StackInstance) bool { return !sel.Lists(c.tree, instanceOf(in)) }), nil
}

// withOverrides leaves out an instance that has gone since it was listed.
func (c *call) withOverrides(ctx context.Context, instances []types.StackInstance) ([]types.StackInstance, error) {
	places, found := make([]plan.Place, len(instances)), make([]types.StackInstance, len(instances))
	for i, in := range instances {
		places[i] = plan.Place{Account: *in.Account, Region: *in.Region}
	}
	err := c.describeInstances(ctx, places, func(i int, described *types.StackInstance) {
		found[i] = instances[i]
		found[i].ParameterOverrides = described.ParameterOverrides
	})
	return slices.DeleteFunc(found, func(in types.StackInstance) bool { return in.Account == nil }), err
}

func fromSummary(s types.StackInstanceSummary) types.StackInstance {
	return types.StackInstance{
		StackSetId: s.StackSetId, Account: s.Account, Region: s.Region, OrganizationalUnitId: s.OrganizationalUnitId,
		StackId: s.StackId, LastOperationId: s.LastOperationId,
		Status: s.Status, StatusReason: s.StatusReason, StackInstanceStatus: s.StackInstanceStatus,
		DriftStatus: s.DriftStatus, LastDriftCheckTimestamp: s.LastDriftCheckTimestamp,
	}
}
