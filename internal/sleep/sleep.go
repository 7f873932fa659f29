// Package sleep pauses without outliving a context.
package sleep

import (
	"context"
	"time"
)

// For pauses for d. It returns the context's error as soon as the context ends.
func For(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	}
	return ctx.Err()
}

// Bounds settles a pair of delay options. One that is not positive takes its
// default, which yields to the other where they would cross; if both are given
// and cross, the upper one wins.
func Bounds(lower, upper, defaultLower, defaultUpper time.Duration) (time.Duration, time.Duration) {
	if upper <= 0 {
		upper = max(defaultUpper, lower)
	}
	if lower <= 0 {
		lower = defaultLower
	}
	return min(lower, upper), upper
}
