package ssoadmin_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestAReadThatFailedWritesNothing(t *testing.T) {
	for _, operation := range []string{
		"ListInstances", "ListPermissionSets", "ListAccountsForProvisionedPermissionSet", "ListAccountAssignments",
		"GetGroupId", "DescribeGroup",
		"DescribeOrganization", "ListRoots", "ListOrganizationalUnitsForParent", "ListChildren",
		"ListAccountsForParent", "DescribeAccount",
	} {
		t.Run(operation, func(t *testing.T) {
			inCompany(t, []string{"Admin prod Old", "Reader sandbox Devs"}, func(t *testing.T, c *company) {
				c.MustInject(t, awstest.Fault{Operation: operation, Code: denied})

				result, err := c.sync(pruning(groupIn("Admin", "Ops", "/Workloads"), groupIn("Reader", "Ops", "/Workloads")))

				assert.Nil(t, result)
				assert.ErrorContains(t, err, operation+": "+denied)
				assert.Empty(t, c.writes())
			})
		})
	}
}

func TestAnAccountThatAListMissedKeepsItsAccess(t *testing.T) {
	inCompany(t, []string{"Admin dev Ops", "Admin prod Ops", "Admin sandbox Ops"}, func(t *testing.T, c *company) {
		c.MustInject(t, awstest.Fault{
			Operation: "ListAccountsForParent", Effect: awstest.Rewrite,
			When:    func(call awstest.Call) bool { return strings.Contains(call.Body, prodOU) },
			Rewrite: func(string) string { return `{"Accounts": []}` },
		})

		c.mustSync(pruning(groupIn("Admin", "Ops", "/Workloads")))

		assert.Equal(t, []string{"Admin dev Ops", "Admin prod Ops"}, c.access())
	})
}

func TestEachSyncReadsTheOrganizationAnew(t *testing.T) {
	inCompany(t, nil, func(t *testing.T, c *company) {
		in := pruning(groupIn("Admin", "Ops", "/Workloads"))
		c.mustSync(in)
		c.AddAccount(ssoadmintest.Account{ID: sandbox, Parent: prodOU})
		c.AddAccount(ssoadmintest.Account{ID: dev})
		c.AddAccount(ssoadmintest.Account{ID: closedAccount, Parent: workloadsOU})
		c.RemoveAccount(prod)

		c.mustSync(in)

		assert.Equal(t, []string{"Admin closed Ops", "Admin sandbox Ops"}, c.access())
	})
}

func TestASkippedAccountNeedNotBeReadable(t *testing.T) {
	inCompany(t, []string{"Admin Management Old", "Admin dev Old"}, func(t *testing.T, c *company) {
		c.Inject(forbiddenInManagementAccount())
		in := pruning(groupIn("Admin", "Ops", "dev"))
		in.SkipAccounts = []string{ssoadmintest.ManagementAccount}

		assert.Empty(t, c.mustSync(in).Warnings)

		assert.Equal(t, []string{"Admin Management Old", "Admin dev Ops"}, c.access())

		in.SkipAccounts = append(in.SkipAccounts, "999999999999")
		assert.Equal(t, []string{"SkipAccounts has 999999999999, which is not in the organization"}, c.mustSync(in).Warnings)
	})
}

func TestWithoutAPruneOnlyThePlacesThatMayHoldAGrantAreRead(t *testing.T) {
	inCompany(t, []string{"Admin dev Ops", "Admin Management Old"}, func(t *testing.T, c *company) {
		in := granting(ssoadmin.Grant{PermissionSet: "Admin", Groups: []string{"Ops", "Devs"}, Targets: []string{"/"}})

		assert.Len(t, c.mustSync(in).Changes, 5)

		lists := c.Calls().To("ListAccountAssignments")
		require.Len(t, lists, 1)
		assert.Contains(t, lists[0].Body, dev)
	})
}

// inventory is an Organization of a user's own, which answers every question with all that it knows.
type inventory struct {
	tree *awsteady.OrgTree
	err  error
}

func (i inventory) ReadOrganization(context.Context, []string) (*awsteady.OrgTree, error) {
	return i.tree, i.err
}

func TestAnInventoryCanStandForTheOrganization(t *testing.T) {
	newTree := func() *awsteady.OrgTree {
		return &awsteady.OrgTree{
			ManagementAccount: ssoadmintest.ManagementAccount,
			OUs:               map[string]awsteady.OrgUnit{"r-0000": {}, "ou-0000-00000000": {Name: "Lab", Parent: "r-0000"}},
			Accounts:          map[string]awsteady.OrgAccount{sandbox: {Parent: "ou-0000-00000000"}, dev: {Parent: "r-0000"}},
		}
	}
	synctest.Test(t, func(t *testing.T) {
		c, tree := newCompany(t, ssoadmintest.New(), "Admin dev Ops"), newTree()
		sync := func(org inventory) error {
			_, err := c.sync(pruning(groupIn("Admin", "Ops", "/Lab")), func(o *ssoadmin.Options) { o.Organization = org })
			return err
		}

		assert.ErrorContains(t, sync(inventory{}), "no management account")
		err := sync(inventory{err: awsteady.ErrNotFound})
		assert.ErrorContains(t, err, "the Organization could not be read")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		assert.Empty(t, c.writes())

		require.NoError(t, sync(inventory{tree: tree}))
		assert.Equal(t, []string{"Admin sandbox Ops"}, c.access())
		assert.Equal(t, newTree(), tree)
	})
}

func forbiddenInManagementAccount() awstest.Fault {
	forbidden := always("ListAccountAssignments", denied)
	forbidden.When = func(call awstest.Call) bool { return strings.Contains(call.Body, ssoadmintest.ManagementAccount) }
	return forbidden
}
