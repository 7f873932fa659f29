package stackset_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestSyncKeepsTheOverridesOfAnInstanceThatChangesOU(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(root, east, values{"Password": secret}, a1, b1)
		e.seed(root, east, values{"Size": "huge"}, a2)
		e.seed(root, east, nil, a3)
		result := done(t)(e.client.SyncStackInstances(t.Context(), &syncInput{
			StackSetName: name, Prune: true, RetainStacks: destroy, Groups: []stackset.Group{{Targets: strs{prod}, Regions: strs{east}, SetOverrides: values{"Env": "x"}}},
		}))
		assert.Equal(t, at(east, a1, a2, a3), e.places())
		assert.Equal(t, map[string]values{a1: {"Env": "x", "Password": secret}, a2: {"Env": "x", "Size": "huge"}, a3: {"Env": "x"}}, e.overrides())
		for _, place := range e.places() {
			assert.Contains(t, lines(result.Changes), "add TestStackSet/"+place+" Overrides.Env: x")
		}
	})
}

func TestCreateGivesOverridesToInstancesThatCameThroughAnOUAbove(t *testing.T) {
	for label, in := range map[string]createInput{
		"OU":           {Targets: strs{team}},
		"intersection": {Targets: strs{team, a3, b1}, AccountFilter: intersection},
	} {
		t.Run(label, func(t *testing.T) {
			bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
				for _, account := range (strs{a3, b1}) {
					e.AddInstances(name, stacksettest.Instance{Account: account, Region: east, OU: root, Overrides: values{"Size": "huge"}, LastOperationID: "earlier"})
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

func TestDeleteTriesANestedOUBesideATarget(t *testing.T) {
	for _, accepted := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			e := newEnv(serviceManaged(), func(o *stacksettest.Options) { stackfacts.In(o).AcceptNestedTargets = accepted })
			e.seed(prod, east, nil, a1, a2, a3)
			e.seed(dev, east, nil, b1, b2)
			result := done(t)(e.client.DeleteStackInstances(t.Context(), &deleteInput{StackSetName: name, Targets: strs{team, dev}, Regions: strs{east}, RetainStacks: destroy}))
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

func TestAccountThatLeftTheOUIsNotCalledUpdated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEnv(serviceManaged())
		done(t)(e.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: strs{dev}, Regions: strs{east}}))
		e.AddOU(vacant, root, b1)
		result := done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: strs{dev}, Regions: strs{east}, SetOverrides: values{"Env": "x"}}))
		assert.Equal(t, strs{"add TestStackSet/" + b2 + "/us-east-1 Overrides.Env: x"}, lines(result.Changes))
		require.Len(t, result.Warnings, 1)
		assert.Contains(t, result.Warnings[0], b1+"/us-east-1: passed over")
	})
}
