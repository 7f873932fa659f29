// Package fielddiff compares two of the SDK's structs by meaning: lists are sets,
// nil equals empty, and an absent field equals its default.
package fielddiff

import (
	"reflect"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
)

// Difference is one field, map entry or list item that differs.
type Difference struct {
	awsteady.Change
	Item string // the item of a list of plain values; the Path is then the list's
}

// Overlaps reports whether d and other concern the same value, or one a part of the other's.
func (d Difference) Overlaps(other Difference) bool {
	return d.Item == other.Item && (Within(d.Path, other.Path) || Within(other.Path, d.Path))
}

// Within reports whether path is parent or lies under it.
func Within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Schema says what the values of a T mean.
type Schema[T any] struct {
	// Defaults holds the value of each field when it is absent. A plain bool
	// cannot be absent, so it takes its default only when its whole struct is.
	Defaults T
	// Switches names the struct fields that turn something on by being present, even empty.
	Switches []string
	// Ignored names the fields of T that are not compared.
	Ignored []string
}

// Compare returns what turns before into after, in the order of T's fields.
func (s *Schema[T]) Compare(before, after *T) []Difference {
	c := comparison{switches: s.Switches, ignored: s.Ignored, path: make([]string, 0, 4)}
	c.fields(reflect.ValueOf(before).Elem(), reflect.ValueOf(after).Elem(), reflect.ValueOf(&s.Defaults).Elem())
	return c.found
}

type comparison struct {
	switches, ignored []string
	path              []string
	found             []Difference
}

func (c *comparison) fields(before, after, defaults reflect.Value) {
	for i := range before.NumField() {
		was, is := before.Field(i), after.Field(i)
		if !was.CanInterface() || plainlyEqual(was, is) {
			continue
		}
		name := before.Type().Field(i).Name
		if len(c.path) == 0 && slices.Contains(c.ignored, name) {
			continue
		}
		var fallback reflect.Value
		if defaults.IsValid() {
			fallback = defaults.Field(i)
		}
		c.values(name, was, is, fallback)
	}
}

// values compares one member. An entry that a map or list lacks is the zero Value.
func (c *comparison) values(step string, before, after, fallback reflect.Value) {
	c.path = append(c.path, step)
	defer func() { c.path = c.path[:len(c.path)-1] }()

	if before.IsValid() != after.IsValid() {
		c.record(before.IsValid(), after.IsValid(), render(before), render(after), "")
		return
	}
	if fallback.IsValid() {
		before, after = orDefault(before, fallback), orDefault(after, fallback)
	}
	switch t := before.Type(); {
	case t.Kind() == reflect.Slice:
		c.lists(before, after)
	case t.Kind() == reflect.Map:
		c.entries(entriesOf(before), entriesOf(after))
	case isRecord(t):
		c.fields(before, after, fallback)
	case t.Kind() == reflect.Pointer && isRecord(t.Elem()):
		if before.IsNil() != after.IsNil() && slices.Contains(c.switches, step) {
			c.record(!before.IsNil(), !after.IsNil(), render(before), render(after), "")
		} else if !before.IsNil() || !after.IsNil() {
			c.fields(orZero(before), orZero(after), reflect.Indirect(fallback))
		}
	default:
		if from, to := render(before), render(after); from != to {
			entry := step[0] == '[' // One with an empty value is still there.
			c.record(entry || from != "", entry || to != "", from, to, "")
		}
	}
}

func (c *comparison) lists(before, after reflect.Value) {
	if isRecord(before.Type().Elem()) {
		c.entries(entriesOf(before), entriesOf(after))
		return
	}
	const usual = 16 // A list this short needs no allocation.
	was, is := sortedItems(make([]string, 0, usual), before), sortedItems(make([]string, 0, usual), after)
	for _, item := range was {
		if _, kept := slices.BinarySearch(is, item); !kept {
			c.record(true, false, item, "", item)
		}
	}
	for _, item := range is {
		if _, had := slices.BinarySearch(was, item); !had {
			c.record(false, true, "", item, item)
		}
	}
}

func sortedItems(items []string, list reflect.Value) []string {
	for i := range list.Len() {
		items = append(items, render(list.Index(i)))
	}
	slices.Sort(items)
	return slices.Compact(items)
}

func (c *comparison) entries(before, after map[string]reflect.Value) {
	keys := make([]string, 0, len(before)+len(after))
	for _, entries := range [...]map[string]reflect.Value{before, after} {
		for key := range entries {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		c.values("["+key+"]", before[key], after[key], reflect.Value{})
	}
}

func (c *comparison) record(was, is bool, before, after, item string) {
	path := c.path[0]
	for _, step := range c.path[1:] {
		if step[0] != '[' {
			path += "."
		}
		path += step
	}
	c.found = append(c.found, Difference{Change: change.BetweenPresent("", path, before, after, was, is), Item: item})
}
