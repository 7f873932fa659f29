package stackset

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
)

const (
	// maxReplans bounds the fresh plans made because AWS missed an instance or a target that it had listed.
	maxReplans = 3
	// settleTime lets reads catch up with whatever removed it.
	settleTime = 2 * time.Second
)

// refusal is a step that AWS would not take, and why.
type refusal struct {
	step *step
	err  error
}

// submit starts a step's operation. With neither that nor an error, it asks for a fresh plan.
func (r *loop) submit(ctx context.Context, sub *submitted) (*submitted, error) {
	for _, earlier := range r.refusals {
		if earlier.step.sameTargets(sub.step) {
			return nil, earlier.err
		}
	}
	sub.id = r.idFor(sub.phase, sub.last)
	err := r.sendUnlessBusy(ctx, "start operation", func(ctx context.Context) error {
		given, err := r.send(ctx, sub)
		if err == nil {
			sub.id = cmp.Or(aws.ToString(given), sub.id) // An emulator may choose its own.
		} else if request.Uncertain(err) {
			r.unsure = sub
		}
		return err
	})
	switch code := retry.Code(err); {
	case err == nil:
		return sub, nil
	case code == codeOperationExists && r.unsure != nil && r.unsure.id == sub.id:
		return r.unsure, nil
	case code == codeOperationExists:
		// Another run with this token got there first, perhaps with another plan.
		return &submitted{id: sub.id, phase: sub.phase, last: sub.last}, nil
	}
	// A repeat of a write that landed can be refused for what the first one did.
	if landed, _ := r.landed(ctx); landed != nil {
		return landed, nil
	}
	return nil, r.refused(ctx, sub, err)
}

// refused returns nil if a fresh plan may get past the refusal.
func (r *loop) refused(ctx context.Context, sub *submitted, err error) error {
	st, deleting := sub.step, r.phases[sub.phase].action == actionDelete
	noInstance := retry.Code(err) == codeInstanceNotFound && (deleting || len(st.items) > 0)
	noTarget := retry.Code(err) == codeValidation && deleting && strings.Contains(err.Error(), "not found in StackSet")
	switch {
	case r.isBusy(err):
		r.busy = err
	case st.mayBeRefused && (noTarget || noInstance && st.nonTargetOUs):
		r.closed[sub.phase] = true
		r.result.warn("%s is not a target of %s, so nothing was deleted for it; to delete instances that came through another OU, name that OU or their accounts", some(st.ous), r.name)
		return nil
	case (noInstance || noTarget) && len(r.refusals) < maxReplans:
		r.refusals = append(r.refusals, refusal{step: st, err: err})
		r.byAccountOnly = r.byAccountOnly || noInstance
		return sleep.For(ctx, settleTime)
	}
	return err
}

func (s *call) isBusy(err error) bool {
	return retry.Classify(err, s.Options.Retry.Rules) == retry.Busy
}

// sendUnlessBusy retries a write within the ordinary limits, and leaves a busy set to its caller.
func (s *call) sendUnlessBusy(ctx context.Context, name string, send func(context.Context) error) error {
	busy, err := request.Retry(ctx, s.Call, name, func(ctx context.Context) (busy, err error) {
		if err = send(ctx); s.isBusy(err) {
			return err, nil
		}
		return nil, err
	})
	if err != nil {
		return err
	}
	return busy
}

// landed returns the write whose reply was lost, if AWS turns out to have it.
func (r *loop) landed(ctx context.Context) (*submitted, error) {
	if r.unsure == nil {
		return nil, nil
	}
	seen, err := r.findOperation(ctx, r.unsure.id)
	if seen == nil {
		return nil, err
	}
	r.unsure.seen = seen
	return r.unsure, nil
}

// accept enters an operation in the result.
func (r *loop) accept(sub *submitted) {
	r.unsure = nil
	r.result.Operations = append(r.result.Operations, Operation{ID: sub.id, Action: r.phases[sub.phase].action})
	if sub.step != nil {
		r.listChanges(sub.step)
	}
}

// send makes one attempt, always under the step's own ID. It returns the ID in the reply.
func (r *loop) send(ctx context.Context, sub *submitted) (*string, error) {
	st, id := sub.step, aws.String(sub.id)
	preferences := preferencesFor(r.run.Preferences, st.regions)
	accounts, targets := st.accounts, (*types.DeploymentTargets)(nil)
	if r.state.serviceManaged() {
		accounts, targets = nil, &types.DeploymentTargets{OrganizationalUnitIds: st.ous, Accounts: st.accounts, AccountFilterType: st.filter}
	}
	switch action := r.phases[sub.phase].action; {
	case st.definition != nil:
		in := *st.definition
		in.StackSetName, in.CallAs, in.OperationId, in.OperationPreferences = r.ref, r.callAs, id, preferences
		out, err := request.Once(ctx, r.Call, r.api.UpdateStackSet, &in)
		return orZero(out).OperationId, err
	case action == actionCreate:
		out, err := request.Once(ctx, r.Call, r.api.CreateStackInstances, &cloudformation.CreateStackInstancesInput{
			StackSetName: r.ref, CallAs: r.callAs, OperationId: id, OperationPreferences: preferences,
			Accounts: accounts, DeploymentTargets: targets, Regions: st.regions, ParameterOverrides: st.overrides,
		})
		return orZero(out).OperationId, err
	case action == actionUpdate:
		out, err := request.Once(ctx, r.Call, r.api.UpdateStackInstances, &cloudformation.UpdateStackInstancesInput{
			StackSetName: r.ref, CallAs: r.callAs, OperationId: id, OperationPreferences: preferences,
			Accounts: accounts, DeploymentTargets: targets, Regions: st.regions, ParameterOverrides: st.overrides,
		})
		return orZero(out).OperationId, err
	}
	out, err := request.Once(ctx, r.Call, r.api.DeleteStackInstances, &cloudformation.DeleteStackInstancesInput{
		StackSetName: r.ref, CallAs: r.callAs, OperationId: id, OperationPreferences: preferences,
		Accounts: accounts, DeploymentTargets: targets, Regions: st.regions, RetainStacks: r.retain,
	})
	return orZero(out).OperationId, err
}

func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// preferencesFor leaves out of RegionOrder the regions that the operation does not have.
func preferencesFor(given *types.StackSetOperationPreferences, regions []string) *types.StackSetOperationPreferences {
	if given == nil || len(regions) == 0 {
		return given
	}
	p := *given
	p.RegionOrder = where(p.RegionOrder, func(region string) bool { return slices.Contains(regions, region) })
	return &p
}
