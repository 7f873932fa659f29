package stackset

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// accountFor explains the places that the operation was meant to reach, and has no result for.
func (r *loop) accountFor(ctx context.Context, sub *submitted, out *outcome) error {
	ph := r.phases[sub.phase]
	if ph.wholeSet {
		inoperable, err := r.listInstances(ctx, listing{detail: types.StackInstanceDetailedStatusInoperable})
		for _, in := range inoperable {
			if _, worked := out.rows[in.place]; !worked {
				out.skipped = append(out.skipped, r.resultOf(in, ""))
			}
		}
		return err
	}
	silent, byOU := sub.silentPlaces(ph, out)
	for _, p := range slices.Concat(silent, sub.offered()) {
		mark(r.ledger.asked, sub.phase, p)
	}
	// An OU passes over an account that has left it. Otherwise only an ailing instance is in doubt.
	if !byOU {
		silent = where(silent, func(p place) bool { return r.state != nil && r.state.at[p] != nil && !r.state.at[p].current() })
	}
	if len(silent) == 0 || out.operation.Status != types.StackSetOperationStatusSucceeded {
		return nil
	}
	instances, err := r.listInstances(ctx, listing{})
	if err != nil {
		return err
	}
	now := &state{}
	now.setInstances(instances)
	if sub.step == nil && ph.regions == nil {
		silent = inEveryRegion(now, silent)
	}
	reason := "AWS gave no result here, and the instance is not as it should be"
	if byOU {
		reason = "AWS passed over this account, which may have left the OU that it was deployed through; name its present OU, with INTERSECTION"
	}
	for _, p := range silent {
		if !passedOver(ph.action, now.at[p], sub.id) {
			continue
		}
		out.missed = append(out.missed, p)
		mark(r.ledger.asked, sub.phase, p)
		if ph.strict {
			out.instances = append(out.instances, InstanceResult{
				Account: p.account, Region: p.region, OperationID: sub.id, Status: types.StackInstanceDetailedStatusFailed, Reason: reason,
			})
		}
	}
	return nil
}

// offered returns the places that the step reaches only if AWS finds them in its OUs.
func (sub *submitted) offered() []place {
	if sub.step == nil {
		return nil
	}
	return slices.Collect(maps.Keys(sub.step.ifReached))
}

// silentPlaces returns the places that were asked for and have no outcome, and whether they were asked for through OUs.
func (sub *submitted) silentPlaces(ph phase, out *outcome) (places []place, byOU bool) {
	heard, heardAccounts := map[place]bool{}, map[string]bool{}
	for _, in := range slices.Concat(out.instances, out.skipped) {
		heard[place{in.Account, in.Region}], heardAccounts[in.Account] = true, true
	}
	if sub.step != nil {
		return where(sub.places(), func(p place) bool { return !heard[p] }), len(sub.step.ous) > 0
	}
	// AWS remembers an operation's accounts, but not its regions.
	targets := out.operation.DeploymentTargets
	if targets == nil || targets.AccountFilterType == filterDifference {
		return nil, false
	}
	regions := ph.regions
	if regions == nil {
		regions = []string{anyRegion}
	}
	for _, account := range targets.Accounts {
		for _, region := range regions {
			if !heardAccounts[account] {
				places = append(places, place{account, region})
			}
		}
	}
	return places, targets.AccountFilterType == filterIntersection
}

// anyRegion stands for the regions of a joined operation whose phase does not say them.
const anyRegion = ""

func inEveryRegion(w *state, places []place) []place {
	silent := setOf(places)
	places = nil
	for _, in := range w.instances {
		if silent[place{in.account, anyRegion}] {
			places = append(places, in.place)
		}
	}
	return places
}

// passedOver reports whether the instance, which is nil if there is none, shows that the operation never reached it.
func passedOver(action types.StackSetOperationAction, in *instance, operationID string) bool {
	switch {
	case in == nil:
		return action == actionCreate
	case action == actionDelete:
		return !in.suspended()
	}
	return !in.skipped() && (createFailed(in) || in.lastOperation != "" && in.lastOperation != operationID)
}
