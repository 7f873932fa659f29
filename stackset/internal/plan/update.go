package plan

import (
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// Update is what an update of instances wants.
type Update struct {
	Selection
	Overrides Edit
}

// Phases returns the phases of the call: one for each part.
func (u Update) Phases() []Phase {
	return append(make([]Phase, len(u.parts())), Phase{Group: AllGroups, Shared: true})
}

// Plan deploys to each selected instance once, and edits its overrides.
func (u Update) Plan(s *State) (Plan, error) {
	p := newPlanner(s, u.Phases())
	if err := p.checkTargets(u.Selection, spareNone); err != nil || p.plan.Needs.Any() {
		return p.finish(err)
	}
	p.confirmMembers(u.Selection)
	members := p.members(u.Selection)
	unknown := p.membershipUnknown(u.Selection, members)
	if err := p.checkUpdate(u, members, unknown); err != nil {
		return p.finish(err)
	}

	var tasks []task
	for _, m := range members {
		for _, in := range p.instancesOf(u.Selection, m) {
			if t, needed := p.updateTask(u, m, in); needed {
				tasks = append(tasks, t)
			}
		}
	}
	var whole []Step
	if !p.exact() && u.Open() {
		whole, tasks = p.updateWholeOUs(u, members, unknown, tasks)
	}
	// AWS would find nothing to do in a step whose instances are all INOPERABLE.
	steps := slices.DeleteFunc(p.schedule(tasks, u.Regions), func(st Step) bool {
		return every(st.Items, func(item Item) bool { return p.At(item.Place).Inoperable() })
	})
	p.add(whole, steps)
	p.plan.Warnings = append(p.plan.Warnings, p.outsideWarning(u.Selection)...)
	return p.finish(nil)
}

// updateTask returns the work that one instance needs, if it needs any.
func (p *planner) updateTask(u Update, m member, in *Instance) (t task, needed bool) {
	t = task{Item: Item{Place: in.Place, phase: u.partOf(m.ou)}, groups: []int{0}, routes: []route{{action: actionUpdate}}}
	edit := u.Overrides
	if in.Skipped() {
		p.plan.Skipped = append(p.plan.Skipped, in)
	}
	if in.Suspended && p.exact() || in.Inoperable() && len(p.History) > 0 {
		return t, false
	}
	if p.reachedFor(false, t.groups, in.Place) || edit.Merges() && !p.hasOverrides(in) {
		return t, false
	}
	if p.ServiceManaged() && !p.exact() {
		t.routes, t.excuse = p.routesByRecords(u.Selection, m, in.Place, actionUpdate)
	}
	t.overrides = edit.overrides(in.Overrides)
	switch {
	case in.Inoperable(), in.Suspended && edit.Empty():
	case edit.Empty():
		t.Changes = []awsteady.Change{p.Redeployment(in)}
	case edit.Replace:
		t.Changes = []awsteady.Change{p.replacement(in, edit)}
	default:
		t.Changes = p.updates(in, edit)
		// An earlier run that was cut off has been here already.
		return t, len(t.Changes) > 0 || !in.SameRequest
	}
	return t, true
}

// replacement lists a whole new list of overrides. The old one is not read, which saves a request for each instance.
func (p *planner) replacement(in *Instance, edit Edit) awsteady.Change {
	keys := collect.SortedKeys(edit.Set)
	pairs := make([]string, len(keys))
	for i, key := range keys {
		pairs[i] = key + "=" + edit.Set[key]
	}
	replaced := change.Update(p.Resource(in.Place), "Overrides", "(not read)", strings.Join(pairs, ", "))
	return change.HiddenIf(slices.ContainsFunc(keys, p.Secret), replaced)
}

// checkUpdate refuses targets that have no instance to update, and warns of the gaps in the others.
func (p *planner) checkUpdate(u Update, members []member, unknown []*Instance) error {
	var inside []*Instance
	var gaps []Place
	var bare []string
	reaches := map[string]bool{}
	for _, m := range members {
		instances := p.instancesOf(u.Selection, m)
		inside = append(inside, instances...)
		if len(instances) == 0 && m.named {
			bare = append(bare, m.account)
		}
		for _, region := range u.Regions {
			if at := (Place{m.account, region}); len(instances) > 0 && p.At(at) == nil {
				gaps = append(gaps, at)
			}
		}
		if len(instances) > 0 && p.exact() {
			for _, ou := range p.Organization.Ancestors(m.account) {
				reaches[ou] = true
			}
		}
	}
	newOUs := collect.Where(u.OUs, func(ou string) bool {
		return !p.targetOUs[ou] && !reaches[ou] && (p.exact() || !p.knowsRoot(ou)) && p.Set.OrganizationalUnitIds != nil
	})

	const cannotAdd = "an update cannot add one (use CreateStackInstances)"
	regions := strings.Join(u.Regions, ", ")
	switch {
	case len(newOUs) > 0:
		return ident.Refuse("Targets", "%s: not a target of stack set %s; "+cannotAdd+
			", and to reach part of a target, name its accounts", collect.Some(newOUs), p.Name)
	case len(bare) > 0:
		return ident.Refuse("Targets", "%s: no instance of stack set %s in %s; "+cannotAdd, collect.Some(bare), p.Name, regions)
	case len(inside) == 0 && !slices.ContainsFunc(u.Regions, p.mayHaveRegion) &&
		!slices.ContainsFunc(u.targets(), p.isTarget):
		return ident.Refuse("Regions", "%s: stack set %s is not deployed there", regions, p.Name)
	case u.Overrides.Merges() && cameThroughRoot(unknown):
		return ident.Refuse("Targets", "%s: cannot tell which of the instances deployed through %s are in it, "+
			"so their overrides cannot be kept; give Options.Organization, name the accounts, or set ReplaceOverrides",
			collect.Some(u.OUs), otherOUs(unknown))
	case len(gaps) > 0:
		p.warn("%s: no instance to update", names(gaps))
	case len(inside) == 0:
		p.warn("%s: no instance in %s was deployed through it", collect.Some(u.OUs), regions)
	}
	return checkOperable(u.Selection, inside)
}
