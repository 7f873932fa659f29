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
	// Logger gets each request at Debug level, and each retry and submitted operation at Info. Nil is silent.
	Logger *slog.Logger
	// OnProgress gets each [Event]. It is never called concurrently for one call,
	// nor after the call has returned. The call waits for it, so keep it short.
	OnProgress func(Event)
	// DryRun reads and plans, and returns the changes with no write.
	DryRun bool
	// Approve, if it is set, is asked before a call's first write, with the changes that DryRun would list. It is
	// asked once for a call, a batch included, and not at all if there is nothing to write. It gets no changes if the
	// call will only provision or redeploy. If it returns an error, the call returns that, wrapped, and writes nothing.
	//
	// The call holds no lock while Approve runs, and only the context limits the time. Afterwards the call reads and
	// plans again, and stops with [ErrPlanChanged] before any change that was not approved. See [Expect].
	Approve func(ctx context.Context, changes []Change) error
}

// Limiter paces requests. A *rate.Limiter from golang.org/x/time fits; share one
// between Clients that draw on the same quota.
type Limiter interface {
	// Wait blocks until a request may be sent or the context ends.
	Wait(context.Context) error
}
