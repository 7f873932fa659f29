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
