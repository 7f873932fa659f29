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
	work := func(c call, ctx context.Context, in *In) iter.Seq2[Item, error] {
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
	}
	return request.List(ctx, client.frame(), name, in, optFns, work)
}
