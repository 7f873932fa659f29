package plan

import (
	"fmt"
	"slices"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// mergeAlike returns the groups. With no organization, those that differ only in their OUs are made one, so that they
// share their creates. It takes the phases of the first, and the others' count as its own.
func (p *deployer) mergeAlike(s *State) []group {
	var groups []group
	first := map[string]int{}
	for i, g := range p.Groups {
		key := fmt.Sprint(g.Accounts, slices.Sorted(slices.Values(g.Regions)), listKey(g.Overrides.overrides(nil)),
			g.Overrides.Replace)
		n, alike := first[key]
		if s.Organization != nil || !g.Open() || !alike {
			if g.Open() {
				first[key] = len(groups)
			}
			groups = append(groups, group{Group: g, index: i})
			continue
		}
		leader := &groups[n]
		if leader.merged == nil {
			leader.merged, leader.OUs = []int{leader.index}, slices.Clone(leader.OUs)
		}
		leader.merged, leader.OUs = append(leader.merged, i), append(leader.OUs, g.OUs...)
	}
	leaderOf := map[int]int{}
	for i := range groups {
		g := &groups[i]
		for _, index := range g.merged {
			leaderOf[index] = g.index
		}
		if g.merged != nil {
			slices.Sort(g.OUs)
			g.OUs = slices.Compact(g.OUs)
		}
	}
	for i, phase := range p.layout.all {
		if leader, ok := leaderOf[phase.Group]; ok {
			p.layout.all[i].Group = leader
		}
	}
	return groups
}

// checkWithoutOrganization refuses the groups that only an organization could make sense of.
func (p *deployer) checkWithoutOrganization() error {
	if p.exact() || !p.ServiceManaged() {
		return nil
	}
	roots := collect.Where(p.Groups, func(g Group) bool { return g.root() != "" && g.Filter == None })
	for _, g := range p.Groups {
		withoutKnownOU := collect.Where(g.Accounts, func(account string) bool { return p.byAccount[account] == nil })
		if len(g.OUs) == 0 && len(withoutKnownOU) > 0 {
			return ident.Refuse(g.Field+"Targets",
				"%s: stack set %s is service-managed, and has no instance there to tell the OU; "+
					"add the OU, with AccountFilter INTERSECTION, or give Options.Organization",
				collect.Some(withoutKnownOU), p.Name)
		}
		// The root holds the other group's accounts, and each sync would undo the last one's value.
		for _, root := range roots {
			if i := slices.IndexFunc(g.Regions, root.InRegion); i >= 0 && len(g.OUs) > 0 {
				both := []claim{{group: &group{Group: root}}, {group: &group{Group: g}}}
				if _, err := agree(Place{g.OUs[0], g.Regions[i]}, both); err != nil {
					return fmt.Errorf("%w; with Options.Organization the narrower group wins", err)
				}
			}
		}
	}
	return nil
}

// openPhase returns the phase in which the OU is created as a whole, by the first group that names it.
func (p *deployer) openPhase(g *group, ou string) int {
	index := g.index
	if g.merged != nil {
		if g.firstToName == nil {
			g.firstToName = map[string]int{}
			for _, i := range slices.Backward(g.merged) {
				for _, named := range p.Groups[i].OUs {
					g.firstToName[named] = i
				}
			}
		}
		index = g.firstToName[ou]
	}
	return p.layout.parts[index][p.Groups[index].partOf(ou)].open
}

// offerPhase returns the phase of the creates that offer the group some accounts by name.
func (p *deployer) offerPhase(g *group, part int, region string) int {
	if g.merged == nil {
		if phase, ok := p.layout.parts[g.index][part].offers[region]; ok {
			return phase
		}
	}
	return p.sharedPhase()
}
