package ssoadmin

import (
	"errors"
	"iter"
)

// errStopped ends a walk whose consumer has had enough.
var errStopped = errors.New("the iteration was stopped")

// sequence makes an iterator of a walk, which begins anew at each use. An error is the last thing that it yields.
func sequence[T any](c *Client, optFns []func(*Options), check func() (setID, error), walk func(j call, emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		j, err := c.begin(optFns)
		if err != nil {
			yield(zero, err)
			return
		}
		set, err := check()
		if err == nil {
			j = j.on(set)
			err = walk(j, func(item T) error {
				if !yield(item, nil) {
					return errStopped
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(zero, j.fail(err))
		}
	}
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
