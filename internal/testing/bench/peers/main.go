// Command peers runs case 1 (45 permission sets, each given an inline policy and a
// managed policy) with awsteady, the SDK and OpenTofu, against the same simulated
// service on loopback, in real time. It prints a Markdown table.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"
)

// peer is one way to do the job. prepare does what is not timed, and returns what is.
type peer struct {
	name    string
	prepare func(context.Context, *service) (job, error)
}

type job func(context.Context) error

func main() {
	var tofu openTofu
	flag.StringVar(&tofu.program, "tofu", "", "path of the tofu program; without it, OpenTofu is left out")
	flag.StringVar(&tofu.provider, "provider", "", "path of the terraform-provider-aws program")
	runs := flag.Int("runs", 3, "runs of each peer")
	limit := flag.Duration("limit", 400*time.Second, "when to give up on a run")
	flag.Parse()

	peers := []peer{{"awsteady", withLibrary}, {"SDK, tuned", withSDK(tuned)}, {"SDK, defaults", withSDK(nil)}}
	if tofu.program != "" {
		peers = append(peers, peer{"OpenTofu", tofu.prepare})
	}
	if err := compare(peers, *runs, *limit); err != nil {
		log.Fatal(err)
	}
}

func compare(peers []peer, runs int, limit time.Duration) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Println("| Client | Replies lost | Seed | Time | Requests | Throttles | Provisionings | Sets not done | Outcome |\n|---|---|---|---|---|---|---|---|---|")
	for _, lost := range []float64{0, 0.05} {
		for _, p := range peers {
			for seed := range uint64(max(runs, 0)) {
				row, err := measure(ctx, p, lost, seed, limit)
				if err != nil {
					return fmt.Errorf("%s: %w", p.name, err)
				}
				fmt.Printf("| %s | %.0f%% | %d | %s |\n", p.name, lost*100, seed, row)
			}
		}
	}
	return nil
}

func measure(ctx context.Context, p peer, lost float64, seed uint64, limit time.Duration) (string, error) {
	svc, err := startService(lost, seed)
	if err != nil {
		return "", err
	}
	defer svc.stop()
	run, err := p.prepare(ctx, svc)
	if err != nil {
		return "", err
	}

	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	start := time.Now()
	err = run(limited)
	took := time.Since(start)

	outcome := "success"
	switch {
	case limited.Err() != nil:
		outcome = "stopped at the limit"
	case err != nil:
		outcome = "error"
		log.Printf("%s: %.300s", p.name, err)
	}
	calls := svc.fake.Calls()
	return fmt.Sprintf("%.1f s | %d | %d | %d | %d | %s", took.Seconds(), len(calls), len(calls.Where(throttled)),
		len(calls.To("ProvisionPermissionSet").Applied()), svc.unfinished(), outcome), ctx.Err()
}
