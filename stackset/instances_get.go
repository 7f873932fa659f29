package stackset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
)

// Deployment is the instances of some targets and regions, taken as one resource.
type Deployment struct {
	Instances []types.StackInstance
	// Current is false if an instance is not up to date, those of suspended accounts aside,
	// or if a targeted account is known to lack one. CreateStackInstances mends both,
	// unless the instance is INOPERABLE.
	Current bool
	// Overrides are those that every instance has, with the same value. NoEcho values may
	// read as [Masked]. It is nil without WithOverrides, and if there is no instance.
	Overrides map[string]string
	// OverridesDiffer means that some instance has an override that Overrides lacks.
	OverridesDiffer bool
}

// HasOverrides reports whether every instance has exactly the wanted overrides, which is so
// if there is no instance. A [Masked] value matches any. It needs a read WithOverrides.
func (d *Deployment) HasOverrides(want map[string]string) bool {
	matches := func(live, wanted string) bool { return live == wanted || live == Masked }
	return !slices.ContainsFunc(d.Instances, func(in types.StackInstance) bool {
		return !maps.EqualFunc(valuesOf(in.ParameterOverrides), want, matches)
	})
}

// GetStackInstances reads what [Client.ListStackInstances] yields as one resource, as a
// provider needs it. The error is [awsteady.ErrNotFound] if the set is missing, or if there is
// no such instance and none of the OUs is an empty target of the set.
func (c *Client) GetStackInstances(ctx context.Context, in *ListStackInstancesInput, optFns ...func(*Options)) (*Deployment, error) {
	if in == nil {
		return nil, service.Fail(ident.NilInput())
	}
	s, setErr := c.begin(in.StackSetName, in.CallAs, optFns)
	sel, selErr := parseSelection("", in.Targets, in.AccountFilter, in.Regions)
	if err := cmp.Or(setErr, selErr); err != nil {
		return nil, s.fail(err)
	}
	var instances []types.StackInstance
	err := s.scan(ctx, sel, in.WithOverrides, func(in types.StackInstance) bool {
		instances = append(instances, in)
		return true
	})
	if err != nil {
		return nil, s.fail(err)
	}
	d := newDeployment(sel, instances, in.WithOverrides)
	if err := s.checkTargeted(ctx, sel, d); err != nil {
		return nil, s.fail(err)
	}
	return d, nil
}

func newDeployment(sel selection, instances []types.StackInstance, withOverrides bool) *Deployment {
	d := &Deployment{Instances: instances, Current: true}
	accounts, places := setOf(sel.wanted()), map[place]bool{}
	for i, in := range instances {
		seen := newInstance(types.StackInstanceSummary{Account: in.Account, Region: in.Region, Status: in.Status, StackInstanceStatus: in.StackInstanceStatus})
		accounts[seen.account], places[seen.place] = true, true
		d.Current = d.Current && (seen.current() || seen.suspended())
		if overrides := valuesOf(in.ParameterOverrides); withOverrides && i == 0 {
			d.Overrides = overrides
		} else if withOverrides && !maps.Equal(overrides, d.Overrides) {
			d.OverridesDiffer = true
			maps.DeleteFunc(d.Overrides, func(key, value string) bool {
				other, has := overrides[key]
				return !has || other != value
			})
		}
	}
	d.Current = d.Current && len(places) >= len(accounts)*len(sel.Regions)
	return d
}

// checkTargeted tells an empty OU, which is a valid target, from one that the set is not deployed to.
func (s *call) checkTargeted(ctx context.Context, sel selection, d *Deployment) error {
	bare := where(sel.OUs, func(ou string) bool {
		return sel.open() && !slices.ContainsFunc(d.Instances, func(in types.StackInstance) bool {
			return isRoot(ou) || in.OrganizationalUnitId != nil && *in.OrganizationalUnitId == ou
		})
	})
	empty := 0
	if len(bare) > 0 {
		set, err := s.describeSet(ctx)
		if err != nil {
			return err
		}
		all, err := s.listInstances(ctx, listing{})
		if err != nil {
			return err
		}
		w, used := newState(s.name, set), distinct(where(all, func(in *instance) bool { return !sel.excludes(in.account) }), ouOf)
		inRegion := len(sel.Regions) == 0 || slices.ContainsFunc(sel.Regions, w.mayTarget)
		empty = len(where(bare, func(ou string) bool { return inRegion && w.targetOUs()[ou] && !slices.Contains(used, ou) }))
	}
	if len(d.Instances) == 0 && empty == 0 {
		return fmt.Errorf("instances of stack set %s for those targets and regions: %w", s.name, awsteady.ErrNotFound)
	}
	d.Current = d.Current && empty == len(bare)
	return nil
}
