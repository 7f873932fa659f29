package cognito

import (
	"reflect"
	"slices"
)

// valueOf returns what pointer points to, or the zero value.
func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// copyOf returns a shallow copy of what pointer points to, or a new zero value.
func copyOf[T any](pointer *T) *T {
	value := valueOf(pointer)
	return &value
}

func isZero[T any](pointer *T) bool { return reflect.ValueOf(pointer).Elem().IsZero() }

// newValue reports whether a field holds a value that it did not hold before.
func newValue[T comparable](was, is *T) bool { return is != nil && (was == nil || *was != *is) }

// nameOf returns a resource's name as changes give it.
func nameOf(poolID, id *string) string {
	if valueOf(poolID) == "" || valueOf(id) == "" {
		return valueOf(poolID) + valueOf(id)
	}
	return *poolID + "/" + *id
}

// appendNew appends the items that list lacks.
func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
