// Package unknownfields finds the members of a JSON reply that the compiled SDK has no
// field for, and puts them into a later request, below the SDK's types.
package unknownfields

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
)

// Member is a JSON member and its place in a request.
type Member struct {
	parent []step
	name   string
	Value  json.RawMessage
}

// step leads to a field, to a map's entry, or to the item of a list whose keyField is name.
type step struct {
	name, keyField string
	indexed        bool
}

// At returns the member at a dotted path of field names.
func At(path string, value json.RawMessage) Member {
	var steps []step
	for name := range strings.SplitSeq(path, ".") {
		steps = append(steps, step{name: name})
	}
	last := len(steps) - 1
	return Member{parent: steps[:last], name: steps[last].name, Value: value}
}

// Path returns the member's place, such as "Scopes[read].Audience".
func (m Member) Path() string {
	path := ""
	for _, s := range m.parent {
		if s.indexed {
			path += "[" + s.name + "]"
		} else {
			path += "." + s.name
		}
	}
	return (path + "." + m.name)[1:]
}

// Field returns the top-level field that holds the member, or "" if it is at the top itself.
func (m Member) Field() string {
	if len(m.parent) == 0 {
		return ""
	}
	return m.parent[0].name
}

// Fits reports whether input has the object to which the member belongs.
func Fits[Input any](m Member, input *Input) bool {
	v := reflect.ValueOf(input).Elem()
	for _, s := range m.parent {
		if v = reflect.Indirect(s.follow(v)); !v.IsValid() {
			return false
		}
	}
	return true
}

func (s step) follow(v reflect.Value) reflect.Value {
	if !s.indexed {
		return v.FieldByName(s.name)
	}
	for key, entry := range v.Seq2() {
		if v.Kind() == reflect.Map && key.String() == s.name || v.Kind() == reflect.Slice && fielddiff.Key(entry) == s.name {
			return entry
		}
	}
	return reflect.Value{}
}

// Unknown returns the members of the object under envelope ("" for the whole
// body) that neither State nor Input knows, and those nested in Input's fields.
func Unknown[State, Input any](body []byte, envelope string) []Member {
	var f finder
	if envelope != "" {
		body = memberOf(body, envelope)
	}
	f.object(body, reflect.TypeFor[Input](), fieldsOf(reflect.TypeFor[State]()))
	return f.found
}

type finder struct {
	path  []step
	found []Member
}

func (f *finder) object(object []byte, t reflect.Type, readOnly map[string]reflect.Type) {
	fields := fieldsOf(t)
	for name, value := range parts(object, '{') {
		if field, known := fields[string(name)]; known {
			if holdsRecord(field) {
				f.descend(step{name: string(name)}, value, field)
			}
		} else if readOnly[string(name)] == nil && string(name) != "__type" && string(value) != "null" && json.Valid(value) {
			f.found = append(f.found, Member{parent: slices.Clone(f.path), name: string(name), Value: value})
		}
	}
}

func (f *finder) descend(to step, value []byte, t reflect.Type) {
	f.path = append(f.path, to)
	defer func() { f.path = f.path[:len(f.path)-1] }()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch t.Kind() {
	case reflect.Struct:
		f.object(value, t, nil)
	case reflect.Map:
		for key, entry := range parts(value, '{') {
			f.descend(step{name: string(key), indexed: true}, entry, t.Elem())
		}
	case reflect.Slice:
		// AWS reorders lists, so only a key finds an item again. A member of an item with none fits nowhere.
		keyField, keyed := fielddiff.KeyField(t.Elem())
		for _, item := range parts(value, '[') {
			key := "?"
			if keyed {
				key = string(unquote(memberOf(item, keyField)))
			}
			f.descend(step{name: key, keyField: keyField, indexed: true}, item, t.Elem())
		}
	}
}

func holdsRecord(t reflect.Type) bool {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct
}

var fieldTypes sync.Map // reflect.Type -> map[string]reflect.Type

// fieldsOf returns t's fields by name. The SDK names each after its JSON member.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if fields, ok := fieldTypes.Load(t); ok {
		return fields.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for i := range t.NumField() {
		if field := t.Field(i); field.IsExported() {
			fields[field.Name] = field.Type
		}
	}
	fieldTypes.Store(t, fields)
	return fields
}
