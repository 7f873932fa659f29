// Package request is the frame around every public call, and the one path from a service package to AWS.
//
// A public method hands its work to [Run] if it reads, to [List] if it returns an iterator, and to [Apply] if it writes:
//
//	func (c *Client) DeleteThing(ctx context.Context, in *DeleteThingInput, optFns ...func(*Options)) (*Result, error) {
//		return request.Apply(ctx, c.frame(), "DeleteThing", in, optFns, (*call).deleteThing, (*Result).changes)
//	}
//
// The work then sends each request with [Read] or [Write], which pace, retry and log it, and keep secrets out of
// what they say.
package request

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"reflect"

	"github.com/aws/smithy-go/tracing"

	"github.com/awsteady/awsteady"
)

const tracerScope = "github.com/awsteady/awsteady"

var errNoClient = errors.New("no SDK client: make the Client with NewFromConfig, or give New one")

// Frame is what a Client gives each of its calls. C is the package's own type for a call, P the package's Options,
// and O the SDK client's. A Client that is nil, or has no SDK client, has a nil Frame, and its calls fail.
type Frame[C, P, O any] struct {
	Service *Service[O]
	// Options are the Client's, from [Configure]. Shared finds the options that they embed.
	Options P
	Shared  func(*P) *awsteady.Options
	// Tracing is the SDK client's provider, so that the SDK's spans lie inside the call's.
	Tracing tracing.TracerProvider
	// Pacer returns the Client's pacer for an SDK operation.
	Pacer func(operation string) Pacer
	// Begin makes the package's own call, given the options for this one call.
	Begin func(*Call[O], P) C
	// Explain, if it is set, adds to each call's error what the package knows about it, such as a hint.
	Explain func(C, error) error
}

// Run runs a call that changes nothing. It returns the value that work returns, even beside an error.
func Run[C, P, O, In, Out any](
	ctx context.Context, f *Frame[C, P, O], name string, in *In, optFns []func(*P),
	work func(C, context.Context, *In) (Out, error),
) (out Out, err error) {
	err = f.enter(ctx, name, in == nil, optFns, func(ctx context.Context, call *Call[O], opts P) error {
		return f.do(call, opts, func(c C) (err error) {
			out, err = work(c, ctx, in)
			return err
		})
	})
	return out, err
}

// List runs a call that lists, anew for each loop over the iterator. The list ends when work's own iterator does,
// so work decides whether an error is its last item.
func List[C, P, O, In, Item any](
	ctx context.Context, f *Frame[C, P, O], name string, in *In, optFns []func(*P),
	work func(C, context.Context, *In) iter.Seq2[Item, error],
) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		began := false
		err := f.enter(ctx, name, in == nil, optFns, func(ctx context.Context, call *Call[O], opts P) (last error) {
			began = true
			c := f.Begin(call, opts)
			for item, err := range work(c, ctx, in) {
				if err != nil {
					err = call.Fail(f.explain(c, err))
					last = err
				}
				if !yield(item, err) {
					break
				}
			}
			return last
		})
		if !began {
			yield(*new(Item), err)
		}
	}
}

// Apply runs a call that writes. work fills in the result, which is returned beside an error once a write may have
// landed. changes finds the changes in a result.
//
// If the caller has set Approve, work runs twice: as a dry run, whose changes are put to Approve, and then for real.
// Either way it must call [Call.Intend] before it writes, or would write.
func Apply[C, P, O, In, Out any](
	ctx context.Context, f *Frame[C, P, O], name string, in *In, optFns []func(*P),
	work func(C, context.Context, *In, *Out) error, changes func(*Out) []awsteady.Change,
) (out *Out, err error) {
	err = f.enter(ctx, name, in == nil, optFns, func(ctx context.Context, call *Call[O], opts P) error {
		run := func(call *Call[O]) (*Out, error) {
			result := new(Out)
			return result, f.do(call, opts, func(c C) error { return work(c, ctx, in, result) })
		}
		if call.Options.Approve != nil && !call.Options.DryRun {
			preview := call.preview()
			planned, err := run(preview)
			if err != nil && (!preview.whole.batch.Load() || ctx.Err() != nil) {
				return err
			}
			if err := call.approve(ctx, preview, changes(planned)); err != nil {
				return err
			}
		}
		result, err := run(call)
		if err == nil || call.whole.wrote.Load() || call.whole.batch.Load() {
			out = result
		}
		return err
	})
	return out, err
}

// enter does what every call does first and last: it refuses what is nil, applies the options and opens the span.
func (f *Frame[C, P, O]) enter(
	ctx context.Context, name string, nilInput bool, optFns []func(*P), body func(context.Context, *Call[O], P) error,
) error {
	if f == nil {
		return fmt.Errorf("%s: %w", path.Base(reflect.TypeFor[P]().PkgPath()), errNoClient)
	}
	opts := Configure(f.Options, f.Shared, optFns)
	call := f.Service.begin(*f.Shared(&opts), f.Pacer)
	if nilInput {
		return call.Fail(&awsteady.InvalidInputError{Field: "input", Reason: "is nil"})
	}

	ctx, span := f.Tracing.Tracer(tracerScope).StartSpan(ctx, f.Service.Name+"."+name)
	defer span.End()
	span.SetProperty("awsteady.dry_run", call.Options.DryRun)
	err := call.Fail(body(ctx, call, opts))
	if err != nil {
		span.SetProperty("exception.message", err.Error())
		span.SetStatus(tracing.SpanStatusError)
		return err
	}
	span.SetStatus(tracing.SpanStatusOK)
	return nil
}

// do runs work on a new call of the package's own type.
func (f *Frame[C, P, O]) do(call *Call[O], opts P, work func(C) error) error {
	f.Shared(&opts).DryRun = call.Options.DryRun
	c := f.Begin(call, opts)
	return f.explain(c, work(c))
}

func (f *Frame[C, P, O]) explain(c C, err error) error {
	if err == nil || f.Explain == nil {
		return err
	}
	return f.Explain(c, err)
}
