// Package request is the one path from a service package to AWS. It paces,
// retries, logs and reports each request, and keeps secrets out of what it says.
package request

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"

	"github.com/awsteady/awsteady"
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

	service  *Service[O]
	resource string
	pacer    func(operation string) Pacer
	reporter *reporter
	wrote    *atomic.Bool
}

// ErrNoClient is the error of a Client that is nil, or was made from a nil SDK client.
var ErrNoClient = errors.New("no SDK client: make the Client with NewFromConfig, or give New one")

var userAgent = awsmiddleware.AddUserAgentKey("awsteady")

// Own switches the SDK's retryer off and names the library in the user agent.
// It takes those fields of the SDK's options, which the SDK copies for each request.
func Own(retryer *aws.Retryer, maxAttempts *int, apiOptions *[]func(*middleware.Stack) error) {
	*retryer, *maxAttempts = aws.NopRetryer{}, 0
	*apiOptions = append(*apiOptions, userAgent)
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

// Begin starts a call. pacer gives the Client's pacer for an SDK operation.
func (s *Service[O]) Begin(opts awsteady.Options, pacer func(operation string) Pacer) *Call[O] {
	opts.Retry = retryDefaults(opts.Retry, s.Retry)
	opts.Wait.MinDelay, opts.Wait.MaxDelay = delayDefaults(opts.Wait.MinDelay, opts.Wait.MaxDelay, s.Wait.MinDelay, s.Wait.MaxDelay)
	return &Call[O]{Options: opts, service: s, pacer: pacer, reporter: newReporter(s.Name, opts), wrote: new(atomic.Bool)}
}

// Fail is [Call.Fail] for a call that never began.
func (s *Service[O]) Fail(err error) error { return s.Begin(awsteady.Options{}, nil).Fail(err) }

// BusyTimeout returns how long a call with the caller's opts waits for another's
// operation to end: as long as for one of its own, unless Retry.Timeout is set.
func (s *Service[O]) BusyTimeout(opts awsteady.Options) time.Duration {
	return cmp.Or(max(opts.Retry.Timeout, 0), max(opts.Wait.Timeout, 0), s.Wait.Timeout)
}

// For returns the part of c that acts on one resource. It shares c's events and
// secrets, and has a [Call.Wrote] of its own.
func (c *Call[O]) For(resource string) *Call[O] {
	part := *c
	part.resource, part.wrote = resource, new(atomic.Bool)
	return &part
}

// WithRetry returns c with other retry options, for a step that needs its own bound.
func (c *Call[O]) WithRetry(opts retry.Options) *Call[O] {
	step := *c
	step.Options.Retry = opts
	return &step
}

// Wrote reports whether a write of this call landed or may have.
func (c *Call[O]) Wrote() bool { return c.wrote.Load() }

// Hide keeps the given values out of the call's errors, events and logs, in case AWS echoes one.
func (c *Call[O]) Hide(secrets ...string) { c.reporter.secrets.add(secrets) }

// Redact returns text without the values given to [Call.Hide].
func (c *Call[O]) Redact(text string) string { return c.reporter.secrets.redact(text) }

// Report sends an event to the caller's OnProgress.
func (c *Call[O]) Report(event awsteady.Event) { c.reporter.report(event) }

// Fail returns err as the library shows it: one line that starts with the
// package's name and holds no secret. It returns nil for nil.
func (c *Call[O]) Fail(err error) error {
	if err == nil {
		return nil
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
