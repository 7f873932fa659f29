package orgname_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/orgname"
)

var index = orgname.NewIndex(&awsteady.OrgTree{
	OUs: map[string]awsteady.OrgUnit{
		"r-ab12":           {Name: "Root"},
		"ou-ab12-000000ci": {Name: "CI", Parent: "r-ab12"},
		"ou-ab12-000000cd": {Name: "CD", Parent: "ou-ab12-000000ci"},
		"ou-ab12-0000cicd": {Name: "CI/CD", Parent: "r-ab12"},
		"ou-ab12-0000prod": {Name: "Prod", Parent: "ou-ab12-0000cicd"},
		"ou-ab12-nameless": {Parent: "r-ab12"},
	},
	Accounts: map[string]awsteady.OrgAccount{
		"000000000001": {Name: "twin", Parent: "ou-ab12-000000ci"},
		"000000000002": {Name: "twin", Parent: "ou-ab12-000000cd"},
		"000000000003": {Name: "Prod", Parent: "ou-ab12-0000prod"},
	},
})

func TestMatches(t *testing.T) {
	for target, want := range map[string][]string{
		"/":                {"r-ab12"},
		"/CI":              {"ou-ab12-000000ci"},
		"/CI/":             {"ou-ab12-000000ci"},
		"/CI/CD":           {"ou-ab12-000000cd", "ou-ab12-0000cicd"},
		"/CI/CD/Prod":      {"ou-ab12-0000prod"},
		"/ci":              nil,
		"/CIX":             nil,
		"/Prod":            nil,
		"//":               nil,
		"Prod":             {"000000000003"},
		"twin":             {"000000000001", "000000000002"},
		"000000000001":     {"000000000001"},
		"000000000009":     nil,
		"r-ab12":           {"r-ab12"},
		"ou-ab12-0000prod": {"ou-ab12-0000prod"},
		"ou-ab12-00000000": nil,
	} {
		assert.Equal(t, want, index.Matches(target), target)
		assert.Equal(t, len(want) == 1, orgname.Problem(target, want) == "", target)
	}
}

func TestAccountsInReachesAnyDepth(t *testing.T) {
	assert.ElementsMatch(t, []string{"000000000001", "000000000002"}, index.AccountsIn("ou-ab12-000000ci"))
	assert.Len(t, index.AccountsIn("r-ab12"), 3)
	assert.Empty(t, index.AccountsIn("ou-ab12-nameless"))
}
