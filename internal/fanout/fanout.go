// Package fanout runs the parts of one call side by side, and leaves no goroutine behind.
package fanout

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each calls do with each number below n, in that order, on at most limit goroutines at a time, and returns when all
// have. The first error cancels the context of the others, and is returned. Every item is run even so, and an item
// whose failure must not stop the others returns nil.
//
// The caller's own code, such as OnProgress, runs on these goroutines. If it panics, or ends its goroutine as
// t.FailNow does, the others are cancelled and the same then happens on the caller's goroutine, which can recover.
func Each(ctx context.Context, limit, n int, do func(ctx context.Context, i int) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	var (
		first  sync.Once
		resume = func() {}
	)
	for i := range n {
		group.Go(func() error {
			returned := false
			defer func() {
				if value := recover(); !returned {
					first.Do(func() { resume = func() { repeat(value) } })
					cancel()
				}
			}()
			err := do(ctx, i)
			returned = true
			return err
		})
	}
	err := group.Wait()
	resume()
	return err
}

// repeat ends the goroutine as another one ended: with a panic, or by runtime.Goexit if value is nil.
func repeat(value any) {
	if value == nil {
		runtime.Goexit()
	}
	panic(value)
}
