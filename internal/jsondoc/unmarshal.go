package jsondoc

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/awsteady/awsteady/internal/oneline"
)

// Unmarshal reads a file's content into v, a pointer, as [json.Unmarshal] does. It first
// refuses what that would pass over in silence: an unknown key, two keys for one field, and
// null where it would become a zero value. A field that is null counts as left out.
// A type with its own UnmarshalJSON or UnmarshalText judges its own values.
func Unmarshal(raw string, v any) error {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return &json.InvalidUnmarshalError{Type: reflect.TypeOf(v)}
	}
	text, err := Decode(raw, MaxFileBytes)
	if err != nil {
		return err
	}
	root, err := parse(text, MaxFileValues)
	if err != nil {
		return err
	}
	c := typeCheck{text: text, fields: map[reflect.Type][]field{}}
	if err := c.value(root, target.Type().Elem(), ""); err != nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(v)
}

// typeCheck compares a document with the Go type that is to hold it.
type typeCheck struct {
	text   string
	fields map[reflect.Type][]field
}

func (c typeCheck) value(v Value, t reflect.Type, path string) error {
	if v.Kind == Null && t.Kind() == reflect.Pointer {
		return nil
	}
	t = pointee(t)
	if t.Kind() == reflect.Interface {
		return nil
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return c.try(v, t, path)
	}
	if want := kindOf(t); v.Kind != want {
		reason := fmt.Sprintf("expected %s, found %s", want, v.Kind)
		if want == String && (v.Kind == Number || v.Kind == Bool) {
			reason += "; put it in double quotes"
		}
		return errorAt(c.text, v.start, path, reason)
	}
	switch {
	case t.Kind() == reflect.Struct && v.Kind == Object:
		return c.structure(v, t, path)
	case v.Kind == Object, v.Kind == Array:
		return c.collection(v, t, path)
	case v.Kind == Number:
		if c.try(v, t, path) != nil {
			return errorAt(c.text, v.start, path, fmt.Sprintf("this number does not fit the type %s", t.Kind()))
		}
	case t.Kind() != reflect.String && t.Kind() != reflect.Bool, readsText(t):
		return c.try(v, t, path)
	}
	return nil
}

// try decodes one value alone, so that its type's own error gains a place.
func (c typeCheck) try(v Value, t reflect.Type, path string) error {
	if err := json.Unmarshal([]byte(v.Source(c.text)), reflect.New(t).Interface()); err != nil {
		return errorAt(c.text, v.start, path, oneline.Escape(err.Error()))
	}
	return nil
}

func (c typeCheck) collection(v Value, t reflect.Type, path string) error {
	if t.Kind() == reflect.Array && len(v.Children) != t.Len() {
		return errorAt(c.text, v.start, path, fmt.Sprintf("expected %d items, found %d", t.Len(), len(v.Children)))
	}
	for i, child := range v.Children {
		if err := c.value(child, t.Elem(), v.ChildPath(path, i)); err != nil {
			return err
		}
	}
	return nil
}

func (c typeCheck) structure(v Value, t reflect.Type, path string) error {
	fields, ok := c.fields[t]
	if !ok {
		fields = fieldsOf(t)
		c.fields[t] = fields
	}
	setBy := make([]string, len(fields))
	for _, member := range v.Children {
		at := Member(path, member.Key)
		i := findField(fields, member.Key)
		switch {
		case i < 0:
			return errorAt(c.text, member.keyStart, at, "an unknown key; the keys here are "+fieldNames(fields))
		case setBy[i] != "":
			return errorAt(c.text, member.keyStart, at, fmt.Sprintf("a repeated key, the same as %q but for case; keep one", setBy[i]))
		}
		setBy[i] = member.Key
		if member.Kind == Null {
			continue
		}
		if err := c.value(member, fields[i].holds, at); err != nil {
			return err
		}
	}
	return nil
}

// kindOf returns the kind of JSON value that t holds.
func kindOf(t reflect.Type) Kind {
	switch k := t.Kind(); {
	case t == reflect.TypeFor[json.Number]():
		return Number
	case k == reflect.String, readsText(t), k == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return String
	case k == reflect.Bool:
		return Bool
	case k == reflect.Struct, k == reflect.Map:
		return Object
	case k == reflect.Slice, k == reflect.Array:
		return Array
	}
	return Number
}

func readsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
