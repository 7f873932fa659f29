// Package orgname says what a target means in an organization: an ID, an OU's path, or an account's name.
package orgname

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
)

// Kind is the form of a target.
type Kind int

// The forms. An account whose name has one of the other forms can be given only by its ID.
const (
	AccountName Kind = iota
	AccountID
	OUID
	RootID
	Path
)

var (
	accountPattern = regexp.MustCompile(`^[0-9]{12}$`)
	ouPattern      = regexp.MustCompile(`^ou-[0-9a-z]{4,32}-[a-z0-9]{8,32}$`)
	rootPattern    = regexp.MustCompile(`^r-[0-9a-z]{4,32}$`)
)

// KindOf returns the form of a target.
func KindOf(target string) Kind {
	switch {
	case accountPattern.MatchString(target):
		return AccountID
	case ouPattern.MatchString(target):
		return OUID
	case rootPattern.MatchString(target):
		return RootID
	case strings.HasPrefix(target, "/"):
		return Path
	}
	return AccountName
}

// Follow returns the OUs that a path leads to from parent. children gives the names of the OUs beneath one, by ID.
//
// An OU's name can hold a slash, so the path is matched against the names that exist and is never split.
// "/CI/CD" then leads to two OUs if one is named "CI/CD" and another is "CD" beneath "CI".
func Follow(parent, path string, children func(id string) (map[string]string, error)) ([]string, error) {
	if path == "" || path == "/" {
		return []string{parent}, nil
	}
	if !strings.HasPrefix(path, "/") {
		return nil, nil
	}
	names, err := children(parent)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, id := range slices.Sorted(maps.Keys(names)) {
		if rest, ok := strings.CutPrefix(path[1:], names[id]); ok && names[id] != "" {
			beneath, err := Follow(id, rest, children)
			if err != nil {
				return nil, err
			}
			found = append(found, beneath...)
		}
	}
	return found, nil
}

// Index answers many questions about one tree, each in the time that its answer takes.
type Index struct {
	tree     *awsteady.OrgTree
	ous      map[string]map[string]string // by parent, the names of its OUs by ID; the root's parent is ""
	accounts map[string][]string          // by parent
	named    map[string][]string          // the accounts, by name
}

// NewIndex returns an index of a tree, which must not change afterwards.
func NewIndex(tree *awsteady.OrgTree) *Index {
	x := &Index{
		tree:     tree,
		ous:      map[string]map[string]string{},
		accounts: map[string][]string{},
		named:    map[string][]string{},
	}
	for id, ou := range tree.OUs {
		if x.ous[ou.Parent] == nil {
			x.ous[ou.Parent] = map[string]string{}
		}
		x.ous[ou.Parent][id] = ou.Name
	}
	for _, id := range slices.Sorted(maps.Keys(tree.Accounts)) {
		account := tree.Accounts[id]
		x.accounts[account.Parent] = append(x.accounts[account.Parent], id)
		x.named[account.Name] = append(x.named[account.Name], id)
	}
	return x
}

// Matches returns the ID of everything that a target could mean.
func (x *Index) Matches(target string) []string {
	_, isAccount := x.tree.Accounts[target]
	_, isOU := x.tree.OUs[target]
	switch kind := KindOf(target); {
	case kind == AccountName:
		return x.named[target]
	case kind == Path:
		var found []string
		for _, root := range slices.Sorted(maps.Keys(x.ous[""])) {
			ids, _ := Follow(root, target, func(id string) (map[string]string, error) { return x.ous[id], nil })
			found = append(found, ids...)
		}
		return found
	case isAccount || isOU:
		return []string{target}
	}
	return nil
}

// Problem says why a target with these matches cannot be used, or returns "" if it has just one.
func Problem(target string, matches []string) string {
	kind := KindOf(target)
	switch {
	case len(matches) == 1:
		return ""
	case len(matches) > 1:
		return fmt.Sprintf("could mean any of %s; give the ID", strings.Join(matches, ", "))
	case kind == Path:
		return "is not the path of an OU; a path gives each OU's name from beneath the root, in the same case"
	case kind == AccountName:
		return `is not the name of an account; the path of an OU starts with "/"`
	}
	return "is not in the organization"
}

// AccountsIn returns the accounts in an OU or the root, at any depth, in no order.
func (x *Index) AccountsIn(ou string) []string {
	var accounts []string
	// A faulty inventory may have a cycle.
	seen := map[string]bool{ou: true}
	for queue := []string{ou}; len(queue) > 0; queue = queue[1:] {
		accounts = append(accounts, x.accounts[queue[0]]...)
		for child := range x.ous[queue[0]] {
			if !seen[child] {
				seen[child] = true
				queue = append(queue, child)
			}
		}
	}
	return accounts
}
