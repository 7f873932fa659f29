package main

import (
	"cmp"
	"context"
	_ "embed" // for the configuration
	"fmt"
	"slices"
	"time"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const (
	sets    = 45
	account = "111122223333"
)

//go:embed case1.tf
var case1Configuration []byte

// case1Client is one way to do case 1. It does what is not timed, and returns what is.
type case1Client func(ctx context.Context, s *service, arns []string) (job, error)

func (c comparison) case1(ctx context.Context) error {
	fmt.Println("| Client | Replies lost | Seed | Time | Requests | Throttles | Provisionings | Sets not done | Outcome |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|")
	clients := []struct {
		name    string
		prepare case1Client
	}{{"awsteady", withLibrary}, {"SDK, tuned", withSDK(tuned)}, {"SDK, defaults", withSDK(nil)}, {"OpenTofu", c.tofu.case1}}
	for _, lost := range []float64{0, 0.05} {
		for _, client := range clients {
			for seed := 0; seed < c.runs && c.includes(client.name); seed++ {
				row, err := c.measureCase1(ctx, client.prepare, awstest.Chance(lost, uint64(seed)))
				if err != nil {
					return fmt.Errorf("%s: %w", client.name, err)
				}
				fmt.Printf("| %s | %.0f%% | %d | %s |\n", client.name, lost*100, seed, row)
			}
		}
	}
	return nil
}

func (c comparison) measureCase1(ctx context.Context, prepare case1Client, lose func(awstest.Call) bool) (string, error) {
	s, err := startService()
	if err != nil {
		return "", err
	}
	defer s.stop()
	s.fake.Inject(awstest.Fault{When: lose, Times: awstest.Always, Effect: awstest.LoseReply})
	var arns []string
	for range sets {
		arns = append(arns, s.fake.AddPermissionSet(ssoadmintest.PermissionSet{Accounts: []string{account}}))
	}
	run, err := prepare(ctx, s, arns)
	if err != nil {
		return "", err
	}

	cells, outcome := measure(ctx, s, run, cmp.Or(c.limit, 400*time.Second))
	provisionings := len(s.fake.Calls().To("ProvisionPermissionSet").Applied())
	unfinished := slices.DeleteFunc(arns, func(arn string) bool { return hasBothPolicies(s, arn, account) })
	return fmt.Sprintf("%s | %d | %d | %s", cells, provisionings, len(unfinished), outcome), ctx.Err()
}

func (o openTofu) case1(ctx context.Context, s *service, arns []string) (job, error) {
	return o.prepareApply(ctx, s, case1Configuration, map[string]any{"instance": ssoadmintest.InstanceARN, "sets": arns})
}

// hasBothPolicies reports whether the set's inline and managed policies are in force in the account.
func hasBothPolicies(s *service, arn, account string) bool {
	live, _ := s.fake.Provisioned(arn, account)
	return slices.Contains(live.ManagedPolicies, fixtures.ReadOnlyAccess) &&
		iampolicy.Equal(live.InlinePolicy, fixtures.AssumeRolePolicy)
}
