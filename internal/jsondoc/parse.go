package jsondoc

import (
	"fmt"
	"slices"
	"strings"
)

// The limits. A file that [Unmarshal] reads may hold many documents' worth.
const (
	MaxDepth      = 64
	MaxValues     = 100_000
	MaxFileValues = 1_000_000
	MaxFileBytes  = 32 << 20
)

// Parse reads one JSON value from text that [Decode] returned. It refuses all that
// RFC 8259 does, and also a repeated key and half a surrogate pair, which readers
// disagree on. The error is an [*Error].
func Parse(text string) (Value, error) { return parse(text, MaxValues) }

func parse(text string, maxValues int) (Value, error) {
	p := parser{text: text, open: make([]frame, 0, 4), read: make([]Value, 0, min(len(text)/16, 16))}
	if i := valueOverLimit(text, maxValues); i >= 0 {
		return Value{}, p.fail(i, fmt.Sprintf("more than %d values, which is the limit", maxValues))
	}
	v, err := p.value()
	if err != nil {
		return Value{}, err
	}
	if p.skipSpace(); p.pos < len(text) {
		return Value{}, p.afterEnd()
	}
	return v, nil
}

// valueOverLimit returns the offset at which text passes the limit, or -1. It counts
// the commas and brackets that begin a value, so nothing is built to find out.
func valueOverLimit(text string, limit int) int {
	if len(text) < 2*limit {
		return -1
	}
	values, inString := 1, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			if values++; values > limit {
				return i
			}
		}
	}
	return -1
}

type parser struct {
	text       string
	pos        int
	lastString int     // where the latest string began
	open       []frame // the arrays and objects not yet closed, outermost first
	read       []Value // their children so far, so that each gets one slice of the right size
}

type frame struct {
	kind  Kind
	start int             // in the text
	first int             // of its children in parser.read
	key   string          // of the member being read
	keys  map[string]bool // once there are too many to search
}

func (p *parser) value() (Value, error) {
	p.skipSpace()
	v := Value{start: p.pos}
	var err error
	switch c := p.peek(); {
	case c == '{':
		v.Kind = Object
		v.Children, err = p.children(Object, '}')
	case c == '[':
		v.Kind = Array
		v.Children, err = p.children(Array, ']')
	case c == '"':
		v.Kind = String
		v.Text, err = p.string()
	case c == '-' || isDigit(c):
		v.Kind = Number
		v.Text, err = p.number()
	default:
		v.Kind, v.Text, err = p.word()
	}
	v.end = p.pos
	return v, err
}

func (p *parser) children(kind Kind, closer byte) ([]Value, error) {
	if len(p.open) == MaxDepth {
		return nil, p.fail(p.pos, fmt.Sprintf("nested more than %d deep, which is the limit", MaxDepth))
	}
	first := len(p.read)
	p.open = append(p.open, frame{kind: kind, start: p.pos, first: first})
	p.pos++
	for !p.take(closer) {
		if len(p.read) > first {
			if err := p.comma(closer); err != nil {
				return nil, err
			}
		}
		child, err := p.child(kind)
		if err != nil {
			return nil, err
		}
		p.read = append(p.read, child)
	}
	children := slices.Clone(p.read[first:])
	p.read, p.open = p.read[:first], p.open[:len(p.open)-1]
	return children, nil
}

func (p *parser) comma(closer byte) error {
	if !p.take(',') {
		return p.afterValue(fmt.Sprintf("a comma or %c", closer))
	}
	comma := p.pos - 1
	if p.take(closer) {
		return p.fail(comma, "a trailing comma, which JSON does not allow; remove it")
	}
	return nil
}

func (p *parser) child(parent Kind) (Value, error) {
	if parent == Array {
		return p.value()
	}
	if p.skipSpace(); p.peek() != '"' {
		return Value{}, p.unexpected("a key in double quotes")
	}
	keyStart := p.pos
	key, err := p.string()
	if err != nil {
		return Value{}, err
	}
	if !p.take(':') {
		return Value{}, p.afterValue("a colon")
	}
	if p.repeats(key) {
		return Value{}, errorAt(p.text, keyStart, p.path(), "a repeated key; keep one")
	}
	v, err := p.value()
	v.Key, v.keyStart = key, keyStart
	return v, err
}

// repeats begins a member of the innermost object, and reports whether its key is taken.
func (p *parser) repeats(key string) bool {
	const mostToSearch = 16
	object := &p.open[len(p.open)-1]
	object.key = key
	members := p.read[object.first:]
	if len(members) < mostToSearch {
		return slices.ContainsFunc(members, func(m Value) bool { return m.Key == key })
	}
	if object.keys == nil {
		object.keys = map[string]bool{}
	}
	for _, m := range members[len(object.keys):] {
		object.keys[m.Key] = true
	}
	return object.keys[key]
}

// path is that of the member being read.
func (p *parser) path() string {
	path := ""
	for i, f := range p.open {
		if f.kind == Object {
			path = Member(path, f.key)
		} else {
			path = Item(path, p.open[i+1].first-f.first)
		}
	}
	return path
}

func (p *parser) word() (Kind, string, error) {
	rest := p.text[p.pos:]
	for _, w := range [...]Value{{Kind: Bool, Text: "true"}, {Kind: Bool, Text: "false"}, {Kind: Null, Text: "null"}} {
		if after, ok := strings.CutPrefix(rest, w.Text); ok && (after == "" || !isWordRune(rune(after[0]))) {
			p.pos += len(w.Text)
			return w.Kind, w.Text, nil
		}
	}
	return Absent, "", p.unexpected("a value")
}

func (p *parser) number() (string, error) {
	start := p.pos
	p.skipOne("-")
	zero := p.peek() == '0'
	whole := p.skipDigits()
	if zero && whole > 1 {
		return "", p.fail(start, "a number with a leading zero; an ID needs double quotes")
	}
	ok := whole > 0
	if ok && p.skipOne(".") {
		ok = p.skipDigits() > 0
	}
	if ok && p.skipOne("eE") {
		p.skipOne("+-")
		ok = p.skipDigits() > 0
	}
	if next := p.peek(); !ok || next == '-' || next == '.' || isWordRune(rune(next)) {
		return "", p.fail(start, "not a number; text needs double quotes")
	}
	return p.text[start:p.pos], nil
}

// peek returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if p.pos < len(p.text) {
		return p.text[p.pos]
	}
	return 0
}

// take skips space, and then c if it is next.
func (p *parser) take(c byte) bool {
	if p.skipSpace(); p.peek() != c {
		return false
	}
	p.pos++
	return true
}

func (p *parser) skipSpace() {
	for c := p.peek(); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = p.peek() {
		p.pos++
	}
}

func (p *parser) skipOne(of string) bool {
	if strings.IndexByte(of, p.peek()) < 0 {
		return false
	}
	p.pos++
	return true
}

func (p *parser) skipDigits() int {
	start := p.pos
	for isDigit(p.peek()) {
		p.pos++
	}
	return p.pos - start
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
