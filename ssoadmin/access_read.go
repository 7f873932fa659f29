package ssoadmin

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/orgname"
)

// read resolves the names, plans the sets and lists their assignments. The services have separate quotas,
// so they are read side by side, and a name that is refused cuts the other reads short.
func (s *accessSync) read(ctx context.Context, c call) error {
	s.reads = newAssignmentReads()
	if len(s.refused.texts) > 0 {
		return s.resolveNames(ctx, c)
	}
	return sideBySide(ctx,
		func(ctx context.Context) error { return s.resolveNames(ctx, c) },
		func(ctx context.Context) error { return s.readSets(ctx, c) },
	)
}

// sideBySide runs the tasks at once, and returns the first error, which cancels the others.
func sideBySide(ctx context.Context, tasks ...func(context.Context) error) error {
	return fanout.Each(ctx, len(tasks), len(tasks), func(ctx context.Context, i int) error { return tasks[i](ctx) })
}

// resolveNames reads the organization and the directory, and turns the input into what is desired.
func (s *accessSync) resolveNames(ctx context.Context, c call) error {
	var groups, users []string
	targets := slices.Clone(s.in.SkipAccounts)
	for _, g := range s.in.allGrants() {
		groups = append(groups, g.Groups...)
		users = append(users, g.Users...)
		targets = append(append(targets, g.Targets...), g.Except...)
	}
	s.principals = newPrincipalNames(c.options.Directory, s.identityStore)
	if err := sideBySide(ctx,
		func(ctx context.Context) error {
			if err := s.principals.read(ctx, types.PrincipalTypeGroup, groups); err != nil {
				return err
			}
			return s.principals.read(ctx, types.PrincipalTypeUser, users)
		},
		func(ctx context.Context) (err error) {
			s.state.org, err = c.readOrganization(ctx, slices.Concat(convert(targets, targetSpellings)...))
			return err
		},
	); err != nil {
		return err
	}

	var index *orgname.Index
	if c.options.Organization != nil {
		index = orgname.NewIndex(&s.state.org)
	}
	s.desired = &desiredAccess{pruned: map[string]bool{}, retired: map[string]bool{}}
	for field, g := range elements("Grants", s.in.Grants) {
		s.desired.grants = append(s.desired.grants, s.resolveGrant(index, field, g))
	}
	for field, g := range elements("Revoke", s.in.Revoke) {
		s.desired.revokes = append(s.desired.revokes, s.resolveGrant(index, field, g))
	}
	s.desired.skip = s.resolveTargets(index, "SkipAccounts", s.in.SkipAccounts)
	for name, set := range s.sets {
		s.desired.pruned[name], s.desired.retired[name] = s.prunes(set), set.retired
	}

	// A mistyped ID in Except would reach the very account that was to be left out. One in Targets matters only if
	// a grant is still to be made there, but a call that fails anyway had better name it now.
	for _, g := range slices.Concat(s.desired.grants, s.desired.revokes) {
		s.refuseOutsiders(c, g.field+".Except", g.except, func(string) bool { return true })
	}
	failing := len(s.refused.texts) > 0
	for _, g := range s.desired.grants {
		s.refuseOutsiders(c, g.field+".Targets", g.targets, func(string) bool { return failing })
	}
	return s.refused.err()
}

func (s *accessSync) prunes(set *accessSet) bool {
	return s.in.PruneAssignments && set.wanted && !set.kept
}

func (s *accessSync) resolveGrant(index *orgname.Index, field string, g Grant) resolvedGrant {
	return resolvedGrant{
		field: field,
		set:   s.refs[g.PermissionSet].id.name,
		principals: slices.Concat(
			s.resolvePrincipals(types.PrincipalTypeGroup, field+".Groups", g.Groups),
			s.resolvePrincipals(types.PrincipalTypeUser, field+".Users", g.Users),
		),
		targets: s.resolveTargets(index, field+".Targets", g.Targets),
		except:  s.resolveTargets(index, field+".Except", g.Except),
	}
}

// isOutsider reports whether id is that of an account which the Organization was asked about and does not have.
func (s *accessSync) isOutsider(c call, id string) bool {
	_, member := s.state.org.Accounts[id]
	return c.options.Organization != nil && !member && orgname.KindOf(id) == orgname.AccountID
}

// refuseOutsiders refuses each account of a list that is not in the organization, if it matters.
func (s *accessSync) refuseOutsiders(c call, list string, ids []string, matters func(account string) bool) {
	for field, id := range elements(list, ids) {
		if s.isOutsider(c, id) && matters(id) {
			s.refused.add(field, id, "is not an account of the organization")
		}
	}
}

func (s *accessSync) resolvePrincipals(kind types.PrincipalType, list string, values []string) (principals []principal) {
	for field, value := range elements(list, values) {
		p, problem := s.principals.resolve(kind, value)
		if problem != "" {
			s.refused.add(field, value, problem)
		}
		principals = append(principals, p)
	}
	return principals
}

func (s *accessSync) resolveTargets(index *orgname.Index, list string, values []string) (ids []string) {
	for field, value := range elements(list, values) {
		id, problem := resolveTarget(index, value)
		if problem != "" {
			s.refused.add(field, value, problem)
		}
		ids = append(ids, id)
	}
	return ids
}

// readSets plans each spec, and lists the assignments of the sets that are pruned or retired.
// After approval it lists only the retired ones again. Of the others, only what changes is read a second time.
func (s *accessSync) readSets(ctx context.Context, c call) error {
	if !c.Approved() {
		c.planSets(ctx, s.items)
	}
	s.takeARNs()
	if err := c.checkItems(len(s.items), "PermissionSets", func(i int) error {
		var invalid *awsteady.InvalidInputError
		if errors.As(s.items[i].result.Err, &invalid) {
			return invalid
		}
		return nil
	}); err != nil {
		return err
	}

	sets := slices.DeleteFunc(s.sortedSets(), func(set *accessSet) bool {
		listed := set.retired || s.prunes(set) && !c.Approved()
		return !listed || set.id.arn == "" || set.failure() != nil
	})
	// The caller may have no right to list the assignments in an account that it skips.
	skipped := setOf(convert(s.in.SkipAccounts, func(value string) string {
		account, _ := ident.Account("", value)
		return account
	}))
	listed := make([][]accessKey, len(sets))
	err := fanout.Each(ctx, workers, len(sets), func(ctx context.Context, i int) error {
		set := sets[i]
		c, skip := c.on(set.id), skipped
		if set.retired {
			skip = nil // An assignment anywhere would keep the set from being deleted.
		}
		assignments, err := c.readAssignments(ctx, s.reads, skip)
		if set.retired && errors.Is(err, awsteady.ErrNotFound) {
			return nil
		}
		listed[i] = convert(assignments, func(a Assignment) accessKey { return keyOf(set.id.name, a) })
		return c.fail(err)
	})
	s.state.assignments = slices.DeleteFunc(s.state.assignments, func(key accessKey) bool { return s.sets[key.set].retired })
	s.state.assignments = append(s.state.assignments, slices.Concat(listed...)...)
	return err
}

// takeARNs notes the ARN that planning or applying each spec has found.
func (s *accessSync) takeARNs() {
	for _, set := range s.sets {
		if set.item != nil {
			set.id.arn = set.item.result.PermissionSetARN
		}
	}
}

func keyOf(set string, a Assignment) accessKey {
	return accessKey{set, a.AccountID, principal{a.PrincipalType, strings.ToLower(a.PrincipalID)}}
}

// confirmAccounts asks where each account is that stands to lose access, now that its assignments have been seen.
// Its absence from an OU's list proves nothing, since it may have joined or moved while the lists were read.
func (s *accessSync) confirmAccounts(ctx context.Context, c call, revocations []accessKey) error {
	accounts := accountsOf(revocations)
	tree, err := c.readOrganization(ctx, accounts)
	if err != nil {
		return err
	}
	// The tree may hold other accounts too, and a move of one of those would have to be confirmed in turn.
	asked := setOf(accounts)
	maps.DeleteFunc(tree.Accounts, func(id string, _ awsteady.OrgAccount) bool { return !asked[id] })
	s.state.org.Merge(&tree)
	return nil
}

// readAccountsOfGrants asks which accounts have each set that is wanted in many and has not been listed whole.
// The other accounts then cost no request. It is no ground for leaving a revocation out, so it comes after those.
func (s *accessSync) readAccountsOfGrants(ctx context.Context, c call, grants []accessKey) error {
	const many = 5
	wanted := map[string]int{}
	for _, key := range grants {
		wanted[key.set]++
	}
	sets := slices.DeleteFunc(s.sortedSets(), func(set *accessSet) bool {
		listed := s.prunes(set) && !c.Approved()
		return listed || wanted[set.id.name] < many || set.id.arn == "" || set.failure() != nil
	})
	return fanout.Each(ctx, workers, len(sets), func(ctx context.Context, i int) error {
		c := c.on(sets[i].id)
		_, err := c.readAccounts(ctx, s.reads)
		return c.fail(err)
	})
}
