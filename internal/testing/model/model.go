// Package model runs seeded, random sequences of calls against a fake that misbehaves. Each service package supplies
// the calls, and a model of what must hold after each.
package model

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
)

// Sequence is one seeded run. Pass Contrary and ReadLag on to the fake's options.
type Sequence struct {
	Seed     uint64
	Rand     *rand.Rand // for the test's own goroutine
	Contrary bool
	ReadLag  time.Duration
}

// Run runs body in virtual time for each of the first n seeds, or for as many as AWSTEADY_SEQUENCES says.
// A seed is a subtest, so -run can pick one.
func Run(t *testing.T, n int, body func(*testing.T, Sequence)) {
	t.Helper()
	if text := os.Getenv("AWSTEADY_SEQUENCES"); text != "" {
		var err error
		n, err = strconv.Atoi(text)
		require.NoError(t, err, "AWSTEADY_SEQUENCES")
	}
	lags := []time.Duration{0, 2 * time.Second, 4 * time.Second}
	for seed := range uint64(n) { //nolint:gosec // A count is not negative.
		sequence := Sequence{Seed: seed, Rand: newRand(seed, 0), Contrary: seed%2 == 1, ReadLag: lags[seed%3]}
		t.Run(fmt.Sprint("Seed", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { body(t, sequence) })
		})
	}
}

// Disturb gives the fake latency, throttles, server faults, broken connections and lost replies.
func (s Sequence) Disturb(server *awstest.Server, throttleCode string) {
	server.SetLatency(100 * time.Millisecond)
	for _, fault := range []awstest.Fault{
		{When: awstest.Chance(0.08, s.Rand.Uint64()), Code: throttleCode},
		{When: awstest.Chance(0.02, s.Rand.Uint64())},
		{When: awstest.Chance(0.02, s.Rand.Uint64()), Effect: awstest.Drop},
		{When: awstest.Chance(0.03, s.Rand.Uint64()), Effect: awstest.FailAfter},
		{When: awstest.Chance(0.05, s.Rand.Uint64()), Effect: awstest.LoseReply},
	} {
		fault.Times = awstest.Always
		server.Inject(fault)
	}
}

// Concurrently runs work on n goroutines, each with random numbers of its own, and waits for them.
func (s Sequence) Concurrently(n int, work func(worker int, random *rand.Rand)) {
	var running sync.WaitGroup
	for worker := range n {
		random := newRand(s.Seed, s.Rand.Uint64())
		running.Go(func() { work(worker, random) })
	}
	running.Wait()
}

// Context returns a context for one call. One in three ends at a random time within limit, by its deadline or by
// being cancelled. Short times are the likelier, so that many calls are cut between two requests.
func Context(t *testing.T, random *rand.Rand, limit time.Duration) context.Context {
	after := time.Duration(random.Float64() * random.Float64() * float64(limit))
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	switch random.IntN(6) {
	case 0:
		timer := time.AfterFunc(after, cancel)
		t.Cleanup(func() { timer.Stop() })
	case 1:
		ctx, cancel = context.WithTimeout(ctx, after)
		t.Cleanup(cancel)
	}
	return ctx
}

// Pick returns one of the items.
func Pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func newRand(seed, stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, stream)) //nolint:gosec // Repeatable by design.
}
