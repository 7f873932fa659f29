// Package oneline makes outside text safe to print inside one line of a log or an error.
package oneline

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out line breaks, terminal controls, invisible characters and
// invalid bytes as Go escapes. Escaping twice changes nothing more.
func Escape(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unprintable) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if unprintable(r) || r == utf8.RuneError {
			quoted := strconv.Quote(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Clip is [Escape] of at most the first limit bytes of s, with an ellipsis where it cut.
func Clip(s string, limit int) string {
	return Escape(cut(s, limit))
}

// Quote quotes a caller's value for an error, shortened if it is long.
func Quote(s string) string {
	const limit = 200
	return strconv.Quote(cut(s, limit))
}

func cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

func unprintable(r rune) bool { return !unicode.IsPrint(r) }
