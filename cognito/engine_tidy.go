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
	inLive := map[string]bool{}
	for _, item := range live.Seq2() {
		inLive[fielddiff.Key(item)] = true
	}
	kept := map[string]int{} // by key, the index at which an item stays
	for i := range list.Len() {
		item := list.Index(i)
		if item.Kind() == reflect.String && !inLive[item.String()] {
			item.SetString(ident.TrimSpace(item.String()))
		}
		key := fielddiff.Key(item)
		switch earlier, repeated := kept[key]; {
		case item.Kind() == reflect.String && key == "":
		case !repeated:
			next := len(kept)
			list.Index(next).Set(item)
			kept[key] = next
		case !reflect.DeepEqual(list.Index(earlier).Interface(), item.Interface()):
			return ident.Refuse(path, "%s is listed twice, with different values; change the entry that is there",
				oneline.Quote(key))
		}
	}
	if len(kept) == 0 && list.Len() > 0 {
		return ident.Refuse(path, "holds only blank entries; to empty it, set it to nil")
	}
	list.SetLen(len(kept))
	return nil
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
