// Package collect has the few operations on slices and maps that stackset and its planner share.
package collect

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Unique drops repeats in place, and keeps the order.
func Unique[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

// SetOf returns the items as a set.
func SetOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Where returns the items for which keep is true, in a slice of their own.
func Where[T any](items []T, keep func(T) bool) []T {
	kept, _ := Split(items, keep)
	return kept
}

// Split returns the items for which test is true, and the others.
func Split[T any](items []T, test func(T) bool) (yes, no []T) {
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// Distinct returns the different keys of the items, sorted.
func Distinct[T any](items []T, key func(T) string) []string {
	var keys []string
	for _, item := range items {
		keys = append(keys, key(item))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// GroupBy returns the items by key, in the order of the keys.
func GroupBy[T any](items []T, key func(T) string) [][]T {
	byKey := map[string][]T{}
	for _, item := range items {
		k := key(item)
		byKey[k] = append(byKey[k], item)
	}
	groups := make([][]T, 0, len(byKey))
	for _, k := range SortedKeys(byKey) {
		groups = append(groups, byKey[k])
	}
	return groups
}

// SortedKeys returns the keys of m, sorted.
func SortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// Some lists the first few of the items, for a message.
func Some(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
