package stackset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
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
		selErr = ident.Refuse(field+"AccountFilter", "AWS cannot create with UNION; give the OUs and the accounts separately")
	}
	return group{selection: sel, Overrides: values.Set}, cmp.Or(selErr, valuesErr)
}

func (g group) edit() overrideEdit { return overrideEdit{mapEdit: mapEdit{Set: g.Overrides}} }

func (g group) check(w *world, sc scope, result *Result) error {
	if err := g.checkModel(w); err != nil {
		return err
	}
	homeless := where(g.Accounts, func(account string) bool { return sc.through[account] == "" })
	if w.serviceManaged() && len(g.OUs) == 0 && len(homeless) > 0 {
		return ident.Refuse(g.field+"Targets", "%s: stack set %s is service-managed, and has no instance there to tell the OU; add the OU, with AccountFilter INTERSECTION", some(homeless), w.name)
	}
	if len(g.Overrides) > 0 {
		result.addWarnings(sc.leftOut())
	}
	known := w.targetOUs()
	strangers := where(g.OUs, func(ou string) bool { return !known[ou] })
	others := where(sc.inside, func(in *instance) bool { return !slices.Contains(g.OUs, in.ou) })
	if g.Filter == filterIntersection && len(strangers) > 0 && len(others) > 0 {
		result.warn("%s: deployed through other OUs, and not updated through %s while that is not a target of the set", some(distinct(others, (*instance).String)), some(strangers))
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
func (g group) phases(index int, leaving leavers) []phase {
	var phases []phase
	for _, sel := range g.parts() {
		part := group{selection: sel, Overrides: g.Overrides}
		if sel.open() {
			ph := sel.phase(actionCreate, index, func(w *world, done progress) []step { return part.planOpen(w, done, leaving) })
			ph.oneStep = true
			phases = append(phases, ph)
		}
		if sel.open() && (leaving != nil || len(g.Overrides) > 0 && len(g.Regions) > 1) {
			for _, region := range g.Regions {
				phases = append(phases, phase{action: actionCreate, group: index, regions: []string{region}, oneStep: true,
					plan: func(w *world, done progress) []step { return part.planLeftOut(w, region, done, leaving) }})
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
func (g group) shielded(sc scope, gone map[*instance]bool) []string {
	return distinct(where(sc.unplaced, func(in *instance) bool { return len(g.Overrides) > 0 && !gone[in] }), accountOf)
}

// leavers gives the instances that will be pruned unless a create reaches them. It is nil if none will.
type leavers func(*world) []*instance

func (l leavers) in(w *world) map[*instance]bool {
	if l == nil {
		return nil
	}
	return setOf(l(w))
}

// planOpen has AWS create in the OUs' accounts, but for those known to need less than that.
func (g group) planOpen(w *world, done progress, leaving leavers) []step {
	sc := g.in(w)
	served := distinct(where(sc.inside, func(in *instance) bool { return !g.lacks(w, in.place) || done.covered(in.place) }), accountOf)
	shielded := g.shielded(sc, leaving.in(w))
	st := step{ous: g.OUs, filter: filterNone, regions: g.Regions, overrides: g.overrideList()}
	st.accounts = sortedKeys(setOf(slices.Concat(g.Accounts, served, shielded)))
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
				st.changes = append(st.changes, g.additions(w, p)...)
			}
		}
	}
	if len(deployed) > 0 {
		st.warnings = []string{fmt.Sprintf("%s: deployed already; any of its accounts that lacks an instance gets one, which a dry run cannot list", some(unique(deployed)))}
	}
	return []step{st}
}

// planLeftOut offers one region to the accounts that planOpen left out for their other
// regions' sake, if they have no instance there or one that would be pruned.
func (g group) planLeftOut(w *world, region string, done progress, leaving leavers) []step {
	sc, gone := g.in(w), leaving.in(w)
	accounts := where(slices.Concat(g.shielded(sc, gone), sortedKeys(sc.through)), func(account string) bool {
		p := place{account, region}
		_, known := sc.through[account]
		missing := w.at[p] == nil && !known // planMissing has the known ones.
		return !done.covered(p) && (missing || gone[w.at[p]])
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
	edit, via, known := g.edit(), g.selection, w.targetOUs()
	// An update can go only through the set's own targets.
	via.OUs = where(g.OUs, func(ou string) bool { return known[ou] })
	if g.Filter == filterIntersection && len(via.OUs) == 0 {
		return nil
	}
	return edit.exactSteps(w, via, where(done.remaining(g.in(w).inside), func(in *instance) bool {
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
						return ident.Refuse(keyField(g.field+"SetOverrides", key), "%s has another value in %sSetOverrides", p, other.field)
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
