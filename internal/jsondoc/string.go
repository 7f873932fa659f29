package jsondoc

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// string reads the string that begins at p.pos. One with no escape is not copied.
func (p *parser) string() (string, error) {
	p.lastString = p.pos
	p.pos++
	var unescaped []byte
	plain := p.pos // where the bytes not yet copied begin
	for p.pos < len(p.text) {
		switch c := p.text[p.pos]; {
		case c == '"':
			tail := p.text[plain:p.pos]
			p.pos++
			if unescaped == nil {
				return tail, nil
			}
			return string(append(unescaped, tail...)), nil
		case c == '\\':
			unescaped = append(unescaped, p.text[plain:p.pos]...)
			r, err := p.escape()
			if err != nil {
				return "", err
			}
			unescaped, plain = utf8.AppendRune(unescaped, r), p.pos
		case c == '\n' || c == '\r':
			return "", cmp.Or(p.curlyInLastString(), p.fail(p.pos, `a line break inside a string; close the string, or write \n`))
		case c < ' ':
			return "", p.fail(p.pos, `a tab or control character inside a string; write it as an escape, such as \t`)
		default:
			p.pos++
		}
	}
	return "", cmp.Or(p.curlyInLastString(), p.fail(p.lastString, "this string is never closed"))
}

func (p *parser) escape() (rune, error) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	start := p.pos
	if start+1 < len(p.text) {
		if i := strings.IndexByte(letters, p.text[start+1]); i >= 0 {
			p.pos += 2
			return rune(meanings[i]), nil
		}
	}
	r, ok := p.codeUnit()
	if !ok {
		return 0, p.fail(start, `a backslash that begins no JSON escape; write \\ for a backslash`)
	}
	if utf16.IsSurrogate(r) {
		low, _ := p.codeUnit()
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			return 0, p.fail(start, `a \u escape that is half of a surrogate pair`)
		}
	}
	return r, nil
}

// codeUnit reads a \uXXXX escape if one is next.
func (p *parser) codeUnit() (rune, bool) {
	const digits = 4
	rest, ok := strings.CutPrefix(p.text[p.pos:], `\u`)
	if !ok || len(rest) < digits {
		return 0, false
	}
	unit, err := strconv.ParseUint(rest[:digits], 16, 16)
	if err != nil {
		return 0, false
	}
	p.pos += len(`\u`) + digits
	return rune(unit), true
}
