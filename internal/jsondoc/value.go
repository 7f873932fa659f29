// Package jsondoc reads JSON that people wrote, with encoding/json, into a tree that keeps its order and offsets.
// Its errors give the line, the column and the cause. They may name a key, and never quote a value.
package jsondoc

import (
	"regexp"
	"strconv"

	"github.com/awsteady/awsteady/internal/oneline"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds. The zero Kind is that of a member that is not there.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as it reads in a sentence: "a list".
func (k Kind) String() string {
	return [...]string{"nothing", "null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// Value is one value of a document.
type Value struct {
	Kind     Kind
	Key      string  // its name, if it is a member of an object
	Text     string  // a string's content; a number, true, false or null as written
	Children []Value // an array's items or an object's members, in the order written

	start, end int // its bytes in the text
}

// Get returns an object's member, or a Value of kind [Absent].
func (v Value) Get(key string) Value {
	for _, member := range v.Children {
		if v.Kind == Object && member.Key == key {
			return member
		}
	}
	return Value{}
}

// Has reports whether v is an object with that member.
func (v Value) Has(key string) bool { return v.Get(key).Kind != Absent }

// Span returns the offsets of v's first byte and of the byte after its last.
func (v Value) Span() (start, end int) { return v.start, v.end }

// ChildPath returns the path of v's child i, given v's own.
func (v Value) ChildPath(path string, i int) string {
	if v.Kind == Object {
		return Member(path, v.Children[i].Key)
	}
	return Item(path, i)
}

var plainKey = regexp.MustCompile(`^\w{1,64}$`)

// Member returns the path of a member of the object at path: a.b, or a["b:c"].
func Member(path, key string) string {
	switch {
	case !plainKey.MatchString(key):
		return path + "[" + oneline.Quote(key) + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// Item returns the path of an item of the array at path, counting from 0.
func Item(path string, index int) string { return path + "[" + strconv.Itoa(index) + "]" }
