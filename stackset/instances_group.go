package stackset

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
)

// group is a selection that must be deployed.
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

func (g group) check(w *state, sc scope, gone map[*instance]bool, result *Result) error {
	if err := g.checkModel(w); err != nil {
		return err
	}
	withoutKnownOU := where(g.Accounts, func(account string) bool { return sc.through[account] == "" })
	if w.serviceManaged() && len(g.OUs) == 0 && len(withoutKnownOU) > 0 {
		return ident.Refuse(g.field+"Targets", "%s: stack set %s is service-managed, and has no instance there to tell the OU; add the OU, with AccountFilter INTERSECTION", some(withoutKnownOU), w.name)
	}
	if len(g.Overrides) > 0 {
		rest, offered := sc, setOf(sc.candidates(gone))
		rest.membershipUnknown = where(sc.membershipUnknown, func(in *instance) bool { return !offered[in] })
		result.addWarnings(rest.leftOut())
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
func (g group) phases(index int, leaving pruneCandidates) []phase {
	var phases []phase
	for _, sel := range g.parts() {
		part := group{selection: sel, Overrides: g.Overrides}
		if sel.open() {
			ph := sel.phase(actionCreate, index, func(w *state, done progress) []step { return part.planOpen(w, done, leaving) })
			ph.oneStep = true
			phases = append(phases, ph)
		}
		if sel.open() && (leaving != nil || len(g.Overrides) > 0) {
			for _, region := range g.Regions {
				phases = append(phases, phase{action: actionCreate, group: index, regions: []string{region},
					plan: func(w *state, done progress) []step { return part.planLeftOut(w, region, done, leaving) }})
			}
		}
		phases = append(phases, sel.phase(actionCreate, index, part.planMissing), sel.phase(actionUpdate, index, part.planRefresh))
	}
	return phases
}

// createFailed reports whether the instance's create never gave it a stack.
func createFailed(in *instance) bool { return !in.hasStack && !in.current() && !in.skipped() }

// lacks reports whether a create is what the place needs. One sent to an existing
// instance replaces its overrides, so an instance with others to keep gets an update.
func (g group) lacks(w *state, p place) bool {
	in := w.at[p]
	return in == nil || createFailed(in) && in.overrides != nil && len(g.edit().kept(in.overrides)) == 0
}

func (g group) overrideList() []types.Parameter {
	if len(g.Overrides) == 0 {
		return nil
	}
	return parameterList(g.Overrides, nil)
}

func (g group) additions(w *state, p place) []awsteady.Change {
	resource := w.resource(p)
	return append([]awsteady.Change{{Resource: resource, Action: awsteady.Add}}, g.edit().changes(resource, "Overrides", nil, w.secret)...)
}

func (g group) planMissing(w *state, done progress) []step {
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
	if _, nonTargetOUs := w.sortOUs(g.OUs); g.Filter == filterIntersection && len(nonTargetOUs) > 0 {
		// No update can go through those OUs, but a create can, and does the same.
		others := where(g.stale(w, done), func(in *instance) bool { return !slices.Contains(g.OUs, in.ou) })
		steps = append(steps, g.edit().exactSteps(w, g.selection, others)...)
	}
	return steps
}

// stale returns the instances that exist, but are not current or lack the overrides.
func (g group) stale(w *state, done progress) []*instance {
	edit := g.edit()
	return where(done.remaining(g.in(w).inside), func(in *instance) bool {
		return !in.skipped() && !g.lacks(w, in.place) && (!in.current() || edit.merges() && len(edit.changesFor(w, in)) > 0)
	})
}

func (g group) planRefresh(w *state, done progress) []step {
	via := g.selection
	// An update can go only through the set's own targets.
	if via.OUs, _ = w.sortOUs(g.OUs); g.Filter == filterIntersection && len(via.OUs) == 0 {
		return nil
	}
	return g.edit().exactSteps(w, via, g.stale(w, done))
}

// checkAgreement refuses groups that are known to give one instance two values for a key.
func checkAgreement(w *state, groups []group) error {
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
