package stackset

import (
	"strings"
	"unicode"
)

// CloudFormation gives "?" for each character beyond ASCII when it describes a plain stack. Whether it does so for a
// stack set is not known, so such a read proves neither that a text differs nor that it is the same.

// asDamaged returns the text as AWS may show it.
func asDamaged(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '?'
		}
		return r
	}, text)
}

// mayBe reports whether what was read may be the wanted text.
func mayBe(wanted, read string) bool { return read == wanted || read == asDamaged(wanted) }

// mayBeDamaged reports whether a text that was read may not be what AWS stores. One that shows a character beyond ASCII
// has come back whole.
func mayBeDamaged(read string) bool { return strings.Contains(read, "?") && read == asDamaged(read) }
