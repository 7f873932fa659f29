package stackset_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestCase5_PlainSDKSendsTheOUAsAnAccount(t *testing.T) {
	e := twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1, a2, a3) })
	_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
		StackSetName: setName, Accounts: strs{prod}, Regions: strs{east},
	})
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
			ConcurrencyMode:       types.ConcurrencyModeSoftFailureTolerance,
			RegionConcurrencyType: types.RegionConcurrencyTypeParallel,
		}
		in := &updateInput{
			StackSetName: id.StackSetName, Targets: id.Targets, Regions: strs{id.Region},
			Run: stackset.Run{Preferences: &preferences},
		}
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

// Terraform sends the middle part of its ID as an account, whatever it is.
// https://github.com/hashicorp/terraform-provider-aws/issues/40675
func TestUpdateSendsAnOUAsAnOU(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		e.seed(dev, east, nil, b1, b2)
		_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
			StackSetName: setName, Accounts: strs{prod + "/" + dev}, Regions: strs{east},
		})
		require.ErrorContains(t, err, "at 'accounts' failed to satisfy constraint")

		done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(nil, prod+"/"+dev)))
		assert.Equal(t, e.places(), e.touched())
		assert.Len(t, e.Operations(name), 1)
	})
}

// An update cannot add an OU, and AWS does not say what would.
// https://github.com/hashicorp/terraform-provider-aws/issues/33785
func TestUpdateRefusesAnOUThatIsNotATarget(t *testing.T) {
	plain := twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1) })
	_, err := plain.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
		StackSetName: setName, Regions: strs{east},
		DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{prod, dev}},
	})
	require.ErrorContains(t, err, "Organizational unit "+dev+" not found in StackSet")

	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2, a3)
		_, err := e.client.UpdateStackInstances(t.Context(), updateOf(nil, prod, dev))
		e.requireRefused(t, err, "Targets", dev+": not a target")

		done(t)(e.client.CreateStackInstances(t.Context(), createOf(prod, dev)))
		assert.Equal(t, at(east, b1, b2), e.touched())
	})
}

// AWS wants an instance at every pair of account and region that an update names.
// https://github.com/aws-cloudformation/cloudformation-coverage-roadmap/issues/1978
func TestUpdateSplitsAccountsWithDifferentRegions(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2, a3)
		e.seed("", west, nil, a1)
		_, err := e.sdk.UpdateStackInstances(t.Context(), &cfn.UpdateStackInstancesInput{
			StackSetName: setName, Accounts: strs{a1, a2, a3}, Regions: strs{east, west},
		})
		require.Equal(t, "StackInstanceNotFoundException", retry.Code(err))

		result := done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{
			StackSetName: name, Targets: strs{a1, a2, a3}, Regions: strs{east, west},
		}))
		assert.ElementsMatch(t, e.places(), e.touched())
		assert.Len(t, result.Operations, 2)
		assert.Equal(t, strs{a2 + "/eu-west-1, " + a3 + "/eu-west-1: no instance to update"}, result.Warnings)
	})
}

func TestOverridesNotMentionedStay(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, values{"Password": secret, "Size": "1"}, a1)
		e.seed(prod, east, values{"Password": "another", "Env": "old"}, a2)
		e.seed(prod, east, values{"Size": "3"}, a3)
		in := &updateInput{
			StackSetName: name, Targets: strs{prod}, Regions: strs{east}, SetOverrides: values{"Env": ""},
			RemoveOverrides: strs{"Size"},
		}
		result := done(t)(e.client.UpdateStackInstances(t.Context(), in))
		assert.Equal(t, map[string]values{
			a1: {"Password": secret, "Env": ""}, a2: {"Password": "another", "Env": ""}, a3: {"Env": ""},
		}, e.overrides())
		assert.Len(t, result.Operations, 2)
		assert.Contains(t, lines(result.Changes), "remove TestStackSet/"+a3+"/us-east-1 Overrides.Size: 3")
		assert.Empty(t, done(t)(e.client.UpdateStackInstances(t.Context(), in)).Operations, "this very request is done")

		e.ClearCalls()
		done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{
			StackSetName: name, Targets: strs{prod}, Regions: strs{east}, ReplaceOverrides: true,
		}))
		assert.Empty(t, e.overrides())
		assert.Empty(t, e.Calls().To("DescribeStackInstance"))
	})
}

func TestAccountThatLeftTheOUIsNotCalledUpdated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEnv(serviceManaged())
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(dev)))
		e.AddOU(vacant, root, b1)
		result := done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(values{"Env": "x"}, dev)))
		assert.Equal(t, strs{"add TestStackSet/" + b2 + "/us-east-1 Overrides.Env: x"}, lines(result.Changes))
		require.Len(t, result.Warnings, 1)
		assert.Contains(t, result.Warnings[0], b1+"/us-east-1: passed over")
	})
}

func TestUpdateByTheRootReachesEveryInstance(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(team, east, values{"Size": "kept"}, a3)
		e.seed(dev, east, nil, b1)
		e.MoveAccount(b1, vacant)
		assert.Empty(t, done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(values{"Env": "x"}, root))).Warnings)
		assert.Equal(t, map[string]values{a3: {"Env": "x", "Size": "kept"}, b1: {"Env": "x"}}, e.overrides())
	})
}

func TestUpdateReachesTheAccountsThatAreInTheOUNow(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(root, east, nil, a1, a2, b2)
		e.seed(dev, east, nil, b1)
		e.MoveAccount(b1, team)
		e.MoveAccount(a2, dev)
		assert.Empty(t, done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(values{"Env": "x"}, prod))).Warnings)
		assert.Equal(t, at(east, a1, b1), e.touched())
	})
}

func TestUpdateSkipsTheFailedInstanceOfAClosedAccount(t *testing.T) {
	test := func(t *testing.T, e *env) {
		e.AddInstances(name, stacksettest.Instance{Account: b1, Region: east, OU: dev, Status: "FAILED"})
		e.CloseAccount(b1)
		for _, overrides := range []values{nil, {"Env": "x"}} {
			result := done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(overrides, root)))
			assert.Len(t, result.Skipped, 1)
			assert.Empty(t, result.Changes)
		}
	}
	for _, lag := range []func(*stacksettest.Options){nil, lagging, func(o *stacksettest.Options) {
		o.ReadLag, o.ListLag = 4*time.Second, time.Millisecond
	}} {
		bothWays(t, serviceManaged(), test, lag)
		withOrganization(t, serviceManaged(), test, lag)
	}
}
