package awsteady

import (
	"context"
	"log/slog"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// Options are the settings that every service package embeds in its own.
// The zero value works. Set them on a Client, or on one call.
type Options struct {
	// Retry bounds the retrying of each step. Zero fields take the service's defaults.
	Retry retry.Options
	// Wait bounds the wait for each operation. Zero fields take the service's defaults.
	Wait waiter.Options
	// Limiter is asked before every request. If it is nil, the Client paces itself
	// to AWS's quota, and slows when throttled.
	Limiter Limiter
	// Logger gets each request at Debug level and each retry at Info. Nil is silent.
	Logger *slog.Logger
	// OnProgress gets each [Event]. It is never called concurrently for one call,
	// nor after the call has returned. The call waits for it, so keep it short.
	OnProgress func(Event)
	// DryRun reads and plans, and returns the changes with no write.
	DryRun bool
}

// Limiter paces requests. A *rate.Limiter from golang.org/x/time fits; share one
// between Clients that draw on the same quota.
type Limiter interface {
	// Wait blocks until a request may be sent or the context ends.
	Wait(context.Context) error
}
