package stackset_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/internal/testing/workload"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// lateness returns how long after an operation's end its call returned, and the polls that it took.
func lateness(t *testing.T, length time.Duration) (seconds, polls float64) {
	e := newEnv(selfManaged(), func(o *stacksettest.Options) { o.OperationTime, o.Quotas = length, true })
	e.SetLatency(100 * time.Millisecond)
	done(t)(e.client.CreateStackInstances(t.Context(), createOf(a1)))
	ended := e.Calls().Writes()[0].Time.Add(length)
	return time.Since(ended).Seconds(), float64(len(e.Calls().To("DescribeStackSetOperation")))
}

func TestWorkloads(t *testing.T) {
	workload.Check(t, []workload.Workload{
		{Name: "A stack set operation of 10 s", Run: func(t *testing.T) []workload.Figure {
			late, _ := lateness(t, 10*time.Second)
			return []workload.Figure{{Unit: "s late", Value: late, AtMost: 3}}
		}},
		{Name: "A stack set operation of 60 minutes", Run: func(t *testing.T) []workload.Figure {
			late, polls := lateness(t, time.Hour)
			return []workload.Figure{{Unit: "s late", Value: late, AtMost: 20}, {Unit: "polls", Value: polls, AtMost: 300}}
		}},
		{Name: "Updating 1,000 instances with no override change", Run: func(t *testing.T) []workload.Figure {
			e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Quotas = true })
			e.seed("ou-1abc-thousand", east, values{"Env": "kept"}, manyAccounts(1000)...)
			result := done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(nil, "ou-1abc-thousand")))
			assert.Len(t, result.Instances, 1000)
			assert.Len(t, e.overrides(), 1000)
			return []workload.Figure{{Unit: "per-instance reads", Value: float64(len(e.Calls().To("DescribeStackInstance")))}}
		}},
	})
}
