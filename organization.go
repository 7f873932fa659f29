package awsteady

import (
	"context"
	"maps"
	"slices"
)

// Organization says which accounts an organizational unit (OU) holds. The Client of
// [github.com/awsteady/awsteady/organization] is one, and so can be an inventory of your own.
type Organization interface {
	// ReadOrganization returns a tree that holds each target, all that is beneath it, and the OUs above it.
	// The tree may hold more, so the whole organization is always a right answer.
	//
	// A target is the ID of a root, an OU or an account; the path of an OU, such as "/Workloads/Prod";
	// or the name of an account. The tree holds all that a path or a name could mean, and lacks a target
	// that does not exist.
	//
	// Stacks are deleted and access is revoked on this answer. It must not be older than the call,
	// and a read that failed must be an error and never a smaller tree. The caller does not change the tree.
	ReadOrganization(ctx context.Context, targets []string) (*OrgTree, error)
}

// OrgTree is an AWS organization, or a part of one.
type OrgTree struct {
	// ManagementAccount is the ID of the management account, which need not be in Accounts.
	ManagementAccount string
	// OUs holds the root and the organizational units, by ID.
	OUs map[string]OrgUnit
	// Accounts holds the accounts, by ID.
	Accounts map[string]OrgAccount
}

// OrgUnit is an organizational unit, or the root.
type OrgUnit struct {
	// Name may be empty for an OU that is in the tree only because it is above a target that was given by ID.
	Name string
	// Parent is the ID of the OU or root above it. It is empty for the root.
	Parent string
}

// OrgAccount is an account of an organization.
type OrgAccount struct {
	// Name need not be unique in the organization.
	Name string
	// Parent is the ID of the OU or root that the account is directly in.
	Parent string
	// State is AWS's word, such as ACTIVE or CLOSED. Empty counts as active.
	State string
}

// Closed reports whether the account is closed, suspended, or about to be closed.
func (a OrgAccount) Closed() bool {
	return a.State == "CLOSED" || a.State == "SUSPENDED" || a.State == "PENDING_CLOSURE"
}

// Ancestors returns the IDs of the OUs above an account or an OU, from its parent to the root.
// It returns none for the root, and for an ID that is not in the tree.
func (t *OrgTree) Ancestors(id string) []string {
	parent := t.OUs[id].Parent
	if account, ok := t.Accounts[id]; ok {
		parent = account.Parent
	}
	var ancestors []string
	// A faulty inventory may have a cycle.
	for parent != "" && !slices.Contains(ancestors, parent) {
		ancestors = append(ancestors, parent)
		parent = t.OUs[parent].Parent
	}
	return ancestors
}

// Merge adds a later read to t. Where the two disagree, as over an account that has moved, the later one wins.
func (t *OrgTree) Merge(later *OrgTree) {
	if later == nil {
		return
	}
	if later.ManagementAccount != "" {
		t.ManagementAccount = later.ManagementAccount
	}
	if t.OUs == nil {
		t.OUs = map[string]OrgUnit{}
	}
	for id, ou := range later.OUs {
		if ou.Name == "" {
			ou.Name = t.OUs[id].Name
		}
		t.OUs[id] = ou
	}
	if t.Accounts == nil {
		t.Accounts = map[string]OrgAccount{}
	}
	maps.Copy(t.Accounts, later.Accounts)
}
