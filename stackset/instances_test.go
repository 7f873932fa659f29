package stackset_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestOverridesNotMentionedStay(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, values{"Password": secret, "Size": "1"}, a1)
		e.seed(prod, east, values{"Password": "another", "Env": "old"}, a2)
		e.seed(prod, east, values{"Size": "3"}, a3)
		in := &updateInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}, SetOverrides: values{"Env": ""}, RemoveOverrides: strs{"Size"}}
		result := done(t)(e.client.UpdateStackInstances(t.Context(), in))
		assert.Equal(t, map[string]values{a1: {"Password": secret, "Env": ""}, a2: {"Password": "another", "Env": ""}, a3: {"Env": ""}}, e.overrides())
		assert.Len(t, result.Operations, 2)
		assert.Contains(t, lines(result.Changes), "remove TestStackSet/"+a3+"/us-east-1 Overrides.Size: 3")
		assert.Empty(t, done(t)(e.client.UpdateStackInstances(t.Context(), in)).Operations, "this very request is done")

		e.ClearCalls()
		done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}, ReplaceOverrides: true}))
		assert.Empty(t, e.overrides())
		assert.Empty(t, e.Calls().To("DescribeStackInstance"))
	})
}

func TestMoreThanFiftyOUs(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		accounts := manyAccounts(51)
		var ous []string
		for i, account := range accounts {
			ous = append(ous, fmt.Sprintf("ou-1abc-%08d", i))
			e.AddOU(ous[i], root, account)
		}
		for _, result := range []*stackset.Result{
			done(t)(e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: ous, Regions: strs{east, west}})),
			done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: ous, Regions: strs{east, west}})),
			done(t)(e.client.DeleteStackInstances(t.Context(), &deleteInput{StackSetName: name, Targets: accounts, Regions: strs{east}, RetainStacks: destroy})),
			done(t)(e.client.DeleteStackInstances(t.Context(), &deleteInput{StackSetName: name, Targets: ous, Regions: strs{west}, RetainStacks: destroy})),
		} {
			assert.Len(t, result.Operations, 2)
		}
		assert.Empty(t, e.places())
	})
}

func TestEmptyOUIsATarget(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1, b2)
		read := &stackset.ListStackInstancesInput{StackSetName: name, Targets: strs{vacant}, Regions: strs{east}}
		done(t)(e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{vacant}, Regions: strs{east}}))
		done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{vacant}, Regions: strs{east}}))
		deployment, err := e.client.GetStackInstances(t.Context(), read)
		require.NoError(t, err)
		assert.Equal(t, &stackset.Deployment{Current: true}, deployment)

		done(t)(e.client.DeleteStackInstances(t.Context(), &deleteInput{StackSetName: name, Targets: strs{vacant}, Regions: strs{east}, RetainStacks: destroy}))
		_, err = e.client.GetStackInstances(t.Context(), read)
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.Empty(t, e.touched())
	})
}

func TestAccountThatLeftItsOUIsNotCalledDeleted(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1, b2)
		e.seed(prod, east, nil, a1, a2, a3)
		e.AddOU(vacant, root, b1)
		run := stackset.Run{IdempotencyToken: "1"}
		for range 2 { // The second time it joins the first's operation.
			result, err := e.client.DeleteStackInstances(t.Context(), &deleteInput{StackSetName: name, Targets: strs{b1}, Regions: strs{east}, RetainStacks: destroy, Run: run})
			assert.Contains(t, requireFailed(t, err).Failures[0].Reason, "may have left the OU")
			assert.Empty(t, result.Changes)

			_, err = e.client.SyncStackInstances(t.Context(), &syncInput{
				StackSetName: name, Prune: true, RetainStacks: destroy, Run: run, Groups: []stackset.Group{{Targets: strs{a1, a2, a3, b2}, Regions: strs{east}}},
			})
			assert.Equal(t, b1, requireFailed(t, err).Failures[0].Account)
		}
	})
}

func TestSyncKeepsInstancesThatMoveBetweenNestedOUs(t *testing.T) {
	for _, c := range []struct {
		from, to     string
		seeded, want []string
	}{{prod, team, strs{a1, a2, a3}, strs{a3}}, {team, prod, strs{a3}, strs{a1, a2, a3}}} {
		bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
			e.seed(c.from, east, nil, c.seeded...)
			in := &syncInput{StackSetName: name, Prune: true, RetainStacks: destroy, Groups: []stackset.Group{{Targets: strs{c.to}, Regions: strs{east}}}}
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
		done(t)(e.client.SyncStackInstances(t.Context(), &syncInput{StackSetName: name, Prune: true, RetainStacks: destroy, Groups: []stackset.Group{{Targets: strs{team}, Regions: strs{east}}}}))
		assert.Equal(t, at(east, a3), e.places())
	})
}

func TestSyncDeletesNothingAfterAFailedCreate(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		e.FailAccount(a2, "no role")
		_, err := e.client.SyncStackInstances(t.Context(), &syncInput{StackSetName: name, Prune: true, RetainStacks: destroy, Groups: []stackset.Group{{Targets: strs{a2}, Regions: strs{east}}}})
		assert.Equal(t, a2, requireFailed(t, err).Failures[0].Account)
		assert.Equal(t, at(east, a2), e.touched())
	})
}

func TestRefusedByWhatExists(t *testing.T) {
	e := newEnv(serviceManaged())
	e.seed(root, east, nil, a1)
	e.seed(dev, east, nil, b1)
	update := func(in updateInput) error {
		in.StackSetName = name
		_, err := e.client.UpdateStackInstances(t.Context(), &in)
		return err
	}
	sync := func(groups ...stackset.Group) error {
		_, err := e.client.SyncStackInstances(t.Context(), &syncInput{StackSetName: name, Groups: groups})
		return err
	}
	here, x := strs{east}, values{"Env": "x"}
	e.requireRefused(t, update(updateInput{Targets: strs{b1, b2}, Regions: here}), "Targets", b2+": no instance")
	e.requireRefused(t, update(updateInput{Targets: strs{dev}, Regions: strs{west}}), "Regions", "not deployed there")
	e.requireRefused(t, update(updateInput{Targets: strs{dev}, Regions: here, SetOverrides: x}), "Targets", "cannot tell which")
	e.requireRefused(t, update(updateInput{Targets: strs{b1}, Regions: here, SetOverrides: values{"env": "x"}}), `SetOverrides["env"]`, "no such parameter")
	e.requireRefused(t, sync(stackset.Group{Targets: strs{b2}, Regions: here}), "Groups[0].Targets", "add the OU")
	e.requireRefused(t, sync(stackset.Group{Targets: strs{dev}, Regions: here, SetOverrides: x}, stackset.Group{Targets: strs{b1}, Regions: here, SetOverrides: values{"Env": "y"}}),
		`Groups[1].SetOverrides["Env"]`, "another value in Groups[0].SetOverrides")

	e = newEnv(selfManaged())
	e.requireRefused(t, sync(stackset.Group{Targets: strs{dev}, Regions: here}), "Groups[0].Targets", "self-managed")
}

func TestRegionOrderFollowsTheSplit(t *testing.T) {
	e := newEnv(selfManaged(), func(o *stacksettest.Options) { o.Instant = true })
	e.seed("", east, nil, a1)
	done(t)(e.client.CreateStackInstances(t.Context(), &createInput{
		StackSetName: name, Targets: strs{a1, a2}, Regions: strs{east, west}, Run: stackset.Run{Preferences: &types.StackSetOperationPreferences{RegionOrder: strs{west, east}}},
	}))
	assert.Equal(t, at(west, a1), e.Operations(name)[0].Instances)
	assert.Equal(t, strs{west}, e.Operations(name)[0].Preferences.RegionOrder)
	assert.Equal(t, strs{west, east}, e.Operations(name)[1].Preferences.RegionOrder)
}

func TestReadInstances(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, values{"Env": "x", "Size": "1"}, a1)
		e.seed(prod, east, values{"Env": "x"}, a2)
		e.seed(prod, west, nil, a1)
		e.AddInstances(name, stacksettest.Instance{Account: b1, Region: east, OU: dev, Status: types.StackInstanceDetailedStatusFailed})
		list := func(filter types.AccountFilterType, targets ...string) (accounts []string) {
			for in, err := range e.client.ListStackInstances(t.Context(), &stackset.ListStackInstancesInput{StackSetName: name, Targets: targets, AccountFilter: filter, Regions: strs{east}}) {
				require.NoError(t, err)
				accounts = append(accounts, aws.ToString(in.Account))
			}
			return accounts
		}
		assert.Equal(t, strs{a1, a2, b1}, list(""))
		assert.Equal(t, strs{a1, a2, b1}, list("", root))
		assert.Equal(t, strs{a1}, list(intersection, prod, a1, b1))
		assert.Equal(t, strs{a2}, list(difference, prod, a1))
		assert.Equal(t, strs{a1, b1}, list(union, dev, a1))

		get := func(target string, regions ...string) (*stackset.Deployment, error) {
			return e.client.GetStackInstances(t.Context(), &stackset.ListStackInstancesInput{StackSetName: name, Targets: strs{target}, Regions: regions, WithOverrides: true})
		}
		d, err := get(prod, east)
		require.NoError(t, err)
		assert.Equal(t, &stackset.Deployment{Instances: d.Instances, Current: true, Overrides: values{"Env": "x"}, OverridesDiffer: true}, d)
		assert.False(t, d.HasOverrides(values{"Env": "x"}))
		e.seed(team, east, values{"Env": "x", "Password": secret}, a3)
		d, err = get(team, east)
		require.NoError(t, err)
		assert.True(t, d.HasOverrides(values{"Env": "x", "Password": secret}))
		assert.False(t, d.HasOverrides(values{"Env": "y", "Password": secret}))
		for target, regions := range map[string][]string{dev: {east}, prod: {east, west}, b1 + "/" + a2: {east}} {
			d, err = get(target, regions...)
			require.NoError(t, err)
			assert.False(t, d.Current, target)
		}
		_, err = get(dev, west)
		assert.ErrorIs(t, err, awsteady.ErrNotFound)

		e.Inject(awstest.Fault{Operation: "DescribeStackInstance", Code: "AccessDenied"})
		_, err = get(dev, east)
		assert.ErrorContains(t, err, "AccessDenied")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)

		e.ClearCalls()
		for _, err := range e.client.ListStackInstances(t.Context(), &stackset.ListStackInstancesInput{StackSetName: name}) {
			require.NoError(t, err)
			break
		}
		assert.Len(t, e.Calls(), 2, "an empty page and the first full one")
	}, func(o *stacksettest.Options) { o.PageSize, o.EmptyPages = 1, true })
}
