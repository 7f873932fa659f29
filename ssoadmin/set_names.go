package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/awsteady/awsteady"
)

// describeChunk is how many sets are described before a lookup checks whether it is done.
const describeChunk = 20

// nameIndex remembers the names of an instance's sets. AWS has no lookup by name,
// but it cannot rename a set either, so each is described only once.
type nameIndex struct {
	mu     sync.Mutex
	arns   map[string]string // by name
	names  map[string]string // by ARN
	passes int               // listings begun
	listed int               // the last of them that was read whole

	unread []string // ARNs of that listing yet to be described; guarded by the instance's turn
}

// names returns the index of c's instance.
func (c call) names() *nameIndex {
	index, ok := c.nameIndexes.Load(c.set.instance)
	if !ok {
		fresh := &nameIndex{arns: map[string]string{}, names: map[string]string{}}
		index, _ = c.nameIndexes.LoadOrStore(c.set.instance, fresh)
	}
	return index.(*nameIndex)
}

func (x *nameIndex) remember(arn, name string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.arns[name], x.names[arn] = arn, name
}

func (x *nameIndex) forget(arn string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if name := x.names[arn]; x.arns[name] == arn {
		delete(x.arns, name)
	}
	delete(x.names, arn)
}

// mark returns the number of listings begun so far. Only a later one can show that a name is missing now.
func (x *nameIndex) mark() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.passes
}

// find moves the names that are known into found, and returns the rest.
func (x *nameIndex) find(names []string, found map[string]string) []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.DeleteFunc(names, func(name string) bool {
		found[name] = x.arns[name]
		return found[name] != ""
	})
}

func (x *nameIndex) arnOf(name string) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.arns[name]
}

// inAnyCase returns a set whose name differs from wanted at most in case.
func (x *nameIndex) inAnyCase(wanted string) (arn, name string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for name, arn := range x.arns {
		if strings.EqualFold(name, wanted) {
			return arn, name
		}
	}
	return "", ""
}

// byName calls act on the set with c's name, whose ARN is empty if there is none.
// If a remembered set turns out to be gone, the name is looked up again, since another set may have it by now.
func (c call) byName(ctx context.Context, act func(call) error) error {
	return c.byNameSince(ctx, c.names().mark(), act)
}

func (c call) byNameSince(ctx context.Context, since int, act func(call) error) (err error) {
	for range 2 {
		var found map[string]string
		if found, err = c.lookUp(ctx, since, c.set.name); err != nil {
			return err
		}
		c.set.arn = found[c.set.name]
		err = act(c)
		outdated := c.set.arn != "" && errors.Is(err, awsteady.ErrNotFound)
		if !outdated || c.Wrote() {
			return err
		}
		since = c.names().mark()
	}
	return err
}

// lookUp returns the ARN for each name, or "" for one that a listing made after
// since does not hold. Beside an error it returns the names that it did find.
func (c call) lookUp(ctx context.Context, since int, names ...string) (map[string]string, error) {
	return readCurrent(ctx, c, c.expectedNames(names), func() (map[string]string, error) {
		found, err := c.lookUpOnce(ctx, since, names)
		since = c.names().mark()
		return found, err
	})
}

func (c call) lookUpOnce(ctx context.Context, since int, names []string) (map[string]string, error) {
	x, found := c.names(), map[string]string{}
	if names = x.find(slices.Clone(names), found); len(names) == 0 {
		return found, nil
	}
	release, err := c.takeTurn(ctx, c.set.instance)
	if err != nil {
		return found, err
	}
	defer release()

	// The lookup goes on past a set that the caller may not describe, and fails only if a name is still not found.
	var denied []string
	var denial error
	defer func() { x.unread = append(x.unread, denied...) }()
	for names = x.find(names, found); len(names) > 0; names = x.find(names, found) {
		switch {
		case x.listed <= since:
			err = c.listUnknown(ctx, x)
		case len(x.unread) > 0:
			err = c.describeUnread(ctx, x, func(arn string, err error) { denied, denial = append(denied, arn), err })
		case denial != nil:
			err = denial
		default:
			return found, nil
		}
		if err != nil {
			return found, fmt.Errorf("look up the name: %w", err)
		}
	}
	return found, nil
}

func (c call) listUnknown(ctx context.Context, x *nameIndex) error {
	x.mu.Lock()
	x.passes++
	pass := x.passes
	x.mu.Unlock()
	arns, err := c.setARNs(ctx)
	if err != nil {
		return err
	}
	listed := setOf(arns)
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.DeleteFunc(x.names, func(arn, _ string) bool { return !listed[arn] })
	maps.DeleteFunc(x.arns, func(_, arn string) bool { return !listed[arn] })
	x.listed, x.unread = pass, slices.DeleteFunc(arns, func(arn string) bool { return x.names[arn] != "" })
	return nil
}

// describeUnread describes the next chunk of sets whose names are unknown. One that fails stays unread.
func (c call) describeUnread(ctx context.Context, x *nameIndex, onDenied func(arn string, err error)) (failure error) {
	chunk := x.unread[:min(len(x.unread), describeChunk)]
	errs := make([]error, len(chunk))
	forAll(ctx, len(chunk), func(ctx context.Context, i int) { _, errs[i] = c.describeListed(ctx, chunk[i]) })
	x.unread = x.unread[len(chunk):]
	for i, err := range errs {
		switch {
		case err == nil || errors.Is(err, awsteady.ErrNotFound):
		case isDenied(err):
			onDenied(chunk[i], err)
		default:
			x.unread, failure = append(x.unread, chunk[i]), err
		}
	}
	return failure
}
