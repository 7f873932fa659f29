package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// With no organization, a group's OUs take in accounts that only AWS knows. So one create goes through the whole OUs,
// and leaves out the accounts that are known to need less than that. An instance that came through another OU may be
// among the rest. The way to learn that is to offer it to a create through the group's OUs, which must keep its other
// overrides.

// openGroup is a group that takes in accounts that only AWS knows, laid over the instances.
type openGroup struct {
	*group
	// offered are the instances of unknown membership that a create is to find out about: those that would be pruned,
	// and those that came through a root, which surely holds the group, and lack its overrides.
	offered []*Instance
	// shielded has the accounts of unknown membership that must be left out of the create for the whole OUs.
	shielded map[string]bool
	leftOut  []*Instance // those that may lack the group's overrides, and are not offered
}

// planOpenGroups returns the creates for the groups whose accounts only AWS knows.
func (p *deployer) planOpenGroups() []Step {
	if p.exact() {
		return nil
	}
	p.learnFromResults()
	doomed := map[*Instance]bool{}
	if p.Prune {
		doomed = collect.SetOf(p.pruneCandidates())
	}
	var steps []Step
	others, named := map[string]bool{}, map[string]bool{}
	for i := range p.groups {
		if !p.groups[i].Open() {
			continue
		}
		g := p.sortUnknown(&p.groups[i], doomed)
		for _, ous := range g.parts() {
			steps = append(steps, p.createWholeOUs(g, ous)...)
		}
		steps = append(steps, p.offerShielded(g)...)
		for _, in := range g.leftOut {
			others[in.OU] = true
		}
		if len(g.leftOut) > 0 {
			maps.Copy(named, collect.SetOf(g.OUs))
		}
	}
	p.warnLeftOut(collect.SortedKeys(others), collect.SortedKeys(named))
	p.doubtAbout(steps)
	return steps
}

// sortUnknown decides, for each instance that may be in the group, whether to offer it to a create or to leave it out.
// doomed has the instances that would be pruned if nothing showed them to be wanted.
func (p *deployer) sortUnknown(of *group, doomed map[*Instance]bool) openGroup {
	g := openGroup{group: of, shielded: map[string]bool{}}
	edit := g.Overrides
	if edit.Empty() && len(doomed) == 0 && !p.LeaveOutdated {
		return g // A create does no harm to an instance, and there is nothing to find out.
	}
	wasLeftOut := map[string]bool{}
	for _, part := range g.parts() {
		for _, op := range p.sentTo[part[0]] {
			if op.Step.Action == actionCreate && p.phases[op.Step.Phase].Group == g.index {
				maps.Copy(wasLeftOut, collect.SetOf(op.Step.Accounts))
			}
		}
	}
	for _, in := range p.membershipUnknown(g.Selection, g.members) {
		worthOffer := !in.Skipped() && !p.heldBack(in) && (doomed[in] || IsRoot(in.OU) && !edit.Empty())
		dealtWith := p.reachedFor(false, []int{g.index}, in.Place) ||
			every(g.OUs, func(ou string) bool { return p.wasDeclined(g.index, in.Place, []string{ou}) })
		switch {
		case dealtWith:
			// An account that the create for the whole OUs has left out is still owed its other regions.
			g.shielded[in.Account] = g.shielded[in.Account] || wasLeftOut[in.Account]
		case !worthOffer:
			g.shielded[in.Account] = g.shielded[in.Account] || !edit.Empty() || p.heldBack(in)
			if !edit.Empty() && !p.heldBack(in) {
				g.leftOut = append(g.leftOut, in)
			}
		case edit.Empty():
			g.offered = append(g.offered, in)
		case !p.hasOverrides(in), !doomed[in] && len(p.updates(in, edit)) == 0:
			g.shielded[in.Account] = true
		default:
			g.offered = append(g.offered, in)
			g.shielded[in.Account] = g.shielded[in.Account] || len(edit.Kept(in.Overrides)) > 0
		}
	}
	return g
}

// createWholeOUs has AWS create in those accounts of the OUs that are neither known nor shielded.
func (p *deployer) createWholeOUs(g openGroup, part []string) []Step {
	st := p.openStep(g.group, part)
	if st.OUs == nil {
		return nil
	}
	excluded := collect.SetOf(g.Accounts)
	for account, shielded := range g.shielded {
		if shielded {
			excluded[account] = true
		}
	}
	offered := collect.Where(g.offered, func(in *Instance) bool {
		return !excluded[in.Account] && slices.Contains(st.Regions, in.Region)
	})
	// One known account that the create would not change stays in it, to show whether AWS names such instances.
	needsControl := p.Prune && len(offered) > 0
	for _, m := range g.members {
		switch places := placesOf(m.account, st.Regions); {
		case excluded[m.account]:
		case slices.Contains(st.OUs, m.ou) && p.allLack(g.group, places):
			for _, at := range places {
				p.inOpenStep[at] = true
				st.Items = append(st.Items, Item{Place: at, Changes: p.additions(at, g.Overrides)})
			}
		case needsControl && slices.Contains(st.OUs, m.ou) && p.unaffected(g.group, places):
			needsControl = false
			for _, at := range places {
				st.Items = append(st.Items, p.offer(Edit{}, at))
			}
		default:
			excluded[m.account] = true
		}
	}
	for _, in := range offered {
		st.Items = append(st.Items, p.offer(g.Overrides, in.Place))
	}
	for _, target := range pairs(st.OUs, st.Regions) {
		item := Item{Place: target, Kind: Target}
		if !p.isTargetForListing(target) {
			item.Changes = p.additions(target, g.Overrides)
		}
		st.Items = append(st.Items, item)
	}
	if st.Accounts = collect.SortedKeys(excluded); len(st.Accounts) > 0 {
		st.Filter = Difference
	}
	return []Step{st}
}

// openStep returns a create for those of the OUs and regions that the call has yet to create in as a whole.
func (p *deployer) openStep(g *group, part []string) Step {
	st := Step{Action: actionCreate, Filter: None, Overrides: g.Overrides.overrides(nil), Items: []Item{}}
	for _, ou := range part {
		phase := p.openPhase(g, ou)
		regions := p.regionsLeft(ou, g.Regions, func(op *Operation) bool { return p.stillCovers(op, g, ou) })
		if len(regions) == 0 || p.ended[phase] {
			continue
		}
		if st.OUs == nil {
			st.Phase, st.Regions = phase, regions
		}
		st.OUs, st.Regions = append(st.OUs, ou), collect.Unique(slices.Concat(st.Regions, regions))
	}
	return st
}

// isTargetForListing is isTarget where only a listed change depends on it.
// With no auto-deployment, that is not worth a request.
func (p *planner) isTargetForListing(target Place) bool {
	if p.AutoDeploys() {
		return p.isTarget(target)
	}
	return p.seemsTarget(target)
}

// stillCovers reports whether a create for the whole OU need not be sent again. That of an earlier run with no token
// stands only while every account that it reached, or left out for having an instance, still has one.
func (p *deployer) stillCovers(op *Operation, g *group, ou string) bool {
	if op.Step.Action != actionCreate || p.phases[op.Step.Phase].Group != g.index {
		return false
	}
	if op.Origin != SameRequest || op.Running {
		return true
	}
	for place := range op.Results {
		if p.At(place) == nil {
			return false
		}
	}
	gone := func(account string) bool { return !g.excludes(account) && p.byAccount[account] == nil }
	return !slices.ContainsFunc(op.Step.Accounts, gone) && (p.targetOUs[ou] || p.Set.OrganizationalUnitIds == nil)
}

// allLack reports whether the group alone wants the places, and each needs a create.
func (p *deployer) allLack(g *group, places []Place) bool {
	return every(places, func(at Place) bool {
		in := p.At(at)
		if in != nil && (!in.createFailed() || !p.hasOverrides(in)) {
			return false
		}
		return lacks(g.Overrides, in) && len(p.claims[at]) <= 1 && !p.reachedFor(false, []int{g.index}, at)
	})
}

// unaffected reports whether the places have CURRENT instances that the group's create would leave just as they are.
func (p *deployer) unaffected(g *group, places []Place) bool {
	return every(places, func(at Place) bool {
		switch in := p.At(at); {
		case in == nil || !in.Current():
			return false
		case g.Overrides.Empty():
			return true
		default:
			return len(p.claims[at]) <= 1 && p.hasOverrides(in) &&
				len(p.updates(in, g.Overrides)) == 0 && len(g.Overrides.Kept(in.Overrides)) == 0
		}
	})
}

// offer returns the item for a place that a create reaches only if AWS finds the account in its OUs.
func (p *planner) offer(edit Edit, at Place) Item {
	in := p.At(at)
	if in == nil {
		return Item{Place: at, Kind: Offer, Changes: p.additions(at, edit)}
	}
	return Item{Place: at, Kind: Offer, Changes: p.updates(in, edit), current: in.Current()}
}

// offerShielded offers the accounts that the create for the whole OUs leaves out, in each region where they have no
// instance or one that is worth an offer. Each list of overrides takes a step.
func (p *deployer) offerShielded(g openGroup) []Step {
	offered := collect.SetOf(g.offered)
	accounts := collect.Where(collect.SortedKeys(g.shielded), func(account string) bool { return g.shielded[account] })
	var tasks []task
	for _, region := range g.Regions {
		for _, account := range accounts {
			at := Place{account, region}
			in := p.At(at)
			if in != nil && !offered[in] || p.reachedFor(false, []int{g.index}, at) {
				continue
			}
			for part, ous := range g.parts() {
				t := task{Item: p.offer(g.Overrides, at), groups: []int{g.index}, overrides: g.Overrides.overrides(nil)}
				t.routes, t.phase = []route{{action: actionCreate, ous: ous}}, p.offerPhase(g.group, part, region)
				if in != nil {
					t.overrides = g.Overrides.overrides(in.Overrides)
				}
				if !p.wasDeclined(g.index, at, ous) {
					tasks = append(tasks, t)
				}
			}
		}
	}
	var steps []Step
	for _, inRegion := range collect.GroupBy(tasks, func(t task) string { return t.Region }) {
		steps = append(steps, p.schedule(inRegion, nil)...)
	}
	return steps
}

// doubtAbout says what a dry run cannot list of the steps.
func (p *deployer) doubtAbout(steps []Step) {
	var deployed, changing []string
	for _, st := range steps {
		for _, item := range st.Items {
			if in := p.At(item.Place); item.Kind == Target && len(item.Changes) == 0 {
				deployed = append(deployed, item.Account)
			} else if item.Kind == Offer && in != nil && len(item.Changes) > 0 && st.Overrides != nil {
				changing = append(changing, in.OU)
			}
		}
	}
	const cure = "which a dry run cannot list without Options.Organization"
	if len(deployed) > 0 {
		p.doubt("%s: deployed already; any of its accounts that lacks an instance gets one, %s",
			collect.Some(collect.Distinct(deployed, strings.Clone)), cure)
	}
	if len(changing) > 0 {
		p.doubt("instances deployed through %s get a group's overrides if their accounts are in its OUs, %s",
			collect.Some(collect.Distinct(changing, strings.Clone)), cure)
	}
}
