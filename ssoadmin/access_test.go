package ssoadmin_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// The company of the access tests has the sets Admin and Reader, the groups Ops, Devs and Old, the user ana, and:
//
//	root           Management, sandbox
//	  Workloads    dev, closed
//	    Prod       prod
const (
	workloadsOU, prodOU = "ou-ab12-workload", "ou-ab12-prod0000"
	closedAccount       = "000000000013"

	opsID  = "00000000-0000-4000-8000-000000000001"
	devsID = "00000000-0000-4000-8000-000000000002"
	oldID  = "00000000-0000-4000-8000-000000000003"
	anaID  = "00000000-0000-4000-8000-000000000004"
	goneID = "00000000-0000-4000-8000-00000000dead" // of a group that has been deleted
)

type syncInput = ssoadmin.SyncAccessInput

// company is a fake with a small organization, and a Client that can read its names.
// Tests write an assignment as "Admin prod Ops".
type company struct {
	*ssoadmintest.Fake
	t      *testing.T
	client *ssoadmin.Client
}

var companyIDs = map[string]string{
	"Management": ssoadmintest.ManagementAccount, "sandbox": sandbox, "dev": dev, "closed": closedAccount, "prod": prod,
	"Ops": opsID, "Devs": devsID, "Old": oldID, "ana": anaID, "gone": goneID,
}

func newCompany(t *testing.T, fake *ssoadmintest.Fake, assignments ...string) *company {
	fake.AddOU(ssoadmintest.OU{ID: workloadsOU, Name: "Workloads"})
	fake.AddOU(ssoadmintest.OU{ID: prodOU, Name: "Prod", Parent: workloadsOU})
	fake.AddAccount(ssoadmintest.Account{ID: sandbox, Name: "sandbox"})
	fake.AddAccount(ssoadmintest.Account{ID: dev, Name: "dev", Parent: workloadsOU})
	fake.AddAccount(ssoadmintest.Account{ID: closedAccount, Name: "closed", Parent: workloadsOU, State: "CLOSED"})
	fake.AddAccount(ssoadmintest.Account{ID: prod, Name: "prod", Parent: prodOU})
	for _, name := range []string{"Ops", "Devs", "Old"} {
		fake.AddGroup(ssoadmintest.Group{ID: companyIDs[name], Name: name})
	}
	fake.AddUser(ssoadmintest.User{ID: anaID, Name: "ana"})
	fake.AddPermissionSet(fakeSet{Name: "Admin"})
	fake.AddPermissionSet(fakeSet{Name: "Reader"})
	c := &company{Fake: fake, t: t, client: ssoadmin.NewFromConfig(fake.Config(), withNames(fake))}
	c.seed(assignments...)
	return c
}

func withNames(fake *ssoadmintest.Fake) func(*ssoadmin.Options) {
	return func(o *ssoadmin.Options) {
		o.Organization = organization.NewFromConfig(fake.Config())
		o.Directory = directory.NewFromConfig(fake.Config())
	}
}

func withoutNames(o *ssoadmin.Options) { o.Organization, o.Directory = nil, nil }

// inCompany runs test both ways in virtual time, on a company that has the assignments.
func inCompany(t *testing.T, assignments []string, test func(*testing.T, *company)) {
	t.Helper()
	bothWays(t, fakeOptions{}, func(t *testing.T, h *harness) { test(t, newCompany(t, h.Fake, assignments...)) })
}

func (c *company) arn(set string) string {
	for _, each := range c.PermissionSets() {
		if each.Name == set {
			return each.ARN
		}
	}
	return ""
}

func (c *company) assignment(text string) ssoadmintest.Assignment {
	words := strings.Fields(text)
	a := ssoadmintest.Assignment{
		PermissionSetARN: c.arn(words[0]), AccountID: companyIDs[words[1]], PrincipalID: companyIDs[words[2]], PrincipalType: "GROUP",
	}
	if words[2] == "ana" {
		a.PrincipalType = "USER"
	}
	return a
}

func (c *company) seed(assignments ...string) {
	for _, text := range assignments {
		c.AddAssignment(c.assignment(text))
	}
}

// access returns every assignment, sorted.
func (c *company) access() (assignments []string) {
	for _, a := range c.Assignments() {
		assignments = append(assignments, c.show(a.PermissionSetARN, a.AccountID, a.PrincipalID))
	}
	slices.Sort(assignments)
	return assignments
}

func (c *company) show(setARN, account, principal string) string {
	set, _ := c.PermissionSet(setARN)
	text := set.Name + " " + account + " " + principal
	for name, id := range companyIDs {
		text = strings.Replace(text, " "+id, " "+name, 1)
	}
	return text
}

func (c *company) sync(in syncInput, optFns ...func(*ssoadmin.Options)) (*ssoadmin.SyncAccessResult, error) {
	return c.client.SyncAccess(c.t.Context(), &in, optFns...)
}

func (c *company) mustSync(in syncInput, optFns ...func(*ssoadmin.Options)) *ssoadmin.SyncAccessResult {
	c.t.Helper()
	result, err := c.sync(in, optFns...)
	require.NoError(c.t, err)
	return result
}

func (c *company) writes() []string { return c.Calls().Writes().Operations() }

// failGrants makes every grant in the account end FAILED.
func (c *company) failGrants(account string) {
	c.FailOperations(ssoadmintest.Failure{Operation: opAssign, AccountID: account, Reason: "no room", Times: awstest.Always})
}

func groupIn(set, group string, targets ...string) ssoadmin.Grant {
	return ssoadmin.Grant{PermissionSet: set, Groups: []string{group}, Targets: targets}
}

func granting(grants ...ssoadmin.Grant) syncInput {
	return syncInput{Access: ssoadmin.Access{Grants: grants}}
}

func pruning(grants ...ssoadmin.Grant) syncInput {
	return syncInput{Access: ssoadmin.Access{Grants: grants}, PruneAssignments: true}
}

func planLines(changes []awsteady.Change) (texts []string) {
	for _, change := range changes {
		texts = append(texts, change.String())
	}
	return texts
}
