package ssoadmin_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady/internal/testing/accessjob"
	"github.com/awsteady/awsteady/internal/testing/workload"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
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
	newJob := func(t *testing.T) (*ssoadmintest.Fake, func(*ssoadmin.Client) error) {
		fake := ssoadmintest.New(func(o *fakeOptions) { o.Quotas = true })
		fake.SetLatency(100 * time.Millisecond)
		in := &syncInput{Access: accessjob.Seed(fake, 1), PruneAssignments: true}
		return fake, func(client *ssoadmin.Client) error {
			_, err := client.SyncAccess(t.Context(), in)
			return err
		}
	}

	workload.Check(t, []workload.Workload{
		{Name: "SyncAccess of 20 sets and 600 assignments by name, the first time", Run: func(t *testing.T) []workload.Figure {
			fake, sync := newJob(t)
			seconds := measure(t, fake, sync)
			require.Len(t, fake.Assignments(), accessjob.Assignments)
			return []workload.Figure{{Unit: "s", Value: seconds, AtMost: 100}}
		}},
		{Name: "The same again", Run: func(t *testing.T) []workload.Figure {
			fake, sync := newJob(t)
			measure(t, fake, sync)
			time.Sleep(time.Minute)
			const floor = 37 // 600 lists of assignments and 7 reads of each set, at 20 a second
			return []workload.Figure{
				{Unit: "s", Value: measure(t, fake, sync), AtMost: 1.15 * floor},
				{Unit: "writes", Value: float64(len(fake.Calls().Writes()))},
			}
		}},
		{Name: "GetAccess of 20 sets in 200 accounts each", Run: func(t *testing.T) []workload.Figure {
			fake, _ := newJob(t)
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

// BenchmarkScaleOfAccess runs the job of the workloads, and then ten times as much, with no pacing and no waits.
func BenchmarkScaleOfAccess(b *testing.B) {
	unpaced := rate.NewLimiter(rate.Inf, 0)
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale*accessjob.Assignments, " assignments"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				fake := ssoadmintest.New(func(o *fakeOptions) { o.Instant = true })
				in := &syncInput{Access: accessjob.Seed(fake, scale), PruneAssignments: true}
				for range 2 {
					_, err := ssoadmin.NewFromConfig(fake.Config(), func(o *ssoadmin.Options) {
						o.Limiter = unpaced
						o.Wait.MinDelay = time.Microsecond
						o.Organization = organization.NewFromConfig(fake.Config(), func(o *organization.Options) { o.Limiter = unpaced })
						o.Directory = directory.NewFromConfig(fake.Config(), func(o *directory.Options) { o.Limiter = unpaced })
					}).SyncAccess(b.Context(), in)
					require.NoError(b, err)
				}
				b.ReportMetric(float64(len(fake.Calls())), "requests/op")
			}
		})
	}
}
