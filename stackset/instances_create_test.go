package stackset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// A default of DELEGATED_ADMIN would have the management account refused.
// https://github.com/cdklabs/cdk-stacksets/issues/265
func TestManagementAccountNeedsNoCallAs(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		_, err := e.sdk.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{
			StackSetName: setName, CallAs: types.CallAsDelegatedAdmin,
		})
		require.ErrorContains(t, err, "Account used is not a delegated administrator")
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(dev)))
		assert.Equal(t, at(east, b1, b2), e.places())
	})
}

// The instance of a suspended account never becomes CURRENT, and has no stack.
// https://github.com/ansible-collections/community.aws/pull/2359
func TestSuspendedAccountIsSkippedAndNotWaitedFor(t *testing.T) {
	for _, row := range []string{"", "SUCCEEDED", "FAILED", "CANCELLED"} {
		e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Instant, stackfacts.In(o).SuspendedResult = true, row })
		e.SuspendAccount(b2)
		result := done(t)(e.client.CreateStackInstances(t.Context(), createOf(dev)))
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

func TestCreateGivesOverridesToInstancesThatCameThroughAnOUAbove(t *testing.T) {
	for label, in := range map[string]createInput{
		"OU":           {Targets: strs{team}},
		"intersection": {Targets: strs{team, a3, b1}, AccountFilter: intersection},
	} {
		t.Run(label, func(t *testing.T) {
			bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
				for _, account := range (strs{a3, b1}) {
					e.AddInstances(name, stacksettest.Instance{
						Account: account, Region: east, OU: root, Overrides: values{"Size": "huge"}, LastOperationID: "earlier",
					})
				}
				in.StackSetName, in.Regions, in.SetOverrides = name, strs{east}, values{"Env": "x"}
				result := done(t)(e.client.CreateStackInstances(t.Context(), &in))
				assert.Equal(t, map[string]values{a3: {"Env": "x", "Size": "huge"}, b1: {"Size": "huge"}}, e.overrides())
				assert.Contains(t, lines(result.Changes), "add TestStackSet/"+a3+"/us-east-1 Overrides.Env: x")
				assert.NotContains(t, lines(result.Changes), "add TestStackSet/"+b1+"/us-east-1 Overrides.Env: x")

				done(t)(e.client.CreateStackInstances(t.Context(), &in))
				assert.Equal(t, at(east, a3), e.touched(), "the second call has nothing to do")
			})
		})
	}
}

func TestRegionOrderFollowsTheSplit(t *testing.T) {
	e := newEnv(selfManaged(), func(o *stacksettest.Options) { o.Instant = true })
	e.seed("", east, nil, a1)
	done(t)(e.client.CreateStackInstances(t.Context(), &createInput{
		StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east, west},
		Run: stackset.Run{Preferences: &types.StackSetOperationPreferences{RegionOrder: strs{west, east}}},
	}))
	assert.Equal(t, at(west, a1), e.Operations(name)[0].Instances)
	assert.Equal(t, strs{west}, e.Operations(name)[0].Preferences.RegionOrder)
	assert.Equal(t, strs{west, east}, e.Operations(name)[1].Preferences.RegionOrder)
}

// AWS passes over it with no error.
// https://github.com/aws-cloudformation/cloudformation-coverage-roadmap/issues/1705
func TestManagementAccountIsNeverTakenForDeployed(t *testing.T) {
	const management = stacksettest.ManagementAccount
	in := createOf(dev, management)
	in.AccountFilter = intersection
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.AddOU(dev, root, management)
		result, err := e.client.CreateStackInstances(t.Context(), in)
		assert.Contains(t, requireFailed(t, err).Failures[0].Reason, "never deploys to the management account")
		assert.Empty(t, result.Changes)
	})
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.AddOU(dev, root, management)
		_, err := e.client.CreateStackInstances(t.Context(), in)
		e.requireRefused(t, err, "Targets", "is the management account")
		assert.Len(t, done(t)(e.client.CreateStackInstances(t.Context(), createOf(dev))).Changes, 2)
	})
}

func TestLeaveOutdatedAddsAnAccountWithoutEndingARollout(t *testing.T) {
	test := func(t *testing.T, e *env) {
		e.AddInstances(name,
			stacksettest.Instance{Account: a1, Region: east, OU: prod, Outdated: true},
			stacksettest.Instance{Account: a3, Region: east, OU: team, Outdated: true},
		)
		in := createOf(prod)
		in.LeaveOutdated, in.SetOverrides = true, values{"Env": "x"}
		result := done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Equal(t, a1, result.Outdated[0].Account)
		in.SetOverrides = nil
		done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.Equal(t, at(east, a2), e.touched())
		assert.Equal(t, map[string]values{a2: {"Env": "x"}}, e.overrides())

		in.LeaveOutdated = false
		assert.Empty(t, done(t)(e.client.CreateStackInstances(t.Context(), in)).Outdated)
		assert.ElementsMatch(t, e.places(), e.touched())
	}
	bothWays(t, serviceManaged(), test)
	withOrganization(t, serviceManaged(), test)
}

func TestCreateListsNoOverrideForAnInstanceThatItLeft(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a3)
		in := createOf(team)
		in.SetOverrides = values{"Env": "x"}
		result := done(t)(e.client.CreateStackInstances(t.Context(), in))
		assert.NotContains(t, fmt.Sprint(result.Changes), "Overrides")
		require.Len(t, result.Warnings, 1)
		assert.Contains(t, result.Warnings[0], "give Options.Organization")
	})
}

func TestAccountThatWasSuspendedIsTriedForANewOverride(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.AddInstances(name, stacksettest.Instance{
			Account: b1, Region: east, OU: dev, Status: types.StackInstanceDetailedStatusSkippedSuspendedAccount,
		})
		in := createOf(b1)
		assert.Empty(t, done(t)(e.client.CreateStackInstances(t.Context(), in)).Operations)
		in.SetOverrides = values{"Env": "x"}
		assert.Empty(t, done(t)(e.client.CreateStackInstances(t.Context(), in)).Skipped)
		assert.Equal(t, values{"Env": "x"}, e.overrides()[b1])
	}, lagging)
}

func TestNoRegionIsStartedBeforeAnEarlierOneIsFinished(t *testing.T) {
	in := syncOf(
		stackset.Group{Targets: strs{prod}, Regions: strs{east, west}, SetOverrides: values{"Env": "x"}},
		stackset.Group{Targets: strs{dev}, Regions: strs{east, west}},
	)
	in.Run = stackset.Run{
		IdempotencyToken: "1", NoWait: true, Preferences: &types.StackSetOperationPreferences{RegionOrder: strs{west, east}},
	}
	for _, exact := range []bool{false, true} {
		bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
			untilDone(t, func() (*stackset.Result, error) {
				return stackset.NewFromConfig(e.Config()).SyncStackInstances(t.Context(), in, func(o *stackset.Options) {
					if exact {
						e.organization(o)
					}
				})
			})
			var regions []string
			for _, place := range e.touched() {
				_, region, _ := strings.Cut(place, "/")
				regions = append(regions, region)
			}
			assert.Equal(t, strs{west, east}, slices.Compact(regions))
			assert.Len(t, e.places(), 10)
		})
	}
}

func TestAccountThatIsOfferedInOneRegionGetsItsOthers(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(root, east, values{"Size": "kept"}, b1)
		done(t)(e.client.CreateStackInstances(t.Context(), &createInput{
			StackSetName: name, Targets: strs{dev}, Regions: strs{east, west}, SetOverrides: values{"Env": "x"},
		}))
		assert.ElementsMatch(t, append(at(east, b1, b2), at(west, b1, b2)...), e.places())
	})
}

func TestAccountThatMovedBetweenTheNamedOUsGetsItsOtherRegion(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1)
		e.MoveAccount(b1, vacant)
		in := &createInput{StackSetName: name, Targets: strs{dev, vacant}, Regions: strs{east, west}}
		assert.Empty(t, done(t)(e.client.CreateStackInstances(t.Context(), in)).Warnings)
		assert.Contains(t, e.places(), b1+"/"+west)
	})
}

func TestAccountsNamedAloneMakeJustTheTargetsThatTheDryRunLists(t *testing.T) {
	withOrganization(t, autoDeploying(), func(t *testing.T, e *env) {
		in := syncOf(inEast(values{"Env": "first"}, a1), inEast(values{"Env": "second"}, a3))
		plan, err := e.client.SyncStackInstances(t.Context(), in, dryRun)
		require.NoError(t, err)
		assert.Equal(t, plan.Changes, done(t)(e.client.SyncStackInstances(t.Context(), in)).Changes)
		assert.Equal(t, map[string][]string{prod: {east}}, e.Targets(name))
	})
}
