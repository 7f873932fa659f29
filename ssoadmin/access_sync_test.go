package ssoadmin_test

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// replaceReader creates a set, grants it, prunes another and retires a third.
func replaceReader() syncInput {
	in := pruning(groupIn("Audit", "Devs", "/Workloads"), groupIn("Admin", "Ops", "prod"))
	in.PermissionSets = []spec{{Name: "Audit", ManagedPolicies: managed{Attach: []string{readOnly}}}}
	in.RetirePermissionSets = []string{"Reader"}
	return in
}

var beforeReplacing = []string{"Admin prod Old", "Reader dev Devs"}

func TestSyncHasOnePlanWithNamesBesideIDs(t *testing.T) {
	inCompany(t, beforeReplacing, func(t *testing.T, c *company) {
		planned := c.mustSync(replaceReader(), dryRun)
		require.Empty(t, c.writes())
		assert.Equal(t, []string{
			"add Audit",
			"add Audit ManagedPolicies: " + readOnly,
			"add Admin Assignments[" + prod + "]: GROUP " + opsID + " (Ops) in prod",
			"add Audit Assignments[" + prod + "]: GROUP " + devsID + " (Devs) in prod",
			"add Audit Assignments[" + dev + "]: GROUP " + devsID + " (Devs) in dev",
			"remove Admin Assignments[" + prod + "]: GROUP " + oldID + " (Old) in prod",
			"remove Reader Assignments[" + dev + "]: GROUP " + devsID + " (Devs) in dev",
			"remove Reader",
		}, planLines(planned.Changes))

		result := c.mustSync(replaceReader())
		assert.Equal(t, planned.Changes, result.Changes)
		assert.Empty(t, result.Warnings)
		assert.Equal(t, []string{"Admin prod Ops", "Audit dev Devs", "Audit prod Devs"}, c.access())
		assert.Empty(t, c.arn("Reader"))
		order := slices.DeleteFunc(slices.Compact(c.writes()), func(operation string) bool { return operation == opProvision })
		assert.Equal(t, []string{opCreate, opAttach, opAssign, opUnassign, "DeletePermissionSet"}, order)

		first := result.Grants[1]
		assert.NotEmpty(t, first.RequestID)
		assert.Equal(t, ssoadmin.AssignmentResult{
			Assignment: ssoadmin.Assignment{
				PermissionSetARN: c.arn("Audit"), AccountID: prod, PrincipalID: devsID, PrincipalType: "GROUP",
			},
			PermissionSetName: "Audit", AccountName: "prod", PrincipalName: "Devs", RequestID: first.RequestID,
		}, first)

		c.ClearCalls()
		again := c.mustSync(replaceReader())
		assert.Empty(t, again.Changes)
		assert.Empty(t, again.Warnings)
		assert.Empty(t, c.writes())
	})
}

func TestSyncByIDsAloneReadsOnlyIdentityCenter(t *testing.T) {
	inCompany(t, []string{"Admin prod Old", "Admin Management Old"}, func(t *testing.T, c *company) {
		in := pruning(groupIn(c.arn("Admin"), opsID, prod))
		in.InstanceARN = ssoadmintest.InstanceARN

		result := c.mustSync(in, withoutNames)

		assert.Equal(t, "add Admin Assignments["+prod+"]: GROUP "+opsID, result.Changes[0].String())
		assert.Equal(t, []string{"Admin prod Ops"}, c.access())
		for _, call := range c.Calls() {
			assert.Contains(t, call.Header.Get("X-Amz-Target"), "SWBExternalService.")
			assert.NotEqual(t, "ListInstances", call.Operation)
		}
	})
}

// https://github.com/aws-samples/aws-iam-identity-center-extensions/issues/88
// https://github.com/awslabs/landing-zone-accelerator-on-aws/issues/215
func TestTheRootMeansEveryOpenMemberAccountAtAnyDepth(t *testing.T) {
	inCompany(t, []string{"Admin Management Old", "Admin closed Ops"}, func(t *testing.T, c *company) {
		result := c.mustSync(pruning(groupIn("Admin", "Ops", "/")))

		assert.Equal(t, []string{
			"Admin Management Old", "Admin closed Ops", "Admin dev Ops", "Admin prod Ops", "Admin sandbox Ops",
		}, c.access())
		assert.Equal(t, []string{
			"account " + closedAccount + " (closed) is closed and no grant names it, so these are not pruned: " +
				"Admin for GROUP " + opsID + " (Ops)",
			"account 100000000009 (Management) is the management account and no grant names it, so these are not pruned: " +
				"Admin for GROUP " + oldID + " (Old)",
		}, result.Warnings)
	})
}

// https://github.com/awslabs/landing-zone-accelerator-on-aws/issues/274
func TestADeniedGrantInTheManagementAccountSaysWhyItMayBe(t *testing.T) {
	inCompany(t, []string{"Admin Management Old"}, func(t *testing.T, c *company) {
		c.Inject(always(opAssign, denied))

		_, err := c.sync(pruning(groupIn("Admin", "Ops", "Management")))

		assert.ErrorContains(t, err, "delegated administrator")
		assert.Equal(t, []string{"Admin Management Old"}, c.access())
	})
}

func TestPruneReachesOnlyWhatTheInputAllows(t *testing.T) {
	has := []string{"Admin Management Old", "Admin dev Old", "Admin prod gone", "Reader dev Old"}
	for name, c := range map[string]struct {
		edit func(*syncInput, *company)
		left []string
	}{
		"a set given by name alone": {func(*syncInput, *company) {}, []string{has[0], has[3]}},
		"no prune":                  {func(in *syncInput, _ *company) { in.PruneAssignments = false }, has},
		"kept by ARN":               {func(in *syncInput, c *company) { in.KeepAssignments = []string{c.arn("Admin")} }, has},
		"a skipped OU": {func(in *syncInput, _ *company) {
			in.SkipAccounts = []string{"/Workloads/Prod"}
		}, []string{has[0], has[2], has[3]}},
		"a revocation in a kept set": {func(in *syncInput, _ *company) {
			in.KeepAssignments = []string{"Admin"}
			in.Revoke = []ssoadmin.Grant{groupIn("Admin", goneID, "/"), groupIn("Reader", "Old", "/Workloads")}
		}, has[:2]},
	} {
		t.Run(name, func(t *testing.T) {
			inCompany(t, has, func(t *testing.T, company *company) {
				in := syncInput{Access: ssoadmin.Access{PermissionSets: []spec{{Name: "Admin"}}}, PruneAssignments: true}
				c.edit(&in, company)

				company.mustSync(in)

				assert.Equal(t, c.left, company.access())
			})
		})
	}
}

func TestASavedPlanHoldsAfterTheSetIsCreated(t *testing.T) {
	inCompany(t, beforeReplacing, func(t *testing.T, c *company) {
		saved, err := json.Marshal(c.mustSync(replaceReader(), dryRun).Changes)
		require.NoError(t, err)
		var reviewed []awsteady.Change
		require.NoError(t, json.Unmarshal(saved, &reviewed))
		expect := func(o *ssoadmin.Options) { o.Approve = awsteady.Expect(reviewed) }
		c.FailOperations(ssoadmintest.Failure{Operation: opAssign, AccountID: dev, Reason: "no room"})

		_, err = c.sync(replaceReader(), expect)
		require.ErrorContains(t, err, "no room")
		c.mustSync(replaceReader(), expect)

		assert.Equal(t, []string{"Admin prod Ops", "Audit dev Devs", "Audit prod Devs"}, c.access())
	})
}

func whileApproving(move func()) func(*ssoadmin.Options) {
	return func(o *ssoadmin.Options) {
		o.Approve = func(context.Context, []awsteady.Change) error {
			move()
			return nil
		}
	}
}

func TestWhatMovesDuringApprovalStopsTheSyncBeforeAnyWrite(t *testing.T) {
	for name, move := range map[string]func(*company){
		"an account joins the OU": func(c *company) { c.AddAccount(ssoadmintest.Account{ID: sandbox, Parent: prodOU}) },
		"the group is made again": func(c *company) {
			c.RemovePrincipal(opsID)
			c.AddGroup(ssoadmintest.Group{Name: "Ops"})
		},
		"the retired set is granted": func(c *company) { c.seed("Reader dev Devs") },
		"the grant that takes a revocation's place is revoked": func(c *company) {
			c.AddPermissionSet(fakeSet{ARN: c.arn("Admin"), Name: "Admin"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			inCompany(t, []string{"Admin prod Ops", "Reader prod Ops"}, func(t *testing.T, c *company) {
				in := pruning(groupIn("Admin", "Ops", "/Workloads/Prod"))
				in.RetirePermissionSets = []string{"Reader"}

				_, err := c.sync(in, whileApproving(func() { move(c) }))

				assert.ErrorIs(t, err, awsteady.ErrPlanChanged)
				assert.Empty(t, c.writes())
			})
		})
	}
}

func TestAfterApprovalOnlyWhatChangesIsReadAgain(t *testing.T) {
	inCompany(t, []string{"Admin dev Ops", "Admin prod Ops", "Reader dev Devs", "Reader prod Devs"}, func(t *testing.T, c *company) {
		in := pruning(groupIn("Admin", "Ops", "/"), groupIn("Reader", "Devs", "/Workloads"))
		in.PermissionSets = []spec{{Name: "Admin", SessionDuration: time.Hour}}

		c.mustSync(in, whileApproving(c.ClearCalls))

		lists := c.Calls().To("ListAccountAssignments")
		require.Len(t, lists, 1)
		assert.Contains(t, lists[0].Body, sandbox)
		assert.Empty(t, c.Calls().To(opDescribe))

		c.mustSync(in, whileApproving(func() { t.Error("asked to approve nothing") }))
	})
}

func TestASetThatCannotBePlannedKeepsNoOtherFromBeingApproved(t *testing.T) {
	inCompany(t, []string{"Admin dev Old", "Reader dev Ops", "Reader prod Old"}, func(t *testing.T, c *company) {
		in := pruning(groupIn("Admin", "Ops", "dev"), groupIn("Reader", "Devs", "prod"))
		in.PermissionSets = []spec{{Name: "Admin", InlinePolicy: aws.String(readLogs)}}
		c.Inject(always("GetInlinePolicyForPermissionSet", denied))

		_, err := c.sync(in, whileApproving(func() {}))

		require.ErrorContains(t, err, denied)
		assert.NotErrorIs(t, err, awsteady.ErrPlanChanged)
		assert.Equal(t, []string{"Admin dev Old", "Reader dev Ops", "Reader prod Devs"}, c.access())
	})
}

func TestOpposedSyncsOfOneClientLeaveSomebodyIn(t *testing.T) {
	inCompany(t, []string{"Admin prod Ops", "Admin prod Devs"}, func(t *testing.T, c *company) {
		c.SetLatency(100 * time.Millisecond)
		var syncs sync.WaitGroup
		for _, group := range []string{"Ops", "Devs"} {
			syncs.Go(func() {
				_, err := c.sync(pruning(groupIn("Admin", group, "prod")))
				assert.NoError(t, err)
			})
		}
		syncs.Wait()

		assert.Len(t, c.access(), 1)
	})
}

func TestASyncSeesTheClientsOwnWritesWhileReadsLag(t *testing.T) {
	bothWays(t, fakeOptions{ReadLag: 4 * time.Second}, func(t *testing.T, h *harness) {
		c := newCompany(t, h.Fake)
		for _, step := range []struct{ group, account string }{{"Ops", "dev"}, {"Devs", "prod"}, {"Ops", "dev"}, {"Devs", "dev"}} {
			in := pruning(groupIn("New", step.group, step.account))
			in.PermissionSets = []spec{{Name: "New"}}

			c.mustSync(in)

			require.Equal(t, []string{"New " + step.account + " " + step.group}, c.access())
		}
		c.mustSync(syncInput{RetirePermissionSets: []string{"New"}})
		assert.Empty(t, c.arn("New"))
	})
}
