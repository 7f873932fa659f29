package jsondoc

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// field is a struct field as encoding/json sees it.
type field struct {
	name  string
	holds reflect.Type
}

// fieldsOf lists the fields of t, then those of the structs that it embeds.
// Of two with one name, the shallower wins.
func fieldsOf(t reflect.Type) []field {
	var fields []field
	structs := []reflect.Type{t}
	for next := 0; next < len(structs); next++ {
		for i := range structs[next].NumField() {
			f := structs[next].Field(i)
			tag := f.Tag.Get("json")
			name, options, _ := strings.Cut(tag, ",")
			if f.Anonymous && name == "" && pointee(f.Type).Kind() == reflect.Struct {
				if !slices.Contains(structs, pointee(f.Type)) {
					structs = append(structs, pointee(f.Type))
				}
				continue
			}
			name = cmp.Or(name, f.Name)
			if slices.Contains(strings.Split(options, ","), "string") {
				f.Type = reflect.TypeFor[string]()
			}
			if f.IsExported() && tag != "-" && !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
				fields = append(fields, field{name, f.Type})
			}
		}
	}
	return fields
}

// findField matches as encoding/json does: exactly if it can, or else in any case.
func findField(fields []field, key string) int {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.name == key }); i >= 0 {
		return i
	}
	return slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, key) })
}

func fieldNames(fields []field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
