package stackset

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

func (c *call) isBusy(err error) bool {
	return retry.Classify(err, c.Options.Retry.Rules) == retry.Busy
}

// sendUnlessBusy retries a write within the ordinary limits, and leaves a busy set to its caller.
func (c *call) sendUnlessBusy(ctx context.Context, name string, send func(context.Context) error) error {
	busy, err := request.Retry(ctx, c.Call, name, func(ctx context.Context) (busy, err error) {
		if err = send(ctx); c.isBusy(err) {
			return err, nil
		}
		return nil, err
	})
	return cmp.Or(err, busy)
}

// send makes one attempt, and returns the ID in the reply.
func (l *loop) send(ctx context.Context, operationID string, st plan.Step) (*string, error) {
	id, preferences := &operationID, preferencesFor(l.run.Preferences, st.Regions)
	accounts, targets := st.Accounts, (*types.DeploymentTargets)(nil)
	if l.state.ServiceManaged() && len(st.Regions) > 0 {
		accounts = nil
		targets = &types.DeploymentTargets{OrganizationalUnitIds: st.OUs, Accounts: st.Accounts, AccountFilterType: st.Filter}
	}
	switch {
	case st.Definition != nil:
		in := *st.Definition
		in.StackSetName, in.CallAs, in.OperationId, in.OperationPreferences = l.ref, l.callAs, id, preferences
		in.Accounts, in.DeploymentTargets, in.Regions = accounts, targets, st.Regions
		out, err := request.WriteOnce(ctx, l.Call, l.api.UpdateStackSet, &in)
		return orZero(out).OperationId, err
	case st.Action == actionDetect:
		out, err := request.WriteOnce(ctx, l.Call, l.api.DetectStackSetDrift, &cloudformation.DetectStackSetDriftInput{
			StackSetName: l.ref, CallAs: l.callAs, OperationId: id, OperationPreferences: preferences,
		})
		return orZero(out).OperationId, err
	case st.Action == actionCreate:
		out, err := request.WriteOnce(ctx, l.Call, l.api.CreateStackInstances, &cloudformation.CreateStackInstancesInput{
			StackSetName: l.ref, CallAs: l.callAs, OperationId: id, OperationPreferences: preferences,
			Accounts: accounts, DeploymentTargets: targets, Regions: st.Regions, ParameterOverrides: st.Overrides,
		})
		return orZero(out).OperationId, err
	case st.Action == actionUpdate:
		out, err := request.WriteOnce(ctx, l.Call, l.api.UpdateStackInstances, &cloudformation.UpdateStackInstancesInput{
			StackSetName: l.ref, CallAs: l.callAs, OperationId: id, OperationPreferences: preferences,
			Accounts: accounts, DeploymentTargets: targets, Regions: st.Regions, ParameterOverrides: st.Overrides,
		})
		return orZero(out).OperationId, err
	}
	out, err := request.WriteOnce(ctx, l.Call, l.api.DeleteStackInstances, &cloudformation.DeleteStackInstancesInput{
		StackSetName: l.ref, CallAs: l.callAs, OperationId: id, OperationPreferences: preferences,
		Accounts: accounts, DeploymentTargets: targets, Regions: st.Regions, RetainStacks: &st.RetainStacks,
	})
	return orZero(out).OperationId, err
}

func orZero[T any](p *T) *T { return cmp.Or(p, new(T)) }

// preferencesFor leaves out of RegionOrder the regions that the operation does not have.
func preferencesFor(given *types.StackSetOperationPreferences, regions []string) *types.StackSetOperationPreferences {
	if given == nil || len(regions) == 0 {
		return given
	}
	p := *given
	p.RegionOrder = collect.Where(p.RegionOrder, func(region string) bool { return slices.Contains(regions, region) })
	return &p
}
