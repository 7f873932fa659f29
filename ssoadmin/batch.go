package ssoadmin

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/awsteady/awsteady"
)

// workers is enough to keep the request quota full while most items wait on AWS.
const workers = 64

// fanOut calls do with each number below n, in that order, from a bounded number of goroutines.
func fanOut(n int, do func(i int)) {
	var (
		next    atomic.Int64
		running sync.WaitGroup
	)
	for range min(n, workers) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	running.Wait()
}

// batch runs the items, reports the end of each, and joins their errors.
//
// original[i] is the first item that is the same as item i: a repeat is not run, and
// gets that item's outcome without its changes. order, if not nil, says which start first.
func (c call) batch(name string, original, order []int, do func(i int) (resource string, result Result)) ([]Result, error) {
	results, repeats := make([]Result, len(original)), make([]int, len(original))
	for _, first := range original {
		repeats[first]++
	}
	done := make(chan int, 1) // holds the count, so that events carry it in order
	done <- 0
	fanOut(len(original), func(i int) {
		if order != nil {
			i = order[i]
		}
		if original[i] != i {
			return
		}
		var resource string
		resource, results[i] = do(i)
		count := <-done
		defer func() { done <- count }()
		for range repeats[i] {
			count++
			c.frame.Report(awsteady.Event{Kind: awsteady.EventItem, Operation: name, Resource: resource, Done: count, Total: len(original), Err: results[i].Err})
		}
	})
	failures := make([]error, len(original))
	for i, first := range original {
		if first != i {
			results[i] = results[first]
			results[i].Created, results[i].Changes, results[i].Warnings = false, nil, nil
		}
		failures[i] = results[i].Err
	}
	return results, c.frame.Join(failures, len(original))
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
		return c.frame.Fail(failures[0])
	}
	return c.frame.Join(failures, n)
}
