package ssoadmin

import (
	"context"
	"errors"
	"iter"

	"github.com/awsteady/awsteady/internal/request"
)

// errStopped ends a walk whose consumer has had enough.
var errStopped = errors.New("the iteration was stopped")

// list runs a public call that lists. check names what is listed, and walk passes each item to emit.
// An error is the last thing that the iterator yields.
func list[In, Item any](
	ctx context.Context, client *Client, name string, in *In, optFns []func(*Options),
	check func(*In) (setID, error), walk func(c call, ctx context.Context, emit func(Item) error) error,
) iter.Seq2[Item, error] {
	return request.List(ctx, client.frame(), name, in, optFns, func(c call, ctx context.Context, in *In) iter.Seq2[Item, error] {
		return func(yield func(Item, error) bool) {
			set, err := check(in)
			if err == nil {
				c = c.on(set)
				err = walk(c, ctx, func(item Item) error {
					if !yield(item, nil) {
						return errStopped
					}
					return nil
				})
			}
			if err != nil && !errors.Is(err, errStopped) {
				yield(*new(Item), c.fail(err))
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
