package stackset_test

import (
	"context"
	"fmt"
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
		{Unit: "operations", Value: float64(len(e.Operations(name))), AtMost: 1},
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

// inventory is an Organization that needs no request.
type inventory struct{ tree *awsteady.OrgTree }

func (i inventory) ReadOrganization(context.Context, []string) (*awsteady.OrgTree, error) {
	return i.tree, nil
}

// BenchmarkSyncByGroups shows that the time for a group stays the same as their number grows. Each group is
// an OU of two accounts with an override of its own, and the sync is a dry run that prunes.
func BenchmarkSyncByGroups(b *testing.B) {
	for _, n := range []int{50, 500, 2000} {
		e := newEnv(serviceManaged())
		in := &syncInput{StackSetName: name, Groups: addOUs(e.Fake, n, 2), Prune: true, RetainStacks: aws.Bool(false)}
		tree := &awsteady.OrgTree{OUs: map[string]awsteady.OrgUnit{root: {}}, Accounts: map[string]awsteady.OrgAccount{}}
		for i, account := range manyAccounts(2 * n) {
			g := &in.Groups[i/2]
			g.SetOverrides = values{"Env": g.Targets[0]}
			tree.OUs[g.Targets[0]] = awsteady.OrgUnit{Parent: root}
			tree.Accounts[account] = awsteady.OrgAccount{Parent: g.Targets[0]}
		}
		for label, org := range map[string]awsteady.Organization{"WithOrganization": inventory{tree}, "WithNone": nil} {
			b.Run(fmt.Sprint(label, "/", n), func(b *testing.B) {
				for b.Loop() {
					client := stackset.NewFromConfig(e.Config(), func(o *stackset.Options) { o.Organization = org })
					result, err := client.SyncStackInstances(b.Context(), in, dryRun)
					require.NoError(b, err)
					require.GreaterOrEqual(b, len(result.Changes), n)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/group")
			})
		}
	}
}
