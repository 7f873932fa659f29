package conformance

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

const (
	stormSeeds = 12
	stormLag   = time.Second
)

// checkStorms runs the call through seeded mixes of faults, alone and against a second Client.
func checkStorms(t *testing.T, ref *reference) {
	ran, failed := 0, 0
	for seed := range uint64(stormSeeds) {
		world := World{PageSize: int(seed % 3), EmptyPages: seed%4 == 1, OtherWay: seed%5 >= 3}
		if seed >= stormSeeds/2 {
			world.ReadLag = stormLag
		}
		clients := 1 + int(seed%2)
		ref.try(t, fmt.Sprintf("Seed%d", seed), world, func(tr *trial) {
			ran++
			if !tr.weather(ref, seed, clients) {
				failed++
				time.Sleep(world.ReadLag)
				tr.finish(ref)
			}
		})
	}
	assert.LessOrEqual(t, failed, ran/4+1, "too few storms were ridden out")
}

// weather runs one storm, and reports whether any of the Clients succeeded.
func (tr *trial) weather(ref *reference, seed uint64, clients int) bool {
	tr.Server.SetLatency(50 * time.Millisecond)
	tr.Server.Inject(
		awstest.Fault{Times: awstest.Always, When: awstest.Chance(0.15, seed), Code: tr.ThrottleCode},
		awstest.Fault{Times: awstest.Always, When: awstest.Chance(0.05, seed+100)},
		awstest.Fault{Times: awstest.Always, When: awstest.Chance(0.05, seed+200), Effect: awstest.FailAfter},
		awstest.Fault{Times: awstest.Always, When: awstest.Chance(0.08, seed+300), Effect: awstest.LoseReply},
	)
	if tr.BusyCode != "" {
		chance := awstest.Chance(0.25, seed+400)
		tr.Server.Inject(awstest.Fault{Times: awstest.Always, Code: tr.BusyCode, When: func(c awstest.Call) bool { return c.IsWrite() && chance(c) }})
	}

	errs := make([]error, clients)
	var running sync.WaitGroup
	for i := range errs {
		running.Go(func() { _, errs[i] = tr.observe(tr.t.Context(), tr.Call, awsteady.Options{}) })
	}
	running.Wait()

	succeeded := false
	for _, err := range errs {
		succeeded = succeeded || err == nil
		// The loser of two creates is truly told that the name is taken.
		if err != nil && !errors.Is(err, awsteady.ErrAlreadyExists) {
			assert.True(tr.t, reachedLimit(err), "every fault here passes, yet: %v", err)
		}
	}
	if succeeded {
		tr.checkDone(ref, "on success")
	}
	return succeeded
}

// reachedLimit reports whether err says that a retry or a wait ran out, both by its type and to awsteady.Pending.
func reachedLimit(err error) bool {
	return awsteady.Pending(err) && (errors.As(err, new(*retry.ExhaustedError)) || errors.As(err, new(*waiter.TimeoutError)))
}

// shortLimits keep an endless fault from costing thousands of requests.
var shortLimits = awsteady.Options{
	Retry: retry.Options{Timeout: 2 * time.Minute, MinDelay: 10 * time.Second},
	Wait:  waiter.Options{Timeout: 3 * time.Minute, MinDelay: 20 * time.Second},
}

// checkEndlessFaults checks that a fault which never passes ends at a limit.
func checkEndlessFaults(t *testing.T, ref *reference) {
	ref.try(t, "Defaults", World{}, func(tr *trial) {
		tr.Server.Inject(awstest.Fault{Times: awstest.Always, Code: tr.ThrottleCode})
		_, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{})
		assert.True(tr.t, reachedLimit(err), "got: %v", err)
		assert.Equal(tr.t, tr.ThrottleCode, retry.Code(err))
	})
	for _, operation := range ref.operations() {
		ref.try(t, operation+"/Throttled", World{}, func(tr *trial) { tr.endless(ref, operation, tr.ThrottleCode) })
		ref.try(t, operation+"/Broken", World{}, func(tr *trial) { tr.endless(ref, operation, "") })
	}
}

func (tr *trial) endless(ref *reference, operation, code string) {
	tr.Server.Inject(awstest.Fault{Operation: operation, Times: awstest.Always, Code: code})
	start := time.Now()
	_, err := tr.run(tr.t.Context(), tr.Call, shortLimits)
	assert.Less(tr.t, time.Since(start), 30*time.Minute, "the limits were a few minutes")
	if err == nil {
		tr.checkDone(ref, "on success")
		return
	}
	require.True(tr.t, reachedLimit(err), "got: %v", err)
	tr.finish(ref)
}
