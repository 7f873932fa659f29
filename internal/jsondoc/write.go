package jsondoc

import (
	"fmt"
	"slices"
	"strings"
)

// JSON returns v with no space and with keys sorted, so that equal values have equal text.
// It returns "" for a value that is [Absent].
func (v Value) JSON() string {
	var text strings.Builder
	v.write(&text)
	return text.String()
}

func (v Value) write(text *strings.Builder) {
	switch v.Kind {
	case String:
		writeString(text, v.Text)
	case Array:
		text.WriteByte('[')
		for i, item := range v.Children {
			if i > 0 {
				text.WriteByte(',')
			}
			item.write(text)
		}
		text.WriteByte(']')
	case Object:
		text.WriteByte('{')
		members := slices.Clone(v.Children)
		slices.SortFunc(members, func(a, b Value) int { return strings.Compare(a.Key, b.Key) })
		for i, member := range members {
			if i > 0 {
				text.WriteByte(',')
			}
			writeString(text, member.Key)
			text.WriteByte(':')
			member.write(text)
		}
		text.WriteByte('}')
	default:
		text.WriteString(v.Text)
	}
}

func writeString(text *strings.Builder, s string) {
	text.Grow(len(s) + len(`""`))
	text.WriteByte('"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			text.WriteByte('\\')
			text.WriteByte(c)
		case c == '\n':
			text.WriteString(`\n`)
		case c < ' ':
			fmt.Fprintf(text, `\u%04x`, c)
		default:
			text.WriteByte(c)
		}
	}
	text.WriteByte('"')
}
