package cli_test

import (
	"encoding/binary"
	"encoding/json"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/examples/cli"
)

type named struct{ Name string }

type settings struct {
	named
	Accounts []string          `json:"accounts"`
	Tags     map[string]string `json:"tags,omitempty"`
	Hours    *int8             `json:"hours"`
	Prune    bool              `json:"prune"`
	Policy   json.RawMessage   `json:"policy"`
	Source   netip.Addr        `json:"source"`
	Skipped  string            `json:"-"`
}

func toUTF16(text string, order binary.AppendByteOrder) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return string(raw)
}

// savedAs returns text in each of the ways that editors and shells save it.
func savedAs(text string) map[string]string {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{
		"clean":                 text,
		"BOM":                   "\uFEFF" + text,
		"two BOMs":              "\uFEFF\uFEFF" + text,
		"CRLF":                  windows,
		"CRLF converted twice":  strings.ReplaceAll(windows, "\n", "\r\n"),
		"UTF-16LE":              toUTF16("\uFEFF"+windows, binary.LittleEndian),
		"UTF-16BE":              toUTF16("\uFEFF"+windows, binary.BigEndian),
		"UTF-16LE with no mark": toUTF16(windows, binary.LittleEndian),
		"UTF-16BE with no mark": toUTF16(windows, binary.BigEndian),
	}
}

func TestJSONIsReadHoweverItWasSaved(t *testing.T) {
	const text = "{\n\"NAME\": \"é 😀+\uFFFD\", \"accounts\": null, \"tags\": {\"Env\": \"1\", \"env\": \"2\"}, \"hours\": 8,\n" +
		"\"policy\": {\"x\":\n [null, 1e999]}, \"source\": \"::1\"}\n"
	hours := int8(8)
	want := settings{
		named: named{"é 😀+\uFFFD"}, Tags: map[string]string{"Env": "1", "env": "2"}, Hours: &hours,
		Policy: json.RawMessage("{\"x\":\n [null, 1e999]}"), Source: netip.IPv6Loopback(),
	}
	contents := savedAs(text)
	contents["encoded as a form"] = url.QueryEscape(text)
	contents["encoded twice as a path"] = url.PathEscape(url.PathEscape(text))
	for how, content := range contents {
		for _, name := range []string{"a.json", "a.yaml", "/dev/stdin"} {
			var got settings
			require.NoError(t, cli.Unmarshal(name, content, &got), how)
			assert.Equal(t, want, got, how)
		}
	}
}

func TestYAMLKeepsEachValueAsItWasWritten(t *testing.T) {
	const text = `# A comment.
---
name: 1.10
accounts: &all [012345670123, 044455556689, 111122223333, "000000000001"]
tags: {Live: no, Since: 2024-01-02, 7: 0x10}
prune: True
hours:
policy:
  Version: 2012-10-17
  Condition: {Account: *all, Secure: false, Age: 5}
---
`
	for how, content := range savedAs(text) {
		for _, name := range []string{"a.YML", "/dev/stdin"} {
			var got settings
			require.NoError(t, cli.Unmarshal(name, content, &got), how)
			assert.Equal(t, settings{
				named:    named{"1.10"},
				Accounts: []string{"012345670123", "044455556689", "111122223333", "000000000001"},
				Tags:     map[string]string{"Live": "no", "Since": "2024-01-02", "7": "0x10"},
				Prune:    true,
				Policy: json.RawMessage(`{"Version":"2012-10-17","Condition":{"Account":` +
					`["012345670123","044455556689",111122223333,"000000000001"],"Secure":false,"Age":5}}`),
			}, got, how)
		}
	}
}

func refuses(t *testing.T, name string, errorOf map[string]string) {
	t.Helper()
	for content, want := range errorOf {
		var got settings
		err := cli.Unmarshal(name, content, &got)
		require.ErrorContains(t, err, name+": "+want, "%q", content)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Zero(t, got, "nothing is stored beside an error")
	}
}

func TestJSONThatWouldBeMisreadIsRefusedWithItsPlace(t *testing.T) {
	refuses(t, "a.json", map[string]string{
		"{\n \"acounts\": []}":               "acounts: line 2, column 2: an unknown key; the keys here are Name, accounts, tags,",
		`{"Skipped": "hunter2"}`:             "Skipped: line 1, column 2: an unknown key",
		`{"prune": false, "Prune": true}`:    "Prune: line 1, column 18: a repeated key",
		`{"policy": {"Sid": "a", "Sid": 1}}`: "policy.Sid: line 1, column 25: a repeated key",
		`{"accounts": [111122223333]}`:       "accounts[0]: line 1, column 15: expected a string, found a number; put it in double quotes",
		`{"accounts": "hunter2"}`:            "accounts: line 1, column 14: expected a list, found a string",
		`{"accounts": [null]}`:               "accounts[0]: line 1, column 15: expected a string, found null",
		`{"tags": {"a": null}}`:              "tags.a: line 1, column 16: expected a string, found null",
		`{"prune": "hunter2"}`:               "prune: line 1, column 11: expected true or false, found a string",
		`{"hours": 300}`:                     "hours: line 1, column 11: cannot unmarshal number 300",
		`{"source": "x"}`:                    "source: line 1, column 12: ParseAddr",
		`{"name": "\ud83d"}`:                 `line 1, column 10: a \u escape that is half`,
		`null`:                               "line 1, column 1: expected an object, found null",
	})
}

func TestBrokenJSONGetsAHint(t *testing.T) {
	refuses(t, "a.json", map[string]string{
		"{\"name\": \"é\",\n}":                "line 1, column 13: a trailing comma",
		`{"accounts": ["a", ]}`:               "line 1, column 18: a trailing comma",
		"{\n  “name”: 1}":                     "line 2, column 3: a curly quote",
		`{"name": "a”, "prune": true}`:        "line 1, column 12: a curly quote",
		"{\"name\": \"a”\n}":                  "line 1, column 12: a curly quote",
		"{\n  // why\n}":                      "line 2, column 3: a comment",
		"# why\n{}":                           "line 1, column 1: a comment",
		`{'name': 1}`:                         "line 1, column 2: a single quote",
		`{"accounts": [012345678901]}`:        "line 1, column 16: a number with a leading zero",
		`{"name": "hunter2"`:                  "line 1, column 19: the document ends too soon",
		`{} {}`:                               "line 1, column 4: invalid character '{' after top-level value",
		"name: a":                             "line 1, column 2: invalid character",
		"accounts: []":                        "line 1, column 1: this is not JSON",
		" \n":                                 "the document is empty",
		url.QueryEscape(`{"name":"one two"}`): "is URL-encoded, and a + in it could be a plus or a space",
	})
}

func TestDamagedTextIsRefused(t *testing.T) {
	for _, name := range []string{"a.json", "a.yaml"} {
		refuses(t, name, map[string]string{
			"a\r\nécaf\xE9":                 "line 2, column 5: the text is damaged",
			"\uFEFF\xC3":                    "line 1, column 1: the text is damaged",
			"ab\nc\x00d\x00":                "line 2, column 2: the text is damaged",
			"\xFF\xFEa\x00b":                "line 1, column 2: the text is damaged",
			"\xFF\xFE\n\x00\x3D\xD8a\x00":   "line 2, column 1: the text is damaged",
			"\xFF\xFE\x00\x00a\x00\x00\x00": "line 1, column 1: the text is damaged",
		})
	}
}

func TestYAMLThatWouldBeMisreadIsRefusedWithItsPlace(t *testing.T) {
	refuses(t, "a.yaml", map[string]string{
		"name: a\nacounts: []":        "acounts: line 2, column 1: an unknown key",
		"name: a\nname: b":            "name: line 2, column 1: a repeated key",
		"tags:\n  a: b\n  a: c":       "tags.a: line 3, column 3: a repeated key",
		"prune: yes":                  "prune: line 1, column 8: expected true or false, found a string",
		"hours: 010":                  "hours: line 1, column 8: expected a number, found a string",
		"accounts:\n- a\n-":           "accounts[1]: line 3, column 2: expected a string, found null",
		"name: “Admin”":               "name: line 1, column 7: a curly quote",
		"name: !Ref hunter2":          "name: line 1, column 7: a YAML tag",
		"tags: {<<: {a: b}}":          "tags: line 1, column 8: only plain keys",
		"name: a\n---\nname: b":       "line 3, column 1: a second document",
		"```yaml\nname: a\n```":       "line 1, column 1: a Markdown code fence",
		"tags:\n\ta: b":               "yaml: line 2: found character that cannot start any token; line 2 has a tab",
		"name:\u00a0a\nprune: true":   "yaml: line 2: mapping values are not allowed in this context; line 1 has a no-break",
		"policy: &self [*self]":       "line 1, column 9: more than",
		"# There is nothing here yet": "the document is empty",
	})
}

func TestAHugeFileIsRefusedBeforeItIsParsed(t *testing.T) {
	assert.ErrorContains(t, cli.Unmarshal("a.json", strings.Repeat(" ", 33<<20), &settings{}), "longer than the limit")
	assert.ErrorContains(t, cli.Unmarshal("a.yaml", "["+strings.Repeat("1,", 2_000_001), &settings{}), "more than the limit")
}

func TestMarshalWritesWhatUnmarshalReads(t *testing.T) {
	hours := int8(8)
	want := settings{
		named:    named{"“Admin”"},
		Accounts: []string{"012345670123", "044455556689", "111122223333", "", "null", " a\r\n b\n", "a: #b", "*"},
		Tags:     map[string]string{"<<": "true", "7": "~"},
		Hours:    &hours,
		Policy:   json.RawMessage(`{"Version":"2012-10-17","Age":5,"Account":"111122223333","Secure":false,"Any":[]}`),
	}
	for name, start := range map[string]string{"a.json": "{\n", "a.yaml": "Name: "} {
		content, err := cli.Marshal(name, want)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(string(content), start), "%s", content)

		var got settings
		require.NoError(t, cli.Unmarshal(name, string(content), &got))
		assert.JSONEq(t, string(want.Policy), string(got.Policy))
		got.Policy = want.Policy
		assert.Equal(t, want, got)
	}
}

func TestReadFileNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	assert.ErrorIs(t, cli.ReadFile(path, &settings{}), os.ErrNotExist)

	require.NoError(t, os.WriteFile(path, []byte("nmae: a"), 0o600))
	assert.ErrorContains(t, cli.ReadFile(path, &settings{}), path+": nmae: line 1")
}
