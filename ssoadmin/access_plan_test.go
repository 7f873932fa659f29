package ssoadmin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
)

// The tables write an account as one letter, an OU as its name, and an assignment as "set account principal".
//
//	root      m (the management account), s
//	  work    d, c (closed)
//	    prod  p
//
// The account x is outside the organization.
var (
	letterToID = strings.NewReplacer("m", "000000000001", "s", "000000000002", "d", "000000000003",
		"c", "000000000004", "p", "000000000005", "x", "000000000006")
	plannedOrg = awsteady.OrgTree{
		ManagementAccount: targetID("m"),
		OUs:               map[string]awsteady.OrgUnit{"root": {}, "work": {Parent: "root"}, "prod": {Parent: "work"}},
		Accounts: map[string]awsteady.OrgAccount{
			targetID("m"): {Parent: "root"},
			targetID("s"): {Parent: "root"},
			targetID("d"): {Parent: "work"},
			targetID("c"): {Parent: "work", State: "CLOSED"},
			targetID("p"): {Parent: "prod"},
		},
	}
)

func targetID(target string) string {
	if len(target) > 1 {
		return target
	}
	return letterToID.Replace(target)
}

func targetIDs(targets string) []string { return convert(strings.Fields(targets), targetID) }

func accessKeys(assignments string) []accessKey {
	return convert(strings.FieldsFunc(assignments, func(r rune) bool { return r == ',' }), func(text string) accessKey {
		words := strings.Fields(text)
		return accessKey{words[0], targetID(words[1]), principal{"GROUP", words[2]}}
	})
}

// grantsTo returns one grant of the set A to the group g.
func grantsTo(targets, except string) []resolvedGrant {
	return []resolvedGrant{{
		field: "the grant", set: "A", principals: []principal{{"GROUP", "g"}}, targets: targetIDs(targets), except: targetIDs(except),
	}}
}

func TestPlanAccess(t *testing.T) {
	onlyA := map[string]bool{"A": true}
	for name, c := range map[string]struct {
		has   string
		noOrg bool
		want  desiredAccess

		grants, pruned, revoked, spared, unreached, refusal string
	}{
		"an OU reaches any depth, but no closed account": {
			want: desiredAccess{grants: grantsTo("work", "")}, grants: "A d g, A p g",
		},
		"the root leaves out the management account": {
			want: desiredAccess{grants: grantsTo("root prod p", "")}, grants: "A s g, A d g, A p g",
		},
		"an account that is named is granted": {
			want: desiredAccess{grants: grantsTo("m c x", "")}, grants: "A m g, A c g, A x g",
		},
		"Except takes out accounts and OUs": {
			want: desiredAccess{grants: grantsTo("root p", "prod s")}, grants: "A d g",
		},
		"one grant's Except does not bind another": {
			want: desiredAccess{grants: append(grantsTo("work", "p"), grantsTo("prod", "")...)}, grants: "A d g, A p g",
		},
		"nothing goes without a prune": {
			has: "A d old", want: desiredAccess{grants: grantsTo("d", "")}, grants: "A d g",
		},
		"a prune keeps to its sets": {
			has:    "A d g, A d old, A p g, A x g, B d old",
			want:   desiredAccess{grants: grantsTo("d", ""), pruned: onlyA},
			grants: "A d g", pruned: "A d old, A p g, A x g",
		},
		"a prune spares the management account and closed ones": {
			has:    "A m g, A c g, A s g",
			want:   desiredAccess{grants: grantsTo("root", "s"), pruned: onlyA},
			grants: "A d g, A p g", pruned: "A s g", spared: "A m g, A c g",
		},
		"a grant that names such an account opens it to the prune": {
			has:    "A m old, B m old, A c old",
			want:   desiredAccess{grants: grantsTo("m", ""), pruned: map[string]bool{"A": true, "B": true}},
			grants: "A m g", pruned: "A m old, B m old", spared: "A c old",
		},
		"Except does not": {
			has:    "A m g, A c g",
			want:   desiredAccess{grants: grantsTo("m d", "m c"), pruned: onlyA},
			grants: "A d g", spared: "A m g, A c g",
		},
		"with no Organization, no account is special": {
			has: "A m g", noOrg: true, want: desiredAccess{pruned: onlyA}, pruned: "A m g",
		},
		"a skipped account is neither granted, revoked nor pruned": {
			has:    "A p old, A c old, A s old",
			want:   desiredAccess{grants: grantsTo("root", "p"), revokes: grantsTo("p", ""), skip: targetIDs("work"), pruned: onlyA},
			grants: "A s g", pruned: "A s old",
		},
		"Revoke needs no prune, and reaches the management account only by name": {
			want:    desiredAccess{revokes: append(grantsTo("root", "work"), grantsTo("c", "")...)},
			revoked: "A s g, A c g", unreached: "A m g",
		},
		"what Revoke does not reach is not noted if it is wanted or spared": {
			has:    "A c g",
			want:   desiredAccess{grants: grantsTo("m", ""), revokes: grantsTo("root", "s d p"), pruned: onlyA},
			grants: "A m g", spared: "A c g",
		},
		"what Revoke names is not the prune's": {
			has: "A d g, A m g", want: desiredAccess{revokes: grantsTo("d m", ""), pruned: onlyA}, revoked: "A m g, A d g",
		},
		"a retired set loses everything": {
			has: "A m g, A c g, A d g, B d g", want: desiredAccess{retired: onlyA}, revoked: "A m g, A d g, A c g",
		},
		"Revoke may not name what a grant wants": {
			want: desiredAccess{grants: grantsTo("work", ""), revokes: grantsTo("p", "")}, refusal: "cannot be revoked",
		},
		"a set cannot be retired from a skipped account": {
			has: "A d g", want: desiredAccess{retired: onlyA, skip: targetIDs("d")}, refusal: "SkipAccounts leaves alone",
		},
		"an input may not stand for any number of assignments": {
			want:    desiredAccess{grants: []resolvedGrant{{principals: make([]principal, maxAccess), targets: targetIDs("work")}}},
			refusal: "split it",
		},
	} {
		t.Run(name, func(t *testing.T) {
			state := &accessState{org: plannedOrg, assignments: accessKeys(c.has)}
			if c.noOrg {
				state.org = awsteady.OrgTree{}
			}

			plan, err := planAccess(state, &c.want)

			if c.refusal != "" {
				assert.ErrorAs(t, err, new(*awsteady.InvalidInputError))
				assert.ErrorContains(t, err, c.refusal)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, accessKeys(c.grants), plan.grants)
			assert.Equal(t, accessKeys(c.pruned), sortedKeys(plan.byPrune))
			assert.Equal(t, sortedKeys(setOf(accessKeys(c.pruned+","+c.revoked))), plan.revocations)
			assert.Equal(t, accessKeys(c.spared), plan.spared)
			assert.Equal(t, accessKeys(c.unreached), plan.unreached)
		})
	}
}

func TestAReplacementSharesTheAccountAndTheSetOrThePrincipal(t *testing.T) {
	failed := replacements[bool]{}
	failed.add(accessKeys("A d g")[0], true)
	for revocation, waits := range map[string]bool{
		"A d old": true, "B d g": true, "B d old": false, "A p old": false, "B p g": false,
	} {
		assert.Equal(t, waits, failed.find(accessKeys(revocation)[0]), revocation)
	}
}
