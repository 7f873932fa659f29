package iampolicy

import (
	"errors"
	"net/url"
	"strings"

	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/textfile"
)

const (
	maxBytes = 1 << 20
	space    = " \t\r\n"
)

// Normalize returns the text to send to AWS: document with a byte order mark, UTF-16,
// CRLF and URL-encoding undone, and otherwise byte for byte. It does not judge the JSON.
// The error, for text that is damaged or over 1 MiB, is an [*Error].
func Normalize(document string) (string, error) {
	text, err := decode(document)
	if err != nil {
		return "", unreadable(err)
	}
	return text, nil
}

// read returns a document's clean text and its JSON.
func read(document string) (text string, root jsondoc.Value, err error) {
	if text, err = decode(document); err != nil {
		return "", jsondoc.Value{}, err
	}
	root, err = jsondoc.Parse(text)
	return text, root, err
}

func decode(document string) (string, error) {
	const mostEncodings = 3
	text, err := jsondoc.Decode(document, maxBytes)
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
// sign, so one inside a plain policy is never taken for an escape.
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
	case strings.Contains(strings.ToUpper(encoded), "%2B"), hasPlusBetweenTokens(text):
		return url.QueryUnescape(encoded)
	}
	return "", errors.New("is URL-encoded, and a + in it could be a plus or a space; pass the JSON itself")
}

func hasPlusBetweenTokens(text string) bool {
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c == '+' && !inString:
			return true
		}
	}
	return false
}
