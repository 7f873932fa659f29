// Package paging follows AWS's page tokens. The SDK's paginators meet a repeated
// token by looping or by stopping in silence, and a short list is a wrong answer.
package paging

import (
	"errors"
	"iter"
)

// These end a list whose tokens never repeat and never stop. AWS's longest has 1,000 full pages.
const (
	maxPages      = 100_000
	maxEmptyInRow = 2_000
)

var (
	errRepeated = errors.New("AWS repeated a page token, so the list cannot be read whole")
	errEndless  = errors.New("AWS gave pages without end, so the list cannot be read whole")
)

// Fetch reads the page at token, which is nil for the first.
type Fetch[T any] func(token *string) (items []T, next *string, err error)

// All yields the items of every page. An error is the last thing that it yields.
func All[T any](fetch Fetch[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := walk(fetch, yield); err != nil {
			var zero T
			yield(zero, err)
		}
	}
}

func walk[T any](fetch Fetch[T], yield func(T, error) bool) error {
	var token *string
	seen := map[string]bool{}
	for emptyInRow := 0; len(seen) < maxPages && emptyInRow < maxEmptyInRow; {
		items, next, err := fetch(token)
		if err != nil {
			return err
		}
		more := next != nil && *next != ""
		if more && seen[*next] {
			return errRepeated
		}
		emptyInRow++
		for _, item := range items {
			emptyInRow = 0
			if !yield(item, nil) {
				return nil
			}
		}
		if !more {
			return nil
		}
		seen[*next], token = true, next
	}
	return errEndless
}

// Collect returns all that items yields, or its first error and nothing.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
