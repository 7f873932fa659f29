package jsondoc

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/awsteady/awsteady/internal/textfile"
)

const space = " \t\r\n"

// Decode returns a document's clean text: [textfile.Decode], with URL-encoding undone too.
// It may be at most maxBytes long as it was saved.
func Decode(raw string, maxBytes int) (string, error) {
	const mostEncodings = 3
	if len(raw) > maxBytes {
		return "", fmt.Errorf("is %d bytes long; the limit is %d", len(raw), maxBytes)
	}
	text, err := textfile.Decode(raw)
	for times := 0; err == nil && isURLEncoded(text); times++ {
		if times == mostEncodings {
			return "", errors.New("is URL-encoded many times over; pass the JSON itself")
		}
		if text, err = urlDecode(strings.Trim(text, space)); err == nil {
			text, err = textfile.Decode(text)
		}
	}
	return text, err
}

// isURLEncoded goes by the first character alone. JSON never begins with a percent
// sign, so one inside a plain document is never taken for an escape.
func isURLEncoded(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, space+"+"), "%")
}

// urlDecode undoes either URL-encoding. IAM writes a space as %20, a form encoder
// writes it as +, and a path encoder leaves a real + alone: the rest of the text tells which.
func urlDecode(encoded string) (string, error) {
	text, err := url.PathUnescape(encoded)
	switch {
	case err != nil:
		return "", errors.New("is URL-encoded, but a % is not followed by two hex digits; it may be cut short")
	case !strings.Contains(encoded, "+"), strings.Contains(encoded, "%20"), strings.ContainsAny(encoded, " :/"):
		return text, nil
	case strings.Contains(strings.ToUpper(encoded), "%2B"), plusOutsideStrings.MatchString(text):
		return url.QueryUnescape(encoded)
	}
	return "", errors.New("is URL-encoded, and a + in it could be a plus or a space; pass the JSON itself")
}

// plusOutsideStrings matches JSON with a + between its tokens, which can only have been a space.
var plusOutsideStrings = regexp.MustCompile(`(?s)^(?:[^"\\]|\\.|"(?:[^"\\]|\\.)*")*\+`)
