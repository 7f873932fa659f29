package ssoadmin_test

import (
	"testing"

	"github.com/awsteady/awsteady/internal/testing/conformance"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestConformanceOfAccess(t *testing.T) {
	const ou = "ou-ab12-conforms"
	sync := (*ssoadmin.Client).SyncAccess
	byName := pruning(groupIn(subject, "Ops", ou))
	byName.SkipAccounts = []string{prod}
	byID := &syncInput{
		InstanceARN: ssoadmintest.InstanceARN,
		Access: ssoadmin.Access{
			PermissionSets: []spec{{Name: "Fresh"}},
			Grants:         []ssoadmin.Grant{groupIn("Fresh", opsID, sandbox)},
		},
		RetirePermissionSets: []string{unused},
	}
	grantingTheRetiredSet := func(s *conformance.Scenario, fake *ssoadmintest.Fake) {
		s.Move = func() { fake.AddAssignment(asFake(user(unused, dev, bob))) }
	}
	conformance.Run(t, []conformance.Row{
		row("SyncAccess/SwapByName", sync, &byName, dev, func(s *conformance.Scenario, fake *ssoadmintest.Fake) {
			fake.AddOU(ssoadmintest.OU{ID: ou, Name: "Team"})
			fake.AddAccount(ssoadmintest.Account{ID: dev, Parent: ou})
			fake.AddGroup(ssoadmintest.Group{ID: opsID, Name: "Ops"})
			s.Connect = func() conformance.Call {
				return conformance.Connect(ssoadmin.NewFromConfig, fake.Config(), sync, &byName, withNames(fake))()
			}
			s.Move = func() { fake.AddAccount(ssoadmintest.Account{ID: sandbox, Parent: ou}) }
			s.RepeatsAfterLostReply = "an assignment has no token, and a list that lags does not show that it has ended"
			s.RepeatsAfterRerun = ""
		}),
		row("SyncAccess/CreateAndRetire", sync, byID, "Fresh., Unused., "+sandbox, grantingTheRetiredSet),
	})
}
