package stackset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// Deployment is the instances of some targets and regions, taken as one resource.
type Deployment struct {
	Instances []types.StackInstance
	// Current is false if an instance is not up to date, those of suspended accounts aside, or if a targeted account is
	// known to lack one. CreateStackInstances mends both, unless the instance is INOPERABLE.
	Current bool
	// Overrides are those that every instance has, with the same value. NoEcho values may read as [Masked].
	// It is nil without WithOverrides, and if there is no instance.
	Overrides map[string]string
	// OverridesDiffer means that some instance has an override that Overrides lacks.
	OverridesDiffer bool
	// Warnings say what the read could not make sure of.
	Warnings []string
}

// HasOverrides reports whether every instance has exactly the wanted overrides, which is so if there is no instance.
// A [Masked] value matches any. It needs a read WithOverrides.
func (d *Deployment) HasOverrides(want map[string]string) bool {
	matches := func(live, wanted string) bool { return live == wanted || live == Masked }
	return !slices.ContainsFunc(d.Instances, func(in types.StackInstance) bool {
		return !maps.EqualFunc(plan.ValuesOf(in.ParameterOverrides), want, matches)
	})
}

// GetStackInstances reads what [Client.ListStackInstances] yields as one resource, as a provider needs it. The error is
// [awsteady.ErrNotFound] if the set is missing, or if there is no such instance and none of the OUs is an empty target.
func (c *Client) GetStackInstances(
	ctx context.Context, in *ListStackInstancesInput, optFns ...func(*Options),
) (*Deployment, error) {
	return request.Run(ctx, c.frame(), "GetStackInstances", in, optFns, (*call).getStackInstances)
}

func (c *call) getStackInstances(ctx context.Context, in *ListStackInstancesInput) (*Deployment, error) {
	sel, selErr := parseSelection("", in.Targets, in.AccountFilter, in.Regions)
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), selErr); err != nil {
		return nil, err
	}
	d, err := c.readDeployment(ctx, sel, in.WithOverrides)
	// The list may not show that create yet, and ErrNotFound would make a provider drop the resource.
	if err == nil && d == nil && c.mayBeCreating() {
		if err = c.awaitOwnOperations(ctx); err == nil {
			d, err = c.readDeployment(ctx, sel, in.WithOverrides)
		}
	}
	if err == nil && d == nil {
		err = fmt.Errorf("instances of stack set %s for those targets and regions: %w", c.name, awsteady.ErrNotFound)
	}
	return d, err
}

// readDeployment returns nil if the selection is not deployed.
func (c *call) readDeployment(ctx context.Context, sel plan.Selection, withOverrides bool) (*Deployment, error) {
	d := &Deployment{}
	var instances []*plan.Instance
	err := c.scan(ctx, sel, withOverrides, func(in types.StackInstance) bool {
		d.Instances, instances = append(d.Instances, in), append(instances, instanceOf(in))
		return true
	})
	if err != nil {
		return nil, err
	}
	if withOverrides {
		d.compareOverrides()
	}
	coverage, err := c.coverage(ctx, sel, instances)
	if err != nil || !coverage.Exists {
		return nil, err
	}
	d.Current, d.Warnings = coverage.Current, c.result.Warnings
	return d, nil
}

func (d *Deployment) compareOverrides() {
	for i, in := range d.Instances {
		overrides := plan.ValuesOf(in.ParameterOverrides)
		if i == 0 {
			d.Overrides = overrides
		} else if !maps.Equal(overrides, d.Overrides) {
			d.OverridesDiffer = true
			maps.DeleteFunc(d.Overrides, func(key, value string) bool {
				other, has := overrides[key]
				return !has || other != value
			})
		}
	}
}

// coverage reads the set and its other instances only if the selection's own do not tell how well it is deployed.
func (c *call) coverage(
	ctx context.Context, sel plan.Selection, selected []*plan.Instance,
) (coverage plan.Coverage, err error) {
	c.result = &Result{}
	state := plan.NewState(c.name, &types.StackSet{})
	state.SetInstances(slices.Clone(selected))
	if bare := sel.HasBareOU(selected); bare || c.organization != nil && len(sel.OUs) > 0 {
		if state.Set, err = c.describeSet(ctx); err != nil {
			return coverage, err
		}
		if bare && c.organization == nil {
			all, err := c.listInstances(ctx, listing{})
			if err != nil {
				return coverage, err
			}
			state.SetInstances(all)
		}
	}
	err = c.satisfy(ctx, state, func() (plan.Needs, error) {
		coverage = plan.CoverageOf(state, sel, selected)
		return coverage.Needs, nil
	})
	return coverage, err
}

// mayBeCreating reports whether the Client has started a create on the set, and not seen it end.
func (c *call) mayBeCreating() bool {
	return slices.ContainsFunc(c.log.Of(c.name), func(entry *logEntry) bool {
		w := entry.Value()
		return w.Step.Action == actionCreate && w.endedAt.IsZero()
	})
}
