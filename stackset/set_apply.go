package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// ApplyStackSetInput is a whole set: its definition, and where its instances are.
type ApplyStackSetInput struct {
	// UpdateStackSetInput is the definition. What it leaves unset is kept, or takes its default in a new set.
	// Its Only also keeps the sync away from OUTDATED instances, as [SyncStackInstancesInput.LeaveOutdated] does.
	UpdateStackSetInput
	// PermissionModel, if it is empty, is the set's own, or SELF_MANAGED in a new set. The call never changes it.
	PermissionModel types.PermissionModels

	// Groups, Prune and RetainStacks are as in [SyncStackInstancesInput].
	// With no group the instances stay where they are, and Prune is refused.
	Groups       []Group
	Prune        bool
	RetainStacks *bool
}

// ApplyStackSet creates or updates a set, and then syncs its instances. That is one plan, so a dry run covers a set that
// does not exist yet, and an override of a parameter that the same call adds. The groups are checked before the first
// write, and no instance is created or pruned unless the definition has been deployed.
//
// A set is created only by name. An ID or ARN that names no set is [awsteady.ErrNotFound].
func (c *Client) ApplyStackSet(ctx context.Context, in *ApplyStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "ApplyStackSet", in, optFns, (*call).applyStackSet, (*Result).changes)
}

// setApply is an ApplyStackSet under way.
type setApply struct {
	*call
	model  types.PermissionModels
	update *setUpdate
	deploy *plan.Deploy // nil if there is no group
}

func (c *call) applyStackSet(ctx context.Context, in *ApplyStackSetInput, result *Result) error {
	a := &setApply{call: c}
	var updateErr, modelErr, groupsErr error
	a.update, updateErr = parseSetUpdate(&in.UpdateStackSetInput)
	a.model, modelErr = setinput.Enum("PermissionModel", in.PermissionModel)
	if len(in.Groups) > 0 || in.Prune {
		a.deploy = new(plan.Deploy)
		*a.deploy, groupsErr = parseSync(in.Groups, in.Prune, in.RetainStacks)
		a.deploy.LeaveOutdated = in.Only != nil
	}
	run, runErr := in.Run.clean()
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), updateErr, modelErr, groupsErr, runErr); err != nil {
		return err
	}
	a.update.mayLackInstances, a.update.syncFollows = true, a.deploy != nil
	return c.inTurn(ctx, result, run, func() (bool, error) { return a.apply(ctx) })
}

func (a *setApply) apply(ctx context.Context) (done bool, err error) {
	live, err := a.describeSet(ctx)
	created := false
	if isMissing(err) && *a.ref == a.name {
		live, created, err = a.create(ctx)
	}
	switch {
	case err != nil || created && a.Options.DryRun:
		return false, err
	case created && a.deploy == nil:
		return true, nil
	case created:
		return a.finish(ctx, a.syncWork())
	}

	a.result.StackSetID = aws.ToString(live.StackSetId)
	if model := cmp.Or(live.PermissionModel, types.PermissionModelsSelfManaged); a.model != "" && a.model != model {
		a.result.Changes = nil
		return false, fmt.Errorf("stack set %s %w, and its PermissionModel is %s; retire it, or give the new set another name",
			a.name, awsteady.ErrAlreadyExists, model)
	}
	if a.deploy == nil {
		return a.finish(ctx, a.updateWork())
	}
	if err := a.checkGroups(ctx, live); err != nil {
		return false, err
	}
	return a.updateThenSync(ctx)
}

func (a *setApply) updateWork() work { return a.definitionWork("ApplyStackSet", a.update, a.run) }

func (a *setApply) syncWork() work {
	w := a.deployWork("ApplyStackSet/sync", *a.deploy, a.run)
	w.read = checkOverrides(a.deploy.Groups, a.update.declared) // AWS may not have that template yet.
	return w
}

// create checks the groups, and then creates the set. A dry run lists the set's instances too.
func (a *setApply) create(ctx context.Context) (live *types.StackSet, created bool, err error) {
	a.forgetSet()
	set := &newSet{call: a.call, settings: a.update.settings, model: a.model}
	if err := set.check(); err != nil {
		return nil, false, err
	}
	if err := set.readTemplate(ctx, "SetParameters"); err != nil {
		return nil, false, err
	}
	a.update.declared = declaredBy(set.summary)
	state := plan.NewState(a.name, &types.StackSet{PermissionModel: cmp.Or(a.model, types.PermissionModelsSelfManaged)})
	if err := a.update.check(state); err != nil {
		return nil, false, err
	}
	changes := append([]awsteady.Change{set.addition()}, a.update.initialValues(state)...)
	if a.deploy == nil {
		return set.create(ctx, a.result, changes...)
	}

	w := a.syncWork()
	a.update.assumeStored(state)
	w.newSet = state.Set
	instances, err := a.preview(ctx, w)
	if err != nil {
		return nil, false, err
	}
	if live, created, err = set.create(ctx, a.result, changes...); err == nil && a.Options.DryRun {
		_, err = instances.listPlan()
		instances.conclude(err)
	}
	return live, created, err
}

// checkGroups refuses a mistake in the groups before the definition is touched.
func (a *setApply) checkGroups(ctx context.Context, live *types.StackSet) error {
	if a.Options.DryRun || a.Approved() {
		return nil // The dry run does so itself.
	}
	state, w := plan.NewState(a.name, live), a.updateWork()
	if err := w.read(ctx, a.newLoop(w), state); err != nil {
		return err
	}
	if err := a.update.check(state); err != nil {
		return err
	}
	if len(a.update.changes(state))+len(a.update.managedExecutionChanges(state)) == 0 && a.update.only == nil {
		return nil // The sync makes the first write.
	}
	w = a.syncWork()
	w.assume = a.update.assumeStored
	_, err := a.preview(ctx, w)
	return err
}

// updateThenSync deploys the definition if it has changed, and then syncs. If it has not changed, the sync comes before
// any redeployment, since it may prune an instance that keeps failing, or mend the override that fails it.
func (a *setApply) updateThenSync(ctx context.Context) (done bool, err error) {
	var deployment plan.Plan
	someOutdated := false
	w := a.updateWork()
	w.plan = func(state *plan.State) (_ plan.Plan, err error) {
		deployment, err = a.update.plan(state)
		someOutdated = slices.ContainsFunc(state.Instances, func(in *plan.Instance) bool { return !in.Current() && !in.Skipped() })
		return deployment, err
	}
	updated, err := a.finish(ctx, w)
	if err != nil || !updated && !a.Options.DryRun {
		return false, err
	}

	w = a.syncWork()
	deploys := len(deployment.Steps) > 0
	if a.Options.DryRun && deploys {
		w.assume = func(state *plan.State) {
			a.update.assumeStored(state)
			assumeDeployed(state, deployment)
		}
	}
	synced, err := a.finish(ctx, w)
	if err != nil || !synced && !a.Options.DryRun || deploys || !someOutdated || a.update.only != nil || a.deploy.Prune {
		return updated && synced, err
	}

	// What is still OUTDATED belongs to no group.
	w = a.definitionWork("ApplyStackSet/redeploy", &setUpdate{}, a.run)
	if a.Options.DryRun {
		w.assume = func(state *plan.State) { assumeChanged(state, a.result.Changes) }
	}
	redeployed, err := a.finish(ctx, w)
	return updated && synced && redeployed, err
}
