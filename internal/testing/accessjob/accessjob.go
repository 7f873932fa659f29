// Package accessjob is the job by which the speed of a sync of access is judged, in the workloads and beside other tools.
//
// An organization has 200 accounts, ten in each of 20 OUs on its second level. Each of 20 permission sets has a managed
// and an inline policy, and is granted to one of 12 groups in three of those OUs. That makes 600 assignments, no two of
// them for one set in one account, which is the most costly way to read them.
package accessjob

import (
	"fmt"

	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const (
	sets            = 20
	groups          = 12
	teams           = 20 // the OUs that hold accounts
	teamsInDivision = 5
	teamsInGrant    = 3
	accountsInTeam  = 10

	// Assignments is how many the job makes at scale 1.
	Assignments = sets * teamsInGrant * accountsInTeam
)

// Seed gives the fake the job's organization and groups, and returns the access that the job wants, all by name.
// A scale of 10 has ten times as many of everything.
func Seed(fake *ssoadmintest.Fake, scale int) ssoadmin.Access {
	var paths []string
	for i := range scale * teams / teamsInDivision {
		division := fake.AddOU(ssoadmintest.OU{Name: fmt.Sprint("Division", i)})
		for j := range teamsInDivision {
			team := fake.AddOU(ssoadmintest.OU{Name: fmt.Sprint("Team", j), Parent: division})
			paths = append(paths, fmt.Sprintf("/Division%d/Team%d", i, j))
			for k := range accountsInTeam {
				fake.AddAccount(ssoadmintest.Account{Name: fmt.Sprintf("account-%d-%d-%d", i, j, k), Parent: team})
			}
		}
	}
	for i := range scale * groups {
		fake.AddGroup(ssoadmintest.Group{Name: fmt.Sprint("Group", i)})
	}

	var access ssoadmin.Access
	for i := range scale * sets {
		name := fmt.Sprint("Role", i)
		access.PermissionSets = append(access.PermissionSets, ssoadmin.PermissionSetSpec{
			Name:            name,
			InlinePolicy:    &fixtures.AssumeRolePolicy,
			ManagedPolicies: ssoadmin.Attachments[string]{Attach: []string{fixtures.ReadOnlyAccess}},
			Exact:           true,
		})
		grant := ssoadmin.Grant{PermissionSet: name, Groups: []string{fmt.Sprint("Group", i%(scale*groups))}}
		for j := range teamsInGrant {
			grant.Targets = append(grant.Targets, paths[(i*teamsInGrant+j)%len(paths)])
		}
		access.Grants = append(access.Grants, grant)
	}
	return access
}
