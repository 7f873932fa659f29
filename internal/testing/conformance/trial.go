package conformance

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
)

// trial is one fresh scenario in a bubble of virtual time.
type trial struct {
	Scenario
	t        *testing.T
	hasAgain bool
	kept     []string // the state that the call must leave as it is
}

// inBubble gives body a fresh trial, and checks that the input and the unmentioned state outlast it.
func inBubble(t *testing.T, row Row, world World, body func(*trial)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		world.OperationTime = cmp.Or(world.OperationTime, 200*time.Millisecond)
		tr := &trial{Scenario: row.Setup(world), t: t}
		if tr.hasAgain = tr.Again != nil; !tr.hasAgain {
			tr.Again = tr.Call
		}
		time.Sleep(world.ReadLag) // The seeded state is old news.
		tr.Server.ClearCalls()
		input := dump(reflect.ValueOf(tr.Input))
		tr.kept = tr.unmentioned()
		body(tr)
		assert.Equal(t, input, dump(reflect.ValueOf(tr.Input)), "the call changed its input")
		assert.Equal(t, tr.kept, tr.unmentioned(), "the call changed what it did not mention")
	})
}

// Call runs the scenario's call on a new Client.
func (tr *trial) Call(ctx context.Context, opts awsteady.Options) (Result, error) {
	return tr.Connect()(ctx, opts)
}

// run makes one call, and checks that it leaves no goroutine behind.
func (tr *trial) run(ctx context.Context, call Call, opts awsteady.Options) (Result, error) {
	tr.t.Helper()
	result, err := tr.observe(ctx, call, opts)
	synctest.Wait()
	assert.Empty(tr.t, strayGoroutines(), "the call left a goroutine")
	return result, err
}

// observe makes one call, and checks what holds of every call however it ends.
func (tr *trial) observe(ctx context.Context, call Call, opts awsteady.Options) (Result, error) {
	tr.t.Helper()
	shown := &transcript{}
	var reporting atomic.Bool
	onProgress := opts.OnProgress
	opts.Logger = slog.New(shown)
	opts.OnProgress = func(event awsteady.Event) {
		assert.False(tr.t, reporting.Swap(true), "OnProgress was called concurrently")
		runtime.Gosched()
		assert.True(tr.t, event.Kind != awsteady.EventSubmit || event.ID != "", "a submit event with no ID")
		shown.add(event.String(), event.Operation, event.Resource, event.Status)
		if event.Err != nil {
			shown.add(event.Err.Error())
		}
		if onProgress != nil {
			onProgress(event)
		}
		reporting.Store(false)
	}

	result, err := call(ctx, opts)

	if err != nil {
		shown.add(err.Error())
	}
	assert.NotErrorIs(tr.t, err, awsteady.ErrNotFound, "the resource is not missing")
	assert.True(tr.t, err != nil || result.returned, "neither a result nor an error")
	for _, change := range result.changes {
		shown.add(change.String())
		tr.checkNoSecret(change.Before + change.After)
		assert.False(tr.t, change.Sensitive && change.Before+change.After != "", "a sensitive change holds a value")
	}
	for _, text := range shown.texts {
		tr.checkNoSecret(text)
		assert.False(tr.t, strings.ContainsAny(text, "\n\r\x1b"), "not one plain line: %q", text)
	}
	return result, err
}

func (tr *trial) checkNoSecret(text string) {
	tr.t.Helper()
	for _, secret := range tr.Secrets {
		assert.NotContains(tr.t, text, secret, "a secret was shown")
	}
}

// checkDone checks that the job is done and live, now.
func (tr *trial) checkDone(ref *reference, when string) {
	tr.t.Helper()
	assert.Equal(tr.t, ref.state, tr.state(), "state %s; requests: %v", when, tr.Server.Calls().Operations())
	if tr.Pending != nil {
		assert.Empty(tr.t, tr.Pending(), "not live %s; requests: %v", when, tr.Server.Calls().Operations())
	}
}

// finish lifts the faults, and checks that a second run ends as an uncut one does.
func (tr *trial) finish(ref *reference) Result {
	tr.t.Helper()
	tr.Server.ClearFaults()
	result, err := tr.run(tr.t.Context(), tr.Again, awsteady.Options{})
	require.NoError(tr.t, err, "the second run; requests: %v", tr.Server.Calls().Operations())
	tr.checkDone(ref, "after the second run")
	return result
}

func (tr *trial) started() int {
	if tr.Started == nil {
		return 0
	}
	return tr.Started()
}

var bubbleTag = regexp.MustCompile(`synctest bubble \d+\]`)

// strayGoroutines returns the stacks of this bubble's goroutines that the library started.
func strayGoroutines() []string {
	buf := make([]byte, 1<<17)
	stacks := strings.Split(string(buf[:runtime.Stack(buf, true)]), "\n\n")
	tag := bubbleTag.FindString(stacks[0])
	var stray []string
	for _, stack := range stacks[1:] {
		if strings.Contains(stack, tag) && !strings.Contains(stack, "synctest.Run(") && !strings.Contains(stack, "testingSynctestTest(") {
			stray = append(stray, stack)
		}
	}
	return stray
}

// transcript is a log handler that keeps all the text that a call shows.
type transcript struct {
	mu    sync.Mutex
	texts []string
}

func (s *transcript) add(texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts = append(s.texts, texts...)
}

func (s *transcript) Handle(_ context.Context, record slog.Record) error {
	s.add(record.Message)
	record.Attrs(func(attr slog.Attr) bool {
		s.add(attr.Value.String())
		return true
	})
	return nil
}

func (s *transcript) Enabled(context.Context, slog.Level) bool { return true }
func (s *transcript) WithAttrs([]slog.Attr) slog.Handler       { return s }
func (s *transcript) WithGroup(string) slog.Handler            { return s }
