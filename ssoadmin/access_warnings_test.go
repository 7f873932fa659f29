package ssoadmin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestARevokeByOUSaysWhatItLeavesInAccountsThatMustBeNamed(t *testing.T) {
	has := []string{"Admin Management ana", "Admin closed ana", "Admin prod ana", "Reader prod ana"}
	inCompany(t, has, func(t *testing.T, c *company) {
		everywhere := func(set string) syncInput {
			return syncInput{Revoke: []ssoadmin.Grant{{PermissionSet: set, Users: []string{"ana"}, Targets: []string{"/"}}}}
		}
		const left = ", which no OU stands for, so Revoke leaves these: Admin for USER " + anaID + " (ana)"

		assert.Empty(t, c.mustSync(everywhere("Reader")).Warnings)
		assert.Equal(t, []string{
			"account " + closedAccount + " (closed) is closed" + left,
			"account " + ssoadmintest.ManagementAccount + " (Management) is the management account" + left,
		}, c.mustSync(everywhere("Admin")).Warnings)
		assert.Equal(t, has[:2], c.access())

		// A delegated administrator may not be allowed to look.
		c.Inject(forbiddenInManagementAccount())
		in := everywhere("Reader")
		warnings := c.mustSync(in).Warnings
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], "was not checked for what Revoke leaves there")

		in.Revoke[0].Except = []string{ssoadmintest.ManagementAccount}
		assert.Empty(t, c.mustSync(in).Warnings)
	})
}

func TestAMistypedRemovalDoesNotPassInSilence(t *testing.T) {
	inCompany(t, []string{"Admin prod ana", "Admin dev ana"}, func(t *testing.T, c *company) {
		revoking := func(g ssoadmin.Grant) syncInput { return syncInput{Revoke: []ssoadmin.Grant{g}} }
		c.RemoveAccount(dev)

		_, err := c.sync(revoking(groupIn("Admin", anaID, "prod")))
		assert.ErrorContains(t, err, `Revoke[0].Groups[0]: "`+anaID+`" is not the ID of a group, but of the user "ana"`)

		result := c.mustSync(syncInput{RetirePermissionSets: []string{"admin", "Gone"}})
		assert.Equal(t, []string{"there is no set admin to retire, but there is Admin, which stays"}, result.Warnings)
		assert.Empty(t, c.writes())

		result = c.mustSync(revoking(ssoadmin.Grant{
			PermissionSet: "Admin", Users: []string{"ana"}, Targets: []string{dev, "999999999999"},
		}))
		assert.Equal(t, []string{"Revoke has 999999999999, which is not in the organization and has nothing to revoke"},
			result.Warnings)
		assert.Equal(t, []string{"Admin prod ana"}, c.access())
	})
}
