package ssoadmin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/orgname"
	"github.com/awsteady/awsteady/internal/request"
)

// GetAccessInput chooses the permission sets to export.
type GetAccessInput struct {
	// InstanceARN may be left empty if the caller can see only one instance.
	InstanceARN string
	// PermissionSets are names or ARNs. With none, every set of the instance is read.
	PermissionSets []string
}

// GetAccess returns permission sets and their assignments, in a form that [Client.SyncAccess] takes.
// Syncing it, even with PruneAssignments, changes nothing. The sets are given by name alone, sorted.
//
// With [Options.Directory] and [Options.Organization], groups, users and accounts are given by name. One keeps its ID
// if it has no name any more, or if the name could mean something else. A grant lists its accounts and never an OU,
// since AWS does not record why an account has an assignment.
//
// It costs one request for each set in each account. A set that is named and missing gives [awsteady.ErrNotFound].
func (c *Client) GetAccess(ctx context.Context, in *GetAccessInput, optFns ...func(*Options)) (*Access, error) {
	return request.Run(ctx, c.frame(), "GetAccess", in, optFns, call.getAccess)
}

func (c call) getAccess(ctx context.Context, in *GetAccessInput) (*Access, error) {
	c, identityStore, err := c.onInstance(ctx, in.InstanceARN)
	if err != nil {
		return nil, err
	}
	arns, err := c.chooseSets(ctx, in.PermissionSets)
	if err != nil {
		return nil, err
	}

	specs, assigned := make([]*PermissionSetSpec, len(arns)), make([][]accessKey, len(arns))
	reads := newAssignmentReads()
	if err := fanout.Each(ctx, workers, len(arns), func(ctx context.Context, i int) (err error) {
		c := c.onARN(arns[i])
		specs[i], assigned[i], err = c.exportSet(ctx, reads)
		if len(in.PermissionSets) == 0 && errors.Is(err, awsteady.ErrNotFound) {
			return nil // It was deleted after it was listed.
		}
		return c.fail(err)
	}); err != nil {
		return nil, err
	}
	keys := slices.Concat(assigned...)

	principals := newPrincipalNames(c.options.Directory, identityStore)
	var accountNames map[string]string
	if err := sideBySide(ctx,
		func(ctx context.Context) error {
			return principals.readNames(ctx, principalsOf(keys))
		},
		func(ctx context.Context) (err error) {
			accountNames, err = c.usableAccountNames(ctx, accountsOf(keys))
			return err
		},
	); err != nil {
		return nil, err
	}

	access := &Access{Grants: grantsOf(keys, usablePrincipalNames(principals.names), accountNames)}
	for _, spec := range specs {
		if spec != nil {
			access.PermissionSets = append(access.PermissionSets, *spec)
		}
	}
	slices.SortFunc(access.PermissionSets, func(a, b PermissionSetSpec) int { return cmp.Compare(a.Name, b.Name) })
	return access, nil
}

// chooseSets returns the ARNs of the sets with the given names or ARNs or, given none, of all.
func (c call) chooseSets(ctx context.Context, values []string) (arns []string, err error) {
	if len(values) == 0 {
		arns, err = c.setARNs(ctx)
		return distinct(arns), c.fail(err)
	}
	var ids []setID
	for field, value := range elements("PermissionSets", values) {
		id, err := parseSetIn(c.set, field, value)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	known := map[setID]setID{}
	if err := c.identify(ctx, known, ids); err != nil {
		return nil, err
	}
	var missing []string
	for _, id := range known {
		arns = append(arns, id.arn)
		if id.arn == "" {
			missing = append(missing, id.name)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%s: %w", strings.Join(distinct(missing), ", "), errSetNotFound)
	}
	return distinct(arns), nil
}

// exportSet reads a set's definition and its assignments.
func (c call) exportSet(ctx context.Context, reads *assignmentReads) (*PermissionSetSpec, []accessKey, error) {
	live, err := c.readSet(ctx, allParts)
	if err != nil {
		return nil, nil, err
	}
	assignments, err := c.readAssignments(ctx, reads, nil)
	if err != nil {
		return nil, nil, err
	}
	spec := live.spec(setID{})
	return spec, convert(assignments, func(a Assignment) accessKey { return keyOf(spec.Name, a) }), nil
}

// usableAccountNames returns the name of each account that a sync would take to mean that account and no other.
func (c call) usableAccountNames(ctx context.Context, accounts []string) (map[string]string, error) {
	tree, err := c.readOrganization(ctx, accounts)
	if err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, id := range accounts {
		if name := tree.Accounts[id].Name; isTidy(name) && orgname.KindOf(name) == orgname.AccountName {
			names[id] = name
		}
	}
	// Names need not be unique, and an account with no assignment may have one of these too.
	if tree, err = c.readOrganization(ctx, slices.Collect(maps.Values(names))); err != nil {
		return nil, err
	}
	index := orgname.NewIndex(&tree)
	maps.DeleteFunc(names, func(id, name string) bool {
		meant, _ := resolveTarget(index, name)
		return meant != id
	})
	return names, nil
}

// usablePrincipalNames returns the names that a sync would take to mean their own principal.
func usablePrincipalNames(names map[principal]string) map[principal]string {
	holders := map[principal]int{} // by kind and name, since AWS may ignore case
	for p, name := range names {
		holders[principal{p.kind, strings.ToLower(name)}]++
	}
	usable := map[principal]string{}
	for p, name := range names {
		_, notAnID := parsePrincipalID(name)
		if isTidy(name) && notAnID != nil && holders[principal{p.kind, strings.ToLower(name)}] == 1 {
			usable[p] = name
		}
	}
	return usable
}

// isTidy reports whether a name survives an editor that trims its lines.
func isTidy(name string) bool {
	return name != "" && name == ident.Trim(name) && len(name) <= ident.MaxLength
}

// grantsOf returns the fewest grants in which each principal of a set appears once. It uses a name where it has one.
func grantsOf(keys []accessKey, principalNames map[principal]string, accountNames map[string]string) []Grant {
	targets := map[accessKey][]string{} // by set and principal
	for _, key := range keys {
		holder := accessKey{set: key.set, principal: key.principal}
		targets[holder] = append(targets[holder], cmp.Or(accountNames[key.account], key.account))
	}
	shared := map[string]*Grant{} // by set and targets
	for holder, accounts := range targets {
		accounts = distinct(accounts)
		id := fmt.Sprintf("%q %q", holder.set, accounts)
		if shared[id] == nil {
			shared[id] = &Grant{PermissionSet: holder.set, Targets: accounts}
		}
		list := &shared[id].Groups
		if holder.principal.kind == types.PrincipalTypeUser {
			list = &shared[id].Users
		}
		*list = append(*list, cmp.Or(principalNames[holder.principal], holder.principal.id))
	}

	var grants []Grant
	for _, g := range shared {
		slices.Sort(g.Groups)
		slices.Sort(g.Users)
		grants = append(grants, *g)
	}
	slices.SortFunc(grants, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.PermissionSet, b.PermissionSet), slices.Compare(a.Targets, b.Targets))
	})
	return grants
}
