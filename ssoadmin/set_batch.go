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
func (c *Client) ApplyPermissionSets(
	ctx context.Context, specs []PermissionSetSpec, optFns ...func(*Options),
) ([]Result, error) {
	const name = "ApplyPermissionSets"
	var items []*setItem // Under Approve, the real run takes them over from the preview.
	work := func(c call, ctx context.Context, _ *[]PermissionSetSpec) (_ []Result, err error) {
		if !c.Approved() {
			wants := make([]*desired, len(specs))
			check := func(i int) (err error) {
				wants[i], err = checkSpec(&specs[i])
				return err
			}
			if err := c.checkItems(len(specs), "specs", check); err != nil {
				return nil, err
			}
			if items, err = c.resolveSets(ctx, "specs", wants); err != nil {
				return nil, err
			}
		}
		return c.applySets(ctx, name, items), nil
	}
	return applyBatch(ctx, c, name, &specs, optFns, work)
}

// setItem is one set of a batch.
type setItem struct {
	*desired
	// original is the index of the first item that is the same.
	original int
	// since is the moment after which a listing of the instance shows whether the name is free.
	since int
	// result is what the lookup found, and then what a dry run did.
	result Result
	// finished says that result is final, because the item has failed or a dry run found nothing to do.
	finished bool
}

// writes reports whether a set that has been planned is to be written or provisioned.
func (item *setItem) writes() bool { return !item.finished }

// resolveSets finds the sets that are given by name, with one lookup for each instance, and then makes the checks that
// need the lookup or a read. An error names its item as an element of the input's list.
func (c call) resolveSets(ctx context.Context, list string, wants []*desired) ([]*setItem, error) {
	items, byInstance := make([]*setItem, len(wants)), map[string][]*setItem{}
	for i, want := range wants {
		items[i] = &setItem{desired: want, result: Result{PermissionSetARN: want.set.arn}}
		if want.set.arn == "" {
			byInstance[want.set.instance] = append(byInstance[want.set.instance], items[i])
		}
	}
	for instance, named := range byInstance {
		c := c.on(setID{instance: instance})
		since := c.names().mark()
		names := convert(named, func(item *setItem) string { return item.set.name })
		found, err := c.lookUp(ctx, since, names...)
		for _, item := range named {
			item.result.PermissionSetARN, item.since = found[item.set.name], since
			if item.result.PermissionSetARN == "" && err != nil {
				item.result.Err, item.finished = c.on(item.set).fail(err), true
			}
		}
	}

	original := firstOfEach(convert(items, func(item *setItem) string {
		return cmp.Or(item.result.PermissionSetARN, item.set.instance+"/"+item.set.name)
	}))
	return items, c.checkItems(len(items), list, func(i int) error {
		item := items[i]
		item.original = original[i]
		if item.original == i {
			return c.checkAgainstLive(ctx, item)
		}
		if reflect.DeepEqual(item.desired, items[item.original].desired) {
			return nil
		}
		field := "PermissionSetARN"
		if item.set.arn == "" {
			field = "Name"
		}
		reason := fmt.Sprintf("%s[%d] says something else about the same set; merge the two", list, item.original)
		return ident.Invalid(field, item.set.String(), reason)
	})
}

// checkAgainstLive refuses a value that AWS would not take, or too many policies, unless the set has them already.
func (c call) checkAgainstLive(ctx context.Context, item *setItem) (err error) {
	refusal := item.refusal(&state{})
	if refusal == nil && len(item.managed.Attach)+len(item.customer.Attach) <= maxPolicies {
		return nil
	}
	if arn := item.result.PermissionSetARN; arn == "" {
		_, err = planSet(&state{}, item.desired)
	} else {
		_, err = c.on(item.set).onARN(arn).forOptionalRead().plan(ctx, item.desired)
	}
	if err == nil || errors.As(err, new(*awsteady.InvalidInputError)) {
		return err
	}
	return refusal // The read failed, as it will again in the item's turn.
}

// planSets fills in each item's result with what [call.applySets] would do.
func (c call) planSets(ctx context.Context, items []*setItem) { c.asDryRun().applySets(ctx, "", items) }

// applySets makes each set as desired, and reports its end under the name of the public call.
// After a dry run of the same items, it reads again only those that have something to do.
func (c call) applySets(ctx context.Context, name string, items []*setItem) []Result {
	b := batch{
		name: name, keys: convert(items, (*setItem).key),
		original: convert(items, func(item *setItem) int { return item.original }),
	}
	results := c.runBatch(ctx, b, func(ctx context.Context, i int) (string, Result) {
		item := items[i]
		if item.finished {
			return item.set.String(), item.result
		}
		c, result := c.on(item.set), Result{PermissionSetARN: item.result.PermissionSetARN}
		if item.set.arn != "" {
			result.Err = c.fail(c.converge(ctx, item.desired, nil, &result))
		} else {
			act := func(c call) error { return c.applyFound(ctx, item.desired, &result) }
			result.Err = c.fail(c.byNameSince(ctx, item.since, act))
		}
		item.finished = result.Err != nil || !c.Intended()
		return item.set.String(), result
	})
	for i, item := range items {
		item.result, item.finished = results[i], items[item.original].finished
	}
	return results
}
