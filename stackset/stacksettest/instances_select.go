package stacksettest

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// selection is a request's Accounts, DeploymentTargets and Regions.
type selection struct {
	topLevelAccounts []string
	ous, accounts    []string
	filter           types.AccountFilterType
	regions          []string
}

func (s selection) empty() bool { return len(s.regions)+len(s.ous)+len(s.named()) == 0 }

// named returns the accounts that the request names, in either of the two places for them.
func (s selection) named() []string { return slices.Concat(s.topLevelAccounts, s.accounts) }

func (s selection) filtered() bool { return s.filter != "" && s.filter != types.AccountFilterTypeNone }

// wholeOUs reports whether the selection takes every account of its OUs.
func (s selection) wholeOUs() bool {
	return s.filter != types.AccountFilterTypeIntersection && s.filter != types.AccountFilterTypeDifference
}

// takes applies the account filter.
func (s selection) takes(inOUs, named bool) bool {
	switch {
	case s.filter == types.AccountFilterTypeIntersection:
		return inOUs && named
	case s.filter == types.AccountFilterTypeDifference:
		return inOUs && !named
	case s.filter == types.AccountFilterTypeNone && len(s.ous) > 0:
		return inOUs
	}
	return inOUs || named // With no filter, OUs and accounts add up.
}

// reach returns each place that a selection covers, whether or not it has an instance, in order.
func (f *Fake) reach(set *stackSet, action types.StackSetOperationAction, s selection) []result {
	named, candidates := setOf(s.named()), s.named()
	if len(s.ous) > 0 && s.filter != types.AccountFilterTypeIntersection {
		candidates = append(candidates, f.org.Accounts()...)
		for p := range set.instances { // An account may have left the organisation.
			candidates = append(candidates, p.account)
		}
	}
	slices.Sort(candidates)
	var reached []result
	for _, account := range slices.Compact(candidates) {
		if set.ServiceManaged && account == ManagementAccount {
			continue
		}
		for _, region := range s.regions {
			p := place{account, region}
			recorded, where := set.instances[p].OU, account
			if f.facts.SelectByRecordedOU && action != actionCreate && recorded != "" && !f.org.holds(recorded, account) {
				where = recorded
			}
			if ou := f.org.firstHolding(s.ous, where); s.takes(ou != "", named[account]) {
				reached = append(reached, result{place: p, ou: cmp.Or(ou, recorded)})
			}
		}
	}
	return reached
}

// resolve returns the places on which an operation works, in the order of the work. AWS resolves the
// targets when the operation begins, which for a queued one is after the operations ahead of it.
func (f *Fake) resolve(set *stackSet, op *operation) []result {
	results := op.results // An auto-deployment comes with its own.
	if op.everyInstance {
		for _, p := range set.places() {
			results = append(results, result{place: p, ou: set.instances[p].OU})
		}
	} else if !op.empty() {
		results = f.reach(set, op.action, op.selection)
	}
	if order := op.preferences.RegionOrder; len(order) > 0 {
		rank := func(r result) int { return slices.Index(append(slices.Clip(order), r.region), r.region) }
		slices.SortStableFunc(results, func(a, b result) int { return rank(a) - rank(b) })
	}
	return slices.DeleteFunc(results, func(r result) bool {
		in, exists := set.instances[r.place]
		deploys := op.action == actionCreate || op.action == actionUpdate
		return !exists && op.action != actionCreate || deploys && in.inoperable()
	})
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
