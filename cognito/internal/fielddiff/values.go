package fielddiff

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// isRecord reports whether t is a struct with members, as a timestamp is not.
func isRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]()
}

// absent reports whether v says nothing. A pointer to false or 0 says something.
func absent(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Bool:
		return false
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Pointer:
		return v.IsNil() || v.Elem().Kind() == reflect.String && v.Elem().Len() == 0
	}
	return v.IsZero()
}

// plainlyEqual is a quick test that spares most fields the comparison by meaning.
func plainlyEqual(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return plainlyEqual(a.Elem(), b.Elem())
	case reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = plainlyEqual(a.Index(i), b.Index(i))
		}
		return same
	case reflect.String, reflect.Bool, reflect.Int32:
		return a.Equal(b)
	}
	return false
}

func orDefault(v, fallback reflect.Value) reflect.Value {
	if absent(v) {
		return fallback
	}
	return v
}

func orZero(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		return reflect.Zero(pointer.Type().Elem())
	}
	return pointer.Elem()
}

// KeyField returns the field that tells the items of a list of t apart. Cognito
// calls it Name or ScopeName.
func KeyField(t reflect.Type) (name string, ok bool) {
	if isRecord(t) {
		for i := range t.NumField() {
			if name := t.Field(i).Name; strings.HasSuffix(name, "Name") {
				return name, true
			}
		}
	}
	return "", false
}

// Key returns what identifies an item of a list: its [KeyField], or else its whole value.
func Key(item reflect.Value) string {
	if name, ok := KeyField(item.Type()); ok {
		return render(item.FieldByName(name))
	}
	return render(item)
}

// entriesOf returns the entries of a map, or the items of a list by [Key].
func entriesOf(v reflect.Value) map[string]reflect.Value {
	if v.Len() == 0 {
		return nil
	}
	entries := make(map[string]reflect.Value, v.Len())
	for key, entry := range v.Seq2() {
		if v.Kind() == reflect.Map {
			entries[render(key)] = entry
		} else {
			entries[Key(entry)] = entry
		}
	}
	return entries
}

// render returns v for people to read, the same for equal values, and "" for none.
func render(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.Pointer, reflect.Interface:
		return render(v.Elem())
	case reflect.String:
		return v.String()
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case reflect.Int32, reflect.Int64:
		return strconv.FormatInt(v.Int(), 10)
	case reflect.Slice, reflect.Map:
		return renderEntries(v)
	}
	if !isRecord(v.Type()) {
		return fmt.Sprint(v)
	}
	var parts []string
	for i := range v.NumField() {
		if field := v.Type().Field(i); field.IsExported() && !absent(v.Field(i)) {
			parts = append(parts, field.Name+": "+render(v.Field(i)))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func renderEntries(v reflect.Value) string {
	var parts []string
	for key, entry := range v.Seq2() {
		if v.Kind() == reflect.Map {
			parts = append(parts, render(key)+": "+render(entry))
		} else {
			parts = append(parts, render(entry))
		}
	}
	slices.Sort(parts)
	return "[" + strings.Join(parts, ", ") + "]"
}
