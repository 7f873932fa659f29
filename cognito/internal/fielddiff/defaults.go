package fielddiff

import "reflect"

// SpellOut sets each field that before has and after lacks to its default, if
// the schema gives one. It does not change what after means.
func (s *Schema[T]) SpellOut(before, after *T) {
	spellOut(reflect.ValueOf(before).Elem(), reflect.ValueOf(after).Elem(), reflect.ValueOf(&s.Defaults).Elem(), false)
}

// spellOut is told by rebuilt that the whole of after was absent.
func spellOut(before, after, defaults reflect.Value, rebuilt bool) {
	for i := range defaults.NumField() {
		was, is, fallback := before.Field(i), after.Field(i), defaults.Field(i)
		switch {
		case fallback.IsZero() || absent(was):
		case is.Kind() == reflect.Pointer && isRecord(is.Type().Elem()):
			emptied := is.IsNil()
			if emptied {
				is.Set(reflect.New(is.Type().Elem()))
			}
			spellOut(was.Elem(), is.Elem(), fallback.Elem(), emptied)
		case rebuilt || absent(is):
			is.Set(fresh(fallback))
		}
	}
}

// fresh copies a default, since the request that holds it passes through the caller's middleware.
func fresh(v reflect.Value) reflect.Value {
	switch v.Kind() {
	case reflect.Pointer:
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		return copied
	case reflect.Slice:
		return reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v)
	case reflect.Map:
		copied := reflect.MakeMap(v.Type())
		for key, entry := range v.Seq2() {
			copied.SetMapIndex(key, entry)
		}
		return copied
	}
	return v
}
