package ssoadmin_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestARevocationWaitsForTheGrantThatTakesItsPlace(t *testing.T) {
	has := []string{"Admin dev Old", "Admin prod Old", "Reader dev Ops", "Reader prod Devs", "Reader prod Ops"}
	inCompany(t, has, func(t *testing.T, c *company) {
		in := pruning(groupIn("Admin", "Ops", "/Workloads"))
		in.PermissionSets = []spec{{Name: "Reader"}}
		c.failGrants(prod)

		result, err := c.sync(in)

		assert.Equal(t, "no room", requireFailed(t, err).FailureReason)
		assert.ErrorContains(t, err, "[Admin, Ops, prod]; revocations held back by this: 2")
		assert.False(t, awsteady.Pending(err))
		assert.Equal(t, []string{"Admin dev Ops", "Admin prod Old", "Reader prod Ops"}, c.access())
		assert.Len(t, result.Changes, 4)
		assert.Contains(t, result.Warnings, "the revocation of Admin for GROUP "+oldID+" (Old) in account "+prod+" (prod) is "+
			"held back, since the grant of Admin for GROUP "+opsID+" (Ops) in account "+prod+" (prod) was not made")
		var held []string
		for _, revocation := range result.Revocations {
			assert.Equal(t, revocation.Held, revocation.Err != nil)
			if revocation.Held {
				held = append(held, revocation.PermissionSetName+" "+revocation.AccountName+" "+revocation.PrincipalName)
			}
		}
		assert.Equal(t, []string{"Admin prod Old", "Reader prod Ops"}, held)
	})
}

// With Contrary, AWS lists a grant from when it is accepted, so a rerun must not take a failed one for done.
func TestARerunHoldsTheRevocationBackForAsLongAsTheGrantFails(t *testing.T) {
	inCompany(t, []string{"Admin prod Old"}, func(t *testing.T, c *company) {
		c.failGrants(prod)
		for range 3 {
			_, err := c.sync(pruning(groupIn("Admin", "Ops", "prod")))

			require.ErrorContains(t, err, "no room")
			require.Equal(t, []string{"Admin prod Old"}, c.access())
		}
	})
}

func TestARevocationWaitsForAGrantThatAnotherProcessLeftRunning(t *testing.T) {
	bothWays(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, h *harness) {
		c := newCompany(t, h.Fake, "Admin prod Old")
		c.failGrants(prod)
		require.NoError(t, h.plainAssign(ssoadmin.Assignment{
			PermissionSetARN: c.arn("Admin"), AccountID: prod, PrincipalID: opsID, PrincipalType: "GROUP",
		}))

		_, err := c.sync(pruning(groupIn("Admin", "Ops", "prod")))

		require.ErrorContains(t, err, "no room")
		assert.Equal(t, []string{"Admin prod Old"}, c.access())
	})
}

func TestASetThatCouldNotBeAppliedIsNeitherGrantedNorPruned(t *testing.T) {
	has := []string{"Admin dev Old", "Admin sandbox Devs", "Reader dev Devs", "Reader prod Ops"}
	for _, operation := range []string{"ListManagedPoliciesInPermissionSet", opAttach, opProvision} {
		t.Run(operation, func(t *testing.T) {
			inCompany(t, has, func(t *testing.T, c *company) {
				in := pruning(groupIn("Admin", "Ops", "prod"))
				in.PermissionSets = []spec{{Name: "Admin", ManagedPolicies: managed{Attach: []string{power}}}, {Name: "Reader"}}
				in.Revoke = []ssoadmin.Grant{groupIn("Admin", "Devs", "sandbox")}
				c.Inject(always(operation, denied))

				result, err := c.sync(in)

				require.ErrorContains(t, err, denied)
				assert.Equal(t, []string{"Admin dev Old", "Reader prod Ops"}, c.access())
				assert.Error(t, result.PermissionSets[0].Err)
				assert.NoError(t, result.PermissionSets[1].Err)
				assert.True(t, result.Grants[0].Held)
				assert.ErrorContains(t, result.Grants[0].Err, "its set could not be applied")
			})
		})
	}
}

func TestASetIsNotRetiredWhileItKeepsAnAssignment(t *testing.T) {
	for name, trouble := range map[string]func(*company){
		"the new set cannot be created": func(c *company) { c.Inject(always(opCreate, denied)) },
		"the new grant fails":           func(c *company) { c.failGrants(dev) },
		"the revocation fails": func(c *company) {
			c.FailOperations(ssoadmintest.Failure{Operation: opUnassign, AccountID: dev, Reason: "no way"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			inCompany(t, beforeReplacing, func(t *testing.T, c *company) {
				trouble(c)

				result, err := c.sync(replaceReader())

				require.Error(t, err)
				assert.Contains(t, c.access(), "Reader dev Devs")
				assert.NotContains(t, c.writes(), "DeletePermissionSet")
				assert.ErrorContains(t, result.Retirements[0].Err, "it still has an assignment")
				assert.NotContains(t, strings.Join(planLines(result.Changes), "\n"), "remove Reader")
			})
		})
	}
}

func TestASyncThatRunsOutOfTimeIsPendingAndARerunFinishesIt(t *testing.T) {
	bothWays(t, fakeOptions{OperationTime: 8 * time.Second, ReadLag: 2 * time.Second}, func(t *testing.T, h *harness) {
		c := newCompany(t, h.Fake, beforeReplacing...)
		in := replaceReader()
		for pass := 0; ; pass++ {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			_, err := c.client.SyncAccess(ctx, &in)
			cancel()
			if err == nil {
				break
			}
			require.True(t, awsteady.Pending(err), "%v", err)
			require.Less(t, pass, 10)
			require.Regexp(t, "Admin prod O", c.access(), "somebody can still reach the account")
			time.Sleep(time.Second)
		}

		assert.Equal(t, []string{"Admin prod Ops", "Audit dev Devs", "Audit prod Devs"}, c.access())
		assert.Len(t, c.Calls().To(opAssign).Applied(), 3)
		assert.Len(t, c.Calls().To(opUnassign).Applied(), 2)
	})
}

// With Contrary, AWS stops listing an assignment when it accepts the revocation, which may still fail.
func TestASyncWaitsForARevocationThatAnEarlierRunLeftRunning(t *testing.T) {
	for _, newClient := range []bool{false, true} {
		bothWays(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, h *harness) {
			c := newCompany(t, h.Fake, "Admin prod Ops", "Admin prod Old", "Admin dev Old")
			in := pruning(groupIn("Admin", "Ops", "prod"))
			c.FailOperations(ssoadmintest.Failure{Operation: opUnassign, AccountID: prod, Reason: "no way"})
			_, err := c.sync(in, waitAtMost(time.Second))
			require.True(t, awsteady.Pending(err), "%v", err)
			if newClient {
				c.client = ssoadmin.NewFromConfig(c.Config(), withNames(c.Fake))
			}

			_, err = c.sync(in)

			assert.ErrorContains(t, err, "no way")
			assert.Equal(t, []string{"Admin prod Old", "Admin prod Ops"}, c.access())
		})
	}
}

// Reader's policy is moved into Admin, which Ops has already, so no grant is left to fail.
func TestARevocationWaitsForASetThatItsPrincipalHasAlready(t *testing.T) {
	has := []string{"Admin prod Ops", "Reader dev Ops", "Reader prod Devs", "Reader prod Ops"}
	for _, operation := range []string{"ListManagedPoliciesInPermissionSet", opAttach, opProvision} {
		t.Run(operation, func(t *testing.T) {
			inCompany(t, has, func(t *testing.T, c *company) {
				in := granting(groupIn("Admin", "Ops", "prod"))
				in.PermissionSets = []spec{{Name: "Admin", ManagedPolicies: managed{Attach: []string{power}}}}
				in.RetirePermissionSets = []string{"Reader"}
				c.Inject(always(operation, denied))

				_, err := c.sync(in)

				require.ErrorContains(t, err, "revocations held back by this: 1")
				assert.Equal(t, []string{"Admin prod Ops", "Reader prod Ops"}, c.access())

				c.ClearFaults()
				c.mustSync(in)
				assert.Equal(t, []string{"Admin prod Ops"}, c.access())
			})
		})
	}
}
