// Package textfile reads text as editors and shells save it.
package textfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// unmarkedUTF16 matches a first character that is ASCII with a NUL beside it.
	unmarkedUTF16 = regexp.MustCompile(`^(\x00[\t\n\r -~]|[\t\n\r -~]\x00)`)
	// windowsLineEnd allows several CRs, since a file that was converted twice has two.
	windowsLineEnd = regexp.MustCompile(`\r+\n`)
)

// Decode returns raw as UTF-8 with LF line ends and no byte order mark. It reads UTF-8, and UTF-16 in either byte
// order. Clean text comes back as it is. An error says where the text is damaged, and quotes none of it.
//
// Operation IDs and client tokens hash the result, so it must stay the same for any text that is accepted.
func Decode(raw string) (string, error) {
	unmarked := encoding.Nop
	if unmarkedUTF16.MatchString(raw) {
		unmarked = unicode.UTF16(unicode.Endianness(raw[1] == 0), unicode.IgnoreBOM)
	}
	decoded, _, err := transform.String(unicode.BOMOverride(unmarked.NewDecoder()), raw)
	if err != nil {
		return "", err
	}
	// Tools that join or convert files can leave more than one mark.
	text := windowsLineEnd.ReplaceAllLiteralString(strings.TrimLeft(decoded, "\uFEFF"), "\n")
	if i := strings.IndexByte(text, 0); i >= 0 {
		return "", errorAt(text, i, "a NUL byte; this is UTF-32, a mix of UTF-8 and UTF-16, or no text; save it as UTF-8")
	}
	if i := strings.IndexRune(text, utf8.RuneError); i >= 0 && !encodesTo(decoded, raw) {
		return "", errorAt(text, i, "a byte that is not UTF-8, or half of a UTF-16 character; save the text as UTF-8")
	}
	return text, nil
}

// encodesTo reports whether nothing was lost in decoding raw. A decoder puts U+FFFD in the place of
// what it cannot read, but sound text may hold that character too.
func encodesTo(decoded, raw string) bool {
	return slices.ContainsFunc(unicode.All, func(e encoding.Encoding) bool {
		encoded, err := e.NewEncoder().String(decoded)
		mark, ok := strings.CutSuffix(raw, encoded)
		return err == nil && ok && slices.Contains([]string{"", "\uFEFF", "\xFF\xFE", "\xFE\xFF"}, mark)
	})
}

// Position returns the line and column of a byte offset. Both count from 1, and a column counts characters.
func Position(text string, offset int) (line, column int) {
	before := text[:offset]
	lineStart := strings.LastIndexAny(before, "\r\n") + 1
	breaks := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return breaks + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}

func errorAt(text string, offset int, reason string) error {
	line, column := Position(text, offset)
	return fmt.Errorf("line %d, column %d: %s", line, column, reason)
}
