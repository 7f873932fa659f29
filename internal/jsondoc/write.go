package jsondoc

import (
	"fmt"
	"slices"
	"strings"
)

// JSON returns v with no space, with keys sorted and with numbers as they were written, so that equal values have
// equal text. It returns "" for a value that is [Absent].
//
// Cloud Control's client tokens hash this text, so its spelling must never change. That rules out encoding/json,
// which escapes tabs, carriage returns and line separators in other ways.
func (v Value) JSON() string {
	var parts []string
	switch v.Kind {
	case String:
		return quote(v.Text)
	case Array:
		for _, item := range v.Children {
			parts = append(parts, item.JSON())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case Object:
		byKey := func(a, b Value) int { return strings.Compare(a.Key, b.Key) }
		for _, member := range slices.SortedFunc(slices.Values(v.Children), byKey) {
			parts = append(parts, quote(member.Key)+":"+member.JSON())
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return v.Text
}

func quote(s string) string { return `"` + escapes.Replace(s) + `"` }

var escapes = func() *strings.Replacer {
	pairs := []string{`"`, `\"`, `\`, `\\`, "\n", `\n`} // The first pair for a character wins.
	for control := range ' ' {
		pairs = append(pairs, string(control), fmt.Sprintf(`\u%04x`, control))
	}
	return strings.NewReplacer(pairs...)
}()
