package ssoadmin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/awsteady/awsteady"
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
	// keys name the items for a rerun.
	keys []workKey
	// original[i] is the first item that is the same as item i. A repeat is not run, and gets that item's outcome
	// without its changes.
	original []int
	// rank, if it is not nil, says which items start first: those with the lowest.
	rank []int
}

// startOrder returns the items that are not repeats, in the order in which to start them. Those that an earlier run has
// done go last, or checking them could use up the time of every rerun.
func (c call) startOrder(b batch) []int {
	var first, last []int
	for i, original := range b.original {
		switch {
		case original != i:
		case c.recall(b.keys[i]).done:
			last = append(last, i)
		default:
			first = append(first, i)
		}
	}
	if b.rank != nil {
		slices.SortStableFunc(first, func(i, j int) int { return cmp.Compare(b.rank[i], b.rank[j]) })
	}
	return append(first, last...)
}

// runBatch runs the items side by side, and returns a result for each.
func (c call) runBatch(
	ctx context.Context, b batch, do func(ctx context.Context, i int) (resource string, result Result),
) []Result {
	total := len(b.original)
	results, repeats := make([]Result, total), make([]int, total)
	for _, first := range b.original {
		repeats[first]++
	}
	done := make(chan int, 1) // It holds the count, so that events carry it in order.
	done <- 0
	order := c.startOrder(b)
	forAll(ctx, len(order), func(ctx context.Context, place int) {
		i := order[place]
		var resource string
		resource, results[i] = do(ctx, i)
		progress := c.recall(b.keys[i])
		progress.done = results[i].Err == nil || progress.done && ranOutOfTime(results[i].Err)
		c.note(b.keys[i], progress)
		if b.name == "" {
			return
		}
		count := <-done
		defer func() { done <- count }()
		for range repeats[i] {
			count++
			c.Report(awsteady.Event{
				Kind: awsteady.EventItem, Operation: b.name, Resource: resource,
				Done: count, Total: total, Err: results[i].Err,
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
