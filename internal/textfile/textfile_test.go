package textfile_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/textfile"
)

func toUTF16(text string, order binary.AppendByteOrder) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return string(raw)
}

func TestDecodeReadsEveryWayOfSaving(t *testing.T) {
	const clean = "first\n  é 😀 \uFFFD\rx\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, raw := range map[string]string{
		"clean":                 clean,
		"BOM":                   "\uFEFF" + clean,
		"two BOMs":              "\uFEFF\uFEFF" + clean,
		"CRLF":                  windows,
		"CRLF converted twice":  strings.ReplaceAll(windows, "\n", "\r\n"),
		"UTF-16LE":              toUTF16("\uFEFF"+windows, binary.LittleEndian),
		"UTF-16BE":              toUTF16("\uFEFF"+windows, binary.BigEndian),
		"UTF-16LE with no mark": toUTF16(windows, binary.LittleEndian),
		"UTF-16BE with no mark": toUTF16(windows, binary.BigEndian),
	} {
		text, err := textfile.Decode(raw)
		require.NoError(t, err, name)
		assert.Equal(t, clean, text, name)
	}
}

func TestDecodeSaysWhereTextIsDamaged(t *testing.T) {
	for raw, want := range map[string]string{
		"a\r\nécaf\xE9":                 "line 2, column 5: a byte that is not UTF-8",
		"\xFFab":                        "line 1, column 1: a byte that is not UTF-8",
		"\uFEFF\xC3":                    "line 1, column 1: a byte that is not UTF-8",
		"ab\nc\x00d\x00":                "line 2, column 2: a NUL byte",
		"\xFF\xFEa\x00b":                "line 1, column 2: a byte that is not UTF-8, or half of a UTF-16 character",
		"\xFF\xFEa\x00\x3D\xD8":         "line 1, column 2: a byte that is not UTF-8, or half of a UTF-16 character",
		"\xFF\xFE\n\x00\x3D\xD8a\x00":   "line 2, column 1: a byte that is not UTF-8, or half of a UTF-16 character",
		"\xFE\xFF\xFF\xFF\xFD":          "line 1, column 2: a byte that is not UTF-8, or half of a UTF-16 character",
		"\xFF\xFE\x00\x00a\x00\x00\x00": "UTF-32",
	} {
		_, err := textfile.Decode(raw)
		assert.ErrorContains(t, err, want, "%q", raw)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a", "\uFEFFa\r\r\nb\r", "\xFF\xFEa\x00", "\xFE\xFF\xD8\x3D\xDE\x00", "a\x00b", "\xFFa"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		text, err := textfile.Decode(raw)
		if utf8.ValidString(raw) && !strings.ContainsAny(raw, "\x00\r\uFEFF") {
			require.Equal(t, raw, text, "clean text comes back as it is")
		}
		if err != nil {
			return
		}
		require.True(t, utf8.ValidString(text))
		if !strings.Contains(raw, "\x00") && !strings.HasPrefix(raw, "\xFF\xFE") && !strings.HasPrefix(raw, "\xFE\xFF") {
			require.True(t, utf8.ValidString(raw), "damage is never dropped in silence")
		}
		for _, saved := range []string{text, toUTF16("\uFEFF"+text, binary.LittleEndian), toUTF16("\uFEFF"+text, binary.BigEndian)} {
			again, err := textfile.Decode(saved)
			require.NoError(t, err)
			require.Equal(t, text, again)
		}
	})
}
