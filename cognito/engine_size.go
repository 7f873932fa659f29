package cognito

import (
	"cmp"
	"reflect"
	"unicode/utf8"

	"github.com/awsteady/awsteady/internal/ident"
)

// These are at or above every limit that Cognito has, so they refuse nothing that AWS would take.
const (
	maxEntries    = 2000
	maxCharacters = 131072 // the limit on a provider's details, which hold SAML metadata
	maxImageBytes = 1 << 20
	maxFieldBytes = 64 << 20 // a style's 40 assets of 1 MB each are the largest
)

// checkSize refuses an edited field that is far too large, before any time is spent to copy, compare or send it.
func checkSize[I any](live, want *I) error {
	was := reflect.ValueOf(live).Elem()
	for i, field := range reflect.VisibleFields(was.Type()) {
		if !field.IsExported() {
			continue
		}
		is, size := reflect.ValueOf(want).Elem().Field(i), 0
		err := measure(is, field.Name, &size)
		if err != nil && !reflect.DeepEqual(was.Field(i).Interface(), is.Interface()) {
			return err
		}
	}
	return nil
}

// measure adds the bytes in v to size, and stops at the first limit that is passed.
func measure(v reflect.Value, path string, size *int) (err error) {
	switch v.Kind() {
	case reflect.Pointer:
		err = measure(v.Elem(), path, size)
	case reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			err = measure(v.Field(i), path+"."+v.Type().Field(i).Name, size)
		}
	case reflect.String:
		if *size += v.Len(); longerThan(v.String(), maxCharacters) {
			err = ident.Refuse(path, "is %d bytes long; Cognito takes no text of over %d characters",
				v.Len(), maxCharacters)
		}
	case reflect.Slice, reflect.Map:
		err = measureEntries(v, path, size)
	}
	if err == nil && *size > maxFieldBytes {
		return ident.Refuse(path, "holds over %d MB", maxFieldBytes>>20)
	}
	return err
}

func measureEntries(v reflect.Value, path string, size *int) error {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		if *size += v.Len(); v.Len() > maxImageBytes {
			return ident.Refuse(path, "is %d bytes long; the limit is 1 MB", v.Len())
		}
		return nil
	}
	if v.Len() > maxEntries {
		return ident.Refuse(path, "has %d entries; the limit is %d", v.Len(), maxEntries)
	}
	for key, entry := range v.Seq2() {
		if err := cmp.Or(measure(key, path, size), measure(entry, path, size)); err != nil {
			return err
		}
	}
	return nil
}

// longerThan reports whether text has more than limit characters, without reading all of a huge one.
func longerThan(text string, limit int) bool {
	return len(text) > limit && (len(text) > limit*utf8.UTFMax || utf8.RuneCountInString(text) > limit)
}
