package ssoadmin_test

import (
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/accessjob"
	"github.com/awsteady/awsteady/internal/testing/workload"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestWorkloadsOfAccess(t *testing.T) {
	// measure runs one call on a new Client, as a pipeline would.
	measure := func(t *testing.T, fake *ssoadmintest.Fake, call func(*ssoadmin.Client) error) (seconds float64) {
		fake.ClearCalls()
		start := time.Now()
		require.NoError(t, call(ssoadmin.NewFromConfig(fake.Config(), withNames(fake))))
		return time.Since(start).Seconds()
	}
	newJob := func(t *testing.T, scale int) (*ssoadmintest.Fake, func(*ssoadmin.Client) error) {
		fake := ssoadmintest.New(func(o *fakeOptions) { o.Quotas = true })
		fake.SetLatency(100 * time.Millisecond)
		in := &syncInput{Access: accessjob.Seed(fake, scale), PruneAssignments: true}
		return fake, func(client *ssoadmin.Client) error {
			_, err := client.SyncAccess(t.Context(), in)
			return err
		}
	}

	workload.Check(t, []workload.Workload{
		{Name: "SyncAccess of 20 sets and 600 assignments by name, the first time", Run: func(t *testing.T) []workload.Figure {
			fake, sync := newJob(t, 1)
			seconds := measure(t, fake, sync)
			require.Len(t, fake.Assignments(), accessjob.Assignments)
			return []workload.Figure{{Unit: "s", Value: seconds, AtMost: 100}}
		}},
		{Name: "The same again", Run: func(t *testing.T) []workload.Figure {
			fake, sync := newJob(t, 1)
			measure(t, fake, sync)
			time.Sleep(time.Minute)
			const floor = 37 // 600 lists of assignments and 7 reads of each set, at 20 a second
			return []workload.Figure{
				{Unit: "s", Value: measure(t, fake, sync), AtMost: 1.15 * floor},
				{Unit: "writes", Value: float64(len(fake.Calls().Writes()))},
			}
		}},
		{Name: "Both of those syncs at ten times the size", Run: func(t *testing.T) []workload.Figure {
			if os.Getenv("AWSTEADY_LONG_WORKLOADS") == "" {
				t.Skip("it takes ten seconds of CPU; set AWSTEADY_LONG_WORKLOADS, as the table command does")
			}
			cost := func(scale int) (seconds, bytes float64) {
				var before, after runtime.MemStats
				fake, sync := newJob(t, scale)
				runtime.ReadMemStats(&before)
				seconds = measure(t, fake, sync) + measure(t, fake, sync)
				runtime.ReadMemStats(&after)
				require.Len(t, fake.Assignments(), scale*accessjob.Assignments)
				return seconds, float64(after.TotalAlloc - before.TotalAlloc)
			}
			seconds, bytes := cost(1)
			tenSeconds, tenBytes := cost(10)
			// The small job gains more from the bursts that AWS allows.
			return []workload.Figure{
				{Unit: "times the time", Value: tenSeconds / seconds, AtMost: 10.5},
				{Unit: "times the bytes allocated", Value: tenBytes / bytes, AtMost: 10.5},
			}
		}},
		{Name: "GetAccess of 20 sets in 200 accounts each", Run: func(t *testing.T) []workload.Figure {
			fake, _ := newJob(t, 1)
			var accounts []string
			for i := range 200 {
				accounts = append(accounts, fake.AddAccount(ssoadmintest.Account{Name: fmt.Sprint("member", i)}))
			}
			for range 20 {
				fake.AddPermissionSet(fakeSet{Accounts: accounts})
			}
			seconds := measure(t, fake, func(client *ssoadmin.Client) error {
				access, err := client.GetAccess(t.Context(), &ssoadmin.GetAccessInput{})
				require.NoError(t, err)
				require.Len(t, access.Grants, 20)
				require.Len(t, access.Grants[19].Targets, 200)
				return nil
			})
			const floor = 200 // 4,000 lists of assignments, at 20 a second
			return []workload.Figure{{Unit: "s", Value: seconds, AtMost: 1.1 * floor}}
		}},
	})
}
