package plan

import (
	"maps"
	"math"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// member is an account that a selection takes in.
type member struct {
	account string
	// ou is the narrowest of the selection's OUs that holds it. It is empty if the account is only named.
	ou string
	// depth says how narrowly it is selected: 0 by the root, more by a deeper OU, and most by name.
	depth int
	// named means that the caller expects the account to be reached.
	named bool
	// conditional means that it is selected only if it is in the selection's OUs, which nobody but AWS knows.
	conditional bool
}

const byName = math.MaxInt

// exact reports whether the accounts of each OU are known.
func (p *planner) exact() bool { return p.Organization != nil }

func (p *planner) indexOrganization() {
	if !p.exact() {
		return
	}
	p.children = map[string][]string{}
	for id, ou := range p.Organization.OUs {
		p.children[ou.Parent] = append(p.children[ou.Parent], id)
	}
	for id, account := range p.Organization.Accounts {
		p.children[account.Parent] = append(p.children[account.Parent], id)
	}
}

// ask reports whether the organization has been asked about all the IDs, and asks about the others.
func (p *planner) ask(ids ...string) bool {
	unasked := collect.Where(ids, func(id string) bool { return p.exact() && !p.Asked[id] })
	p.plan.Needs.Organization = append(p.plan.Needs.Organization, unasked...)
	return len(unasked) == 0
}

// placed reports whether the organization has shown where the account is. Its absence from the lists of some OUs
// proves nothing, since it may have joined or moved while they were read, so it is then asked for by its ID.
func (p *planner) placed(account string) bool {
	_, seen := p.Organization.Accounts[account]
	if !seen {
		p.ask(account)
	}
	return seen
}

// lineage returns an account or OU, and then the OUs that are known to be above it.
func (p *planner) lineage(id string) []string {
	if !p.exact() {
		return []string{id}
	}
	return append([]string{id}, p.Organization.Ancestors(id)...)
}

// within reports whether an account or OU is one of the OUs, or is known to be beneath one.
func (p *planner) within(id string, ous ...string) bool {
	return slices.ContainsFunc(p.lineage(id), func(ou string) bool { return slices.Contains(ous, ou) })
}

// accountsIn returns the accounts in the OU, at any depth, to which a set can deploy.
func (p *planner) accountsIn(ou string) []string {
	var accounts []string
	seen := map[string]bool{ou: true} // A faulty inventory may have a cycle.
	for queue := []string{ou}; len(queue) > 0; queue = queue[1:] {
		for _, id := range p.children[queue[0]] {
			if _, isAccount := p.Organization.Accounts[id]; !isAccount && !seen[id] {
				seen[id] = true
				queue = append(queue, id)
			} else if isAccount && id != p.Organization.ManagementAccount {
				accounts = append(accounts, id)
			}
		}
	}
	return accounts
}

// managementAccount returns its ID if that is known. A service-managed set lives there, whoever administers it.
func (p *planner) managementAccount() string {
	if p.exact() {
		return p.Organization.ManagementAccount
	}
	parsed, _ := arn.Parse(aws.ToString(p.Set.StackSetARN))
	return parsed.AccountID
}

// members returns the accounts that the selection is known to take in, in order.
func (p *planner) members(sel Selection) []member {
	found := map[string]member{}
	if p.exact() {
		p.findInOrganization(sel, found)
	} else {
		p.findByRecords(sel, found)
	}
	members := make([]member, 0, len(found))
	for _, account := range collect.SortedKeys(found) {
		if !sel.excludes(account) {
			members = append(members, found[account])
		}
	}
	return members
}

func (p *planner) findInOrganization(sel Selection, found map[string]member) {
	if sel.Open() {
		for _, ou := range sel.OUs {
			depth := len(p.Organization.Ancestors(ou))
			for _, account := range p.accountsIn(ou) {
				if other, ok := found[account]; !ok || other.depth < depth {
					found[account] = member{account: account, ou: ou, depth: depth}
				}
			}
		}
	}
	for _, account := range sel.Named() {
		m := member{account: account, depth: byName, named: true}
		above := p.Organization.Ancestors(account)
		if i := slices.IndexFunc(above, sel.hasOU); i >= 0 {
			m.ou = above[i]
		}
		if m.ou != "" || sel.Filter != Intersection {
			found[account] = m
		}
	}
}

// instancesOf returns the members' instances in the selection's regions.
func (p *planner) instancesOf(sel Selection, m member) []*Instance {
	return collect.Where(p.byAccount[m.account], func(in *Instance) bool { return sel.InRegion(in.Region) })
}

// confirmMembers asks about each account that was deployed through one of the selections' OUs, and that the lists of
// those OUs lack. It has either moved out or been missed.
func (p *planner) confirmMembers(selections ...Selection) {
	if !p.exact() {
		return
	}
	selected := map[string]bool{}
	for _, sel := range collect.Where(selections, Selection.Open) {
		maps.Copy(selected, collect.SetOf(sel.OUs))
	}
	for ou, instances := range p.byOU {
		if slices.ContainsFunc(p.lineage(ou), func(above string) bool { return selected[above] }) {
			for _, in := range instances {
				p.placed(in.Account)
			}
		}
	}
}

// Selected is what a selection holds of the instances that were read.
type Selected struct {
	// Inside are known to be selected.
	Inside []*Instance
	// Unknown came through other OUs, which may lie above or beneath the selection's. With an organization there are none.
	Unknown []*Instance
	// Needs is what has to be read first. Unless it is empty, the rest means nothing.
	Needs Needs
}

// Select lays a selection over the instances, after it has refused the targets that the set cannot have.
func Select(s *State, sel Selection) (Selected, error) {
	withoutHistory := *s
	withoutHistory.History = nil
	p := newPlanner(&withoutHistory, nil)
	if err := p.checkTargets(sel, spareNone); err != nil || p.plan.Needs.Any() {
		return Selected{Needs: p.plan.Needs}, err
	}
	p.confirmMembers(sel)
	members := p.members(sel)
	selected := Selected{Unknown: p.membershipUnknown(sel, members), Needs: p.plan.Needs}
	for _, m := range members {
		inside := p.instancesOf(sel, m)
		if m.conditional && m.ou == "" {
			selected.Unknown = append(selected.Unknown, inside...)
		} else {
			selected.Inside = append(selected.Inside, inside...)
		}
	}
	return selected, nil
}
