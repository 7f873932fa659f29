package oneline_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/internal/oneline"
)

func TestEscape(t *testing.T) {
	assert.Equal(t, `é "q" \ a\r\nb\u2028\u202e\xff`, oneline.Escape("é \"q\" \\ a\r\nb\u2028\u202e\xff"))
}

func TestClipCutsBetweenCharacters(t *testing.T) {
	assert.Equal(t, "é…", oneline.Clip("ééé", 3))
	assert.Equal(t, "ééé", oneline.Clip("ééé", 6))
}

func FuzzEscape(f *testing.F) {
	f.Add("a\nb\xff\ufffd\u0085")
	f.Fuzz(func(t *testing.T, s string) {
		escaped := oneline.Escape(s)
		assert.True(t, utf8.ValidString(escaped))
		assert.False(t, strings.ContainsFunc(escaped, unicode.IsControl))
		assert.Equal(t, escaped, oneline.Escape(escaped))
	})
}
