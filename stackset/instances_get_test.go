package stackset_test

import (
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

func TestEmptyOUIsATarget(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1, b2)
		read := &stackset.ListStackInstancesInput{StackSetName: name, Targets: strs{vacant}, Regions: strs{east}}
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(vacant)))
		done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(nil, vacant)))
		deployment, err := e.client.GetStackInstances(t.Context(), read)
		require.NoError(t, err)
		assert.Equal(t, &stackset.Deployment{Current: true}, deployment)

		done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(vacant)))
		_, err = e.client.GetStackInstances(t.Context(), read)
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.Empty(t, e.touched())
	})
}

func TestReadInstances(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, values{"Env": "x", "Size": "1"}, a1)
		e.seed(prod, east, values{"Env": "x"}, a2)
		e.seed(prod, west, nil, a1)
		e.AddInstances(name, stacksettest.Instance{
			Account: b1, Region: east, OU: dev, Status: types.StackInstanceDetailedStatusFailed,
		})
		list := func(filter types.AccountFilterType, targets ...string) (accounts []string) {
			for in, err := range e.client.ListStackInstances(t.Context(), &stackset.ListStackInstancesInput{
				StackSetName: name, Targets: targets, AccountFilter: filter, Regions: strs{east},
			}) {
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
			return e.client.GetStackInstances(t.Context(), &stackset.ListStackInstancesInput{
				StackSetName: name, Targets: strs{target}, Regions: regions, WithOverrides: true,
			})
		}
		d, err := get(prod, east)
		require.NoError(t, err)
		assert.Equal(t, &stackset.Deployment{
			Instances: d.Instances, Current: true, Overrides: values{"Env": "x"}, OverridesDiffer: true,
		}, d)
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

func TestEmptyOUIsFoundInJustTheRegionsWhereItIsATarget(t *testing.T) {
	test := func(t *testing.T, e *env) {
		e.seed(dev, west, nil, b1, b2)
		get := func(region string) error {
			_, err := e.client.GetStackInstances(t.Context(), &stackset.ListStackInstancesInput{
				StackSetName: name, Targets: strs{vacant}, Regions: strs{region},
			})
			return err
		}
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(vacant)))
		assert.NoError(t, get(east))
		assert.ErrorIs(t, get(west), awsteady.ErrNotFound)
		assert.Len(t, done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(vacant))).Changes, 1)
		assert.ErrorIs(t, get(east), awsteady.ErrNotFound)
		assert.NotContains(t, e.Targets(name), vacant)
	}
	bothWays(t, autoDeploying(), test, lagging)
	withOrganization(t, autoDeploying(), test, lagging)
}

func TestReadsByOUFollowTheOrganization(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2)
		e.seed(root, east, nil, a3)
		e.MoveAccount(a2, dev)
		in := &stackset.ListStackInstancesInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}}
		d, err := e.client.GetStackInstances(t.Context(), in)
		require.NoError(t, err)
		require.Len(t, d.Instances, 2)
		assert.Equal(t, a3, *d.Instances[1].Account)
		assert.True(t, d.Current)

		e.MoveAccount(b1, team)
		d, err = e.client.GetStackInstances(t.Context(), in)
		require.NoError(t, err)
		assert.False(t, d.Current, "an account of the OU has no instance")
	})
}
