package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// export returns what GetAccess does, and checks that a sync of it has nothing to do or to say.
func (c *company) export(in ssoadmin.GetAccessInput, optFns ...func(*ssoadmin.Options)) *ssoadmin.Access {
	c.t.Helper()
	access, err := c.client.GetAccess(c.t.Context(), &in, optFns...)
	require.NoError(c.t, err)
	result := c.mustSync(syncInput{Access: *access, PruneAssignments: true}, optFns...)
	assert.Empty(c.t, result.Changes)
	assert.Empty(c.t, result.Warnings)
	assert.Empty(c.t, c.writes())
	return access
}

func TestGetAccessExportsByName(t *testing.T) {
	has := []string{"Admin prod Ops", "Admin dev Ops", "Admin dev ana", "Admin prod ana", "Admin dev Devs", "Admin Management Old"}
	inCompany(t, has, func(t *testing.T, c *company) {
		c.AddPermissionSet(fakeSet{
			ARN: c.arn("Reader"), Name: "Reader", Description: "Только чтение", InlinePolicy: readLogs,
			ManagedPolicies: []string{readOnly}, CustomerManagedPolicies: []string{"/Own"},
			Boundary: "/team/Limit", Tags: map[string]string{"aws:stack": "sso"},
		})

		access := c.export(ssoadmin.GetAccessInput{})

		assert.Equal(t, spec{Name: "Admin", SessionDuration: time.Hour}, access.PermissionSets[0])
		assert.Equal(t, []string{readOnly}, access.PermissionSets[1].ManagedPolicies.Attach)
		assert.Equal(t, []ssoadmin.Grant{
			groupIn("Admin", "Old", "Management"),
			groupIn("Admin", "Devs", "dev"),
			{PermissionSet: "Admin", Groups: []string{"Ops"}, Users: []string{"ana"}, Targets: []string{"dev", "prod"}},
		}, access.Grants)

		byID := c.export(ssoadmin.GetAccessInput{}, withoutNames)
		assert.Equal(t, groupIn("Admin", oldID, ssoadmintest.ManagementAccount), byID.Grants[0])
	})
}

// Deleted principals: https://github.com/noqdev/iambic/issues/587
// Closed accounts: https://github.com/noqdev/iambic/pull/568
func TestGetAccessKeepsAnIDWhereANameWouldNotDo(t *testing.T) {
	has := []string{
		"Admin prod gone", "Admin prod Ops", "Admin prod Devs", "Reader closed Old", "Reader dev Old", "Reader sandbox Old",
	}
	inCompany(t, has, func(t *testing.T, c *company) {
		c.AddGroup(ssoadmintest.Group{ID: opsID, Name: oldID})
		c.AddGroup(ssoadmintest.Group{ID: devsID, Name: "Devs "})
		c.AddAccount(ssoadmintest.Account{Name: "prod"})
		c.AddAccount(ssoadmintest.Account{ID: dev, Name: "1111-2222-3333"})
		c.RemoveAccount(sandbox)

		assert.Equal(t, []ssoadmin.Grant{
			{PermissionSet: "Admin", Groups: []string{opsID, devsID, goneID}, Targets: []string{prod}},
			groupIn("Reader", "Old", dev, sandbox, "closed"),
		}, c.export(ssoadmin.GetAccessInput{}).Grants)
	})
}

func TestGetAccessReadsOnlyTheSetsThatAreNamed(t *testing.T) {
	inCompany(t, beforeReplacing, func(t *testing.T, c *company) {
		access := c.export(ssoadmin.GetAccessInput{PermissionSets: []string{"Reader", c.arn("Reader")}})
		assert.Len(t, access.PermissionSets, 1)
		assert.Equal(t, []ssoadmin.Grant{groupIn("Reader", "Devs", "dev")}, access.Grants)

		_, err := c.client.GetAccess(t.Context(), &ssoadmin.GetAccessInput{PermissionSets: []string{"Admin", "Nope", missingSet}})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.ErrorContains(t, err, "Nope, "+missingSet)
	})
}

func TestGetAccessIsWholeOrAnError(t *testing.T) {
	for _, operation := range []string{opDescribe, "ListTagsForResource", "ListAccountAssignments", "DescribeGroup", "ListAccounts"} {
		t.Run(operation, func(t *testing.T) {
			inCompany(t, beforeReplacing, func(t *testing.T, c *company) {
				c.MustInject(t, awstest.Fault{Operation: operation, Code: denied})

				access, err := c.client.GetAccess(t.Context(), &ssoadmin.GetAccessInput{})

				assert.Nil(t, access)
				assert.ErrorContains(t, err, denied)
			})
		})
	}
}
