// Command peers does one job with awsteady and with other tools, against the same simulated service on loopback,
// in real time. It prints a Markdown table.
//
// The job case1 gives each of 45 permission sets an inline policy and a managed policy.
// The job access makes 20 sets and 600 assignments by name, and then finds that nothing is left to do.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"time"
)

// job is the part of a peer's work that is timed.
type job func(context.Context) error

// comparison is what the command line asks for.
type comparison struct {
	tofu  openTofu
	only  string
	runs  int
	limit time.Duration
}

func main() {
	var c comparison
	name := flag.String("job", "case1", "the job: case1 or access")
	flag.StringVar(&c.tofu.program, "tofu", "", "path of the tofu program; without it, OpenTofu is left out")
	flag.StringVar(&c.tofu.provider, "provider", "", "path of the terraform-provider-aws program")
	flag.StringVar(&c.only, "only", "", "run only the clients whose name holds this text")
	flag.IntVar(&c.runs, "runs", 3, "runs of each client in case1; access has one")
	flag.DurationVar(&c.limit, "limit", 0, "when to give up on a run (default 400 s for case1, and 30 minutes for access)")
	flag.Parse()
	if err := c.run(*name); err != nil {
		log.Fatal(err)
	}
}

func (c comparison) run(name string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	switch name {
	case "case1":
		return c.case1(ctx)
	case "access":
		return c.access(ctx)
	}
	return fmt.Errorf("there is no job %q", name)
}

// includes reports whether the client with this name is to be run.
func (c comparison) includes(name string) bool {
	return strings.Contains(name, c.only) && (c.tofu.program != "" || !strings.HasPrefix(name, "OpenTofu"))
}

// measure times a job, and returns the cells for its time, requests and throttles, and for its outcome.
func measure(ctx context.Context, s *service, run job, limit time.Duration) (cells, outcome string) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	before, start := len(s.fake.Calls()), time.Now()
	err := run(limited)
	took, calls := time.Since(start), s.fake.Calls()[before:]

	outcome = "success"
	switch {
	case limited.Err() != nil:
		outcome = "stopped at the limit"
	case err != nil:
		outcome = "error"
		log.Printf("%.600s", err)
	}
	return fmt.Sprintf("%.1f s | %d | %d", took.Seconds(), len(calls), len(calls.Where(throttled))), outcome
}
