package plan

import (
	"slices"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// updateWholeOUs sends an update for the OUs as they were given, so that AWS finds the instances of OUs nested in them.
// Where that would be refused, or would reset an override, it leaves the tasks to go account by account.
func (p *planner) updateWholeOUs(u Update, members []member, unknown []*Instance, tasks []task) (steps []Step, rest []task) {
	byPart := make([][]task, len(u.parts()))
	for _, t := range tasks {
		byPart[t.phase] = append(byPart[t.phase], t)
	}
	leftOut := false
	for part, ous := range u.parts() {
		regions := p.regionsLeft(ous[0], u.Regions, func(*Operation) bool { return true })
		if p.ended[part] {
			regions = nil
		}
		todo, later := collect.Split(byPart[part], func(t task) bool { return slices.Contains(regions, t.Region) })
		rest = append(rest, later...)
		if len(regions) == 0 {
			leftOut = leftOut || len(p.sentTo[ous[0]]) == 0
			continue
		}

		// AWS refuses an account that has an instance in only some of the regions.
		places := 0
		for _, m := range members {
			hasOne := slices.ContainsFunc(regions, func(region string) bool { return p.At(Place{m.account, region}) != nil })
			if hasOne && u.partOf(m.ou) == part {
				places += len(regions)
			}
		}
		targetsOnly := p.Set.OrganizationalUnitIds == nil || every(ous, func(ou string) bool { return p.targetOUs[ou] })
		lists := collect.Distinct(todo, func(t task) string { return listKey(t.overrides) })
		keepsOverrides := !u.Overrides.Merges() || len(unknown) == 0 && len(lists) == 1
		if len(todo) < places || !targetsOnly || !keepsOverrides || p.refusal(ous[0]) != nil {
			rest, leftOut = append(rest, todo...), true
			continue
		}

		st := Step{Action: actionUpdate, Phase: part, OUs: ous, Accounts: u.Accounts, Filter: u.Filter, Regions: regions}
		if u.Filter == Union && part > 0 {
			st.Accounts, st.Filter = nil, None
		}
		st.Overrides, st.Items = u.Overrides.overrides(nil), []Item{}
		for _, t := range todo {
			st.Overrides, st.Items = t.overrides, append(st.Items, t.Item)
		}
		steps = append(steps, st)
	}
	if leftOut {
		p.warnLeftOut(collect.Distinct(unknown, ouOf), u.OUs)
	}
	return steps, rest
}
