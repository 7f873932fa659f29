package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/fanout"
)

// workers is enough to keep the request quota full while most items wait on AWS.
const workers = 64

// applyBatch runs a public call that has a result for each item. work returns an error only for the whole batch.
func applyBatch[In any](
	ctx context.Context, client *Client, name string, in *In, optFns []func(*Options),
	work func(call, context.Context, *In) ([]Result, error),
) ([]Result, error) {
	run := func(c call, ctx context.Context, in *In, results *[]Result) (err error) {
		if *results, err = work(c, ctx, in); err != nil {
			return err
		}
		c.MarkBatch()
		return c.Join(convert(*results, func(result Result) error { return result.Err }), len(*results))
	}
	changes := func(results *[]Result) []awsteady.Change {
		return slices.Concat(convert(*results, func(result Result) []awsteady.Change { return result.Changes })...)
	}
	results, err := apply(ctx, client, name, in, optFns, run, changes)
	if results == nil {
		return nil, err
	}
	return *results, err
}

// checkItems runs check on every item, and joins the errors with the item's place before each field.
func (c call) checkItems(n int, list string, check func(i int) error) error {
	var failures []error
	for i := range n {
		err := check(i)
		var invalid *awsteady.InvalidInputError
		if errors.As(err, &invalid) {
			placed := *invalid
			placed.Field = fmt.Sprintf("%s[%d].%s", list, i, invalid.Field)
			err = &placed
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == 1 {
		return failures[0]
	}
	return c.Join(failures, n)
}

// batch says how to run a list of items.
type batch struct {
	// name is the public call, for the event at each item's end. With no name there are no such events.
	name string
	// original[i] is the first item that is the same as item i. A repeat is not run, and gets that item's outcome
	// without its changes.
	original []int
	// order, if it is not nil, says which items start first.
	order []int
}

// runBatch runs the items side by side, and returns a result for each.
func (c call) runBatch(ctx context.Context, b batch, do func(ctx context.Context, i int) (resource string, result Result)) []Result {
	total := len(b.original)
	results, repeats := make([]Result, total), make([]int, total)
	for _, first := range b.original {
		repeats[first]++
	}
	done := make(chan int, 1) // It holds the count, so that events carry it in order.
	done <- 0
	forAll(ctx, total, func(ctx context.Context, i int) {
		if b.order != nil {
			i = b.order[i]
		}
		if b.original[i] != i {
			return
		}
		var resource string
		resource, results[i] = do(ctx, i)
		if b.name == "" {
			return
		}
		count := <-done
		defer func() { done <- count }()
		for range repeats[i] {
			count++
			c.Report(awsteady.Event{
				Kind: awsteady.EventItem, Operation: b.name, Resource: resource, Done: count, Total: total, Err: results[i].Err,
			})
		}
	})
	for i, first := range b.original {
		if first != i {
			results[i] = results[first]
			results[i].Created, results[i].Changes, results[i].Warnings = false, nil, nil
		}
	}
	return results
}

// forAll is [fanout.Each] for items that each keep their own error.
func forAll(ctx context.Context, n int, do func(ctx context.Context, i int)) {
	_ = fanout.Each(ctx, workers, n, func(ctx context.Context, i int) error {
		do(ctx, i)
		return nil
	})
}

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
