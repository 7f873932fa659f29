package ssoadmin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
)

// ApplyPermissionSets is [Client.ApplyPermissionSet] for many sets at once. It
// checks every spec before the first write, goes on past an item that fails, and
// returns one result for each spec, in order, beside the items' errors joined.
//
// Names cost one pass over the instance, however many there are. Two specs for
// one set are refused unless they are the same.
func (c *Client) ApplyPermissionSets(ctx context.Context, specs []PermissionSetSpec, optFns ...func(*Options)) ([]Result, error) {
	j, err := c.begin(optFns)
	if err != nil {
		return nil, err
	}
	items := make([]specItem, len(specs))
	if err := j.checkItems(len(specs), "specs", func(i int) (err error) {
		items[i].desired, err = checkSpec(&specs[i])
		return err
	}); err != nil {
		return nil, err
	}
	j.resolve(ctx, items)
	original, err := j.checkResolved(ctx, items)
	if err != nil {
		return nil, err
	}
	return j.batch("ApplyPermissionSets", original, nil, func(i int) (string, Result) {
		item := items[i]
		j, result := j.on(item.set), Result{PermissionSetARN: item.arn}
		switch {
		case item.err != nil:
			result.Err = j.fail(item.err)
		case item.set.arn != "":
			result.Err = j.fail(j.converge(ctx, item.desired, nil, &result))
		default:
			result.Err = j.fail(j.byNameSince(ctx, item.since, func(j call) error { return j.applyFound(ctx, item.desired, &result) }))
		}
		return item.set.String(), result
	})
}

// specItem is a spec of a batch, with what the lookup found.
type specItem struct {
	*desired
	arn   string
	since int
	err   error
}

// resolve looks up all the names of each instance together.
func (c call) resolve(ctx context.Context, items []specItem) {
	byInstance := map[string][]*specItem{}
	for i := range items {
		if item := &items[i]; item.set.arn == "" {
			byInstance[item.set.instance] = append(byInstance[item.set.instance], item)
		} else {
			item.arn = item.set.arn
		}
	}
	for instance, named := range byInstance {
		since := c.names.of(instance).mark()
		found, err := c.on(setID{instance: instance}).lookUp(ctx, since, convert(named, func(item *specItem) string { return item.set.name })...)
		for _, item := range named {
			item.arn, item.since = found[item.set.name], since
			if item.arn == "" {
				item.err = err
			}
		}
	}
}

// checkResolved makes the checks that need the lookup or a read. For each item
// it returns the index of the first that is the same.
func (c call) checkResolved(ctx context.Context, items []specItem) ([]int, error) {
	original, first := make([]int, len(items)), map[string]int{}
	return original, c.checkItems(len(items), "specs", func(i int) error {
		item := items[i]
		key := cmp.Or(item.arn, item.set.instance+"/"+item.set.name)
		earlier, repeated := first[key]
		if !repeated {
			original[i], first[key] = i, i
			return c.checkAgainstLive(ctx, item)
		}
		original[i] = earlier
		if reflect.DeepEqual(item.desired, items[earlier].desired) {
			return nil
		}
		field := "PermissionSetARN"
		if item.set.arn == "" {
			field = "Name"
		}
		return ident.Invalid(field, item.set.String(), fmt.Sprintf("specs[%d] says something else about the same set; merge the two", earlier))
	})
}

// checkAgainstLive refuses a faulty inline policy, or too many policies, unless the set has them already.
func (c call) checkAgainstLive(ctx context.Context, item specItem) error {
	if item.inlineRefusal == nil && len(item.managed.Attach)+len(item.customer.Attach) <= maxPolicies {
		return nil
	}
	var err error
	if item.arn == "" {
		_, err = planSet(&state{}, item.desired)
	} else {
		_, err = c.on(setID{arn: item.arn, instance: item.set.instance}).within(optionalReadTimeout).plan(ctx, item.desired)
	}
	if err == nil || errors.As(err, new(*awsteady.InvalidInputError)) {
		return err
	}
	return item.inlineRefusal // The read failed, as it will again in the item's turn.
}
