package ssoadmin_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/internal/testing/workload"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

const latency = 100 * time.Millisecond

// caseOne is sets that each need an inline policy and a managed one, on a service with AWS's quota.
type caseOne struct {
	*harness
	arns  []string
	start time.Time
}

func newCaseOne(t *testing.T, sets int, opts fakeOptions) *caseOne {
	opts.Quotas = true
	w := newHarness(t, opts)
	w.SetLatency(latency)
	return &caseOne{harness: w, arns: w.seedMany(sets), start: time.Now()}
}

func caseOneSpecs(arns []string) []spec {
	specs := make([]spec, len(arns))
	for i, arn := range arns {
		specs[i] = spec{PermissionSetARN: arn, InlinePolicy: &fixtures.AssumeRolePolicy, ManagedPolicies: managed{Attach: []string{readOnly}}}
	}
	return specs
}

func (c *caseOne) batch() {
	_, err := c.client.ApplyPermissionSets(c.t.Context(), caseOneSpecs(c.arns))
	require.NoError(c.t, err)
	require.Equal(c.t, len(c.arns), c.done())
}

func (c *caseOne) singles() {
	var calls sync.WaitGroup
	for _, arn := range c.arns {
		calls.Go(func() { _, err := c.put(arn, fixtures.AssumeRolePolicy); assert.NoError(c.t, err) })
		calls.Go(func() { _, err := c.attach(arn, readOnly); assert.NoError(c.t, err) })
	}
	calls.Wait()
	require.Equal(c.t, len(c.arns), c.done())
}

// done counts the sets that have both policies in force.
func (c *caseOne) done() (n int) {
	for _, arn := range c.arns {
		role, _ := c.Provisioned(arn, prod)
		if len(c.StaleAccounts(arn)) == 0 && len(role.ManagedPolicies) == 1 && iampolicy.Equal(role.InlinePolicy, fixtures.AssumeRolePolicy) {
			n++
		}
	}
	return n
}

func (c *caseOne) seconds(atMost float64) workload.Figure {
	return workload.Figure{Unit: "s", Value: time.Since(c.start).Seconds(), AtMost: atMost}
}

func (c *caseOne) requests(atMost float64) workload.Figure {
	return counted("requests", len(c.Calls()), atMost)
}

func (c *caseOne) provisionings(atMost float64) workload.Figure {
	return counted("provisionings", c.started(opProvision), atMost)
}

func (c *caseOne) throttles(atMost float64) workload.Figure {
	return counted("throttles", len(c.Calls().Where(func(c awstest.Call) bool { return c.Code == throttle })), atMost)
}

func counted(unit string, n int, atMost float64) workload.Figure {
	return workload.Figure{Unit: unit, Value: float64(n), AtMost: atMost}
}

func again(run func(*caseOne)) func(*testing.T) []workload.Figure {
	return func(t *testing.T) []workload.Figure {
		c := newCaseOne(t, 45, fakeOptions{})
		run(c)
		c.ClearCalls()
		run(c)
		return []workload.Figure{counted("writes", len(c.writes()), 0), c.requests(140)}
	}
}

func threeOutstanding(contrary bool) func(*testing.T) []workload.Figure {
	return func(t *testing.T) []workload.Figure {
		c := newCaseOne(t, 45, fakeOptions{MaxProvisionings: 3, Contrary: contrary})
		c.batch()
		return []workload.Figure{c.seconds(42), c.requests(400)}
	}
}

func inTwoHundredAccounts(t *testing.T) *caseOne {
	c := newCaseOne(t, 0, fakeOptions{})
	for range 20 {
		c.arns = append(c.arns, c.seed(fakeSet{Accounts: accountIDs(200)}))
	}
	return c
}

func TestWorkloads(t *testing.T) {
	workload.Check(t, []workload.Workload{
		{Name: "45 permission sets by ApplyPermissionSets", Run: func(t *testing.T) []workload.Figure {
			c := newCaseOne(t, 45, fakeOptions{})
			c.batch()
			return []workload.Figure{c.seconds(14), c.requests(300), c.provisionings(45), c.throttles(10)}
		}},
		{Name: "The same as 90 concurrent single calls", Run: func(t *testing.T) []workload.Figure {
			c := newCaseOne(t, 45, fakeOptions{})
			c.singles()
			return []workload.Figure{c.seconds(16), c.provisionings(60)}
		}},
		{Name: "The batch again, with nothing to change", Run: again((*caseOne).batch)},
		{Name: "The single calls again, with nothing to change", Run: again((*caseOne).singles)},
		{Name: "The batch with 5% of replies lost", Run: func(t *testing.T) []workload.Figure {
			c := newCaseOne(t, 45, fakeOptions{})
			c.Inject(awstest.Fault{Times: awstest.Always, When: awstest.Chance(0.05, 1), Effect: awstest.LoseReply})
			c.batch()
			return []workload.Figure{counted("sets unfinished", 45-c.done(), 0), c.seconds(30)}
		}},
		{Name: "450 permission sets", Run: func(t *testing.T) []workload.Figure {
			c := newCaseOne(t, 450, fakeOptions{})
			c.batch()
			return []workload.Figure{c.seconds(1.1 * 450 * 6 / 20)}
		}},
		{Name: "45 sets when a fourth outstanding provisioning is throttled", Run: threeOutstanding(false)},
		{Name: "45 sets when a fourth outstanding provisioning is a conflict", Run: threeOutstanding(true)},
		{Name: "45 sets when another pipeline uses half the quota", Run: func(t *testing.T) []workload.Figure {
			c := newCaseOne(t, 45, fakeOptions{})
			c.Inject(awstest.Fault{Times: awstest.Always, When: awstest.OverRate(10, 10), Code: throttle})
			c.batch()
			return []workload.Figure{c.seconds(1.3 * 45 * 6 / 10), c.throttles(45)}
		}},
		{Name: "One attach", Run: func(t *testing.T) []workload.Figure {
			c := newCaseOne(t, 1, fakeOptions{})
			_, err := c.attach(c.arns[0], readOnly)
			require.NoError(t, err)
			require.Equal(t, []string{readOnly}, c.live(c.arns[0]).ManagedPolicies)
			end := c.Calls().To(opProvision)[0].Time.Add(2 * time.Second)
			return []workload.Figure{{Unit: "s after its provisioning's end", Value: time.Since(end).Seconds(), AtMost: 0.6}}
		}},
		{Name: "ListAssignments of 20 sets in 200 accounts each", Run: func(t *testing.T) []workload.Figure {
			c := inTwoHundredAccounts(t)
			listed, err := paging.Collect(c.client.ListAssignments(t.Context(), &ssoadmin.ListAssignmentsInput{InstanceARN: *instance}))
			require.NoError(t, err)
			require.Len(t, listed, 20*200)
			const floor = 1 + 20*(2+200)
			return []workload.Figure{c.seconds(1.1 * floor / 20), c.requests(floor), c.throttles(0)}
		}},
		{Name: "One principal's 150 assignments there", Run: func(t *testing.T) []workload.Figure {
			c := inTwoHundredAccounts(t)
			for _, grant := range inManyAccounts(c.arns[7], 150) {
				c.AddAssignment(asFake(grant))
			}
			listed, err := paging.Collect(c.client.ListAssignments(t.Context(), ofAlice(ssoadmin.ListAssignmentsInput{})))
			require.NoError(t, err)
			require.Len(t, listed, 150)
			return []workload.Figure{c.requests(2)}
		}},
		{Name: "CreatePermissionSet beside 3,500 sets", Run: func(t *testing.T) []workload.Figure {
			c, wanted := newCaseOne(t, 3500, fakeOptions{}), named("Fresh")
			result, err := c.client.CreatePermissionSet(t.Context(), &wanted)
			require.NoError(t, err)
			require.Equal(t, "Fresh", c.live(result.PermissionSetARN).Name)
			return []workload.Figure{c.requests(100)}
		}},
		{Name: "300 assignments, 15 outstanding allowed", Run: func(t *testing.T) []workload.Figure {
			c := newCaseOne(t, 0, fakeOptions{})
			_, err := c.assign(inManyAccounts(c.AddPermissionSet(fakeSet{}), 300)...)
			require.NoError(t, err)
			require.Len(t, c.Assignments(), 300)
			return []workload.Figure{c.seconds(55), c.throttles(10)}
		}},
	})
}
