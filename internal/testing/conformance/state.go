package conformance

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Lines flattens part of a fake's state for [Scenario.State]: one line for each exported
// field, map entry and list item that is not zero, such as "Auditor.Tags.owner = security".
func Lines[T any](name string, value T) []string { return flatten(name, reflect.ValueOf(value)) }

func flatten(path string, v reflect.Value) (lines []string) {
	switch {
	case v.IsZero():
	case v.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(v.Type()) {
			if field.IsExported() {
				lines = append(lines, flatten(path+"."+field.Name, v.FieldByIndex(field.Index))...)
			}
		}
	case v.Kind() == reflect.Map:
		for key, entry := range v.Seq2() {
			lines = append(lines, fmt.Sprintf("%s.%v = %v", path, key, entry))
		}
	case v.Kind() == reflect.Slice:
		for _, item := range v.Seq2() {
			lines = append(lines, fmt.Sprintf("%s = %v", path, item))
		}
	default:
		lines = []string{fmt.Sprintf("%s = %v", path, v)}
	}
	return lines
}

func (s Scenario) state() string { return strings.Join(slices.Sorted(slices.Values(s.State())), "\n") }

// unmentioned returns the state that the call must keep.
func (s Scenario) unmentioned() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(s.State())), func(line string) bool {
		return slices.ContainsFunc(s.Mentions, func(part string) bool { return strings.Contains(line, part) })
	})
}
