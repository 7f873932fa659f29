package cognito

import (
	"reflect"
	"strings"

	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

// tidy reads an edited input as its clean form: an empty string is none, and a
// list has no repeats, blanks or stray spaces. It leaves the spaces that live has.
func tidy[I any](live, want *I) error {
	return tidyFields(reflect.ValueOf(live).Elem(), reflect.ValueOf(want).Elem(), "")
}

func tidyFields(live, want reflect.Value, prefix string) error {
	for i := range want.NumField() {
		var err error
		switch was, is := live.Field(i), want.Field(i); {
		case !is.CanSet() || is.IsZero():
		case is.Kind() == reflect.Slice && hasKeys(is.Type().Elem()):
			err = tidyList(was, is, prefix+want.Type().Field(i).Name)
		case is.Kind() != reflect.Pointer:
		case is.Elem().Kind() == reflect.String && is.Elem().Len() == 0:
			is.SetZero()
		case is.Elem().Kind() == reflect.Struct:
			if was.IsNil() {
				was = reflect.New(was.Type().Elem())
			}
			err = tidyFields(was.Elem(), is.Elem(), prefix+want.Type().Field(i).Name+".")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func tidyList(live, list reflect.Value, path string) error {
	kept := 0
	for i := range list.Len() {
		item := list.Index(i)
		if item.Kind() == reflect.String {
			if clean := ident.TrimSpace(item.String()); clean != item.String() && indexOf(live, live.Len(), item) < 0 {
				item.SetString(clean)
			}
			if item.Len() == 0 {
				continue
			}
		}
		switch earlier := indexOf(list, kept, item); {
		case earlier < 0:
			list.Index(kept).Set(item)
			kept++
		case !reflect.DeepEqual(list.Index(earlier).Interface(), item.Interface()):
			return ident.Refuse(path, "%s is listed twice, with different values; change the entry that is there", oneline.Quote(fielddiff.Key(item)))
		}
	}
	if kept == 0 && list.Len() > 0 {
		return ident.Refuse(path, "holds only blank entries; to empty it, set it to nil")
	}
	list.SetLen(kept)
	return nil
}

// indexOf looks for item's key among the first n items of list.
func indexOf(list reflect.Value, n int, item reflect.Value) int {
	key := fielddiff.Key(item)
	for i := range n {
		if fielddiff.Key(list.Index(i)) == key {
			return i
		}
	}
	return -1
}

// isFlag reports whether a dotted path leads to a plain bool of I.
func isFlag[I any](path string) bool {
	t := reflect.TypeFor[I]()
	for name := range strings.SplitSeq(path, ".") {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		field, ok := t.FieldByName(name)
		if !ok {
			return false
		}
		t = field.Type
	}
	return t.Kind() == reflect.Bool
}

// hasKeys reports whether the items of a list can be told apart cheaply: they are strings, or have a name.
func hasKeys(item reflect.Type) bool {
	_, named := fielddiff.KeyField(item)
	return named || item.Kind() == reflect.String
}
