package stackset_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
	"github.com/awsteady/awsteady/waiter"
)

var (
	setName = aws.String(name)
	destroy = aws.Bool(false)
	iam     = []types.Capability{types.CapabilityCapabilityIam}
)

// twin returns a second, equal environment, in which the plain SDK can do its harm.
func twin(set stacksettest.StackSet, seed func(*env)) *env {
	e := newEnv(set, func(o *stacksettest.Options) { o.Instant = true })
	seed(e)
	return e
}

func TestCase5_PlainSDKSendsTheOUAsAnAccount(t *testing.T) {
	e := twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1, a2, a3) })
	_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{StackSetName: setName, Accounts: strs{prod}, Regions: strs{east}})
	assert.Equal(t, "ValidationError", retry.Code(err))
	assert.ErrorContains(t, err, "Value '[ou-1abc-abcdefg1]' at 'accounts' failed to satisfy constraint")
}

func TestCase5_PreferencesReachTheOU(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, values{"Env": "kept"}, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		id, err := stackset.ParseInstanceID(fixtures.InstanceID)
		require.NoError(t, err)
		preferences := types.StackSetOperationPreferences{
			FailureTolerancePercentage: aws.Int32(100), MaxConcurrentPercentage: aws.Int32(100),
			ConcurrencyMode: types.ConcurrencyModeSoftFailureTolerance, RegionConcurrencyType: types.RegionConcurrencyTypeParallel,
		}
		in := &updateInput{StackSetName: id.StackSetName, Targets: id.Targets, Regions: strs{id.Region}, Run: stackset.Run{Preferences: &preferences}}
		result := done(t)(e.client.UpdateStackInstances(t.Context(), in))

		form := e.sent("UpdateStackInstances")[0]
		assert.Equal(t, prod, form.Get("DeploymentTargets.OrganizationalUnitIds.member.1"))
		assert.NotContains(t, form.Encode(), "Accounts")
		assert.NotContains(t, form.Encode(), "ParameterOverrides")
		assert.Equal(t, preferences, e.Operations(name)[0].Preferences)
		assert.Equal(t, at(east, a1, a2, a3), e.touched())
		assert.Len(t, result.Instances, 3)

		done(t)(e.client.UpdateStackInstances(t.Context(), in))
		assert.Len(t, e.Operations(name), 2, "an update that changes no override is still sent")
	})
}

func TestFailure01_OUSentAsAnAccount(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{StackSetName: setName, Accounts: strs{prod + "/" + dev}, Regions: strs{east}})
		require.ErrorContains(t, err, "at 'accounts' failed to satisfy constraint")

		done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{prod + "/" + dev}, Regions: strs{east}}))
		assert.Equal(t, e.places(), e.touched())
		assert.Len(t, e.Operations(name), 1)
	})
}

func TestFailure02_FilterLostOnTheWay(t *testing.T) {
	plain := twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1, a2, a3) })
	_, err := plain.sdk.DeleteStackInstances(t.Context(), &cfn.DeleteStackInstancesInput{
		StackSetName: setName, Regions: strs{east}, RetainStacks: destroy, DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{prod}, Accounts: strs{a1}},
	})
	require.NoError(t, err)
	require.Empty(t, plain.places(), "with no filter, the whole OU goes")

	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		in := &createInput{StackSetName: name, Targets: strs{prod, a1}, Regions: strs{east}}
		_, err := e.client.CreateStackInstances(t.Context(), in)
		e.requireRefused(t, err, "AccountFilter", "mixes OUs and accounts")

		in.AccountFilter = intersection
		done(t)(e.client.CreateStackInstances(t.Context(), in))
		done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}}))
		assert.Equal(t, at(east, a1), e.places())
	})
}

func TestFailure03_UpdateCannotAddAnOU(t *testing.T) {
	plain := twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1) })
	_, err := plain.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
		StackSetName: setName, Regions: strs{east}, DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{prod, dev}},
	})
	require.ErrorContains(t, err, "Organizational unit "+dev+" not found in StackSet")

	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		_, err := e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{prod, dev}, Regions: strs{east}})
		e.requireRefused(t, err, "Targets", dev+": not a target")

		done(t)(e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{prod, dev}, Regions: strs{east}}))
		assert.Equal(t, at(east, b1, b2), e.touched())
	})
}

func TestFailure04_DroppedOUKeepsItsInstances(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
			StackSetName: setName, Regions: strs{east}, DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{prod}},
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

func TestFailure05_ServiceManagedDeleteByAccount(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		_, err := e.sdk.DeleteStackInstances(t.Context(), &cfn.DeleteStackInstancesInput{
			StackSetName: setName, Regions: strs{east}, RetainStacks: destroy, DeploymentTargets: &types.DeploymentTargets{Accounts: strs{a1}},
		})
		require.ErrorContains(t, err, "can only have OrganizationalUnit as target")

		done(t)(e.client.DeleteStackInstances(t.Context(), &deleteInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}, RetainStacks: destroy}))
		assert.Equal(t, "INTERSECTION", e.sent("DeleteStackInstances")[1].Get("DeploymentTargets.AccountFilterType"))
		assert.Equal(t, at(east, a2, a3), e.places())
	})
}

func TestFailure06_ShorterExclusionListDeletes(t *testing.T) {
	plain := twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1) })
	_, err := plain.sdk.DeleteStackInstances(t.Context(), &cfn.DeleteStackInstancesInput{
		StackSetName: setName, Regions: strs{east}, RetainStacks: destroy,
		DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{prod}, Accounts: strs{a2}, AccountFilterType: difference},
	})
	require.NoError(t, err)
	require.Empty(t, plain.places(), "to delete the exclusion deletes everybody else")

	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1)
		result := done(t)(e.client.SyncStackInstances(t.Context(), &syncInput{
			StackSetName: name, Prune: true, RetainStacks: destroy, Groups: []stackset.Group{{Targets: strs{prod, a3}, AccountFilter: difference, Regions: strs{east}}},
		}))
		assert.Equal(t, at(east, a1, a2), e.places())
		assert.Equal(t, at(east, a2), e.touched())
		assert.Equal(t, strs{"add TestStackSet/" + a2 + "/us-east-1"}, lines(result.Changes))
	})
}

func TestFailure07_AddingAnAccountReplacesAnother(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		e.FailAccount(a1, "ResourceLogicalId:Logs, ResourceType:AWS::S3::Bucket, ResourceStatusReason:")
		done(t)(e.client.SyncStackInstances(t.Context(), &syncInput{
			StackSetName: name, Prune: true, RetainStacks: destroy, Groups: []stackset.Group{{Targets: strs{a1, a2}, Regions: strs{east}}},
		}))
		assert.Equal(t, at(east, a2), e.touched())
	})
}

func TestFailure08_AccountsWithDifferentRegions(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2, a3)
		e.seed("", west, nil, a1)
		_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{StackSetName: setName, Accounts: strs{a1, a2, a3}, Regions: strs{east, west}})
		require.Equal(t, "StackInstanceNotFoundException", retry.Code(err))

		result := done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{a1, a2, a3}, Regions: strs{east, west}}))
		assert.ElementsMatch(t, e.places(), e.touched())
		assert.Len(t, result.Operations, 2)
		assert.Equal(t, strs{a2 + "/eu-west-1, " + a3 + "/eu-west-1: no instance to update"}, result.Warnings)
	})
}

func TestFailure09_ManagedExecutionBesideATemplate(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		_, err := e.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{StackSetName: setName, TemplateBody: aws.String(body), ManagedExecution: &types.ManagedExecution{Active: aws.Bool(true)}})
		require.ErrorContains(t, err, "Cannot update ManagedExecution while updating StackSet Template or Parameters.")

		want := e.definition()
		want.ManagedExecution, want.Parameters["Env"] = true, "test"
		result := done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, TemplateBody: body, SetParameters: values{"Env": "test"}, ManagedExecution: aws.Bool(true)}))
		assert.Equal(t, want, e.definition())
		assert.Len(t, result.Operations, 2)
	})
}

func TestFailure10_CustomRolesLeftOut(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		_, err := e.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{StackSetName: setName, UsePreviousTemplate: aws.Bool(true), Capabilities: iam})
		require.ErrorContains(t, err, "iam:PassRole")

		want := e.definition()
		want.Description = "new"
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, Description: aws.String("new")}))
		assert.Equal(t, want, e.definition())
	})
}

func TestFailure11_ServiceLinkedRoleEchoed(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		live, err := e.client.GetStackSet(t.Context(), &stackset.GetStackSetInput{StackSetName: name})
		require.NoError(t, err)
		_, err = e.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{
			StackSetName: setName, UsePreviousTemplate: aws.Bool(true), Capabilities: iam, AdministrationRoleARN: live.AdministrationRoleARN,
		})
		require.Equal(t, "ValidationError", retry.Code(err))

		in := &setInput{StackSetName: name, AdministrationRoleARN: *live.AdministrationRoleARN, ExecutionRoleName: *live.ExecutionRoleName}
		assert.Empty(t, done(t)(e.client.UpdateStackSet(t.Context(), in)).Changes)
		in.SetTags = values{"cost": "43"}
		done(t)(e.client.UpdateStackSet(t.Context(), in))
		assert.NotContains(t, e.sent("UpdateStackSet")[1].Encode(), "Role")
	})
}

func TestFailure12_MaskedValueSentBack(t *testing.T) {
	plain := twin(serviceManaged(), func(*env) {})
	live, err := plain.sdk.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: setName})
	require.NoError(t, err)
	_, err = plain.sdk.UpdateStackSet(t.Context(), &cfn.UpdateStackSetInput{StackSetName: setName, UsePreviousTemplate: aws.Bool(true), Capabilities: iam, Parameters: live.StackSet.Parameters})
	require.NoError(t, err)
	require.Equal(t, "****", plain.definition().Parameters["Password"])

	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		_, err := e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetParameters: values{"Password": stackset.Masked}})
		e.requireRefused(t, err, `SetParameters["Password"]`, "mask")
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetTags: values{"cost": "43"}}))
		assert.Equal(t, secret, e.definition().Parameters["Password"])
	})
}

func TestFailure13_ParameterWithNoValue(t *testing.T) {
	bothWays(t, stacksettest.StackSet{}, func(t *testing.T, e *env) {
		_, err := e.sdk.CreateStackSet(t.Context(), &cfn.CreateStackSetInput{StackSetName: setName, TemplateBody: aws.String(body), Capabilities: iam})
		require.ErrorContains(t, err, "Parameters: [Env, Password] must have values")
		e.ClearCalls()

		in := &stackset.CreateStackSetInput{StackSetName: name, TemplateBody: body, Capabilities: iam, Parameters: values{"Password": secret}}
		_, err = e.client.CreateStackSet(t.Context(), in)
		e.requireRefused(t, err, "Parameters", "Env: no value and no default")
		in.Parameters["Env"], in.Parameters["Size"] = "", ""
		_, err = e.client.CreateStackSet(t.Context(), in)
		require.NoError(t, err)
		assert.Equal(t, in.Parameters, e.definition().Parameters)
	})
}

func delegated(o *stacksettest.Options) { o.DelegatedAdmin = true }

func TestFailure14_CallAsMissingOnThePoll(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		const as = types.CallAsDelegatedAdmin
		other := e.StartOperation(name, time.Minute)
		_, err := e.sdk.DescribeStackSetOperation(t.Context(), &cfn.DescribeStackSetOperationInput{StackSetName: setName, OperationId: &other})
		require.ErrorContains(t, err, "StackSet TestStackSet not found")
		_, err = e.client.WaitForOperation(t.Context(), &stackset.WaitForOperationInput{StackSetName: name, OperationID: other})
		require.ErrorContains(t, err, "set CallAs to DELEGATED_ADMIN")
		e.ClearCalls()

		ctx, run := t.Context(), stackset.Run{IdempotencyToken: "t"}
		done(t)(e.client.CreateStackInstances(ctx, &createInput{StackSetName: name, CallAs: as, Targets: strs{dev}, Regions: strs{east}, Run: run}))
		done(t)(e.client.UpdateStackInstances(ctx, &updateInput{StackSetName: name, CallAs: as, Targets: strs{b1}, Regions: strs{east}, SetOverrides: values{"Env": "x"}}))
		done(t)(e.client.UpdateStackSet(ctx, &setInput{StackSetName: name, CallAs: as, ResetParameters: strs{"Size"}}))
		done(t)(e.client.DeleteStackInstances(ctx, &deleteInput{StackSetName: name, CallAs: as, Targets: strs{dev}, Regions: strs{east}, RetainStacks: destroy}))
		done(t)(e.client.DeleteStackSet(ctx, &stackset.DeleteStackSetInput{StackSetName: name, CallAs: as}))
		for _, call := range e.Calls() {
			assert.Contains(t, call.Body, "CallAs=DELEGATED_ADMIN", call.Operation)
		}
	}, delegated)
}

func TestFailure15_RealDelegatedAdminRefused(t *testing.T) {
	bothWays(t, stacksettest.StackSet{}, func(t *testing.T, e *env) {
		_, err := e.client.CreateStackSet(t.Context(), &stackset.CreateStackSetInput{
			StackSetName: name, TemplateBody: "Resources: {}", PermissionModel: types.PermissionModelsServiceManaged, AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(true)},
		})
		assert.ErrorContains(t, err, "You must be the management account or delegated admin account")
		assert.ErrorContains(t, err, "set CallAs to DELEGATED_ADMIN")

		e.Inject(awstest.Fault{Code: "ValidationError", Message: "Account used is not a delegated administrator"})
		_, err = e.client.DeleteStackSet(t.Context(), &stackset.DeleteStackSetInput{StackSetName: name, CallAs: types.CallAsDelegatedAdmin})
		assert.ErrorContains(t, err, "organizations:ListDelegatedAdministrators")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	}, delegated)
}

func TestFailure16_ManagementAccountRefused(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		_, err := e.sdk.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: setName, CallAs: types.CallAsDelegatedAdmin})
		require.ErrorContains(t, err, "Account used is not a delegated administrator")
		done(t)(e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{dev}, Regions: strs{east}}))
		assert.Equal(t, at(east, b1, b2), e.places())
	})
}

func TestFailure17_CreateCollidesWithItself(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		in := &createInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}}
		result, err := e.client.CreateStackInstances(t.Context(), in, func(o *stackset.Options) { o.Wait.Timeout = 50 * time.Minute; o.Wait.MinDelay = time.Minute })
		var timeout *waiter.TimeoutError
		require.ErrorAs(t, err, &timeout)
		assert.Equal(t, result.Operations[0].ID, timeout.Operation.ID)
		assert.Len(t, e.Calls().Writes(), 1)

		_, err = e.sdk.CreateStackInstances(t.Context(), &cfn.CreateStackInstancesInput{StackSetName: setName, Accounts: strs{a1}, Regions: strs{east}})
		require.Equal(t, "OperationInProgressException", retry.Code(err))

		again := done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Equal(t, timeout.Operation.ID, again.Operations[0].ID)
		assert.Len(t, e.Operations(name), 1)
	}, func(o *stacksettest.Options) { o.OperationTime = 52 * time.Minute })
}

func TestFailure18_ParallelCallsCollide(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.StartOperation(name, 40*time.Minute)
		_, err := e.sdk.CreateStackInstances(t.Context(), &cfn.CreateStackInstancesInput{StackSetName: setName, Accounts: strs{a1}, Regions: strs{east}})
		require.ErrorContains(t, err, "Another Operation on StackSet")

		var calls sync.WaitGroup
		for account, client := range map[string]*stackset.Client{a1: e.client, a2: e.client, a3: stackset.NewFromConfig(e.Config())} {
			calls.Go(func() {
				_, err := client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{account}, Regions: strs{east}})
				assert.NoError(t, err)
			})
		}
		calls.Wait()
		assert.Equal(t, at(east, a1, a2, a3), slices.Sorted(slices.Values(e.touched())))
	})
}

func TestFailure19_StaleRequest(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.Inject(awstest.Fault{Operation: "UpdateStackSet", Code: "StaleRequestException", Status: http.StatusConflict})
		var rival sync.Once
		done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetTags: values{"ours": "1"}}, func(o *stackset.Options) {
			o.OnProgress = func(awsteady.Event) {
				rival.Do(func() {
					done(t)(stackset.NewFromConfig(e.Config()).UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetTags: values{"theirs": "1"}}))
				})
			}
		}))
		assert.Equal(t, values{"team": "platform", "cost": "42", "ours": "1", "theirs": "1"}, e.definition().Tags)
	})
}

func TestFailure20_ZeroToleranceSentTwice(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		both := &types.StackSetOperationPreferences{FailureToleranceCount: aws.Int32(0), FailureTolerancePercentage: aws.Int32(0)}
		_, err := e.sdk.CreateStackInstances(t.Context(), &cfn.CreateStackInstancesInput{StackSetName: setName, Accounts: strs{a1}, Regions: strs{east}, OperationPreferences: both})
		require.ErrorContains(t, err, "Exactly one of FailureTolerancePercentage and FailureToleranceCount")
		e.ClearCalls()

		in := &createInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}, Run: stackset.Run{Preferences: both}}
		_, err = e.client.CreateStackInstances(t.Context(), in)
		e.requireRefused(t, err, "Run.Preferences.FailureToleranceCount", "leave one nil")
		both.FailureTolerancePercentage = nil
		done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Equal(t, *both, e.Operations(name)[0].Preferences)
	})
}

func TestFailure21_SuspendedAccount(t *testing.T) {
	for _, row := range []string{"", "SUCCEEDED", "FAILED", "CANCELLED"} {
		e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Instant, stackfacts.In(o).SuspendedResult = true, row })
		e.SuspendAccount(b2)
		result := done(t)(e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{dev}, Regions: strs{east}}))
		require.False(t, e.Instances(name)[1].Current(), "a wait for all to be CURRENT would never end")
		require.Len(t, result.Skipped, 1, row)
		assert.Equal(t, b2, result.Skipped[0].Account)
		assert.Contains(t, result.Skipped[0].Reason, "This account is suspended")
		assert.Len(t, result.Instances, 1)

		result = done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name}))
		assert.Empty(t, result.Operations, "a suspended account is no work owed")
		assert.Len(t, result.Skipped, 1)
	}
}

func TestFailure22_ClosedAccountBlocksAPipeline(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		e.FailAccount(a2, "Account "+a2+" should have 'CustomExec' role with trust relationship to Role 'CustomAdmin'.")
		remove := &deleteInput{StackSetName: name, Targets: strs{a2}, Regions: strs{east}, RetainStacks: destroy}
		_, err := e.client.DeleteStackInstances(t.Context(), remove)
		assert.Equal(t, a2, requireFailed(t, err).Failures[0].Account)
		assert.ErrorContains(t, err, "RetainStacks")
		require.Equal(t, types.StackInstanceDetailedStatusInoperable, e.Instances(name)[1].Status)

		for _, result := range []*stackset.Result{
			done(t)(e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetParameters: values{"Env": "x"}})),
			done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east}})),
		} {
			require.Len(t, result.Skipped, 1)
			assert.Contains(t, result.Warnings[0], a2+"/us-east-1: left as they are, being INOPERABLE")
		}
		e.ClearCalls()
		_, err = e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{a2}, Regions: strs{east}})
		e.requireRefused(t, err, "Targets", "INOPERABLE")

		remove.RetainStacks = aws.Bool(true)
		done(t)(e.client.DeleteStackInstances(t.Context(), remove))
		assert.Equal(t, at(east, a1), e.places())
	})
}
