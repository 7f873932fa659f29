package conformance

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
)

// Result is what the suite needs of a call's result.
type Result struct {
	returned bool
	changes  []awsteady.Change
}

// Outcome adapts what a call returns: a pointer to a struct, or a slice of structs. Its changes are in a field Changes.
func Outcome[T any](result T, err error) (Result, error) {
	value := reflect.ValueOf(result)
	if value.IsNil() {
		return Result{}, err
	}
	out := Result{returned: true}
	collect := func(item reflect.Value) {
		if field := reflect.Indirect(item).FieldByName("Changes"); field.IsValid() {
			changes, _ := field.Interface().([]awsteady.Change)
			out.changes = append(out.changes, changes...)
		}
	}
	if value.Kind() != reflect.Slice {
		collect(value)
		return out, err
	}
	for _, item := range value.Seq2() {
		collect(item)
	}
	return out, err
}

// dump writes out all that v reaches, with the spare capacity of its slices, into which an append would write.
func dump(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Invalid, reflect.Func:
		return "-"
	case reflect.Pointer, reflect.Interface:
		return "&" + dump(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, v.Type().Field(i).Name+":"+dump(v.Field(i)))
		}
	case reflect.Slice:
		parts = append(parts, fmt.Sprint(v.IsNil(), v.Len()))
		for _, item := range v.Slice(0, v.Cap()).Seq2() {
			parts = append(parts, dump(item))
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			parts = append(parts, dump(key)+":"+dump(item))
		}
		slices.Sort(parts)
	default:
		return fmt.Sprintf("%#v", v)
	}
	return "{" + strings.Join(parts, " ") + "}"
}
