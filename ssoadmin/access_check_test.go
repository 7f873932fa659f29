package ssoadmin_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestSyncRefusesBadInputBeforeAnyWrite(t *testing.T) {
	const otherInstance = "arn:aws:sso:::instance/ssoins-ffffffffffffffff"
	for _, c := range []struct {
		field, reason string
		edit          func(*syncInput)
	}{
		{"Grants[0].Groups", "needs a principal", func(in *syncInput) { in.Grants[0].Groups = nil }},
		{"Grants[0].Targets", "needs an account", func(in *syncInput) { in.Grants[0].Targets = []string{} }},
		{"Grants[0].Users[0]", "is required", func(in *syncInput) { in.Grants[0].Users = []string{" "} }},
		{"Grants[0].Except[0]", "is required", func(in *syncInput) { in.Grants[0].Except = []string{""} }},
		{"Grants[0].Groups[0]", "bytes long", func(in *syncInput) { in.Grants[0].Groups[0] = strings.Repeat("x", 1<<20) }},
		{"Grants[0].PermissionSet", "a name is", func(in *syncInput) { in.Grants[0].PermissionSet = "" }},
		{"Grants[0].PermissionSet", "not a permission set", func(in *syncInput) { in.Grants[0].PermissionSet = missingSet }},
		{"Grants[0].PermissionSet", "not in the call's instance", func(in *syncInput) {
			in.Grants[0].PermissionSet = strings.Replace(missingSet, "ssoins-0", "ssoins-f", 1)
		}},
		{"Grants[0].Targets[0]", "leading zero", func(in *syncInput) { in.Grants[0].Targets[0] = "44455556666" }},
		{"Grants[0].Targets[0]", "not an account", func(in *syncInput) { in.Grants[0].Targets[0] = "999999999999" }},
		{"Grants[0].Except[0]", "not an account", func(in *syncInput) { in.Grants[0].Except = []string{"999999999999"} }},
		{"Revoke[0].Groups", "needs a principal", func(in *syncInput) { in.Revoke = make([]ssoadmin.Grant, 1) }},
		{"Revoke[0]", "Grants[0] wants", func(in *syncInput) { in.Revoke = []ssoadmin.Grant{groupIn("Admin", opsID, "/")} }},
		{"KeepAssignments[0]", "not a permission set", func(in *syncInput) { in.KeepAssignments = []string{"Admn"} }},
		{"SkipAccounts[0]", "not the name of an account", func(in *syncInput) { in.SkipAccounts = []string{"prd"} }},
		{"RetirePermissionSets[0]", "Grants too", func(in *syncInput) { in.RetirePermissionSets = []string{"Admin"} }},
		{"RetirePermissionSets", "SkipAccounts leaves alone", func(in *syncInput) {
			in.RetirePermissionSets, in.SkipAccounts = []string{"Reader"}, []string{dev}
		}},
		{"InstanceARN", "not among the instances", func(in *syncInput) { in.InstanceARN = otherInstance }},
		{"PermissionSets[0].InstanceARN", "not the call's instance", func(in *syncInput) {
			in.PermissionSets[0].InstanceARN = otherInstance
		}},
		{"PermissionSets[0].InlinePolicy", "", func(in *syncInput) { in.PermissionSets[0].InlinePolicy = aws.String("{") }},
		{"PermissionSets[0]", "not a permission set", func(in *syncInput) {
			in.PermissionSets[0] = spec{PermissionSetARN: missingSet}
		}},
		{"PermissionSets[1].Name", "merge the two", func(in *syncInput) {
			in.PermissionSets = append(in.PermissionSets, spec{Name: "New", Description: aws.String("other")})
		}},
	} {
		t.Run(c.field+" "+c.reason, func(t *testing.T) {
			inVirtualTime(t, fakeOptions{}, func(t *testing.T, h *harness) {
				company := newCompany(t, h.Fake, beforeReplacing...)
				in := pruning(groupIn("Admin", "Ops", "prod"))
				in.PermissionSets = []spec{{Name: "New"}}
				c.edit(&in)

				result, err := company.sync(in)

				assert.Nil(t, result)
				assert.Equal(t, c.field, requireInvalid(t, err).Field)
				assert.ErrorContains(t, err, c.reason)
				assert.NotErrorIs(t, err, awsteady.ErrNotFound)
				assert.Empty(t, company.writes())
			})
		})
	}
}

func TestASetIsTheSameByNameAndByARN(t *testing.T) {
	inCompany(t, []string{"Admin dev Ops", "Admin prod Devs", "Admin prod Old"}, func(t *testing.T, c *company) {
		in := pruning(groupIn(" Admin ", "Ops", "dev"), groupIn(strings.ToUpper(c.arn("Admin")), "Devs", "prod"))
		in.PermissionSets = []spec{{PermissionSetARN: c.arn("Admin")}}

		assert.Len(t, c.mustSync(in).Changes, 1)

		assert.Equal(t, []string{"Admin dev Ops", "Admin prod Devs"}, c.access())
	})
}

func TestASetThatIsRetiredAlreadyMayStayInTheInput(t *testing.T) {
	inCompany(t, nil, func(t *testing.T, c *company) {
		result := c.mustSync(syncInput{
			RetirePermissionSets: []string{"Gone", missingSet},
			KeepAssignments:      []string{"Gone"},
			Revoke:               []ssoadmin.Grant{groupIn("Gone", "Ops", "prod")},
		})

		assert.Equal(t, &ssoadmin.SyncAccessResult{}, result)
	})
}

func TestASetThatWasMadeAgainIsFoundByItsName(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, h *harness) {
		c := newCompany(t, h.Fake)
		withSpec := pruning(groupIn("Reader", "Ops", "dev"), groupIn("Admin", "Ops", "dev"))
		withSpec.PermissionSets = []spec{{Name: "Reader"}}
		c.mustSync(withSpec, dryRun)
		for _, name := range []string{"Admin", "Reader"} {
			assert.NoError(t, h.plainDelete(c.arn(name)))
			c.AddPermissionSet(fakeSet{Name: name})
			c.seed(name + " dev Old")
		}

		c.mustSync(withSpec)

		assert.Equal(t, []string{"Admin dev Ops", "Reader dev Ops"}, c.access())
	})
}
