package ssoadmin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/orgname"
)

// This file decides what a sync grants and revokes. It does no I/O. For an assignment that exists:
//
//	Its account is skipped.                                       It stays.
//	A grant wants it.                                             It stays.
//	Revoke names it, or its set is retired.                       It is revoked.
//	Its set is not pruned.                                        It stays.
//	Its account is closed or the management account,
//	and no grant names that account.                              It stays, with a warning.
//	Otherwise:                                                    It is revoked.

// maxAccess bounds the assignments that an input may stand for. AWS would take two days to make as many.
const maxAccess = 1_000_000

// principal is a group or a user.
type principal struct {
	kind types.PrincipalType
	id   string // in lower case
}

func (p principal) String() string { return string(p.kind) + " " + p.id }

func (p principal) noun() string { return strings.ToLower(string(p.kind)) }

// asOtherKind returns the user that has a group's ID, or the group that has a user's.
func (p principal) asOtherKind() principal {
	if p.kind == types.PrincipalTypeUser {
		return principal{types.PrincipalTypeGroup, p.id}
	}
	return principal{types.PrincipalTypeUser, p.id}
}

// accessKey is an assignment whose set is known by its name, since a set that is yet to be created has no ARN.
type accessKey struct {
	set, account string
	principal    principal
}

func (k accessKey) compare(other accessKey) int {
	return cmp.Or(
		cmp.Compare(k.set, other.set),
		cmp.Compare(k.account, other.account),
		cmp.Compare(k.principal.kind, other.principal.kind),
		cmp.Compare(k.principal.id, other.principal.id),
	)
}

func principalsOf(keys []accessKey) []principal {
	return convert(keys, func(key accessKey) principal { return key.principal })
}

func accountsOf(keys []accessKey) []string {
	return convert(keys, func(key accessKey) string { return key.account })
}

// resolvedGrant is a [Grant] with IDs in place of the names of principals, accounts and OUs.
type resolvedGrant struct {
	field           string // its place in the input
	set             string // the name
	principals      []principal
	targets, except []string // the IDs of accounts, OUs and the root
}

// desiredAccess is the input of a sync, with every name resolved.
type desiredAccess struct {
	grants, revokes []resolvedGrant
	skip            []string        // the IDs of accounts, OUs and the root
	pruned, retired map[string]bool // by the set's name
}

// accessState is what a sync has read.
type accessState struct {
	// org holds every target, and the account of every revocation that is in the organization.
	// It is empty if there is no Organization.
	org awsteady.OrgTree
	// assignments are all those of the sets that are pruned or retired.
	assignments []accessKey
}

// accessPlan is what a sync is to bring about. Each list is sorted.
type accessPlan struct {
	// grants are all the assignments that are wanted, whether or not they exist.
	grants []accessKey
	// revocations are the assignments that must go. Those that Revoke names may be gone already.
	revocations []accessKey
	// byPrune holds the revocations that nothing but PruneAssignments asks for.
	byPrune map[accessKey]bool
	// spared are the assignments that a prune leaves alone because of their account.
	spared []accessKey
	// unreached are the other assignments that Revoke would name if an OU stood for all its accounts. They may not exist.
	unreached []accessKey
}

func planAccess(state *accessState, want *desiredAccess) (*accessPlan, error) {
	accounts := newAccountSelector(&state.org, want.skip)
	wanted, err := accounts.expand(want.grants, accounts.mustBeNamed)
	if err != nil {
		return nil, err
	}
	unwanted, err := accounts.expand(want.revokes, accounts.mustBeNamed)
	if err != nil {
		return nil, err
	}
	for _, key := range sortedKeys(unwanted) {
		if field, both := wanted[key]; both {
			return nil, ident.Refuse(unwanted[key], "%s wants %s for %s in account %s, so it cannot be revoked",
				field, key.set, key.principal, key.account)
		}
	}

	plan := &accessPlan{grants: sortedKeys(wanted), byPrune: map[accessKey]bool{}}
	named := namedAccounts(want.grants)
	for _, key := range slices.SortedFunc(slices.Values(state.assignments), accessKey.compare) {
		switch {
		case accounts.skipped[key.account] && want.retired[key.set]:
			return nil, &awsteady.InvalidInputError{
				Field:  "RetirePermissionSets",
				Reason: key.set + " is assigned in account " + key.account + ", which SkipAccounts leaves alone",
				Err:    awsteady.ErrInUse,
			}
		case accounts.skipped[key.account] || wanted[key] != "" || unwanted[key] != "":
		case want.retired[key.set]:
			unwanted[key] = "RetirePermissionSets"
		case !want.pruned[key.set]:
		case accounts.mustBeNamed(key.account) && !named[key.account]:
			plan.spared = append(plan.spared, key)
		default:
			unwanted[key] = "PruneAssignments"
			plan.byPrune[key] = true
		}
	}
	plan.revocations = sortedKeys(unwanted)

	unreached, err := accounts.expand(want.revokes, noAccount)
	spared := setOf(plan.spared)
	maps.DeleteFunc(unreached, func(key accessKey, _ string) bool {
		return wanted[key] != "" || unwanted[key] != "" || spared[key]
	})
	plan.unreached = sortedKeys(unreached)
	return plan, err
}

// namedAccounts returns the accounts that some grant has among its targets by themselves, and does not except.
func namedAccounts(grants []resolvedGrant) map[string]bool {
	named := map[string]bool{}
	for _, g := range grants {
		except := setOf(g.except)
		for _, target := range g.targets {
			named[target] = named[target] || !except[target]
		}
	}
	return named
}

// accountSelector turns targets into accounts.
type accountSelector struct {
	org     *awsteady.OrgTree
	index   *orgname.Index
	skipped map[string]bool
}

func newAccountSelector(org *awsteady.OrgTree, skip []string) *accountSelector {
	s := &accountSelector{org: org, index: orgname.NewIndex(org)}
	s.skipped = s.accounts(skip, noAccount)
	return s
}

func noAccount(string) bool { return false }

// mustBeNamed reports whether an account is one that no OU stands for. A delegated administrator can change nothing
// in the management account, and whoever loses access there may have no way back. AWS cannot reach a closed account.
func (s *accountSelector) mustBeNamed(account string) bool {
	return account == s.org.ManagementAccount || s.org.Accounts[account].Closed()
}

// accounts returns the accounts that are among the targets, and those beneath them that are not to be left out.
func (s *accountSelector) accounts(targets []string, leaveOut func(account string) bool) map[string]bool {
	accounts := map[string]bool{}
	for target := range setOf(targets) {
		if orgname.KindOf(target) == orgname.AccountID {
			accounts[target] = true
		}
		for _, account := range s.index.AccountsIn(target) {
			if !leaveOut(account) {
				accounts[account] = true
			}
		}
	}
	return accounts
}

// expand returns the assignments that the grants stand for, each with the place in the input of one that does.
func (s *accountSelector) expand(grants []resolvedGrant, leaveOut func(account string) bool) (map[accessKey]string, error) {
	keys, total := map[accessKey]string{}, 0
	for _, g := range grants {
		accounts, except := s.accounts(g.targets, leaveOut), s.accounts(g.except, leaveOut)
		maps.DeleteFunc(accounts, func(account string, _ bool) bool { return except[account] || s.skipped[account] })
		if total += len(accounts) * len(g.principals); total > maxAccess {
			return nil, ident.Refuse(g.field, "brings the call to more than %d assignments; split it", maxAccess)
		}
		for account := range accounts {
			for _, p := range g.principals {
				keys[accessKey{g.set, account, p}] = g.field
			}
		}
	}
	return keys, nil
}

// replacements holds a value for each of some grants. For a revocation it finds that of a grant which may be meant to
// take its place: one in the same account, of the same set or to the same principal. Without that grant, the revocation
// could lock somebody out.
type replacements[V comparable] map[accessKey]V

func (r replacements[V]) add(key accessKey, value V) {
	for _, partial := range []accessKey{key.withoutPrincipal(), key.withoutSet()} {
		r[partial] = cmp.Or(r[partial], value)
	}
}

// find returns the zero value if no grant shares key's account, and its set or its principal.
func (r replacements[V]) find(key accessKey) V {
	return cmp.Or(r[key.withoutPrincipal()], r[key.withoutSet()])
}

func (k accessKey) withoutPrincipal() accessKey { return accessKey{account: k.account, set: k.set} }

func (k accessKey) withoutSet() accessKey {
	return accessKey{account: k.account, principal: k.principal}
}

func sortedKeys[V any](keys map[accessKey]V) []accessKey {
	return slices.SortedFunc(maps.Keys(keys), accessKey.compare)
}
