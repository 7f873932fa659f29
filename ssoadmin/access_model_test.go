package ssoadmin_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/model"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// TestModelOfAccess runs random syncs on one Client, against a fake that lags, throttles, loses replies and fails
// grants, while accounts move and calls are cut short.
func TestModelOfAccess(t *testing.T) {
	model.Run(t, 8, func(t *testing.T, s model.Sequence) {
		fake := ssoadmintest.New(func(o *fakeOptions) { o.Contrary, o.ReadLag = s.Contrary, s.ReadLag })
		c := newCompany(t, fake, "Admin Management Old", "Admin closed Old", "Admin prod Old", "Reader dev Devs")
		s.Disturb(fake.Server, throttle)
		homes := map[string]string{"sandbox": "/", "dev": "/Workloads", "prod": "/Workloads/Prod"}

		for range 6 {
			moved, home := model.Pick(s.Rand, "sandbox", "dev", "prod"), model.Pick(s.Rand, "/", "/Workloads", "/Workloads/Prod")
			homes[moved] = home
			parent := map[string]string{"/Workloads": workloadsOU, "/Workloads/Prod": prodOU}[home]
			c.AddAccount(ssoadmintest.Account{ID: companyIDs[moved], Parent: parent})
			if s.Rand.IntN(4) == 0 {
				c.FailOperations(ssoadmintest.Failure{Operation: opAssign, Reason: "no room"})
			}
			in, wanted := randomSync(s.Rand, homes)
			c.ClearCalls()

			_, err := c.client.SyncAccess(model.Context(t, s.Rand, 20*time.Second), &in)

			after := c.access()
			require.Subset(t, after, []string{"Admin Management Old", "Admin closed Old"})
			if err == nil {
				// Nothing may still be on its way in or out either.
				time.Sleep(time.Duration(s.Rand.IntN(2)) * 5 * time.Second)
				require.ElementsMatch(t, append(wanted, "Admin Management Old", "Admin closed Old"), c.access())
			}
			for _, revoked := range c.revocationsSent() {
				require.NotContains(t, wanted, revoked)
				for _, grant := range wanted {
					if takesThePlaceOf(grant, revoked) {
						require.Contains(t, after, grant, "%s was revoked", revoked)
					}
				}
			}
		}
	})
}

// randomSync returns a sync that prunes both sets, and the assignments that it wants, given each account's OU.
func randomSync(random *rand.Rand, homes map[string]string) (in syncInput, wanted []string) {
	in = pruning()
	in.PermissionSets = []spec{{Name: "Admin"}, {Name: "Reader"}}
	targets := []string{"/", "/Workloads", "/Workloads/Prod", "dev", "prod"}
	reaches := func(target, account string) bool {
		return target == account || strings.HasPrefix(homes[account], target)
	}
	for range random.IntN(4) {
		g := groupIn(model.Pick(random, "Admin", "Reader"), model.Pick(random, "Ops", "Devs"), model.Pick(random, targets...))
		g.Except = []string{model.Pick(random, "sandbox", "dev", "/Workloads/Prod")}
		in.Grants = append(in.Grants, g)
		for _, account := range slices.Sorted(maps.Keys(homes)) {
			if reaches(g.Targets[0], account) && !reaches(g.Except[0], account) {
				wanted = append(wanted, g.PermissionSet+" "+account+" "+g.Groups[0])
			}
		}
	}
	slices.Sort(wanted)
	return in, slices.Compact(wanted)
}

func takesThePlaceOf(grant, revoked string) bool {
	g, r := strings.Fields(grant), strings.Fields(revoked)
	return g[1] == r[1] && (g[0] == r[0] || g[2] == r[2])
}

// revocationsSent returns the assignments for which the log has a delete.
func (c *company) revocationsSent() (revoked []string) {
	for _, call := range c.Calls().To(opUnassign) {
		var in struct{ PermissionSetArn, TargetID, PrincipalID string }
		require.NoError(c.t, json.Unmarshal([]byte(call.Body), &in))
		revoked = append(revoked, c.show(in.PermissionSetArn, in.TargetID, in.PrincipalID))
	}
	return revoked
}
