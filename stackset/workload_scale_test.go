package stackset_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/testing/workload"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestWorkloadsAtScale(t *testing.T) {
	workload.Check(t, []workload.Workload{
		{Name: "Syncing 20 groups that differ only in their OU, with operations of 60 s", Run: alikeGroups},
		{Name: "Five calls on two accounts of a set with 100,000 instances", Run: twoAccountsOfMany},
		{Name: "A sync with nothing to do, of 1,000 accounts in 100 OUs", Run: idleSync},
		{Name: "A create for one OU of those 100", Run: oneSmallOU},
		{Name: "Planning 500 groups, against 125", Run: growthByGroups},
	})
}

// addOUs gives the fake n OUs of size accounts each, and returns a group for each.
func addOUs(fake *stacksettest.Fake, n, size int) (groups []stackset.Group) {
	accounts := manyAccounts(n * size)
	for i := range n {
		ou := fmt.Sprintf("ou-1abc-%08d", i)
		fake.AddOU(ou, root, accounts[i*size:(i+1)*size]...)
		groups = append(groups, stackset.Group{Targets: strs{ou}, Regions: strs{east}})
	}
	return groups
}

func alikeGroups(t *testing.T) []workload.Figure {
	e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.OperationTime, o.Quotas = time.Minute, true })
	e.SetLatency(100 * time.Millisecond)
	in, start := &syncInput{StackSetName: name, Groups: addOUs(e.Fake, 20, 2)}, time.Now()

	done(t)(e.client.SyncStackInstances(t.Context(), in))

	assert.Len(t, e.Instances(name), 40)
	return []workload.Figure{
		{Unit: "s", Value: time.Since(start).Seconds(), AtMost: 75},
		{Unit: "operation", Value: float64(len(e.Operations(name))), AtMost: 1},
	}
}

// twoAccountsOfMany counts requests, since one list of the whole set takes 1,000.
func twoAccountsOfMany(t *testing.T) []workload.Figure {
	e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Quotas = true })
	accounts := manyAccounts(10_000)
	for i := range 10 {
		e.seed(dev, fmt.Sprint("us-east-", i+1), nil, accounts...)
	}
	ctx, two, here, exact := t.Context(), accounts[5000:5002], strs{east}, e.organization
	group := stackset.Group{Targets: two, Regions: here, SetOverrides: values{"Env": "synced"}}

	done(t)(e.client.UpdateStackInstances(ctx, &updateInput{StackSetName: name, Targets: two, Regions: here}))
	done(t)(e.client.DeleteStackInstances(ctx,
		&deleteInput{StackSetName: name, Targets: two, Regions: here, RetainStacks: aws.Bool(false)}))
	done(t)(e.client.CreateStackInstances(ctx, &createInput{StackSetName: name, Targets: two, Regions: here}))
	done(t)(e.client.SyncStackInstances(ctx, &syncInput{StackSetName: name, Groups: []stackset.Group{group}}, exact))
	done(t)(e.client.DeleteStackInstances(ctx,
		&deleteInput{StackSetName: name, Targets: two, Regions: here, RetainStacks: aws.Bool(false)}, exact))

	assert.Len(t, e.Operations(name), 5)
	assert.Len(t, e.Instances(name), 100_000-2)
	return []workload.Figure{{Unit: "requests", Value: float64(len(e.Calls())), AtMost: 150}}
}

func idleSync(t *testing.T) []workload.Figure {
	e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Quotas = true })
	in := &syncInput{StackSetName: name, Groups: addOUs(e.Fake, 100, 10), Prune: true, RetainStacks: aws.Bool(false)}
	accounts := manyAccounts(1000)
	for i, g := range in.Groups {
		e.seed(g.Targets[0], east, nil, accounts[i*10:(i+1)*10]...)
	}
	e.SetLatency(100 * time.Millisecond)
	start := time.Now()

	result := done(t)(e.client.SyncStackInstances(t.Context(), in, e.organization))

	assert.Empty(t, result.Warnings)
	assert.Empty(t, e.Calls().Writes())
	for _, call := range e.Calls() {
		assert.Empty(t, call.Code, call.Operation)
	}
	return []workload.Figure{
		{Unit: "s", Value: time.Since(start).Seconds(), AtMost: 60},
		{Unit: "requests", Value: float64(len(e.Calls())), AtMost: 350},
	}
}

func oneSmallOU(t *testing.T) []workload.Figure {
	e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Quotas = true })
	groups := addOUs(e.Fake, 100, 10)

	done(t)(e.client.CreateStackInstances(t.Context(), createOf(groups[0].Targets...), e.organization))

	assert.Len(t, e.Instances(name), 10)
	return []workload.Figure{{Unit: "requests", Value: float64(len(e.Calls())), AtMost: 25}}
}

// manyGroups returns a dry run of a sync that prunes. Each of its n groups is an OU of two accounts that have no instance
// yet, with an override of its own.
func manyGroups(tb testing.TB, n int, exact bool) func() {
	e := newEnv(serviceManaged())
	in := pruneTo(addOUs(e.Fake, n, 2)...)
	tree := &awsteady.OrgTree{OUs: map[string]awsteady.OrgUnit{root: {}}, Accounts: map[string]awsteady.OrgAccount{}}
	for i, account := range manyAccounts(2 * n) {
		g := &in.Groups[i/2]
		g.SetOverrides = values{"Env": g.Targets[0]}
		tree.OUs[g.Targets[0]] = awsteady.OrgUnit{Parent: root}
		tree.Accounts[account] = awsteady.OrgAccount{Parent: g.Targets[0]}
	}
	return func() {
		client := stackset.NewFromConfig(e.Config(), func(o *stackset.Options) {
			if exact {
				o.Organization = organizationFunc(func([]string) (*awsteady.OrgTree, error) { return tree, nil })
			}
		})
		result, err := client.SyncStackInstances(tb.Context(), in, dryRun)
		require.NoError(tb, err)
		require.GreaterOrEqual(tb, len(result.Changes), n)
	}
}

// cost returns the bytes that f allocates, which unlike its time does not depend on the machine's load.
func cost(f func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func growthByGroups(t *testing.T) (figures []workload.Figure) {
	for _, exact := range []bool{true, false} {
		growth := cost(manyGroups(t, 500, exact)) / cost(manyGroups(t, 125, exact))
		figures = append(figures, workload.Figure{
			Unit: fmt.Sprintf("times the memory (Organization: %t)", exact), Value: growth, AtMost: 5,
		})
	}
	return figures
}

func BenchmarkSyncByGroups(b *testing.B) {
	for _, n := range []int{50, 500, 2000} {
		for _, exact := range []bool{true, false} {
			b.Run(fmt.Sprintf("Groups=%d/Organization=%t", n, exact), func(b *testing.B) {
				sync := manyGroups(b, n, exact)
				for b.Loop() {
					sync()
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/group")
			})
		}
	}
}
