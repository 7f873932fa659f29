package stackset

import (
	"fmt"
	"slices"

	"github.com/awsteady/awsteady"
)

// This file plans the creates of a group whose OUs take in accounts that it does not name.
// An instance that came through another OU may be among them. The way to learn that is to
// offer it to a create through the group's OUs, which must keep its other overrides.

// pruneCandidates gives the instances that will be pruned unless a create reaches them. It is nil if none will.
type pruneCandidates func(*state) []*instance

func (l pruneCandidates) in(w *state) map[*instance]bool {
	if l == nil {
		return nil
	}
	return setOf(l(w))
}

// candidates returns the instances of other OUs that are worth a read and an offer: those
// about to be pruned, and those that came through a root, which surely holds the group.
func (sc scope) candidates(gone map[*instance]bool) []*instance {
	return where(sc.membershipUnknown, func(in *instance) bool { return !in.skipped() && (gone[in] || isRoot(in.ou)) })
}

// needsOffer reports whether the instance is to be offered to a create. Unread overrides would be lost.
func (g group) needsOffer(w *state, in *instance, gone map[*instance]bool) bool {
	if len(g.Overrides) == 0 {
		return gone[in]
	}
	return in.overrides != nil && (gone[in] || isRoot(in.ou) && len(g.edit().changesFor(w, in)) > 0)
}

// shielded returns the accounts of other OUs that must not get the group's plain list of overrides.
func (g group) shielded(w *state, sc scope, gone map[*instance]bool) []string {
	return distinct(where(sc.membershipUnknown, func(in *instance) bool {
		return len(g.Overrides) > 0 && (!g.needsOffer(w, in, gone) || len(g.edit().kept(in.overrides)) > 0)
	}), accountOf)
}

// offer notes in the step what becomes of the instances, if AWS finds them in its OUs.
func (g group) offer(w *state, st *step, instances []*instance) {
	st.ifReached = make(map[place][]awsteady.Change, len(instances))
	var changing []*instance
	for _, in := range instances {
		st.ifReached[in.place] = g.edit().changes(w.resource(in.place), "Overrides", in.overrides, w.secret)
		if w.at[in.place] != nil && len(st.ifReached[in.place]) > 0 {
			changing = append(changing, in)
		}
	}
	if len(changing) > 0 {
		st.warnings = append(st.warnings, fmt.Sprintf("instances deployed through %s get the overrides if their accounts are in %s, which a dry run cannot list", some(distinct(changing, ouOf)), some(g.OUs)))
	}
}

// planOpen has AWS create in the OUs' accounts, but for those known to need less than that.
func (g group) planOpen(w *state, done progress, leaving pruneCandidates) []step {
	sc := g.in(w)
	served := distinct(where(sc.inside, func(in *instance) bool { return !g.lacks(w, in.place) || done.covered(in.place) }), accountOf)
	st := step{ous: g.OUs, filter: filterNone, regions: g.Regions, overrides: g.overrideList()}
	st.accounts = sortedKeys(setOf(slices.Concat(g.Accounts, served, g.shielded(w, sc, leaving.in(w)))))
	if len(st.accounts) > 0 {
		st.filter = filterDifference
	}
	leftOut := setOf(st.accounts)
	for _, account := range where(sortedKeys(sc.through), func(account string) bool { return !leftOut[account] }) {
		for _, region := range g.Regions {
			p := place{account, region}
			st.items = append(st.items, item{place: p, changes: g.additions(w, p)})
		}
	}
	st.changes, st.warnings = g.newTargets(w)
	g.offer(w, &st, where(sc.membershipUnknown, func(in *instance) bool { return !leftOut[in.account] }))
	return []step{st}
}

// newTargets lists each OU and region that the set is not deployed to yet, and warns of the others.
func (g group) newTargets(w *state) (changes []awsteady.Change, warnings []string) {
	used, usedIn, known := map[string]bool{}, map[place]bool{}, w.targetOUs()
	for _, in := range w.instances {
		used[in.ou], usedIn[place{in.ou, in.region}] = true, true
	}
	var deployed []string
	for _, ou := range g.OUs {
		for _, region := range g.Regions {
			p := place{ou, region}
			emptyTarget := known[ou] && !used[ou] && w.mayTarget(region)
			if usedIn[p] || emptyTarget {
				deployed = append(deployed, ou)
			} else {
				changes = append(changes, g.additions(w, p)...)
			}
		}
	}
	if len(deployed) > 0 {
		warnings = []string{some(unique(deployed)) + ": deployed already; any of its accounts that lacks an instance gets one, which a dry run cannot list"}
	}
	return changes, warnings
}

// planLeftOut offers one region to the accounts that planOpen left out, if they have no
// instance there, or one that needs an offer. Each list of overrides takes a step.
func (g group) planLeftOut(w *state, region string, done progress, leaving pruneCandidates) []step {
	sc, gone := g.in(w), leaving.in(w)
	var offered []*instance
	for _, account := range slices.Concat(g.shielded(w, sc, gone), sortedKeys(sc.through)) {
		p := place{account, region}
		_, known := sc.through[account]
		switch in := w.at[p]; {
		case done.covered(p), known && !gone[in]: // planMissing and planRefresh have the known ones.
		case in == nil:
			offered = append(offered, &instance{place: p})
		case g.needsOffer(w, in, gone):
			offered = append(offered, in)
		}
	}
	var steps []step
	for _, batch := range g.edit().batches(offered) {
		st := step{ous: g.OUs, accounts: distinct(batch, accountOf), filter: filterIntersection, regions: []string{region}, overrides: g.edit().listFor(batch[0])}
		g.offer(w, &st, batch)
		steps = append(steps, st)
	}
	return steps
}
