package request

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

// Service is what a package says once about its AWS service. O is the SDK client's Options.
type Service[O any] struct {
	Name  string         // the package's name, which starts each error
	Retry retry.Options  // defaults for the caller's zero fields; the rules are merged
	Wait  waiter.Options // likewise
	// Prepare is applied to the SDK's options for each request, and calls [Own].
	Prepare func(*O)
}

// Pacer is a Client's own pacing, used unless the caller gave a Limiter.
type Pacer interface {
	Wait(context.Context) error
	Throttled(sent time.Time)
}

// Call is one call of the library, on one resource. It is safe for concurrent use.
type Call[O any] struct {
	// Options are the caller's, with the service's defaults filled in. Wait.Timeout
	// stays zero if the caller left it so, since its default depends on the context.
	Options awsteady.Options

	service     *Service[O]
	resource    string
	pacer       func(operation string) Pacer
	busyTimeout time.Duration
	reporter    *reporter
	approval    *approval
	// own is what this part of the call has done, and whole what the call and all its parts have.
	own, whole *progress
}

// progress is how far a call has gone towards changing something.
type progress struct{ intended, wrote, batch atomic.Bool }

var userAgent = awsmiddleware.AddUserAgentKey("awsteady")

// Own switches the SDK's retryer off and names the library in the user agent.
// It takes those fields of the SDK's options, which the SDK copies for each request.
func Own(retryer *aws.Retryer, maxAttempts *int, apiOptions *[]func(*middleware.Stack) error) {
	*retryer, *maxAttempts = aws.NopRetryer{}, 0
	*apiOptions = append(*apiOptions, userAgent, markCredentialsErrors)
}

// Configure returns a copy of base after optFns. shared finds the embedded
// options, whose rules are copied so that no function can change base's.
func Configure[T any](base T, shared func(*T) *awsteady.Options, optFns []func(*T)) T {
	if len(optFns) == 0 {
		return base
	}
	rules := &shared(&base).Retry.Rules
	*rules = maps.Clone(*rules)
	for _, fn := range optFns {
		if fn != nil {
			fn(&base)
		}
	}
	*rules = maps.Clone(*rules) // The caller may go on changing a map that it passed in.
	return base
}

// begin starts a call. pacer gives the Client's pacer for an SDK operation.
func (s *Service[O]) begin(opts awsteady.Options, pacer func(operation string) Pacer) *Call[O] {
	busyTimeout := cmp.Or(max(opts.Retry.Timeout, 0), max(opts.Wait.Timeout, 0), s.Wait.Timeout)
	opts.Retry = retryDefaults(opts.Retry, s.Retry)
	opts.Wait.MinDelay, opts.Wait.MaxDelay = delayDefaults(opts.Wait.MinDelay, opts.Wait.MaxDelay, s.Wait.MinDelay, s.Wait.MaxDelay)
	whole := new(progress)
	return &Call[O]{
		Options: opts, service: s, pacer: pacer, busyTimeout: busyTimeout,
		reporter: newReporter(s.Name, opts), own: whole, whole: whole,
	}
}

// For returns the part of c that acts on one resource. It shares c's events and
// secrets, and has a [Call.Wrote] of its own.
func (c *Call[O]) For(resource string) *Call[O] {
	part := *c
	part.resource, part.own = resource, new(progress)
	return &part
}

// WithRetry returns c with other retry options, for a step that needs its own bound.
func (c *Call[O]) WithRetry(opts retry.Options) *Call[O] {
	step := *c
	step.Options.Retry = opts
	return &step
}

// WithPacer returns c with other pacers, for a service whose quotas depend on the resource.
func (c *Call[O]) WithPacer(pacer func(operation string) Pacer) *Call[O] {
	paced := *c
	paced.pacer = pacer
	return &paced
}

// WhileBusy returns c with the time to outlast another's operation on the resource.
// That is as long as c would wait for an operation of its own, unless the caller set Retry.Timeout.
func (c *Call[O]) WhileBusy() *Call[O] {
	opts := c.Options.Retry
	opts.Timeout = c.busyTimeout
	return c.WithRetry(opts)
}

// Wrote reports whether a write of this part of the call landed or may have.
func (c *Call[O]) Wrote() bool { return c.own.wrote.Load() }

// MarkWrote counts as this call's a write that it did not send itself, such as that of an earlier run which it
// has taken over. The call's result is then returned beside any error.
func (c *Call[O]) MarkWrote() {
	c.own.wrote.Store(true)
	c.whole.wrote.Store(true)
}

// MarkBatch says that the input has been accepted, and that from here on items fail one by one. The result is then
// returned beside any error, and an item that cannot be planned does not keep the others from being approved.
func (c *Call[O]) MarkBatch() { c.whole.batch.Store(true) }

// Submitted tells the caller's log and OnProgress of an operation that the call has started or joined.
// The operation's Resource and ID must be what the package's WaitFor… call takes.
func (c *Call[O]) Submitted(ctx context.Context, op waiter.Operation) {
	c.MarkWrote()
	c.reporter.submitted(ctx, op)
}

// Hide keeps the given values out of the call's errors, events and logs, in case AWS echoes one.
func (c *Call[O]) Hide(secrets ...string) { c.reporter.secrets.add(secrets) }

// Redact returns text without the values given to [Call.Hide].
func (c *Call[O]) Redact(text string) string { return c.reporter.secrets.redact(text) }

// Mask returns changes with the values taken out of each that holds a value given to [Call.Hide].
func (c *Call[O]) Mask(changes []awsteady.Change) []awsteady.Change {
	masked := slices.Clone(changes)
	for i, each := range changes {
		if c.Redact(each.Before) != each.Before || c.Redact(each.After) != each.After {
			masked[i] = change.Hidden(each)
		}
	}
	return masked
}

// Report sends an event to the caller's OnProgress. An item does not end in a preview, so that is not reported.
func (c *Call[O]) Report(event awsteady.Event) {
	if event.Kind != awsteady.EventItem || !c.Previewing() {
		c.reporter.report(event)
	}
}

// Fail returns err as the library shows it: one line that starts with the
// package's name and holds no secret. It returns nil for nil. The frame does this
// to a call's own error, so only the errors inside a result need it.
func (c *Call[O]) Fail(err error) error {
	if err == nil {
		return nil
	}
	if c.whole.wrote.Load() {
		err = afterWrite(err)
	}
	return c.reporter.clean(c.service.Name+": ", err)
}

// Join returns the failures of a batch of total items as one error of bounded
// length that wraps them all, or nil if there are none.
func (c *Call[O]) Join(failures []error, total int) error {
	joined := errors.Join(failures...)
	if joined == nil {
		return nil
	}
	return c.Fail(&shownError{text: batchText(c.service.Name+": ", failures, total), err: joined})
}

func retryDefaults(opts, defaults retry.Options) retry.Options {
	if opts.MaxAttempts <= 0 {
		opts.MaxAttempts = defaults.MaxAttempts
	}
	if opts.Timeout <= 0 {
		opts.Timeout = defaults.Timeout
	}
	opts.MinDelay, opts.MaxDelay = delayDefaults(opts.MinDelay, opts.MaxDelay, defaults.MinDelay, defaults.MaxDelay)
	if len(opts.Rules) == 0 {
		opts.Rules = defaults.Rules
		return opts
	}
	merged := maps.Clone(opts.Rules)
	for code, class := range defaults.Rules {
		if merged[code] == retry.Unclassified {
			merged[code] = class
		}
	}
	opts.Rules = merged
	return opts
}

// delayDefaults leaves the pair to the core's defaults unless the service has its own.
func delayDefaults(lower, upper, defaultLower, defaultUpper time.Duration) (time.Duration, time.Duration) {
	if defaultUpper == 0 {
		return lower, upper
	}
	return sleep.Bounds(lower, upper, defaultLower, defaultUpper)
}
