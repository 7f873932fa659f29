// Package unknownfields finds the members of a JSON reply that the compiled SDK has no
// field for, and puts them into a later request, below the SDK's types.
package unknownfields

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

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
		if v.Kind() == reflect.Map && key.String() == s.name ||
			v.Kind() == reflect.Slice && fielddiff.Key(entry) == s.name {
			return entry
		}
	}
	return reflect.Value{}
}

// Unknown returns the members of a reply that the SDK has no field for, in the order of their names. It looks in the
// object under envelope ("" for the whole body) for those that neither State nor Input has, and inside Input's fields.
func Unknown[State, Input any](body []byte, envelope string) []Member {
	if envelope != "" {
		body = decode[jsonObject](body)[envelope]
	}
	// What only State has is read-only: an update cannot set it, so it is not lost.
	return slices.DeleteFunc(unknownIn(body, reflect.TypeFor[Input](), nil), func(m Member) bool {
		_, readOnly := reflect.TypeFor[State]().FieldByName(m.name)
		return readOnly && len(m.parent) == 0
	})
}

// unknownIn returns the members within a value that its Go type has no field for. The value lies at path.
func unknownIn(value json.RawMessage, t reflect.Type, path []step) []Member {
	var found []Member
	descend := func(to step, child json.RawMessage, t reflect.Type) {
		found = append(found, unknownIn(child, t, append(slices.Clip(path), to))...)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return unknownIn(value, t.Elem(), path)
	case reflect.Struct:
		members := decode[jsonObject](value)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			// The SDK names each field after its JSON member.
			if field, known := t.FieldByName(name); known {
				descend(step{name: name}, members[name], field.Type)
			} else if name != "__type" && string(members[name]) != "null" {
				found = append(found, Member{parent: path, name: name, Value: members[name]})
			}
		}
	case reflect.Map:
		entries := decode[jsonObject](value)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			descend(step{name: key, indexed: true}, entries[key], t.Elem())
		}
	case reflect.Slice:
		// AWS reorders lists, so only a key finds an item again. A member of an item with none fits nowhere.
		keyField, keyed := fielddiff.KeyField(t.Elem())
		for _, item := range decode[[]json.RawMessage](value) {
			key := "?"
			if keyed {
				key = decode[string](decode[jsonObject](item)[keyField])
			}
			descend(step{name: key, keyField: keyField, indexed: true}, item, t.Elem())
		}
	}
	return found
}

type jsonObject = map[string]json.RawMessage

// decode returns the zero value for JSON of another shape, or for none. The SDK has already judged the reply.
func decode[T any](raw json.RawMessage) (value T) {
	_ = json.Unmarshal(raw, &value)
	return value
}
