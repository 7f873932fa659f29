package stackset

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// accountFor explains the places that the operation was meant to reach, and has no result for.
func (r *runner) accountFor(ctx context.Context, sub *submitted, out *outcome) error {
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
	silent, narrowed := sub.silentPlaces(ph, out)
	for _, p := range silent {
		mark(r.ledger.asked, sub.phase, p)
	}
	// Only an INTERSECTION can pass over a named account without a word.
	if len(silent) == 0 || !narrowed || out.operation.Status != types.StackSetOperationStatusSucceeded {
		return nil
	}
	instances, err := r.listInstances(ctx, listing{})
	if err != nil {
		return err
	}
	now := &world{}
	now.setInstances(instances)
	if sub.step == nil && ph.regions == nil {
		silent = inEveryRegion(now, silent)
	}
	for _, p := range silent {
		if !passedOver(ph.action, now.at[p], sub.id) {
			continue
		}
		out.missed = append(out.missed, p)
		mark(r.ledger.asked, sub.phase, p)
		if ph.strict {
			out.instances = append(out.instances, InstanceResult{
				Account: p.account, Region: p.region, OperationID: sub.id, Status: types.StackInstanceDetailedStatusFailed,
				Reason: "AWS passed over this account, which may have left the OU that it was deployed through; name its present OU, with INTERSECTION",
			})
		}
	}
	return nil
}

// silentPlaces returns the places that were asked for and have no outcome, and whether they were asked for by INTERSECTION.
func (sub *submitted) silentPlaces(ph phase, out *outcome) (places []place, narrowed bool) {
	heard, heardAccounts := map[place]bool{}, map[string]bool{}
	for _, in := range slices.Concat(out.instances, out.skipped) {
		heard[place{in.Account, in.Region}], heardAccounts[in.Account] = true, true
	}
	if sub.step != nil {
		return where(sub.places(), func(p place) bool { return !heard[p] }), sub.step.filter == filterIntersection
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

func inEveryRegion(w *world, places []place) []place {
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
	case action == actionCreate:
		return in == nil
	case in == nil || in.suspended():
		return false
	case action == actionDelete:
		return true
	}
	return !in.inoperable() && in.lastOperation != "" && in.lastOperation != operationID
}
