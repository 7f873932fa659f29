package request

import (
	"context"
	"log/slog"
	"time"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// reporter is the way out for a call's log lines and events.
type reporter struct {
	service    string
	logger     *slog.Logger
	onProgress func(awsteady.Event)
	turn       chan struct{} // held during onProgress, which may sleep
	secrets    secrets
}

func newReporter(service string, opts awsteady.Options) *reporter {
	r := &reporter{service: service, logger: opts.Logger, onProgress: opts.OnProgress}
	if r.onProgress != nil {
		r.turn = make(chan struct{}, 1)
	}
	return r
}

func (r *reporter) report(event awsteady.Event) {
	if r.onProgress == nil {
		return
	}
	event.Resource, event.Status = oneline.Escape(event.Resource), oneline.Escape(event.Status)
	event.ID = oneline.Escape(event.ID)
	if event.Err != nil {
		event.Err = r.clean("", event.Err)
	}
	r.turn <- struct{}{}
	defer func() { <-r.turn }()
	r.onProgress(event)
}

func (r *reporter) sent(ctx context.Context, operation, resource string, took time.Duration, err error) {
	r.log(ctx, slog.LevelDebug, "request", operation, resource, slog.Duration("took", took), err)
}

func (r *reporter) submitted(ctx context.Context, op waiter.Operation) {
	r.log(ctx, slog.LevelInfo, "submit", op.Name, op.Resource, slog.String("id", oneline.Escape(op.ID)), nil)
	r.report(awsteady.Event{Kind: awsteady.EventSubmit, Operation: op.Name, Resource: op.Resource, ID: op.ID})
}

func (r *reporter) retrying(ctx context.Context, operation, resource string, class retry.Class, err error) {
	r.log(ctx, slog.LevelInfo, "retry", operation, resource, slog.String("class", class.String()), err)
	r.report(awsteady.Event{Kind: awsteady.EventRetry, Operation: operation, Resource: resource, Status: class.String(), Err: err})
}

func (r *reporter) log(ctx context.Context, level slog.Level, message, operation, resource string, detail slog.Attr, err error) {
	if r.logger == nil || !r.logger.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("service", r.service),
		slog.String("operation", operation),
		slog.String("resource", oneline.Escape(resource)),
		detail,
	}
	if err != nil {
		attrs = append(attrs, slog.String("error", r.clean("", err).Error()))
	}
	r.logger.LogAttrs(ctx, level, message, attrs...)
}
