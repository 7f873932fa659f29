package stacksettest_test

import (
	"testing"
	"time"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type targets = map[string][]string

func TestEmptyOUIsATargetAndAddsNoRegion(t *testing.T) {
	bothWays(t, automatic, func(t *testing.T, e *env) {
		e.create(ous(vacant))

		listed, err := e.api.ListStackSetAutoDeploymentTargets(t.Context(),
			&cfn.ListStackSetAutoDeploymentTargetsInput{StackSetName: setName})
		require.NoError(t, err)
		require.Len(t, listed.Summaries, 1)
		assert.Equal(t, vacant, *listed.Summaries[0].OrganizationalUnitId)
		assert.Equal(t, strs{east}, listed.Summaries[0].Regions)
		set, err := e.api.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: setName})
		require.NoError(t, err)
		assert.Equal(t, strs{vacant}, set.StackSet.OrganizationalUnitIds)
		assert.Empty(t, set.StackSet.Regions)

		e.remove(ous(vacant))
		assert.Empty(t, e.Targets(name))
	})
}

func TestWhichTargetsADeleteEnds(t *testing.T) {
	bothWays(t, automatic, func(t *testing.T, e *env) {
		e.create(ous(prod, team, dev))
		e.AddTargets(name, west, prod)

		e.remove(only(dev, inDev))
		e.remove(ous(prod))

		assert.Empty(t, e.Instances(name))
		assert.Equal(t, either(e, targets{prod: {west}, team: {east}, dev: {east}}, targets{prod: {west}}), e.Targets(name))
	})
}

func TestJoiningAccountGetsTheSetsValuesWhateverTheFilter(t *testing.T) {
	bothWays(t, automatic, func(t *testing.T, e *env) {
		e.submit(only(root, inDev), days("90")...)

		e.MoveAccount(newcomer, team)
		time.Sleep(2 * operationTime)

		assert.Equal(t, strs{inDev, newcomer}, e.deployedAccounts())
		assert.Equal(t, "7", e.deployedDays(newcomer))
	})
}

func TestLeavingAccountLosesItsInstance(t *testing.T) {
	retaining := automatic
	retaining.RetainStacksOnAccountRemoval = true
	bothWays(t, retaining, func(t *testing.T, e *env) {
		e.seed(prod, inProd, inTeam)
		e.seed(dev, inDev)

		e.MoveAccount(inProd, team) // It stays in its target.
		e.MoveAccount(inTeam, vacant)
		e.MoveAccount(inDev, "")
		time.Sleep(2 * operationTime)

		assert.Equal(t, strs{inProd}, e.deployedAccounts())
		require.Len(t, e.Operations(name), 2)
		assert.True(t, e.Operations(name)[0].RetainStacks)
	})
}

func TestMoveBetweenTwoTargets(t *testing.T) {
	bothWays(t, automatic, func(t *testing.T, e *env) {
		e.create(ous(prod, dev), days("90")...)

		e.MoveAccount(inDev, prod)
		time.Sleep(2 * operationTime)

		assert.Equal(t, either(e, "90", "7"), e.deployedDays(inDev))
	})
}

func TestMoveWithAutoDeploymentOffChangesNothing(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.seed(dev, inDev)

		e.MoveAccount(inDev, vacant)
		e.MoveAccount(newcomer, dev)

		assert.Empty(t, e.Operations(name))
		assert.Equal(t, dev, e.Instances(name)[0].OU)
	})
}
