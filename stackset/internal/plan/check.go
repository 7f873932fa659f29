package plan

import (
	"slices"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// checkTargets refuses targets that the set cannot have. It reads the organization first, if there is one.
// spare says which IDs may be missing from the organization.
func (p *planner) checkTargets(sel Selection, spare func(id string) bool) error {
	field := sel.Field + "Targets"
	if len(sel.OUs) > 0 && !p.ServiceManaged() {
		return ident.Refuse(field, "%s: stack set %s is self-managed, and takes only accounts", collect.Some(sel.OUs), p.Name)
	}
	if !p.exact() || !p.ask(slices.Concat(sel.OUs, sel.Accounts)...) {
		return nil
	}
	tree := p.Organization
	noOU := collect.Where(sel.OUs, func(id string) bool {
		_, exists := tree.OUs[id]
		return !exists && !spare(id)
	})
	noAccount := collect.Where(sel.Accounts, func(id string) bool {
		_, exists := tree.Accounts[id]
		return !exists && !spare(id) && id != tree.ManagementAccount
	})
	switch {
	case len(noOU) > 0:
		return ident.Refuse(field, "%s: the organization has no such OU or root", collect.Some(noOU))
	case len(noAccount) > 0:
		return ident.Refuse(field, "%s: not an account of the organization", collect.Some(noAccount))
	case has(sel.Named(), tree.ManagementAccount):
		return ident.Refuse(field, "%s is the management account, to which a service-managed set never deploys",
			tree.ManagementAccount)
	}
	return nil
}

func spareNone(string) bool { return false }

// outsideWarning names the accounts that INTERSECTION leaves out, since the caller may have meant to reach them.
func (p *planner) outsideWarning(sel Selection) []string {
	outside := collect.Where(sel.Accounts, func(account string) bool {
		return p.exact() && sel.Filter == Intersection && !p.within(account, sel.OUs...)
	})
	if len(outside) == 0 {
		return nil
	}
	return []string{collect.Some(outside) + ": passed over, for not being in " + collect.Some(sel.OUs)}
}

// checkOperable refuses a call that AWS would pass over altogether.
func checkOperable(sel Selection, instances []*Instance) error {
	if len(instances) == 0 || !every(instances, (*Instance).Inoperable) {
		return nil
	}
	return ident.Refuse(sel.Field+"Targets",
		"%s: INOPERABLE, so AWS skips it; delete it with RetainStacks, and create it again", names(instances))
}
