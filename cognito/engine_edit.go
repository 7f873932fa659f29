package cognito

import (
	"reflect"

	"github.com/awsteady/awsteady/internal/ident"
)

// Edits returns an edit that runs the given ones in order, so that they share one write.
func Edits[Input any](edits ...func(*Input) error) func(*Input) error {
	return func(in *Input) error {
		for _, edit := range edits {
			if edit == nil {
				return ident.Refuse("Edit", "one of the edits is nil")
			}
			if err := edit(in); err != nil {
				return err
			}
		}
		return nil
	}
}

// makeMaps gives in an empty map wherever it has none, so that Edit can assign an entry. It returns those fields.
func makeMaps[I any](in *I) (made []int) {
	v := reflect.ValueOf(in).Elem()
	for i := range v.NumField() {
		if field := v.Field(i); field.Kind() == reflect.Map && field.IsNil() {
			field.Set(reflect.MakeMap(field.Type()))
			made = append(made, i)
		}
	}
	return made
}

// dropEmptyMaps undoes makeMaps for each map that Edit left empty.
func dropEmptyMaps[I any](in *I, made []int) {
	for _, i := range made {
		if field := reflect.ValueOf(in).Elem().Field(i); field.Len() == 0 {
			field.SetZero()
		}
	}
}

// references returns, by path, what each pointer, list and document in a struct refers to.
func references[I any](in *I) map[string]reflect.Value {
	found := map[string]reflect.Value{}
	var walk func(v reflect.Value, prefix string)
	walk = func(v reflect.Value, prefix string) {
		for i := range v.NumField() {
			field := v.Field(i)
			if field.Kind() == reflect.Interface {
				field = field.Elem()
			}
			if field.Kind() != reflect.Pointer && field.Kind() != reflect.Slice || field.IsNil() ||
				!field.CanInterface() {
				continue
			}
			path := prefix + v.Type().Field(i).Name
			found[path] = reflect.ValueOf(field.Interface())
			if v.Field(i).Kind() == reflect.Pointer && field.Elem().Kind() == reflect.Struct {
				walk(field.Elem(), path+".")
			}
		}
	}
	walk(reflect.ValueOf(in).Elem(), "")
	return found
}

// assignedSince returns the paths at which in no longer refers to what Edit was handed.
func assignedSince[I any](handed map[string]reflect.Value, in *I) map[string]bool {
	assigned := map[string]bool{}
	for path, is := range references(in) {
		was := handed[path]
		same := was.IsValid() && was.Pointer() == is.Pointer() && (is.Kind() != reflect.Slice || was.Len() == is.Len())
		assigned[path] = !same
	}
	return assigned
}
