// Package textfile reads text as editors and shells save it.
package textfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// Decode returns raw as UTF-8 with LF line ends and no byte order mark. It reads
// UTF-8, and UTF-16 in either byte order. Clean text comes back as it is. An error
// says where the fault is, and quotes nothing.
func Decode(raw string) (string, error) {
	if strings.HasPrefix(raw, "\xFF\xFE\x00\x00") || strings.HasPrefix(raw, "\x00\x00\xFE\xFF") {
		return "", errors.New("the text is UTF-32; save it as UTF-8")
	}
	text := raw
	if high, ok := utf16HighByte(raw); ok {
		var err error
		if text, err = fromUTF16(raw, high); err != nil {
			return "", err
		}
	}
	// Tools that join or convert files can leave more than one mark.
	text = strings.TrimLeft(text, byteOrderMark)
	if err := check(text); err != nil {
		return "", err
	}
	return unixLineEnds(text), nil
}

// Position returns the line and column of a byte offset. Both count from 1, and
// a column counts characters.
func Position(text string, offset int) (line, column int) {
	before := text[:offset]
	lineStart := strings.LastIndexAny(before, "\r\n") + 1
	breaks := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return breaks + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}

// utf16HighByte reports whether raw is UTF-16, and which byte of each pair is the
// high one. With no mark, a NUL beside the first character gives it away.
func utf16HighByte(raw string) (index int, ok bool) {
	switch {
	case len(raw) < 2:
		return 0, false
	case raw[:2] == "\xFE\xFF", raw[0] == 0 && isPlain(raw[1]):
		return 0, true
	case raw[:2] == "\xFF\xFE", raw[1] == 0 && isPlain(raw[0]):
		return 1, true
	}
	return 0, false
}

func isPlain(b byte) bool { return ' ' <= b && b <= '~' || b == '\t' || b == '\n' || b == '\r' }

func fromUTF16(raw string, high int) (string, error) {
	unit := func(i int) rune { return rune(raw[i+high])<<8 | rune(raw[i+1-high]) }
	var text strings.Builder
	text.Grow(len(raw) / 2)
	for i := 0; i < len(raw); i += 2 {
		r, whole := rune(0), i+2 <= len(raw)
		if whole {
			r = unit(i)
		}
		if utf16.IsSurrogate(r) {
			if whole = i+4 <= len(raw); whole {
				i += 2
				r = utf16.DecodeRune(r, unit(i))
				whole = r != utf8.RuneError
			}
		}
		if !whole {
			read := strings.TrimLeft(text.String(), byteOrderMark)
			return "", errorAt(read, len(read), "half of a UTF-16 character; the text is damaged or cut short")
		}
		text.WriteRune(r)
	}
	return text.String(), nil
}

func check(text string) error {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return nil
	}
	for i, r := range text {
		switch {
		case r == 0:
			return errorAt(text, i, "a NUL byte; this is not text, or it mixes UTF-8 and UTF-16")
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			return errorAt(text, i, "a byte that is not UTF-8; save the text as UTF-8, not as ANSI or Latin-1")
		}
	}
	return nil
}

func errorAt(text string, offset int, reason string) error {
	line, column := Position(text, offset)
	return fmt.Errorf("line %d, column %d: %s", line, column, reason)
}

// unixLineEnds drops every CR before an LF: a file converted twice has two.
func unixLineEnds(text string) string {
	if !strings.Contains(text, "\r\n") {
		return text
	}
	var clean strings.Builder
	clean.Grow(len(text))
	for line := range strings.Lines(text) {
		if content, ended := strings.CutSuffix(line, "\n"); ended {
			clean.WriteString(strings.TrimRight(content, "\r"))
			line = "\n"
		}
		clean.WriteString(line)
	}
	return clean.String()
}
