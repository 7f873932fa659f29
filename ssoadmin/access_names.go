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
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/orgname"
)

// unusableValues gathers the values of an input that cannot be used, so that one error can name them all.
type unusableValues struct {
	seen   map[[2]string]bool
	fields []string
	texts  []string
}

// add notes a value that cannot be used. One that is wrong in the same way in many places is noted for the first.
func (u *unusableValues) add(field, value, reason string) {
	if u.seen == nil {
		u.seen = map[[2]string]bool{}
	}
	if key := [2]string{value, reason}; !u.seen[key] {
		u.seen[key] = true
		u.fields = append(u.fields, field)
		u.texts = append(u.texts, oneline.Quote(value)+" "+reason)
	}
}

// err returns nil if nothing was refused.
func (u *unusableValues) err() error {
	const maxShown = 1000
	if len(u.texts) == 0 {
		return nil
	}
	reason := []string{u.texts[0]}
	for i := 1; i < min(len(u.texts), maxShown); i++ {
		reason = append(reason, u.fields[i]+": "+u.texts[i])
	}
	if more := len(u.texts) - maxShown; more > 0 {
		reason = append(reason, fmt.Sprintf("and %d more", more))
	}
	return &awsteady.InvalidInputError{Field: u.fields[0], Reason: strings.Join(reason, ". ")}
}

// spellings returns what an untidy name may have been meant as, the most literal first.
// A name can really end in a space or a comma, so those are dropped only if nothing has the name as it stands.
func spellings(value string) []string {
	all := slices.Compact([]string{value, ident.TrimSpace(value), ident.Trim(value)})
	return slices.DeleteFunc(all, func(name string) bool { return name == "" })
}

// principalNames is what one call has learnt from its Directory. With none, it knows nothing.
type principalNames struct {
	directory     Directory
	identityStore string
	// names has an entry for each principal that was asked about. It is empty for one that does not exist.
	names map[principal]string
	// ids holds the principals that were found by name, each under its kind and that name.
	ids map[principal]string
}

func newPrincipalNames(directory Directory, identityStore string) *principalNames {
	return &principalNames{
		directory: directory, identityStore: identityStore,
		names: map[principal]string{}, ids: map[principal]string{},
	}
}

// read looks up the values of a list of groups or of users. One that has the form of an ID is tried as an ID first.
func (n *principalNames) read(ctx context.Context, kind types.PrincipalType, values []string) error {
	if n.directory == nil {
		return nil
	}
	var byID []principal
	for _, value := range values {
		if id, err := parsePrincipalID(value); err == nil {
			byID = append(byID, principal{kind, id})
		}
	}
	if err := n.readNames(ctx, byID); err != nil {
		return err
	}

	// An ID in the wrong list would make a revocation succeed with nothing revoked.
	missing := slices.DeleteFunc(byID, func(p principal) bool { return !n.missing(p) })
	if err := n.readNames(ctx, convert(missing, principal.asOtherKind)); err != nil {
		return err
	}

	var names []string
	for _, value := range values {
		if id, _ := parsePrincipalID(value); n.names[principal{kind, id}] == "" {
			names = append(names, spellings(value)...)
		}
	}
	findIDs := n.directory.GroupIDs
	if kind == types.PrincipalTypeUser {
		findIDs = n.directory.UserIDs
	}
	ids, err := n.ask(ctx, findIDs, names)
	// In order, so that a principal that is given in two spellings is always shown in the same one.
	for _, name := range slices.Sorted(maps.Keys(ids)) {
		found := principal{kind, strings.ToLower(ids[name])}
		n.ids[principal{kind, name}] = found.id
		n.names[found] = cmp.Or(n.names[found], name)
	}
	return err
}

// readNames looks up the names of the principals that have not been asked about.
func (n *principalNames) readNames(ctx context.Context, principals []principal) error {
	if n.directory == nil {
		return nil
	}
	for _, kind := range []types.PrincipalType{types.PrincipalTypeGroup, types.PrincipalTypeUser} {
		var ids []string
		for _, p := range principals {
			if _, asked := n.names[p]; p.kind == kind && !asked {
				ids = append(ids, p.id)
			}
		}
		findNames := n.directory.GroupNames
		if kind == types.PrincipalTypeUser {
			findNames = n.directory.UserNames
		}
		names, err := n.ask(ctx, findNames, ids)
		if err != nil {
			return err
		}
		for _, id := range ids {
			n.names[principal{kind, id}] = names[id]
		}
	}
	return nil
}

// ask puts one question to the Directory, unless there is nothing to ask about.
func (n *principalNames) ask(
	ctx context.Context, method func(context.Context, string, []string) (map[string]string, error), keys []string,
) (map[string]string, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	answers, err := method(ctx, n.identityStore, distinct(keys))
	if err != nil {
		return nil, unreadable("the Directory", err)
	}
	return answers, nil
}

// resolve returns the principal that a value means, once it has been read, or the reason why it means none.
func (n *principalNames) resolve(kind types.PrincipalType, value string) (_ principal, problem string) {
	id, err := parsePrincipalID(value)
	if err == nil && n.names[principal{kind, id}] != "" {
		return principal{kind, id}, ""
	}
	for _, name := range spellings(value) {
		if found := n.ids[principal{kind, name}]; found != "" {
			return principal{kind, found}, ""
		}
	}
	noun := principal{kind: kind}.noun()
	switch other := (principal{kind, id}).asOtherKind(); {
	case err == nil && n.names[other] != "":
		return principal{}, "is not the ID of a " + noun + ", but of the " + other.noun() + " " + oneline.Quote(n.names[other])
	case err == nil:
		// A deleted principal keeps its assignments, and can be given only by its ID.
		return principal{kind, id}, ""
	case n.directory == nil:
		return principal{}, "is not the ID of a " + noun + ", and a name needs Options.Directory"
	}
	return principal{}, "is not the name of a " + noun + " in the identity store"
}

// missing reports whether the Directory has said that there is no such principal.
func (n *principalNames) missing(p principal) bool {
	name, asked := n.names[p]
	return asked && name == ""
}

// readOrganization reads the part of the organization that holds the targets. With no Organization it is empty.
func (c call) readOrganization(ctx context.Context, targets []string) (tree awsteady.OrgTree, err error) {
	if c.options.Organization == nil || len(targets) == 0 {
		return tree, nil
	}
	read, err := c.options.Organization.ReadOrganization(ctx, distinct(targets))
	if err != nil {
		return tree, unreadable("the Organization", err)
	}
	if read == nil || read.ManagementAccount == "" {
		return tree, errors.New("the Organization named no management account, so no OU is safe to use")
	}
	tree.Merge(read)
	return tree, nil
}

// targetSpellings returns what the Organization must be asked, to learn what a target means.
func targetSpellings(value string) []string {
	if account, err := ident.Account("", value); err == nil {
		return []string{account}
	}
	return spellings(value)
}

// resolveTarget returns the ID that a target means, or the reason why it means none. index is nil if there is no
// Organization. An account's ID need not be in the organization, since one that has left keeps its assignments.
func resolveTarget(index *orgname.Index, value string) (id, problem string) {
	account, err := ident.Account("", value)
	if err == nil {
		return account, ""
	}
	if index != nil {
		for _, target := range spellings(value) {
			switch matches := index.Matches(target); {
			case len(matches) == 1:
				return matches[0], ""
			case len(matches) > 1:
				return "", orgname.Problem(target, matches)
			}
		}
	}
	switch {
	case strings.Trim(ident.Trim(value), "0123456789.,+Ee-") == "":
		_, reason, _ := strings.Cut(err.Error(), oneline.Quote(value)+": ")
		return "", "is no account's ID or name: " + reason
	case index == nil:
		return "", "is not an account ID, and an OU, a path or a name needs Options.Organization"
	}
	return "", orgname.Problem(ident.Trim(value), nil)
}

// sourceError is a failure of the Organization or the Directory.
type sourceError struct {
	source string
	err    error
}

func unreadable(source string, err error) error { return &sourceError{source, err} }

func (e *sourceError) Error() string { return e.source + " could not be read: " + e.err.Error() }

// Unwrap keeps a not-found out of the chain. It is about no permission set, and a provider would drop one for it.
func (e *sourceError) Unwrap() error {
	if errors.Is(e.err, awsteady.ErrNotFound) {
		return nil
	}
	return e.err
}
