package iampolicy_test

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

// asIAMReturns encodes by RFC 3986.
func asIAMReturns(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func asPowerShellSaves(text string) string {
	raw := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(text, "\n", "\r\n"))) {
		raw = append(raw, byte(unit), byte(unit>>8))
	}
	return string(raw)
}

func TestUntidyFormsReadAsTheCleanOne(t *testing.T) {
	clean := " " + strings.ReplaceAll(withResource("arn:aws:s3:::a+b/100%25 é"), ", ", ",\n\t") + "\n"
	for name, untidy := range map[string]string{
		"clean":                 clean,
		"BOM and CRLF":          "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":                asPowerShellSaves(clean),
		"from IAM":              asIAMReturns(clean),
		"from IAM, saved":       asPowerShellSaves(asIAMReturns(clean) + "\n"),
		"saved, then from IAM":  asIAMReturns("\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n")),
		"encoded twice":         asIAMReturns(asIAMReturns(clean)),
		"encoded as a form":     url.QueryEscape(clean),
		"encoded as a URL path": url.PathEscape(clean),
	} {
		text, err := iampolicy.Normalize(untidy)
		require.NoError(t, err, name)
		assert.Equal(t, clean, text, name)
		assert.NoError(t, iampolicy.Validate(untidy), name)
		assert.True(t, iampolicy.Equal(untidy, clean), name)
	}
}

func TestNormalizeTellsAPlusFromASpace(t *testing.T) {
	for encoded, want := range map[string]string{
		url.PathEscape(`{"a":"b+c"}`):    `{"a":"b+c"}`,
		url.QueryEscape(`{"a": "b c"}`):  `{"a": "b c"}`,
		url.QueryEscape(`{"a":"b+c d"}`): `{"a":"b+c d"}`,
	} {
		text, err := iampolicy.Normalize(encoded)
		require.NoError(t, err)
		assert.Equal(t, want, text)
	}
	_, err := iampolicy.Normalize(url.QueryEscape(`{"a":"b c"}`))
	assert.ErrorContains(t, err, "could be a plus or a space")
}

func TestNormalizeJudgesOnlyTheText(t *testing.T) {
	for _, text := range []string{"", "not JSON, 100%", `{"a": 1,}`} {
		got, err := iampolicy.Normalize(text)
		require.NoError(t, err)
		assert.Equal(t, text, got)
	}
	for _, damaged := range []string{"%7B%2", "%7B%FF", "\xFF\xFE{"} {
		_, err := iampolicy.Normalize(damaged)
		var refusal *iampolicy.Error
		assert.ErrorAs(t, err, &refusal, damaged)
	}
}

func FuzzNormalize(f *testing.F) {
	for _, seed := range []string{`{"a": "b+c %20"}`, "%7B+%22a%22", "+%257B", "\xFF\xFE%\x007\x00B\x00", "%EF%BB%BF%7B%0D%0A"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		clean, err := iampolicy.Normalize(document)
		if err != nil || len(clean) > 1<<16 {
			return
		}
		forms := []string{clean}
		if strings.HasPrefix(clean, "{") {
			forms = append(forms, asIAMReturns(clean), asPowerShellSaves(clean))
		}
		for _, form := range forms {
			again, err := iampolicy.Normalize(form)
			require.NoError(t, err)
			require.Equal(t, clean, again)
		}
	})
}
