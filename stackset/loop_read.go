package stackset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// readState reads the set, and the instances that the work looks at.
func (l *loop) readState(ctx context.Context) (*plan.State, error) {
	set := cmp.Or(l.newSet, l.knownSet)
	l.knownSet = nil
	if set == nil {
		var err error
		if set, err = l.describeSet(ctx); err != nil {
			return nil, err
		}
	}
	state := plan.NewState(l.name, set)
	state.History, state.SeenWanted, state.RegionOrder = l.history, l.seenWanted, l.run.regionOrder()
	state.Now, state.TargetsAsked = time.Now(), l.newSet != nil
	if l.listing != nil && l.newSet == nil {
		if err := l.readInstances(ctx, state, *l.listing); err != nil {
			return nil, err
		}
	}
	if l.assume != nil {
		l.assume(state)
	}
	if l.read != nil {
		if err := l.read(ctx, l, state); err != nil {
			return nil, err
		}
	}
	return state, nil
}

// readInstances gives the state the listed instances. Each keeps the overrides that were read for it before, unless an
// operation has touched it since.
func (l *loop) readInstances(ctx context.Context, state *plan.State, only listing) error {
	instances, err := l.listInstances(ctx, only)
	if err != nil {
		return err
	}
	state.SetInstances(instances)
	for _, in := range state.Instances {
		in.SameRequest = l.ids.ours(in.LastOperation)
		if l.state == nil {
			continue
		}
		old := l.state.At(in.Place)
		if old != nil && !old.InFlight() && old.LastOperation != "" && old.LastOperation == in.LastOperation {
			in.Overrides = old.Overrides
		}
	}
	return nil
}

// hide keeps the given values that may be secret out of errors and of operation IDs.
func (l *loop) hide(secret func(key string) bool) {
	for _, values := range l.values {
		secrets := secretsIn(values, secret)
		l.Hide(secrets...)
		l.ids.secret = l.ids.secret || len(secrets) > 0
	}
}

// satisfy asks its question until the answer needs nothing more, and reads what each answer needs.
func (c *call) satisfy(ctx context.Context, state *plan.State, ask func() (plan.Needs, error)) error {
	useOrganization := c.organization != nil && state.ServiceManaged()
	if useOrganization && c.tree == nil {
		c.forgetOrganization()
	}
	for {
		if useOrganization {
			state.SetOrganization(c.tree, c.asked)
		}
		needs, err := ask()
		switch {
		case err != nil || !needs.Any():
			return err
		case len(needs.Organization) > 0:
			err = c.readOrganization(ctx, needs.Organization)
		case needs.Targets:
			err = c.readTargets(ctx, state)
		default:
			err = c.readOverrides(ctx, state, collect.Unique(needs.Overrides))
		}
		if err != nil {
			return err
		}
	}
}

func (c *call) forgetOrganization() {
	c.tree, c.asked, c.treeIsOld = &awsteady.OrgTree{}, map[string]bool{}, false
}

func (c *call) readOrganization(ctx context.Context, ids []string) error {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	maps.Copy(c.asked, collect.SetOf(ids))
	tree, err := c.organization.ReadOrganization(ctx, ids)
	if err == nil && tree == nil {
		err = errNoTree
	}
	if err != nil {
		c.tree = nil
		// The Organization has had its own retries.
		return retry.Mark(&organizationError{err}, retry.Permanent)
	}
	c.tree.Merge(tree)
	return nil
}

// readTargets reads the set's auto-deployment targets. A caller who may not goes on with what the set's description has.
func (c *call) readTargets(ctx context.Context, state *plan.State) error {
	state.TargetsAsked = true
	if c.targetsDenied {
		return nil
	}
	targets, err := c.listTargets(ctx)
	if isRefusal(err) {
		c.targetsDenied = true
		if state.AutoDeploys() || isDenial(err) {
			c.result.warn("the set's targets are guessed from its instances, so an OU that has none may be missed; "+
				"allow cloudformation:ListStackSetAutoDeploymentTargets (AWS said %s)", retry.Code(err))
		}
		return nil
	}
	// Whether AWS lists the targets of a set whose auto-deployment is off is not known.
	if len(targets) > 0 || state.AutoDeploys() {
		state.Targets = targets
	}
	return err
}

func (c *call) readOverrides(ctx context.Context, state *plan.State, instances []*plan.Instance) error {
	places := make([]plan.Place, len(instances))
	for i, in := range instances {
		places[i] = in.Place
	}
	mayLag := len(c.recentWrites()) > 0
	err := c.describeInstances(ctx, places, func(i int, described *types.StackInstance) {
		in, seen := instances[i], instanceOf(*described)
		if !mayLag || seen.LastOperation == in.LastOperation && seen.InFlight() == in.InFlight() {
			in.Overrides = plan.ValuesOf(described.ParameterOverrides)
		}
	})
	if err != nil {
		return err
	}
	var secrets []string
	for _, in := range instances {
		switch {
		case in.Overrides != nil:
			secrets = append(secrets, secretsIn(in.Overrides, state.Secret)...)
		case mayLag:
			return errBehind
		default:
			// To plan as if it had no overrides would wipe them.
			return retry.Mark(fmt.Errorf("instance %s is listed, but cannot be described", in), retry.Transient)
		}
	}
	c.Hide(collect.Unique(secrets)...)
	return nil
}

func instanceOf(in types.StackInstance) *plan.Instance {
	return plan.NewInstance(types.StackInstanceSummary{
		Account:              in.Account,
		Region:               in.Region,
		OrganizationalUnitId: in.OrganizationalUnitId,
		StackId:              in.StackId,
		Status:               in.Status,
		StackInstanceStatus:  in.StackInstanceStatus,
		LastOperationId:      in.LastOperationId,
	})
}
