package organization_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/orgfake"
	"github.com/awsteady/awsteady/internal/testing/workload"
)

func TestWorkloads(t *testing.T) {
	// Contrary puts the lists by parent on one quota, which is the slower reading of AWS's table.
	read := func(target string, accounts int, seconds, requests float64) func(*testing.T) []workload.Figure {
		return func(t *testing.T) []workload.Figure {
			h := newHarness(orgfake.Options{Contrary: true})
			h.addLarge()
			start := time.Now()
			require.Len(t, h.read(t, target).Accounts, accounts)
			return []workload.Figure{
				{Unit: "s", Value: time.Since(start).Seconds(), AtMost: seconds},
				{Unit: "requests", Value: float64(len(h.Calls())), AtMost: requests},
				{Unit: "throttles", Value: float64(h.throttles())},
			}
		}
	}
	workload.Check(t, []workload.Workload{
		{Name: "Read an organization of 100 OUs and 1,000 accounts", Run: read(root, 1001, 60, 205)},
		{Name: "Read one OU of that organization", Run: read("ou-ab12-00000099", 10, 1, 6)},
	})
}
