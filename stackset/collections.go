package stackset

import (
	"maps"
	"slices"
)

// unique drops repeats in place, and keeps the order.
func unique[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// where returns the items for which keep is true, in a slice of their own.
func where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// distinct returns the different keys of the items, in order.
func distinct[T any](items []T, key func(T) string) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = key(item)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// groupBy returns the items by key, in the order of the keys.
func groupBy[T any](items []T, key func(T) string) [][]T {
	byKey := map[string][]T{}
	for _, item := range items {
		k := key(item)
		byKey[k] = append(byKey[k], item)
	}
	groups := make([][]T, 0, len(byKey))
	for _, k := range sortedKeys(byKey) {
		groups = append(groups, byKey[k])
	}
	return groups
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
