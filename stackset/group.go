package stackset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
)

// group is a selection that must be deployed. Its exported fields go into operation IDs.
type group struct {
	selection
	Overrides map[string]string
}

func parseGroup(field string, g Group) (group, error) {
	sel, selErr := parseWriteSelection(field, g.Targets, g.AccountFilter, g.Regions)
	values, valuesErr := parseParameters(field+"SetOverrides", g.SetOverrides, "", nil)
	if selErr == nil && sel.Filter == filterUnion {
		selErr = refuse(field+"AccountFilter", "AWS cannot create with UNION; give the OUs and the accounts separately")
	}
	return group{selection: sel, Overrides: values.Set}, cmp.Or(selErr, valuesErr)
}

func (g group) edit() overrideEdit { return overrideEdit{mapEdit: mapEdit{Set: g.Overrides}} }

func (g group) check(w *world, sc scope, result *Result) error {
	if err := g.checkModel(w); err != nil {
		return err
	}
	if homeless := where(g.Accounts, func(account string) bool { return sc.through[account] == "" }); w.serviceManaged() && len(g.OUs) == 0 && len(homeless) > 0 {
		return refuse(g.field+"Targets", "%s: stack set %s is service-managed, and has no instance there to tell the OU; add the OU, with AccountFilter INTERSECTION", some(homeless), w.name)
	}
	if len(g.Overrides) > 0 {
		result.Warnings = unique(append(result.Warnings, sc.leftOut()...))
	}
	if w.autoDeploys() && len(g.Accounts) > 0 {
		result.warn("auto-deployment ignores account filters: an account that joins one of the set's OUs later gets an instance")
	}
	if g.open() || len(sc.inside) < len(g.Accounts)*len(g.Regions) {
		return nil
	}
	return checkOperable(sc)
}

// phases creates in the accounts that only AWS knows, then in the known ones, and then
// brings the instances that were there up to date.
func (g group) phases(index int, leaving func(*world) []*instance) []phase {
	var phases []phase
	for _, sel := range g.parts() {
		part := group{selection: sel, Overrides: g.Overrides}
		if sel.open() {
			ph := sel.phase(actionCreate, index, func(w *world, done progress) []step { return part.planOpen(w, done, leaving) })
			ph.oneStep = true
			phases = append(phases, ph)
		}
		if sel.open() && len(g.Overrides) > 0 && len(g.Regions) > 1 {
			for _, region := range g.Regions {
				phases = append(phases, phase{action: actionCreate, group: index, regions: []string{region}, oneStep: true,
					plan: func(w *world, done progress) []step { return part.planShielded(w, region, done, leaving) }})
			}
		}
		phases = append(phases, sel.phase(actionCreate, index, part.planMissing), sel.phase(actionUpdate, index, part.planRefresh))
	}
	return phases
}

// stillborn reports whether the instance's create never gave it a stack.
func stillborn(in *instance) bool { return !in.hasStack && !in.current() && !in.skipped() }

// lacks reports whether a create is what the place needs. One sent to an existing
// instance replaces its overrides, so an instance with others to keep gets an update.
func (g group) lacks(w *world, p place) bool {
	in := w.at[p]
	return in == nil || stillborn(in) && in.overrides != nil && len(g.edit().kept(in.overrides)) == 0
}

func (g group) overrideList() []types.Parameter {
	if len(g.Overrides) == 0 {
		return nil
	}
	return parameterList(g.Overrides, nil)
}

func (g group) additions(w *world, p place) []awsteady.Change {
	resource := w.resource(p)
	return append([]awsteady.Change{{Resource: resource, Action: awsteady.Add}}, g.edit().changes(resource, "Overrides", nil, w.secret)...)
}

// shielded returns the accounts of other OUs that have an instance whose overrides a create would replace.
func (g group) shielded(w *world, sc scope, leaving func(*world) []*instance) (accounts []string, kept map[place]bool) {
	if len(g.Overrides) == 0 {
		return nil, nil
	}
	var gone map[*instance]bool
	if leaving != nil {
		gone = setOf(leaving(w))
	}
	staying := where(sc.unplaced, func(in *instance) bool { return !gone[in] })
	kept = map[place]bool{}
	for _, in := range staying {
		kept[in.place] = true
	}
	return distinct(staying, accountOf), kept
}

// planOpen has AWS create in the OUs' accounts, but for those known to need less than that.
func (g group) planOpen(w *world, done progress, leaving func(*world) []*instance) []step {
	sc := g.in(w)
	served := distinct(where(sc.inside, func(in *instance) bool { return !g.lacks(w, in.place) || done.covered(in.place) }), accountOf)
	shielded, _ := g.shielded(w, sc, leaving)
	st := step{ous: g.OUs, filter: filterNone, regions: g.Regions, overrides: g.overrideList()}
	if st.accounts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.Accounts, served, shielded)))); len(st.accounts) > 0 {
		st.filter = filterDifference
	}
	leftOut := setOf(st.accounts)
	for _, account := range where(sortedKeys(sc.through), func(account string) bool { return !leftOut[account] }) {
		for _, region := range g.Regions {
			p := place{account, region}
			st.items = append(st.items, item{place: p, changes: g.additions(w, p)})
		}
	}

	used, usedIn, known := map[string]bool{}, map[place]bool{}, w.targetOUs()
	for _, in := range w.instances {
		used[in.ou], usedIn[place{in.ou, in.region}] = true, true
	}
	var deployed []string
	for _, ou := range g.OUs {
		for _, region := range g.Regions {
			if p := (place{ou, region}); usedIn[p] || known[ou] && !used[ou] && w.mayTarget(region) {
				deployed = append(deployed, ou)
			} else {
				st.changes = append(st.changes, g.additions(w, p)...)
			}
		}
	}
	if len(deployed) > 0 {
		st.warnings = []string{fmt.Sprintf("%s: deployed already; any of its accounts that lacks an instance gets one, which a dry run cannot list", some(unique(deployed)))}
	}
	return []step{st}
}

// planShielded offers a region to the accounts that planOpen left out for their instances in other regions.
func (g group) planShielded(w *world, region string, done progress, leaving func(*world) []*instance) []step {
	accounts, kept := g.shielded(w, g.in(w), leaving)
	accounts = where(accounts, func(account string) bool {
		return !kept[place{account, region}] && !done.covered(place{account, region})
	})
	if len(accounts) == 0 {
		return nil
	}
	return []step{{ous: g.OUs, accounts: accounts, filter: filterIntersection, regions: []string{region}, overrides: g.overrideList()}}
}

func (g group) planMissing(w *world, done progress) []step {
	sc := g.in(w)
	accounts := g.Accounts
	if g.open() {
		accounts = sortedKeys(sc.through)
	}
	var items []item
	for _, account := range accounts {
		for _, region := range g.Regions {
			if p := (place{account, region}); g.lacks(w, p) && !done.covered(p) {
				items = append(items, item{place: p, ou: sc.through[account], changes: g.additions(w, p)})
			}
		}
	}
	steps := g.exactSteps(items)
	for i := range steps {
		steps[i].overrides = g.overrideList()
	}
	return steps
}

func (g group) planRefresh(w *world, done progress) []step {
	edit := g.edit()
	return edit.exactSteps(w, g.selection, where(done.remaining(g.in(w).inside), func(in *instance) bool {
		return !in.skipped() && !g.lacks(w, in.place) && (!in.current() || edit.merges() && len(edit.changesFor(w, in)) > 0)
	}))
}

// checkAgreement refuses groups that are known to give one instance two values for a key.
func checkAgreement(w *world, groups []group) error {
	claims := map[place][]group{}
	for _, g := range where(groups, func(g group) bool { return len(groups) > 1 && len(g.Overrides) > 0 }) {
		targets := slices.Concat(g.wanted(), sortedKeys(g.in(w).through))
		if g.Filter == filterNone {
			targets = append(targets, g.OUs...)
		}
		for _, target := range unique(targets) {
			for _, region := range g.Regions {
				p := place{target, region}
				for _, other := range claims[p] {
					if key := disagreement(g.Overrides, other.Overrides); key != "" {
						return refuse(keyField(g.field+"SetOverrides", key), "%s has another value in %sSetOverrides", p, other.field)
					}
				}
				claims[p] = append(claims[p], g)
			}
		}
	}
	return nil
}

func disagreement(a, b map[string]string) string {
	for _, key := range sortedKeys(a) {
		if value, both := b[key]; both && value != a[key] {
			return key
		}
	}
	return ""
}
