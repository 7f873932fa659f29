package stackset_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// To leave an OU out of an update removes nothing.
// https://github.com/hashicorp/terraform-provider-aws/issues/25253
func TestPruneDeletesTheInstancesOfADroppedOU(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
			StackSetName: setName, Regions: strs{east},
			DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{prod}},
		})
		require.NoError(t, err)
		in := &syncInput{StackSetName: name, Groups: []stackset.Group{{Targets: strs{prod}, Regions: strs{east}}}}
		done(t)(e.client.SyncStackInstances(t.Context(), in))
		require.Len(t, e.places(), 5, "neither an update nor a sync without Prune deletes")

		in.Prune, in.RetainStacks = true, destroy
		done(t)(e.client.SyncStackInstances(t.Context(), in))
		assert.Equal(t, at(east, a1, a2, a3), e.places())
	})
}

// A delete with DIFFERENCE selects everybody else.
// https://github.com/hashicorp/terraform-provider-aws/issues/47721
func TestShorterExclusionListCreatesAndDeletesNothing(t *testing.T) {
	plain := twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1) })
	_, err := plain.sdk.DeleteStackInstances(t.Context(), &cfn.DeleteStackInstancesInput{
		StackSetName: setName, Regions: strs{east}, RetainStacks: destroy,
		DeploymentTargets: &types.DeploymentTargets{
			OrganizationalUnitIds: strs{prod}, Accounts: strs{a2}, AccountFilterType: difference,
		},
	})
	require.NoError(t, err)
	require.Empty(t, plain.places(), "to delete the exclusion deletes everybody else")

	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1)
		result := done(t)(e.client.SyncStackInstances(t.Context(), &syncInput{
			StackSetName: name, Prune: true, RetainStacks: destroy,
			Groups: []stackset.Group{{Targets: strs{prod, a3}, AccountFilter: difference, Regions: strs{east}}},
		}))
		assert.Equal(t, at(east, a1, a2), e.places())
		assert.Equal(t, at(east, a2), e.touched())
		assert.Equal(t, strs{"add TestStackSet/" + a2 + "/us-east-1"}, lines(result.Changes))
	})
}

// Terraform replaces every instance when its list of accounts changes.
// https://github.com/hashicorp/terraform-provider-aws/issues/40956
func TestAddingAnAccountLeavesTheOthersAlone(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		e.FailAccount(a1, "ResourceLogicalId:Logs, ResourceType:AWS::S3::Bucket, ResourceStatusReason:")
		done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, a1, a2))))
		assert.Equal(t, at(east, a2), e.touched())
	})
}

func TestSyncKeepsInstancesThatMoveBetweenNestedOUs(t *testing.T) {
	for _, c := range []struct {
		from, to     string
		seeded, want []string
	}{{prod, team, strs{a1, a2, a3}, strs{a3}}, {team, prod, strs{a3}, strs{a1, a2, a3}}} {
		bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
			e.seed(c.from, east, nil, c.seeded...)
			in := pruneTo(inEast(nil, c.to))
			plan, err := e.client.SyncStackInstances(t.Context(), in, dryRun)
			require.NoError(t, err)
			assert.Contains(t, plan.Warnings[0], "pruned unless")
			for range 2 {
				done(t)(e.client.SyncStackInstances(t.Context(), in))
				assert.Equal(t, at(east, c.want...), e.places())
			}
		})
	}
}

func TestSyncKeepsAWantedInstanceWhoseOnlyWitnessIsPruned(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a3)
		e.seed(team, west, nil, a3)
		done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, team))))
		assert.Equal(t, at(east, a3), e.places())
	})
}

func TestSyncDeletesNothingAfterAFailedCreate(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		e.FailAccount(a2, "no role")
		_, err := e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, a2)))
		assert.Equal(t, a2, requireFailed(t, err).Failures[0].Account)
		assert.Equal(t, at(east, a2), e.touched())
	})
}

func TestSyncKeepsTheOverridesOfAnInstanceThatChangesOU(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(root, east, values{"Password": secret}, a1, b1)
		e.seed(root, east, values{"Size": "huge"}, a2)
		e.seed(root, east, nil, a3)
		result := done(t)(e.client.SyncStackInstances(t.Context(), &syncInput{
			StackSetName: name, Prune: true, RetainStacks: destroy,
			Groups: []stackset.Group{{Targets: strs{prod}, Regions: strs{east}, SetOverrides: values{"Env": "x"}}},
		}))
		assert.Equal(t, at(east, a1, a2, a3), e.places())
		assert.Equal(t, map[string]values{
			a1: {"Env": "x", "Password": secret}, a2: {"Env": "x", "Size": "huge"}, a3: {"Env": "x"},
		}, e.overrides())
		for _, place := range e.places() {
			assert.Contains(t, lines(result.Changes), "add TestStackSet/"+place+" Overrides.Env: x")
		}
	})
}

func TestNarrowestGroupWinsInAnyOrder(t *testing.T) {
	groups := []stackset.Group{
		inEast(values{"Env": "root", "Size": "root"}, root),
		inEast(values{"Env": "prod"}, prod),
		inEast(values{"Env": "team"}, team),
		inEast(values{"Size": "named"}, a1),
	}
	for range 2 {
		slices.Reverse(groups)
		withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
			e.seed(prod, east, nil, a2, a3)
			plan, err := e.client.SyncStackInstances(t.Context(), syncOf(groups...), dryRun)
			require.NoError(t, err)
			assert.Equal(t, plan.Changes, done(t)(e.client.SyncStackInstances(t.Context(), syncOf(groups...))).Changes)
			assert.Equal(t, map[string]values{
				a1: {"Env": "prod", "Size": "named"}, a2: {"Env": "prod", "Size": "root"}, a3: {"Env": "team", "Size": "root"},
				b1: {"Env": "root", "Size": "root"}, b2: {"Env": "root", "Size": "root"},
			}, e.overrides())
			assert.Equal(t, &stackset.Result{Done: true}, done(t)(e.client.SyncStackInstances(t.Context(), syncOf(groups...))))
		})
	}
}

func TestRootAndOUThatDisagreeAreRefusedWithNoOrganization(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		_, err := e.client.SyncStackInstances(t.Context(),
			syncOf(inEast(values{"Env": "x"}, dev), inEast(values{"Env": "y"}, root)))
		e.requireRefused(t, err, `Groups[0].SetOverrides["Env"]`, "with Options.Organization the narrower group wins")
	})
}

func TestReplaceOverridesRemovesWhatTheGroupLacks(t *testing.T) {
	test := func(t *testing.T, e *env) {
		e.seed(dev, east, values{"Env": "old", "Password": secret}, b1)
		e.seed(dev, east, values{"Env": "x"}, b2)
		in := syncOf(inEast(values{"Env": "x"}, dev))
		in.Groups[0].ReplaceOverrides = true
		assert.Equal(t, strs{
			"update TestStackSet/" + b1 + "/us-east-1 Overrides.Env: old -> x",
			"remove TestStackSet/" + b1 + "/us-east-1 Overrides.Password: (sensitive)",
		}, lines(done(t)(e.client.SyncStackInstances(t.Context(), in)).Changes))
		assert.Equal(t, map[string]values{b1: {"Env": "x"}, b2: {"Env": "x"}}, e.overrides())

		in.Groups[0].SetOverrides = nil
		done(t)(e.client.SyncStackInstances(t.Context(), in))
		assert.Empty(t, e.overrides())
	}
	bothWays(t, serviceManaged(), test)
	withOrganization(t, serviceManaged(), test)
}

// Nothing of AWS's notices that the account has gone, and its instance then fails every run.
// https://github.com/aws-solutions/aws-control-tower-customizations/issues/86
func TestClosedAccountThatLeftItsOUIsNamedOrPruned(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, west, nil, b1)
		e.CloseAccount(a2)
		e.MoveAccount(a2, dev)
		in := pruneTo(inEast(nil, prod), stackset.Group{Targets: strs{b1}, Regions: strs{west}})
		result := done(t)(e.client.SyncStackInstances(t.Context(), in))
		assert.Empty(t, result.Operations)
		assert.Contains(t, result.Warnings[0], a2+"/us-east-1: left as they are")

		in.RetainStacks = aws.Bool(true)
		done(t)(e.client.SyncStackInstances(t.Context(), in))
		assert.NotContains(t, e.places(), a2+"/"+east)
	})
}

func TestClosedAccountInAWantedOUIsNoWork(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1)
		e.CloseAccount(a1)
		e.CloseAccount(a2)
		in := pruneTo(inEast(values{"Env": "x"}, prod))
		done(t)(e.client.SyncStackInstances(t.Context(), in))
		again := done(t)(e.client.SyncStackInstances(t.Context(), in))
		assert.Equal(t, at(east, a3), e.touched())
		assert.Empty(t, again.Warnings)
		assert.Len(t, again.Skipped, 1)

		e.ReopenAccount(a1)
		done(t)(e.client.SyncStackInstances(t.Context(), in))
		assert.Equal(t, values{"Env": "x"}, e.overrides()[a1])
	})
}

// A tool that sees only an OU's own accounts takes one that moves beneath it for gone.
// https://github.com/aws-solutions/aws-control-tower-customizations/issues/118
func TestAccountThatMovesDeeperKeepsItsStack(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		e.MoveAccount(b1, team)
		done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, prod))))
		assert.Equal(t, at(east, a1, a2, a3, b1), e.places())
	})
}

// Overrides belong to instances, so auto-deployment gives a new account none.
// https://github.com/aws-cloudformation/cloudformation-coverage-roadmap/issues/1291
func TestSyncGivesANewAccountTheOverridesOfItsOU(t *testing.T) {
	test := func(t *testing.T, e *env) {
		in := syncOf(inEast(values{"Env": "x"}, dev))
		done(t)(e.client.SyncStackInstances(t.Context(), in))
		e.MoveAccount(bystander, dev)
		done(t)(e.client.SyncStackInstances(t.Context(), in))
		assert.Equal(t, values{"Env": "x"}, e.overrides()[bystander])
	}
	bothWays(t, autoDeploying(), test)
	withOrganization(t, autoDeploying(), test)
}

func TestAccountThatMovesInDuringTheCreatesIsNotPruned(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1, b2)
		time.AfterFunc(30*time.Second, func() { e.MoveAccount(b1, prod) })
		done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, prod))))
		assert.Equal(t, at(east, b2), e.deleted())
	}, lasting(time.Minute))
}

func TestAccountThatTheOrganizationDoesNotShowIsNotPruned(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		e.MoveAccount(b2, "")
		_, err := e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, prod)))
		assert.ErrorContains(t, err, b2+"/us-east-1: not pruned")
		assert.Equal(t, at(east, b1), e.deleted())
	})
}

func TestPruneFailsWithoutProof(t *testing.T) {
	for label, skipExisting := range map[string]bool{"AWSPassesOverExistingInstances": true, "ResultsNeverCome": false} {
		t.Run(label, func(t *testing.T) {
			bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
				e.seed(team, east, nil, a3)
				e.seed(dev, east, nil, b1)
				if !skipExisting {
					e.emptyFor("ListStackSetOperationResults", time.Hour)
				}
				_, err := e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, prod)))
				assert.ErrorContains(t, err, b1+"/us-east-1: not pruned")
				assert.ErrorContains(t, err, "give Options.Organization, or delete the instance by name")
				assert.False(t, awsteady.Pending(err))
				assert.Empty(t, e.deleted())
			}, func(o *stacksettest.Options) { stackfacts.In(o).SkipExisting = skipExisting })
		})
	}
}

func TestPruneOnProofFinishesAcrossClientsWithATokenAndNoWait(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(team, east, nil, a3)
		e.seed(dev, east, nil, b1, b2)
		in := pruneTo(inEast(values{"Env": "x"}, prod), inEast(nil, vacant))
		in.Run = stackset.Run{IdempotencyToken: "1", NoWait: true}
		untilDone(t, func() (*stackset.Result, error) {
			return stackset.NewFromConfig(e.Config()).SyncStackInstances(t.Context(), in)
		})
		assert.Equal(t, map[string]values{a1: {"Env": "x"}, a2: {"Env": "x"}, a3: {"Env": "x"}}, e.overrides())
		assert.Equal(t, at(east, b1, b2), e.deleted())
	})
}

func TestToleratedFailureOfACreateStillStopsThePrune(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		e.FailAccount(a2, "no room")
		in := pruneTo(inEast(nil, a2))
		in.Run = tolerant()
		in.Run.AllowPartialFailure = true
		for range 2 {
			_, err := e.client.SyncStackInstances(t.Context(), in)
			assert.ErrorContains(t, err, "nothing was pruned, because the deployment failed in "+a2)
		}
		assert.Empty(t, e.deleted())
	})
}

func TestSyncMakesJustItsGroupsOUsTargets(t *testing.T) {
	withOrganization(t, autoDeploying(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		in := syncOf(inEast(nil, team), inEast(nil, vacant), inEast(nil, b1))
		plan, err := e.client.SyncStackInstances(t.Context(), in, dryRun)
		require.NoError(t, err)
		assert.Equal(t, strs{
			"add TestStackSet/" + b1 + "/us-east-1",
			"add TestStackSet/" + dev + "/us-east-1 AutoDeploymentTarget",
			"add TestStackSet/" + team + "/us-east-1 AutoDeploymentTarget",
			"add TestStackSet/" + vacant + "/us-east-1 AutoDeploymentTarget",
		}, lines(plan.Changes))

		assert.Equal(t, plan.Changes, done(t)(e.client.SyncStackInstances(t.Context(), in)).Changes)
		assert.Equal(t, map[string][]string{prod: {east}, team: {east}, vacant: {east}, dev: {east}}, e.Targets(name))
		assert.Equal(t, at(east, b1), e.touched())
		assert.Len(t, e.Operations(name), 1)
		assert.Equal(t, &stackset.Result{Done: true}, done(t)(e.client.SyncStackInstances(t.Context(), in)))
	}, lagging)
}

func TestPruneEndsTheTargetsThatItCan(t *testing.T) {
	withOrganization(t, autoDeploying(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		e.AddTargets(name, east, vacant, team)
		result := done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, team)), approveAll))
		assert.Equal(t, at(east, a3), e.places())
		targets := e.Targets(name)
		assert.Contains(t, targets, team)
		assert.NotContains(t, targets, dev)
		assert.NotContains(t, targets, vacant)
		assert.Contains(t, lines(result.Changes), "remove TestStackSet/"+vacant+"/us-east-1 AutoDeploymentTarget")
		assert.Equal(t, targets[prod] != nil, strings.Contains(fmt.Sprint(result.Warnings), prod+"/us-east-1: still a target"))
	}, lagging)
}

func TestAlikeGroupsOfOUsShareACreateWithNoOrganization(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		x := values{"Env": "x"}
		done(t)(e.client.SyncStackInstances(t.Context(), syncOf(inEast(x, team), inEast(x, dev), inEast(x, vacant))))
		assert.Len(t, e.Operations(name), 1)
		assert.Equal(t, map[string]values{a3: x, b1: x, b2: x}, e.overrides())
	})
}

func TestRerunDoesNotPruneOnAnOldProof(t *testing.T) {
	for _, run := range []stackset.Run{{NoWait: true}, {NoWait: true, IdempotencyToken: "1"}} {
		for _, away := range []time.Duration{5 * time.Second, 30 * time.Minute} {
			bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
				e.seed(prod, east, nil, a1, a2, a3)
				e.seed(dev, east, nil, b1, b2)
				in := pruneTo(inEast(nil, prod))
				in.Run = run
				_, err := e.client.SyncStackInstances(t.Context(), in)
				require.NoError(t, err)
				time.Sleep(away)
				e.MoveAccount(b1, prod)
				untilDone(t, func() (*stackset.Result, error) { return e.client.SyncStackInstances(t.Context(), in) })
				assert.Equal(t, at(east, b2), e.deleted())
			})
		}
	}
}

func TestAccountThatMovesInDuringALongCreateIsNotPrunedOnItsSilence(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1)
		e.seed(dev, east, nil, b1, b2)
		time.AfterFunc(5*time.Minute, func() { e.MoveAccount(b1, prod) })
		done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, prod))))
		assert.Equal(t, at(east, b2), e.deleted())
	}, lasting(10*time.Minute))
}

func TestPruneInShortRunsEndsWithADeleteOrWithTheWaysOut(t *testing.T) {
	for away, want := range map[time.Duration]strs{30 * time.Second: at(east, b1), 10 * time.Minute: nil} {
		bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
			e.seed(prod, east, nil, a1, a2, a3)
			e.seed(dev, east, nil, b1)
			var err error
			for runs := 0; runs == 0 || awsteady.Pending(err); runs++ {
				require.Less(t, runs, 15, "it never ends")
				time.Sleep(away)
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
				_, err = e.client.SyncStackInstances(ctx, pruneTo(inEast(nil, prod)))
				cancel()
			}
			assert.Equal(t, want, e.deleted())
			if want == nil {
				assert.ErrorContains(t, err, b1+"/us-east-1: not pruned")
			} else {
				assert.NoError(t, err)
			}
		}, lasting(time.Minute))
	}
}

func TestPruneNeitherListsNorRetriesTheStackOfAClosedAccount(t *testing.T) {
	for label, arrange := range map[string]func(*env){
		"Closed": func(*env) {},
		"TargetsCannotBeListed": func(e *env) {
			e.Inject(awstest.Fault{Operation: "ListStackSetAutoDeploymentTargets", Code: "AccessDenied", Times: awstest.Always})
		},
		"GoneFromTheOrganization": func(e *env) {
			e.AddInstances(name, stacksettest.Instance{
				Account: bystander, Region: west, OU: dev, Status: "SKIPPED_SUSPENDED_ACCOUNT",
			})
			e.CloseAccount(bystander)
			e.MoveAccount(bystander, "")
		},
	} {
		for kind, set := range map[string]stacksettest.StackSet{"Manual": serviceManaged(), "Automatic": autoDeploying()} {
			t.Run(label+"/"+kind, func(t *testing.T) {
				withOrganization(t, set, func(t *testing.T, e *env) {
					e.seed(prod, east, nil, a1, a2, a3)
					e.seed(dev, east, nil, b1, b2)
					e.CloseAccount(b1)
					arrange(e)
					time.Sleep(time.Minute)
					in := pruneTo(inEast(nil, prod))
					plan, err := e.client.SyncStackInstances(t.Context(), in, dryRun)
					require.NoError(t, err)
					assert.NotContains(t, fmt.Sprint(plan.Changes), b1)
					assert.NotContains(t, fmt.Sprint(plan.Changes), bystander)
					assert.Contains(t, fmt.Sprint(done(t)(e.client.SyncStackInstances(t.Context(), in)).Warnings), b1)
					assert.NotContains(t, e.places(), b2+"/"+east)

					e.ClearCalls()
					again := done(t)(stackset.NewFromConfig(e.Config(), e.organization).SyncStackInstances(t.Context(), in))
					assert.Empty(t, again.Changes)
					assert.Empty(t, e.Calls().Writes().Operations())
				})
			})
		}
	}
}

func TestPruneNamesAnInstanceThatOnlyAnIntersectionMayWant(t *testing.T) {
	for _, through := range (strs{dev, root}) {
		bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
			e.seed(prod, east, nil, a1)
			e.seed(through, east, nil, b1)
			in := pruneTo(stackset.Group{Targets: strs{prod, a1, b1}, AccountFilter: intersection, Regions: strs{east}})
			result := done(t)(e.client.SyncStackInstances(t.Context(), in))
			require.Len(t, result.Warnings, 1)
			assert.True(t, strings.HasPrefix(result.Warnings[0], b1+"/us-east-1: kept"), result.Warnings[0])
			assert.Empty(t, e.deleted())
		})
	}
}

func TestControlThatAWSPassesOverStillGetsAnotherGroupsOverride(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(team, east, nil, a3)
		e.seed(dev, east, nil, b1)
		_, err := e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, team), inEast(values{"Env": "x"}, team)))
		assert.ErrorContains(t, err, b1+"/us-east-1: not pruned")
		assert.Equal(t, values{"Env": "x"}, e.overrides()[a3])
	}, func(o *stacksettest.Options) { stackfacts.In(o).SkipExisting = true })
}
