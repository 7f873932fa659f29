package ssoadmin

import (
	"context"
	"errors"
	"iter"

	"github.com/awsteady/awsteady/internal/request"
)

// errStopped ends a walk whose consumer has had enough.
var errStopped = errors.New("the iteration was stopped")

// list runs a public call that lists. walk passes each item to emit. An error is the last thing that the iterator yields.
func list[In, Item any](
	ctx context.Context, client *Client, name string, in *In, optFns []func(*Options),
	walk func(c call, ctx context.Context, in *In, emit func(Item) error) error,
) iter.Seq2[Item, error] {
	return request.List(ctx, client.frame(), name, in, optFns, func(c call, ctx context.Context, in *In) iter.Seq2[Item, error] {
		return func(yield func(Item, error) bool) {
			err := walk(c, ctx, in, func(item Item) error {
				if !yield(item, nil) {
					return errStopped
				}
				return nil
			})
			if err != nil && !errors.Is(err, errStopped) {
				yield(*new(Item), err)
			}
		}
	})
}

// each calls do with every item, up to the first error of either.
func each[T any](items iter.Seq2[T, error], do func(T) error) error {
	for item, err := range items {
		if err == nil {
			err = do(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func convert[From, To any](items []From, one func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}

// visitAll calls visit with every item, up to its first error.
func visitAll[T any](items []T, visit func(T) error) error {
	for _, item := range items {
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

// readAhead reads the items side by side, and visits them in order. It works in chunks, so that no goroutine runs
// while the caller's loop does. The chunks start small, lest a caller who wants only the first item pay for many.
func readAhead[In, Out any](
	ctx context.Context, items []In, read func(context.Context, In) (Out, error), visit func(In, Out, error) error,
) error {
	for size := 1; len(items) > 0; size = min(4*size, workers) {
		chunk := items[:min(size, len(items))]
		items = items[len(chunk):]
		outs, errs := make([]Out, len(chunk)), make([]error, len(chunk))
		forAll(ctx, len(chunk), func(ctx context.Context, i int) { outs[i], errs[i] = read(ctx, chunk[i]) })
		for i, item := range chunk {
			if err := visit(item, outs[i], errs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
