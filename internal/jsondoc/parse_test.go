package jsondoc_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/jsondoc"
)

var faults = map[string]string{
	" \n":                          "line 1, column 1: the document is empty",
	`{“a”: 1}`:                     "line 1, column 2: a curly quote",
	`{"a": "hunter2”, "b": 1}`:     "line 1, column 15: a curly quote",
	`{"a”: "hunter2"}`:             "line 1, column 4: a curly quote",
	"{\"a\": \"hunter2”\n}":        "line 1, column 15: a curly quote",
	`{"a": "hunter2”}`:             "line 1, column 15: a curly quote",
	"{\"a\": \"“x”\"\n\"b\": 1}":   "line 2, column 1: invalid character '\"' after object key:value pair",
	"{\n  // hunter2\n}":           "line 2, column 3: a comment",
	`{"a": 1 /* hunter2 */}`:       "line 1, column 9: a comment",
	"{}\n# hunter2":                "line 2, column 1: a comment",
	"{\"é\": 1,\n}":                "line 1, column 8: a trailing comma",
	"[1,\r2,\r]":                   "line 2, column 2: a trailing comma",
	`{'a': 'hunter2'}`:             "line 1, column 2: a single quote",
	`[0, {"a": [{"b":1, "b":2}]}]`: "[1].a[0].b: line 1, column 20: a repeated key",
	`{"a:b": 1, "a\u003ab": 2}`:    `["a:b"]: line 1, column 12: a repeated key`,
	`{} hunter2`:                   "line 1, column 4: text outside double quotes",
	"{\u00A0}":                     "line 1, column 2: a no-break space",
	"[1\u200B]":                    "line 1, column 3: an invisible character",
	`{"a": hunter2}`:               "line 1, column 7: text outside double quotes",
	`{"a": 2hunter2}`:              "line 1, column 7: text outside double quotes",
	`{"a": nullhunter2}`:           "line 1, column 7: text outside double quotes",
	`{a: 1}`:                       "line 1, column 2: text outside double quotes",
	`{"a" 1}`:                      "line 1, column 6: text outside double quotes",
	`[1,,2]`:                       `line 1, column 4: invalid character ','`,
	`[1}`:                          `line 1, column 3: invalid character '}'`,
	`[True]`:                       "in lower case",
	`[012345678901]`:               "line 1, column 2: a number with a leading zero",
	`[1.]`:                         "numeric literal",
	`[1e+]`:                        "numeric literal",
	`{"a": [1`:                     "line 1, column 7: this value is never closed",
	`["hunter2`:                    "line 1, column 2: this value is never closed",
	"[\"hunter2\n\"]":              "line 1, column 10: a line break",
	"[\"\thunter2\"]":              "line 1, column 3: a line break or a tab",
	`["C:\hunter2"]`:               "line 1, column 5: a backslash",
	`["\u12"]`:                     "a backslash",
	`["\ud83dhunter2"]`:            "half of a surrogate pair",
	`{\"a\": 1}`:                   "escaped once too often",
	`{"a": ${hunter2}}`:            "a template placeholder",
	"```json\n{}\n```":             "a Markdown code fence",
	"ï»¿{}":                        "a byte order mark",
	"Password: hunter2":            "this is not JSON",
}

func TestParseNamesTheCauseAndNoValue(t *testing.T) {
	for text, want := range faults {
		_, err := jsondoc.Parse(text)
		var fault *jsondoc.Error
		require.ErrorAs(t, err, &fault, text)
		assert.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestParseKeepsOrderAndSource(t *testing.T) {
	const text = ` {"z": [1.50, "a\n\u00e9\ud83d\ude00"], "a": null} `
	root, err := jsondoc.Parse(text)
	require.NoError(t, err)
	assert.Equal(t, "z", root.Children[0].Key)
	list := root.Get("z")
	start, end := list.Span()
	assert.Equal(t, `[1.50, "a\n\u00e9\ud83d\ude00"]`, text[start:end])
	assert.Equal(t, "1.50", list.Children[0].Text)
	assert.Equal(t, "a\né😀", list.Children[1].Text)
	assert.Equal(t, `{"a":null,"z":[1.50,"a\né😀"]}`, root.JSON()) //nolint:testifylint // The spelling is the point.
	assert.True(t, root.Has("a"))
	assert.False(t, root.Has("A"))
	assert.False(t, list.Has(""))
}

func TestParseLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	list := func(items int) string { return "[" + strings.Repeat("0,", items-1) + "0]" }
	for _, text := range []string{nested(jsondoc.MaxDepth), list(jsondoc.MaxValues - 1)} {
		_, err := jsondoc.Parse(text)
		assert.NoError(t, err)
	}
	_, err := jsondoc.Parse(nested(jsondoc.MaxDepth + 1))
	assert.ErrorContains(t, err, "column 65: nested more than 64 deep")
	_, err = jsondoc.Parse(list(jsondoc.MaxValues))
	assert.ErrorContains(t, err, "more than 100000 values")
}

func plain(v jsondoc.Value) any {
	switch v.Kind {
	case jsondoc.Object:
		members := map[string]any{}
		for _, m := range v.Children {
			members[m.Key] = plain(m)
		}
		return members
	case jsondoc.Array:
		items := []any{}
		for _, item := range v.Children {
			items = append(items, plain(item))
		}
		return items
	case jsondoc.String:
		return v.Text
	case jsondoc.Number:
		return json.Number(v.Text)
	case jsondoc.Bool:
		return v.Text == "true"
	}
	return nil
}

// FuzzParse holds the reader to encoding/json: the same verdict, but for our stricter rules, and the same values.
func FuzzParse(f *testing.F) {
	for text := range faults {
		f.Add(text)
	}
	f.Add(`{"a": [true, false, null, -0.5E+7, "\"\\\/\b\f\n\r\t\ud83d\ude00"], "": {}}`)
	f.Fuzz(func(t *testing.T, raw string) {
		text, err := jsondoc.Decode(raw, 1<<16)
		if err != nil {
			return
		}
		root, err := jsondoc.Parse(text)
		if err != nil {
			require.NotContains(t, err.Error(), "\n")
			if json.Valid([]byte(text)) {
				require.Regexp(t, "a repeated key|surrogate pair|the limit", err.Error())
			}
			return
		}
		require.True(t, json.Valid([]byte(text)))
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var want any
		require.NoError(t, decoder.Decode(&want))
		require.Equal(t, want, plain(root))
		again, err := jsondoc.Parse(root.JSON())
		require.NoError(t, err)
		require.Equal(t, want, plain(again))
	})
}
