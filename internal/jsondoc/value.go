// Package jsondoc reads JSON that people wrote. It is strict, it is bounded, and its
// errors give the line, the column and the cause. They may name a key, never a value.
package jsondoc

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/textfile"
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
	keyStart   int
}

// Get returns an object's member, or a Value of kind [Absent].
func (v Value) Get(key string) Value {
	if v.Kind == Object {
		for i := range v.Children {
			if v.Children[i].Key == key {
				return v.Children[i]
			}
		}
	}
	return Value{}
}

// Has reports whether v is an object with that member.
func (v Value) Has(key string) bool { return v.Get(key).Kind != Absent }

// Source returns v as it is written in text, which must be what [Parse] was given.
func (v Value) Source(text string) string { return text[v.start:v.end] }

// Span returns the offsets of v's first byte and of the byte after its last.
func (v Value) Span() (start, end int) { return v.start, v.end }

// ChildPath returns the path of v's child i, given v's own.
func (v Value) ChildPath(path string, i int) string {
	if v.Kind == Object {
		return Member(path, v.Children[i].Key)
	}
	return Item(path, i)
}

// Member returns the path of a member of the object at path: a.b, or a["b:c"].
func Member(path, key string) string {
	const longestPlain = 64
	switch {
	case key == "" || len(key) > longestPlain || strings.ContainsFunc(key, func(r rune) bool { return !isWordRune(r) }):
		return path + "[" + oneline.Quote(key) + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// Item returns the path of an item of the array at path, counting from 0.
func Item(path string, index int) string { return path + "[" + strconv.Itoa(index) + "]" }

func isWordRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// Error is a fault at one place in a document.
type Error struct {
	Path         string // empty for a fault of syntax, and for the document as a whole
	Line, Column int    // from 1
	Reason       string
}

// Error returns one line.
func (e *Error) Error() string {
	text := fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Reason)
	if e.Path != "" {
		text = e.Path + ": " + text
	}
	return text
}

func errorAt(text string, offset int, path, reason string) *Error {
	line, column := textfile.Position(text, offset)
	return &Error{Path: path, Line: line, Column: column, Reason: reason}
}
