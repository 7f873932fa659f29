package ssoadmin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestEveryUnknownOrAmbiguousNameIsInOneError(t *testing.T) {
	inCompany(t, beforeReplacing, func(t *testing.T, c *company) {
		twin := c.AddAccount(ssoadmintest.Account{Name: "dev"})
		in := pruning(groupIn("Admn", "Opps", "dev", "/Prod"), groupIn("Admin", "Opps", "ou-ab12-missing0", "999999999999"))
		in.Grants[0].Groups = append(in.Grants[0].Groups, "ana")
		in.Grants[0].Users = []string{"Ops"}
		in.Grants[1].Except = []string{"prd"}

		_, err := c.sync(in)

		require.ErrorAs(t, err, new(*awsteady.InvalidInputError))
		for _, text := range []string{
			`Grants[0].PermissionSet: "Admn"`, `Grants[0].Groups[0]: "Opps"`, `Grants[0].Groups[1]: "ana"`,
			`Grants[0].Users[0]: "Ops"`, `"/Prod"`, `"ou-ab12-missing0"`, `Grants[1].Except[0]: "prd"`,
			fmt.Sprintf(`"dev" could mean any of %s, %s`, dev, twin), `Grants[1].Targets[1]: "999999999999"`,
		} {
			assert.ErrorContains(t, err, text)
		}
		assert.Equal(t, 1, strings.Count(err.Error(), "Opps"))
		assert.Empty(t, c.writes())
	})
}

func TestANameNeedsItsOption(t *testing.T) {
	inCompany(t, nil, func(t *testing.T, c *company) {
		_, err := c.sync(granting(groupIn("Admin", "Ops", prodOU)), withoutNames)

		require.ErrorAs(t, err, new(*awsteady.InvalidInputError))
		assert.ErrorContains(t, err, "Options.Directory")
		assert.ErrorContains(t, err, "Options.Organization")
	})
}

func TestUntidyNamesAndIDsAreReadAsTheCleanOnes(t *testing.T) {
	inCompany(t, nil, func(t *testing.T, c *company) {
		result := c.mustSync(granting(ssoadmin.Grant{
			PermissionSet: "Admin\r",
			Groups:        []string{"\ufeffOps, ", " " + strings.ToUpper(opsID), "Ops"},
			Targets:       []string{" /Workloads/Prod/ ", prodOU + ",", "1111-2222-3333", "prod;", " dev"},
		}))

		assert.Len(t, result.Changes, 2)
		assert.Equal(t, []string{"Admin dev Ops", "Admin prod Ops"}, c.access())
	})
}

func TestANameIsTakenAsItStandsIfSomethingHasIt(t *testing.T) {
	const lookalike = "12345678-0000-4000-8000-000000000000"
	inCompany(t, nil, func(t *testing.T, c *company) {
		for _, name := range []string{"Ops,", "Ops ", lookalike} {
			id := c.AddGroup(ssoadmintest.Group{Name: name})

			result := c.mustSync(granting(groupIn("Admin", name, "prod")), dryRun)

			assert.Equal(t, id, result.Grants[0].PrincipalID, "%q", name)
		}
	})
}

func TestAnIDWinsOverANameThatLooksLikeIt(t *testing.T) {
	inCompany(t, nil, func(t *testing.T, c *company) {
		c.AddGroup(ssoadmintest.Group{Name: opsID})

		c.mustSync(granting(groupIn("Admin", opsID, "prod")))

		assert.Equal(t, []string{"Admin prod Ops"}, c.access())
	})
}

func TestAGrantToAnUnknownIDIsDoubtedOnlyWhileItIsToBeMade(t *testing.T) {
	inCompany(t, []string{"Admin dev gone"}, func(t *testing.T, c *company) {
		assert.Empty(t, c.mustSync(granting(groupIn("Admin", goneID, "dev"))).Warnings)

		warnings := c.mustSync(granting(groupIn("Admin", goneID, "/")), dryRun).Warnings
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], goneID+" is not in the identity store")
	})
}
