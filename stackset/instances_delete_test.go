package stackset_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// A service-managed set refuses a delete that names only accounts.
// https://github.com/aws/aws-cli/issues/8248
func TestDeleteByAccountGoesThroughItsOU(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		_, err := e.sdk.DeleteStackInstances(t.Context(), &cfn.DeleteStackInstancesInput{
			StackSetName: setName, Regions: strs{east}, RetainStacks: destroy,
			DeploymentTargets: &types.DeploymentTargets{Accounts: strs{a1}},
		})
		require.ErrorContains(t, err, "can only have OrganizationalUnit as target")

		done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(a1)))
		assert.Equal(t, "INTERSECTION", e.sent("DeleteStackInstances")[1].Get("DeploymentTargets.AccountFilterType"))
		assert.Equal(t, at(east, a2, a3), e.places())
	})
}

// A failed delete in a closed account leaves an instance that only RetainStacks removes.
// https://github.com/aws-solutions/aws-control-tower-customizations/issues/48
func TestInoperableInstanceIsReportedAndBlocksNothing(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		e.FailAccount(a2, "Account "+a2+" should have 'CustomExec' role with trust relationship to Role 'CustomAdmin'.")
		remove := deleteOf(a2)
		_, err := e.client.DeleteStackInstances(t.Context(), remove)
		assert.Equal(t, a2, requireFailed(t, err).Failures[0].Account)
		assert.ErrorContains(t, err, "RetainStacks")
		require.Equal(t, types.StackInstanceDetailedStatusInoperable, e.Instances(name)[1].Status)

		for _, result := range []*stackset.Result{
			done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetParameters: values{"Env": "x"}})),
			done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(nil, a1, a2))),
		} {
			require.Len(t, result.Skipped, 1)
			assert.Contains(t, result.Warnings[0], a2+"/us-east-1: left as they are, being INOPERABLE")
		}
		e.ClearCalls()
		_, err = e.client.CreateStackInstances(t.Context(), createOf(a2))
		e.requireRefused(t, err, "Targets", "INOPERABLE")

		remove.RetainStacks = aws.Bool(true)
		done(t)(e.client.DeleteStackInstances(t.Context(), remove))
		assert.Equal(t, at(east, a1), e.places())
	})
}

func TestAccountThatLeftItsOUIsNotCalledDeleted(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1, b2)
		e.seed(prod, east, nil, a1, a2, a3)
		e.AddOU(vacant, root, b1)
		run := stackset.Run{IdempotencyToken: "1"}
		for range 2 { // The second time it joins the first's operation.
			result, err := e.client.DeleteStackInstances(t.Context(), &deleteInput{
				StackSetName: name, Targets: strs{b1}, Regions: strs{east}, RetainStacks: destroy, Run: run,
			})
			assert.Contains(t, requireFailed(t, err).Failures[0].Reason, "may have left the OU")
			assert.Empty(t, result.Changes)

			_, err = e.client.SyncStackInstances(t.Context(), &syncInput{
				StackSetName: name, Prune: true, RetainStacks: destroy, Run: run,
				Groups: []stackset.Group{{Targets: strs{a1, a2, a3, b2}, Regions: strs{east}}},
			})
			assert.Equal(t, b1, requireFailed(t, err).Failures[0].Account)
		}
	})
}

func TestDeleteTriesANestedOUBesideATarget(t *testing.T) {
	for _, accepted := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			e := newEnv(serviceManaged(), func(o *stacksettest.Options) { stackfacts.In(o).AcceptNestedTargets = accepted })
			e.seed(prod, east, nil, a1, a2, a3)
			e.seed(dev, east, nil, b1, b2)
			result := done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(team, dev)))
			if accepted {
				assert.Equal(t, at(east, a1, a2), e.places())
				assert.Len(t, result.Changes, 3)
			} else {
				assert.Equal(t, at(east, a1, a2, a3), e.places())
				assert.Contains(t, result.Warnings[0], team+" is not a target of TestStackSet, so nothing was deleted for it")
			}
		})
	}
}

func TestDeleteByTheRootListsAndDeletesEveryInstance(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(team, east, nil, a3)
		e.seed(dev, east, nil, b1)
		e.seed(dev, west, nil, b1)
		plan, err := e.client.DeleteStackInstances(t.Context(), deleteOf(root), dryRun)
		require.NoError(t, err)
		assert.Len(t, plan.Changes, 2)
		assert.Equal(t, plan.Changes, done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(root), approveAll)).Changes)
		assert.Equal(t, at(west, b1), e.places())
	})
}

func TestMistypedRootDeletesNothing(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1)
		_, err := e.client.DeleteStackInstances(t.Context(), deleteOf("r-1abd"))
		assert.ErrorContains(t, err, "r-1abd is not a target")
		assert.Len(t, e.places(), 1)
	})
}

func TestDeleteOfAnOUSparesAnAccountThatLeftIt(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		e.MoveAccount(a1, dev)
		e.MoveAccount(b1, team)
		plan, err := e.client.DeleteStackInstances(t.Context(), deleteOf(prod), dryRun)
		require.NoError(t, err)
		assert.Equal(t, plan.Changes, done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(prod))).Changes)
		assert.Equal(t, at(east, a1, b2), e.places())
	}, lagging)
}

func TestDeleteByAccountRestoresOrReportsATargetThatItEnds(t *testing.T) {
	endsTarget := func(o *stacksettest.Options) { stackfacts.In(o).FilteredDeleteEndsTarget = true }
	for label, c := range map[string]struct{ exact, mayCreate, restored bool }{
		"Restored":       {exact: true, mayCreate: true, restored: true},
		"MayNotCreate":   {exact: true},
		"NoOrganization": {mayCreate: true},
	} {
		t.Run(label, func(t *testing.T) {
			bestGuess(t, autoDeploying(), func(t *testing.T, e *env) {
				e.seed(dev, east, nil, b1, b2)
				if c.exact {
					e.client = stackset.NewFromConfig(e.Config(), e.organization)
				}
				if !c.mayCreate {
					e.Inject(awstest.Fault{Operation: "CreateStackInstances", Code: "AccessDenied", Times: awstest.Always})
				}
				result := done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(b1), approveAll))
				assert.Equal(t, at(east, b2), e.places())
				assert.Len(t, result.Changes, 1)
				assert.Equal(t, c.restored, e.Targets(name)[dev] != nil)
				assert.Equal(t, !c.restored,
					strings.Contains(fmt.Sprint(result.Warnings), dev+"/us-east-1: no longer a target"))
			}, endsTarget, lagging)
		})
	}
}

func TestDeleteWarnsOnceIfItMayNotListTheTargets(t *testing.T) {
	bothWays(t, autoDeploying(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1, b2)
		e.Inject(awstest.Fault{Operation: "ListStackSetAutoDeploymentTargets", Code: "AccessDenied", Times: awstest.Always})
		result := done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(b1)))
		assert.Equal(t, at(east, b2), e.places())
		require.Len(t, result.Warnings, 1)
		assert.Contains(t, result.Warnings[0], "cloudformation:ListStackSetAutoDeploymentTargets")
	})
}

func TestDeleteThatMayHaveNothingToDoIsNotRepeated(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1, b2)
		e.seed(team, east, nil, a3)
		for range 2 {
			done(t)(stackset.NewFromConfig(e.Config()).DeleteStackInstances(t.Context(), deleteOf(dev)))
		}
		assert.Len(t, e.Calls().Writes(), 1)
	})
}

func TestTokenAndNoWaitDoNotHideAnOUThatAWSRefused(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(root, east, nil, a1, b1)
		in := deleteOf(prod, b1)
		in.AccountFilter, in.Run = union, stackset.Run{IdempotencyToken: "1", NoWait: true}
		_, err := e.client.DeleteStackInstances(t.Context(), in)
		require.NoError(t, err)
		time.Sleep(time.Minute)
		_, err = e.client.DeleteStackInstances(t.Context(), in)
		assert.ErrorContains(t, err, prod+" is not a target")
		assert.Equal(t, at(east, a1), e.places())
	})
}
