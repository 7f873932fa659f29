package cognitotest

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// object is a decoded JSON object. The fake keeps state in this form, and not in the
// SDK's types, so that it can hold members which the SDK does not know.
type object = map[string]any

// at returns the member at a path such as "Policies.PasswordPolicy", or nil.
func at(o object, path string) any {
	name, rest, nested := strings.Cut(path, ".")
	if nested {
		return at(child(o, name), rest)
	}
	return o[name]
}

func typed[T any](o object, path string) T {
	value, _ := at(o, path).(T)
	return value
}

func child(o object, path string) object   { return typed[object](o, path) }
func text(o object, path string) string    { return typed[string](o, path) }
func number(o object, path string) float64 { return typed[float64](o, path) }
func flag(o object, path string) bool      { return typed[bool](o, path) }
func has(o object, path string) bool       { return at(o, path) != nil }

func texts(o object, path string) []string   { return items[string](o, path) }
func objects(o object, path string) []object { return items[object](o, path) }

func items[T any](o object, path string) []T {
	var values []T
	for _, item := range typed[[]any](o, path) {
		if value, ok := item.(T); ok {
			values = append(values, value)
		}
	}
	return values
}

// asList returns values as a decoded JSON list.
func asList[T any](values []T) []any {
	list := make([]any, len(values))
	for i, value := range values {
		list[i] = value
	}
	return list
}

// pick returns a copy of some of o's members.
func pick(o object, names ...string) object {
	picked := object{}
	inherit(picked, o, names...)
	return picked
}

// put sets a member, and makes the objects that lead to it. Nil removes it.
func put(o object, path string, value any) {
	name, rest, nested := strings.Cut(path, ".")
	switch {
	case !nested && value == nil:
		delete(o, name)
	case !nested:
		o[name] = value
	case child(o, name) != nil:
		put(child(o, name), rest, value)
	case value != nil:
		o[name] = object{}
		put(o, path, value)
	}
}

// inherit gives o each of the members that it lacks and from has.
func inherit(o, from object, paths ...string) {
	for _, path := range paths {
		if !has(o, path) {
			put(o, path, rebuild(at(from, path), nil))
		}
	}
}

// fill gives o each default that it lacks, by path.
func fill(o, defaults object) {
	for path, value := range defaults {
		if !has(o, path) {
			put(o, path, rebuild(value, nil))
		}
	}
}

// dropEmpty removes the empty lists, which AWS leaves out of most replies.
func dropEmpty(o object) {
	maps.DeleteFunc(o, func(_ string, value any) bool {
		list, ok := value.([]any)
		return ok && len(list) == 0
	})
}

// rebuild returns a deep copy of value, whose lists have been through reorder if that is set.
func rebuild(value any, reorder func([]any)) any {
	switch value := value.(type) {
	case object:
		copied := make(object, len(value))
		for name, member := range value {
			copied[name] = rebuild(member, reorder)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = rebuild(item, reorder)
		}
		if reorder != nil {
			reorder(copied)
		}
		return copied
	}
	return value
}

func clone(o object) object { return rebuild(o, nil).(object) }

func shuffled(o object, seed uint64) object {
	return rebuild(o, func(list []any) {
		random := rand.New(rand.NewPCG(seed, uint64(len(list)))) //nolint:gosec // Repeatable by design.
		random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}).(object)
}

func sorted(o object) object {
	return rebuild(o, func(list []any) {
		slices.SortFunc(list, func(a, b any) int { return strings.Compare(encode(a), encode(b)) })
	}).(object)
}

func hasRepeats(o object) bool {
	repeats := false
	rebuild(o, func(list []any) {
		seen := map[string]bool{}
		for _, item := range list {
			seen[encode(item)] = true
		}
		repeats = repeats || len(seen) < len(list)
	})
	return repeats
}

func encode(value any) string {
	if plain, ok := value.(string); ok {
		return plain
	}
	encoded, _ := json.Marshal(value) // It came from JSON.
	return string(encoded)
}
