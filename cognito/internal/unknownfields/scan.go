package unknownfields

import (
	"bytes"
	"encoding/json"
	"iter"
	"unicode/utf8"
)

// parts yields the members of an object, or the nameless items of an array, as
// slices of raw. Nearly every reply has nothing to carry, and decoding it a second
// time to learn that would cost more than the request. It does not validate: the SDK has.
func parts(raw []byte, open byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		rest, ok := bytes.CutPrefix(bytes.TrimSpace(raw), []byte{open})
		for ok {
			var name, value []byte
			if open == '{' {
				name, rest, _ = cutValue(rest)
			}
			if value, rest, ok = cutValue(rest); len(value) == 0 || !yield(unquote(name), value) {
				return
			}
		}
	}
}

// cutValue splits raw at the separator after its first value, and reports whether more follows.
func cutValue(raw []byte) (value, rest []byte, more bool) {
	depth, quoted := 0, false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case depth > 0 && (c == '}' || c == ']'):
			depth--
		case depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']'):
			return bytes.TrimSpace(raw[:i]), raw[i+1:], c == ','
		}
	}
	return nil, nil, false
}

func unquote(name []byte) []byte {
	if !bytes.ContainsRune(name, '\\') && utf8.Valid(name) {
		return bytes.Trim(name, `"`)
	}
	var text string
	_ = json.Unmarshal(name, &text) // The SDK has accepted it.
	return []byte(text)
}

func memberOf(object []byte, name string) []byte {
	for key, value := range parts(object, '{') {
		if string(key) == name {
			return value
		}
	}
	return nil
}
