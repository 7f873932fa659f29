package ssoadmin

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/awsteady/awsteady/internal/fanout"
)

func convert[From, To any](items []From, one func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// distinct returns a sorted copy of values, with no repeats.
func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

// firstOfEach returns, for each item, the index of the first that equals it.
func firstOfEach[T comparable](items []T) []int {
	original, first := make([]int, len(items)), map[T]int{}
	for i, item := range items {
		if _, seen := first[item]; !seen {
			first[item] = i
		}
		original[i] = first[item]
	}
	return original
}

// elements yields each item of a list with its place in the input, such as "Grants[2]".
func elements[T any](list string, items []T) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for i, item := range items {
			if !yield(fmt.Sprintf("%s[%d]", list, i), item) {
				return
			}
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

// visitAll calls visit with every item, up to its first error.
func visitAll[T any](items []T, visit func(T) error) error {
	for _, item := range items {
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

// forAll is [fanout.Each] for items that each keep their own error.
func forAll(ctx context.Context, n int, do func(ctx context.Context, i int)) {
	_ = fanout.Each(ctx, workers, n, func(ctx context.Context, i int) error {
		do(ctx, i)
		return nil
	})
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

// memo is a map that is safe for concurrent use.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

func (m *memo[K, V]) get(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *memo[K, V]) put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
}
