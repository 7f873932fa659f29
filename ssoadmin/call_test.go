package ssoadmin_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
)

// panicking is a Limiter and a log handler that panics at its nth use.
type panicking struct {
	slog.Handler
	left atomic.Int32
}

func (p *panicking) use() {
	if p.left.Add(-1) == 0 {
		panic("a bug in the caller")
	}
}

func (p *panicking) Wait(context.Context) error                { p.use(); return nil }
func (p *panicking) Enabled(context.Context, slog.Level) bool  { return true }
func (p *panicking) Handle(context.Context, slog.Record) error { p.use(); return nil }

func TestACallbacksPanicReachesTheCallerAndLeavesTheClientFree(t *testing.T) {
	calls := map[string]func(w *harness, arn string, optFns ...func(*ssoadmin.Options)) error{
		"sets": func(w *harness, arn string, optFns ...func(*ssoadmin.Options)) error {
			_, err := w.client.ApplyPermissionSets(w.t.Context(), []spec{named("Fresh"), {PermissionSetARN: arn, Exact: true}}, optFns...)
			return err
		},
		"accounts": func(w *harness, arn string, optFns ...func(*ssoadmin.Options)) error {
			_, err := w.client.ProvisionAccounts(w.t.Context(), &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AllAccounts: true}, optFns...)
			return err
		},
		"assignments": func(w *harness, arn string, optFns ...func(*ssoadmin.Options)) error {
			_, err := w.client.AssignAccounts(w.t.Context(), batchOf(inManyAccounts(arn, 2)...), optFns...)
			return err
		},
	}
	for name, call := range calls {
		for nth, panicked := int32(1), true; panicked; nth += 2 {
			inVirtualTime(t, fakeOptions{OperationTime: 200 * time.Millisecond}, func(t *testing.T, w *harness) {
				arn, callback := w.seed(fakeSet{InlinePolicy: readLogs}), &panicking{}
				callback.left.Store(nth)
				func() {
					defer func() { panicked = recover() != nil }()
					_ = call(w, arn, func(o *ssoadmin.Options) {
						o.Limiter, o.Logger, o.OnProgress = callback, slog.New(callback), func(awsteady.Event) { callback.use() }
					})
				}()
				assert.Equal(t, callback.left.Load() <= 0, panicked, "%s, use %d", name, nth)

				start := time.Now()
				assert.NoError(t, call(w, arn), "%s, use %d", name, nth)
				assert.Less(t, time.Since(start), 15*time.Second)
				w.live(arn)
			})
		}
	}
}

func TestAFollowerCarriesOnWhenTheLeadersCallbackPanics(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.SetLatency(latency)
		follower := w.attachAfter(t.Context(), time.Millisecond, arn, billing)
		assert.Panics(t, func() {
			_, _ = w.attach(arn, readOnly, func(o *ssoadmin.Options) { o.OnProgress = func(awsteady.Event) { panic("a bug in the caller") } })
		})
		assert.NoError(t, <-follower)
		assert.Equal(t, 1, w.count(opProvision))
	})
}
