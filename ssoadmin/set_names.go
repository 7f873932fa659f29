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

// nameIndexes holds a directory for each instance.
type nameIndexes struct {
	mu         sync.Mutex
	byInstance map[string]*nameIndex
}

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

func (ds *nameIndexes) of(instance string) *nameIndex {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.byInstance == nil {
		ds.byInstance = map[string]*nameIndex{}
	}
	if ds.byInstance[instance] == nil {
		ds.byInstance[instance] = &nameIndex{arns: map[string]string{}, names: map[string]string{}}
	}
	return ds.byInstance[instance]
}

func (d *nameIndex) remember(arn, name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.arns[name], d.names[arn] = arn, name
}

func (d *nameIndex) forget(arn string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if name := d.names[arn]; d.arns[name] == arn {
		delete(d.arns, name)
	}
	delete(d.names, arn)
}

// mark returns the number of listings begun so far. Only a later one can show that a name is missing now.
func (d *nameIndex) mark() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.passes
}

// find moves the names that are known into found, and returns the rest.
func (d *nameIndex) find(names []string, found map[string]string) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(names, func(name string) bool {
		found[name] = d.arns[name]
		return found[name] != ""
	})
}

func (d *nameIndex) arnOf(name string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.arns[name]
}

// inAnyCase returns a set whose name differs from wanted at most in case.
func (d *nameIndex) inAnyCase(wanted string) (arn, name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for name, arn := range d.arns {
		if strings.EqualFold(name, wanted) {
			return arn, name
		}
	}
	return "", ""
}

// byName calls act on the set with c's name, whose ARN is empty if there is none.
// If a remembered set turns out to be gone, the name is looked up again, since another set may have it by now.
func (c call) byName(ctx context.Context, act func(call) error) error {
	return c.byNameSince(ctx, c.names.of(c.set.instance).mark(), act)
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
		since = c.names.of(c.set.instance).mark()
	}
	return err
}

// findSets returns the ARN for each name, or "" for one that the instance does not have.
func (c call) findSets(ctx context.Context, names ...string) (map[string]string, error) {
	return c.lookUp(ctx, c.names.of(c.set.instance).mark(), names...)
}

// lookUp returns the ARN for each name, or "" for one that a listing made after
// since does not hold. Beside an error it returns the names that it did find.
func (c call) lookUp(ctx context.Context, since int, names ...string) (map[string]string, error) {
	return readCurrent(ctx, c, c.expectedNames(names), func() (map[string]string, error) {
		found, err := c.lookUpOnce(ctx, since, names)
		since = c.names.of(c.set.instance).mark()
		return found, err
	})
}

func (c call) lookUpOnce(ctx context.Context, since int, names []string) (map[string]string, error) {
	d, found := c.names.of(c.set.instance), map[string]string{}
	if names = d.find(slices.Clone(names), found); len(names) == 0 {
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
	defer func() { d.unread = append(d.unread, denied...) }()
	for names = d.find(names, found); len(names) > 0; names = d.find(names, found) {
		switch {
		case d.listed <= since:
			err = c.listUnknown(ctx, d)
		case len(d.unread) > 0:
			err = c.describeUnread(ctx, d, func(arn string, err error) { denied, denial = append(denied, arn), err })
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

func (c call) listUnknown(ctx context.Context, d *nameIndex) error {
	d.mu.Lock()
	d.passes++
	pass := d.passes
	d.mu.Unlock()
	arns, err := c.setARNs(ctx)
	if err != nil {
		return err
	}
	listed := setOf(arns)
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.names, func(arn, _ string) bool { return !listed[arn] })
	maps.DeleteFunc(d.arns, func(_, arn string) bool { return !listed[arn] })
	d.listed, d.unread = pass, slices.DeleteFunc(arns, func(arn string) bool { return d.names[arn] != "" })
	return nil
}

// describeUnread describes the next chunk of sets whose names are unknown. One that fails stays unread.
func (c call) describeUnread(ctx context.Context, d *nameIndex, onDenied func(arn string, err error)) (failure error) {
	chunk := d.unread[:min(len(d.unread), describeChunk)]
	errs := make([]error, len(chunk))
	forAll(ctx, len(chunk), func(ctx context.Context, i int) { _, errs[i] = c.describeListed(ctx, chunk[i]) })
	d.unread = d.unread[len(chunk):]
	for i, err := range errs {
		switch {
		case err == nil || errors.Is(err, awsteady.ErrNotFound):
		case isDenied(err):
			onDenied(chunk[i], err)
		default:
			d.unread, failure = append(d.unread, chunk[i]), err
		}
	}
	return failure
}
