package cli

import (
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	windowsLineEnd = regexp.MustCompile(`\r+\n`) // A file that was converted twice has two CRs.
	urlEncoded     = regexp.MustCompile(`^[\s+]*%[0-9A-Fa-f]{2}`)
)

// decodeText returns a file's content as UTF-8 with LF line ends and no byte order mark.
func decodeText(raw string) (string, error) {
	// UTF-16 with no mark has a NUL beside its first character.
	unmarked := transform.Transformer(transform.Nop)
	if i := strings.IndexByte(raw, 0); i == 0 || i == 1 {
		unmarked = unicode.UTF16(unicode.Endianness(i == 1), unicode.IgnoreBOM).NewDecoder()
	}
	text, _, err := transform.String(unicode.BOMOverride(unmarked), raw)
	if err != nil {
		return "", err
	}
	text = windowsLineEnd.ReplaceAllString(strings.TrimLeft(text, "\uFEFF"), "\n")

	// The decoder puts U+FFFD in place of half a UTF-16 character, so count those that the file itself has.
	written := strings.Count(raw, "\uFFFD") + strings.Count(raw, "\xFD\xFF") + strings.Count(raw, "\xFF\xFD")
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") || strings.Count(text, "\uFFFD") > written {
		const reason = "the text is damaged, or is not UTF-8 or UTF-16; save it as UTF-8"
		return "", errorAt(newCursor(text).at(strings.IndexAny(text, "\x00\uFFFD")), "", reason)
	}
	if urlEncoded.MatchString(text) {
		return decodeURL(strings.TrimSpace(text))
	}
	return text, nil
}

// decodeURL reads URL-encoded JSON. IAM writes a space as %20, a form writes it as +, and a path leaves a + alone.
func decodeURL(encoded string) (string, error) {
	text, err := url.PathUnescape(encoded)
	if strings.Contains(encoded, "+") && !strings.Contains(encoded, "%20") && !strings.ContainsAny(encoded, " :/") {
		if json.Valid([]byte(text)) && !strings.Contains(strings.ToUpper(encoded), "%2B") {
			return "", errors.New("is URL-encoded, and a + in it could be a plus or a space; pass the JSON itself")
		}
		text, err = url.QueryUnescape(encoded)
	}
	if err != nil {
		return "", err
	}
	if strings.Contains(encoded, "%25252525") {
		return "", errors.New("is URL-encoded many times over; pass the JSON itself")
	}
	return decodeText(text)
}

// cursor turns offsets, given in rising order, into lines and columns.
type cursor struct {
	text                 string
	offset, line, column int
}

func newCursor(text string) *cursor { return &cursor{text: text, line: 1, column: 1} }

// at returns an empty node at the offset.
func (c *cursor) at(offset int) *yaml.Node {
	for _, r := range c.text[c.offset:offset] {
		c.column++
		if r == '\n' || r == '\r' {
			c.line++
			c.column = 1
		}
	}
	c.offset = offset
	return &yaml.Node{Line: c.line, Column: c.column}
}
