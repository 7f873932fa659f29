package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
)

// reference is what an undisturbed run of a row does.
type reference struct {
	row     Row
	state   string
	changes []awsteady.Change
	calls   awstest.Calls
	started int
}

func runClean(t *testing.T, row Row) *reference {
	t.Helper()
	ref := &reference{row: row}
	inBubble(t, row, World{}, func(tr *trial) {
		t := tr.t
		require.NotEmpty(t, tr.unmentioned(), "the row must have state that the call does not mention")
		submitted := map[string]bool{}
		result, err := tr.run(t.Context(), tr.Call, awsteady.Options{OnProgress: func(event awsteady.Event) {
			if event.Kind == awsteady.EventSubmit {
				submitted[event.ID] = true
			}
		}})
		require.NoError(t, err)
		assert.GreaterOrEqual(t, len(submitted), tr.started(), "each operation has a submit event")
		ref.state, ref.changes, ref.calls, ref.started = tr.state(), result.changes, tr.Server.Calls(), tr.started()
		tr.checkDone(ref, "on return")
		require.NotEmpty(t, ref.calls.Writes().Applied(), "the row must have work to do")
		if tr.NoChanges == "" {
			assert.NotEmpty(t, result.changes, "the result must list what changed")
		}
		for _, call := range ref.calls {
			assert.Contains(t, call.Header.Get("User-Agent"), "awsteady", call.Operation)
			assert.Contains(t, call.Header.Get("Amz-Sdk-Request"), "max=1", "the SDK's retryer is on for %s", call.Operation)
		}
	})
	if t.Failed() {
		t.FailNow()
	}
	return ref
}

// point is one request of a run: the one after nth others to its operation.
type point struct {
	awstest.Call
	nth int
}

func (p point) String() string { return fmt.Sprintf("%s_%d", p.Operation, p.nth+1) }

// points returns every request of the clean run, but of a read that repeats
// unchanged, as a poll does, only the first two and the last.
func (ref *reference) points() []point {
	var points []point
	nth, repeats := map[string]int{}, map[[2]string]int{}
	for i, call := range ref.calls {
		key := [2]string{call.Operation, call.Body}
		recurs := slices.ContainsFunc(ref.calls[i+1:], func(c awstest.Call) bool { return key == [2]string{c.Operation, c.Body} })
		if call.IsWrite() || repeats[key] < 2 || !recurs {
			points = append(points, point{Call: call, nth: nth[call.Operation]})
		}
		nth[call.Operation]++
		repeats[key]++
	}
	return points
}

// operations returns each operation of the clean run once.
func (ref *reference) operations() []string {
	return slices.Compact(slices.Sorted(slices.Values(ref.calls.Operations())))
}

// try runs body as a subtest on a fresh trial.
func (ref *reference) try(t *testing.T, name string, world World, body func(*trial)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { inBubble(t, ref.row, world, body) })
}

func checkDryRun(t *testing.T, ref *reference) {
	inBubble(t, ref.row, World{}, func(tr *trial) {
		before := tr.state()
		result, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{DryRun: true})
		require.NoError(tr.t, err)
		assert.Empty(tr.t, tr.Server.Calls().Writes().Operations())
		assert.Equal(tr.t, before, tr.state())
		assert.Equal(tr.t, ref.changes, result.changes, "the real run's changes")
	})
}

func checkAgain(t *testing.T, ref *reference) {
	for name, world := range map[string]World{"BestGuess": {}, "OtherWay": {OtherWay: true}, "ShortPages": {PageSize: 1, EmptyPages: true}} {
		ref.try(t, name, world, func(tr *trial) {
			_, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{})
			require.NoError(tr.t, err)
			tr.checkDone(ref, "on return")
			if again := tr.finish(ref); tr.ChangesAgain == "" {
				assert.Empty(tr.t, again.changes, "a second run changes nothing")
			}
		})
	}
}
