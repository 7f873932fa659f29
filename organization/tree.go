package organization

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/orgname"
)

const (
	// readsInFlight is enough to fill each quota at a latency of half a second.
	readsInFlight = 12

	// manyAccounts is how many accounts are worth a list. AWS describes 20 a second and lists 160, but the size
	// of the list is not known beforehand, so it is given up after listedPerAccount rows for each wanted account.
	manyAccounts     = 30
	listedPerAccount = 8
)

// ReadOrganization returns the part of the organization that holds the targets: each of them, all that is beneath it,
// and the OUs above it. A target is the ID of a root, an OU or an account; an OU's path, such as "/Workloads/Prod",
// or "/" for the root; or an account's name. One that does not exist is left out of the tree, and is no error.
// OUs have their names only along a path that was given; [Client.GetName] has the others.
//
// AWS has no snapshot of an organization, so an account that moves during the call may be missing from both
// of its OUs. To prove that an account is outside an OU, give its ID as a target.
//
// This is the method of [awsteady.Organization], so it takes the Client's options and none of its own.
func (c *Client) ReadOrganization(ctx context.Context, targets []string) (*awsteady.OrgTree, error) {
	return run(ctx, c, "ReadOrganization", &targets, nil, (*call).readOrganization)
}

func (c *call) readOrganization(ctx context.Context, in *[]string) (*awsteady.OrgTree, error) {
	targets := map[orgname.Kind][]string{}
	for i, value := range *in {
		target, err := checkTarget(fmt.Sprintf("targets[%d]", i), value)
		if err != nil {
			return nil, err
		}
		kind := orgname.KindOf(target)
		targets[kind] = append(targets[kind], target)
	}

	var err error
	if c.tree.ManagementAccount, err = c.readManagementAccount(ctx); err != nil {
		return nil, err
	}
	ous := slices.Concat(targets[orgname.RootID], targets[orgname.OUID])
	for _, path := range targets[orgname.Path] {
		found, err := c.follow(ctx, path)
		if err != nil {
			return nil, err
		}
		ous = append(ous, found...)
	}
	if err := c.walk(ctx, ous); err != nil {
		return nil, err
	}
	if err := c.addAccounts(ctx, targets[orgname.AccountID], targets[orgname.AccountName]); err != nil {
		return nil, err
	}
	if err := c.addAncestors(ctx); err != nil {
		return nil, err
	}
	return c.tree, nil
}

func checkTarget(field, value string) (string, error) {
	if _, err := ident.Required(field, value); err != nil {
		return "", err
	}
	// A name may end with a comma, and an ID cannot.
	if id := ident.Trim(value); orgname.KindOf(id) != orgname.AccountName && orgname.KindOf(id) != orgname.Path {
		return id, nil
	}
	return ident.TrimSpace(value), nil
}

// follow returns the OUs that a path leads to, and adds the OUs that it saw on the way to the tree.
func (c *call) follow(ctx context.Context, path string) ([]string, error) {
	root, err := c.readRoot(ctx)
	if err != nil {
		return nil, err
	}
	c.addOU(root, "")
	return orgname.Follow(root, path, func(parent string) (map[string]string, error) {
		names, err := c.readOUNames(ctx, parent)
		for id, name := range names {
			if strings.Contains(path, name) {
				c.tree.OUs[id] = awsteady.OrgUnit{Name: name, Parent: parent}
			}
		}
		return names, err
	})
}

// walk adds to the tree each of the OUs that exists, and all that is beneath them, one level at a time.
func (c *call) walk(ctx context.Context, ous []string) error {
	walked := map[string]bool{}
	for len(ous) > 0 {
		ous = slices.DeleteFunc(distinct(ous), func(ou string) bool { return walked[ou] })
		contents, err := readEach(ctx, ous, c.readContents)
		if err != nil {
			return err
		}
		var next []string
		for _, ou := range ous {
			walked[ou] = true
			found, exists := contents[ou]
			if _, listed := c.tree.OUs[ou]; listed && !exists {
				return fmt.Errorf("%s was listed and then not found, so the organization is changing; try again", ou)
			}
			if exists {
				c.addContents(ou, found)
				next = append(next, found.ous...)
			}
		}
		ous = next
	}
	return nil
}

// contents is what is directly in an OU.
type contents struct {
	ous      []string
	accounts []types.Account
}

func (c *call) readContents(ctx context.Context, ou string) (found contents, err error) {
	// The two lists have separate quotas, so they are read side by side.
	err = fanout.Each(ctx, 2, 2, func(ctx context.Context, i int) (err error) {
		if i == 0 {
			found.accounts, err = c.readAccountsIn(ctx, ou)
			return err
		}
		children, err := c.readChildOUs(ctx, ou)
		for _, child := range children {
			found.ous = append(found.ous, aws.ToString(child.Id))
		}
		return err
	})
	return found, err
}

func (c *call) addContents(ou string, found contents) {
	c.addOU(ou, "")
	for _, child := range found.ous {
		c.addOU(child, ou)
	}
	for _, account := range found.accounts {
		parent := ou
		if before, seen := c.tree.Accounts[aws.ToString(account.Id)]; seen && before.Parent != ou {
			parent = "" // It moved during the walk, so AWS is asked where it is now.
		}
		c.addAccount(account, parent)
	}
}

// addAccounts adds to the tree the accounts with the given IDs or names, and finds every account's parent.
func (c *call) addAccounts(ctx context.Context, ids, names []string) error {
	if err := c.addListedAccounts(ctx, c.unseen(ids), names); err != nil {
		return err
	}
	// Only a describe proves that an account is not in the organization. A list may have missed it.
	described, err := readEach(ctx, c.unseen(ids), c.readAccount)
	if err != nil {
		return err
	}
	for _, account := range described {
		c.addAccount(account, c.addPath(account))
	}
	return c.placeAccounts(ctx)
}

// addListedAccounts looks for accounts in the organization's list. A name needs the whole of it, since names repeat.
func (c *call) addListedAccounts(ctx context.Context, ids, names []string) error {
	limit := len(ids) * listedPerAccount
	switch {
	case len(names) > 0:
		limit = math.MaxInt
	case len(ids) < manyAccounts:
		return nil
	}
	accounts, err := c.readAccounts(ctx, limit)
	names = distinct(names)
	for _, account := range accounts {
		_, wantedID := slices.BinarySearch(ids, aws.ToString(account.Id))
		_, wantedName := slices.BinarySearch(names, aws.ToString(account.Name))
		if _, seen := c.tree.Accounts[aws.ToString(account.Id)]; !seen && (wantedID || wantedName) {
			c.addAccount(account, c.addPath(account))
		}
	}
	return err
}

// placeAccounts finds the parent of each account in the tree that has none. AWS may not fill in Paths,
// and gives only five parents a second, so for many accounts it is quicker to walk the whole organization.
func (c *call) placeAccounts(ctx context.Context) error {
	if unplaced := c.unplacedAccounts(); len(unplaced) >= manyAccounts {
		root, err := c.readRoot(ctx)
		if err != nil {
			return err
		}
		whole := *c
		whole.tree = newTree()
		if err := whole.walk(ctx, []string{root}); err != nil {
			return err
		}
		c.tree.Merge(whole.tree)
	}
	unplaced := c.unplacedAccounts()
	parents, err := readEach(ctx, unplaced, c.readParent)
	if err != nil {
		return err
	}
	for _, id := range unplaced {
		account := c.tree.Accounts[id]
		account.Parent = parents[id]
		if account.Parent == "" {
			delete(c.tree.Accounts, id) // It has just left the organization.
			continue
		}
		c.tree.Accounts[id] = account
		c.addOU(account.Parent, "")
	}
	return nil
}

// addAncestors finds the parent of each OU in the tree that has none, and so on up to the root.
func (c *call) addAncestors(ctx context.Context) error {
	for {
		var unplaced []string
		for id, ou := range c.tree.OUs {
			if ou.Parent == "" && orgname.KindOf(id) != orgname.RootID {
				unplaced = append(unplaced, id)
			}
		}
		if len(unplaced) == 0 {
			return nil
		}
		parents, err := readEach(ctx, distinct(unplaced), c.readParent)
		if err != nil {
			return err
		}
		for _, id := range unplaced {
			if parents[id] == "" {
				return fmt.Errorf("%s was seen and then not found, so the organization is changing; try again", id)
			}
			c.addOU(id, parents[id])
			c.addOU(parents[id], "")
		}
	}
}

// addOU adds an OU to the tree, and keeps what is known of it already. An empty parent is one that is not known.
func (c *call) addOU(id, parent string) {
	ou := c.tree.OUs[id]
	ou.Parent = cmp.Or(parent, ou.Parent)
	c.tree.OUs[id] = ou
}

func (c *call) addAccount(account types.Account, parent string) {
	c.tree.Accounts[aws.ToString(account.Id)] = awsteady.OrgAccount{
		Name:   aws.ToString(account.Name),
		Parent: parent,
		// AWS is replacing Status with State.
		State: cmp.Or(string(account.State), string(account.Status)),
	}
}

// addPath adds the OUs on an account's path to the tree, and returns the account's parent, or "" if it has no path.
// A path reads "<organization>/<root>/<OU>/.../<account>/".
func (c *call) addPath(account types.Account) (parent string) {
	if len(account.Paths) != 1 {
		return ""
	}
	ids := strings.Split(strings.TrimSuffix(account.Paths[0], "/"), "/")
	if len(ids) < 3 || orgname.KindOf(ids[1]) != orgname.RootID || ids[len(ids)-1] != aws.ToString(account.Id) {
		return ""
	}
	for _, id := range ids[1 : len(ids)-1] {
		c.addOU(id, parent)
		parent = id
	}
	return parent
}

// unseen returns those of the accounts that the tree lacks, sorted.
func (c *call) unseen(ids []string) []string {
	return slices.DeleteFunc(distinct(ids), func(id string) bool {
		_, seen := c.tree.Accounts[id]
		return seen
	})
}

func (c *call) unplacedAccounts() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.tree.Accounts)), func(id string) bool {
		return c.tree.Accounts[id].Parent != ""
	})
}

// readEach asks one question about each of the IDs. Those that AWS says are not in the organization get no answer.
func readEach[T any](ctx context.Context, ids []string, read func(context.Context, string) (T, error)) (map[string]T, error) {
	answers := make([]*T, len(ids))
	err := fanout.Each(ctx, readsInFlight, len(ids), func(ctx context.Context, i int) error {
		answer, err := read(ctx, ids[i])
		switch {
		case err == nil:
			answers[i] = &answer
		case !isMissing(err):
			return fmt.Errorf("%s: %w", ids[i], err)
		}
		return nil
	})
	found := map[string]T{}
	for i, answer := range answers {
		if answer != nil {
			found[ids[i]] = *answer
		}
	}
	return found, err
}

func newTree() *awsteady.OrgTree {
	return &awsteady.OrgTree{OUs: map[string]awsteady.OrgUnit{}, Accounts: map[string]awsteady.OrgAccount{}}
}

// distinct returns a sorted copy of values, with no repeats.
func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }
