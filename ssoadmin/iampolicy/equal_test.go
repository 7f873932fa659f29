package iampolicy_test

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

func TestEqualIgnoresSpelling(t *testing.T) {
	for name, pair := range map[string][2]string{
		"layout and key order": {policy(allowAll), `{"Statement":[{"Resource":"\u002a","Action":"*","Effect":"Allow"}],"Version":"2012-10-17"}`},
		"one statement":        {policy(allowAll), `{"Version": "2012-10-17", "Statement": {` + allowAll + `}}`},
		"statement order":      {policy(`"Sid": "A"`, `"Sid": "B"`), policy(`"Sid": "B"`, `"Sid": "A"`, `"Sid": "B"`)},
		"empty Sid":            {policy(allowAll), policy(allowAll + `, "Sid": ""`)},
		"action case":          {policy(`"NotAction": ["S3:Get*", "s3:get*"]`), policy(`"NotAction": "s3:GET*"`)},
		"resource order":       {policy(`"Resource": ["a", "b", "a"]`), policy(`"Resource": ["b", "a"]`)},
		"principal order":      {policy(`"Principal": {"AWS": ["a", "b"]}`), policy(`"Principal": {"AWS": ["b", "a"]}`)},
		"condition":            {withCondition(`{"Bool": {"aws:A": true, "aws:b": 10}}`), withCondition(`{"Bool": {"aws:B": "10", "AWS:a": ["true"]}}`)},
		"unknown element":      {policy(`"New": {"a": 1, "b": 2}`), policy(`"New": {"b": 2, "a": 1}`)},
	} {
		assert.True(t, iampolicy.Equal(pair[0], pair[1]), name)
		assert.True(t, iampolicy.Equal(pair[1], pair[0]), name)
		assert.Empty(t, iampolicy.Diff(pair[0], pair[1]), name)
	}
}

func TestEqualCountsMeaningAndDoubt(t *testing.T) {
	for name, pair := range map[string][2]string{
		"version":              {policy(allowAll), `{"Statement": [{` + allowAll + `}]}`},
		"Sid":                  {policy(`"Sid": "a"`), policy(`"Sid": "A"`)},
		"null Sid":             {policy(`"Sid": null`), policy(``)},
		"effect case":          {policy(`"Effect": "Allow"`), policy(`"Effect": "allow"`)},
		"effect in a list":     {policy(`"Effect": "Allow"`), policy(`"Effect": ["Allow"]`)},
		"negation":             {policy(`"Action": "*"`), policy(`"NotAction": "*"`)},
		"resource case":        {withResource("arn:aws:s3:::a"), withResource("arn:aws:s3:::A")},
		"Kelvin sign":          {withAction("kms:*"), withAction("\u212Ams:*")},
		"misspelt block":       {policy(allowAll), policy(allowAll + `, "Conditions": {"Bool": {"aws:a": true}}`)},
		"unknown list's order": {policy(`"New": [1, 2]`), policy(`"New": [2, 1]`)},
		"value case":           {withCondition(`{"Bool": {"aws:a": "x"}}`), withCondition(`{"Bool": {"aws:a": "X"}}`)},
		"operator case":        {withCondition(`{"Bool": {"aws:a": "x"}}`), withCondition(`{"bool": {"aws:a": "x"}}`)},
		"large numbers":        {withCondition(`{"Null": {"aws:a": 9007199254740993}}`), withCondition(`{"Null": {"aws:a": 9007199254740992}}`)},
		"quoted fraction":      {withCondition(`{"Null": {"aws:a": 1.0}}`), withCondition(`{"Null": {"aws:a": "1.0"}}`)},
		"twin keys' order":     {withCondition(`{"Bool": {"aws:a": 1, "aws:A": 2}}`), withCondition(`{"Bool": {"aws:A": 2, "aws:a": 1}}`)},
		"text like structure":  {policy(`"Resource": ["a", "b"]`), policy(`"Resource": "a,\"1\"b"`)},
		"empty list":           {policy(`"NotResource": []`), policy(``)},
		"null statement":       {`{"Statement": [null]}`, `{"Statement": []}`},
		"repeated key":         {policy(`"Effect": "Deny", "Effect": "Allow"`), policy(`"Effect": "Allow"`)},
		"no text":              {"", ""},
		"not JSON":             {"{", "{"},
		"not a policy":         {`{"InlinePolicy": ""}`, `{"InlinePolicy": ""}`},
	} {
		assert.False(t, iampolicy.Equal(pair[0], pair[1]), name)
		assert.False(t, iampolicy.Equal(pair[1], pair[0]), name)
		assert.NotEmpty(t, iampolicy.Diff(pair[0], pair[1]), name)
	}
}

// grant is a statement's meaning: bit i of a set says whether it has item i.
type grant struct{ deny, actions, resources, values int }

// spelling draws one of the many ways to write the grants, or of fewer and more copies of them.
func spelling(t *rapid.T, grants []grant) string {
	oneOrList := func(items []any) any {
		if len(items) == 1 && rapid.Bool().Draw(t, "bare") {
			return items[0]
		}
		return rapid.Permutation(append(items, items[:rapid.IntRange(0, 1).Draw(t, "repeats")]...)).Draw(t, "order")
	}
	set := func(bits int, spellings ...[]any) any {
		var items []any
		for i, ways := range spellings {
			if bits>>i&1 == 1 {
				items = append(items, rapid.SampledFrom(ways).Draw(t, "way"))
			}
		}
		return oneOrList(items)
	}
	var statements []any
	for _, g := range grants {
		key := rapid.SampledFrom([]string{"aws:Key", "AWS:key"}).Draw(t, "key")
		statements = append(statements, map[string]any{
			"Effect":    []string{"Allow", "Deny"}[g.deny],
			"Action":    set(g.actions, []any{"s3:Get*", "S3:GET*"}, []any{"s3:Put*"}),
			"Resource":  set(g.resources, []any{"arn:aws:s3:::a"}, []any{"arn:aws:s3:::A"}),
			"Condition": map[string]any{"StringEquals": map[string]any{key: set(g.values, []any{true, "true"}, []any{"True"})}},
		})
	}
	text, err := json.MarshalIndent(map[string]any{"Statement": oneOrList(statements)}, "", strings.Repeat(" ", rapid.IntRange(0, 2).Draw(t, "indent")))
	require.NoError(t, err)
	return string(text)
}

func TestEqualHoldsExactlyWhenTheMeaningIsTheSame(t *testing.T) {
	grants := rapid.Custom(func(t *rapid.T) grant {
		bits := rapid.IntRange(1, 3)
		return grant{rapid.IntRange(0, 1).Draw(t, "deny"), bits.Draw(t, "actions"), bits.Draw(t, "resources"), bits.Draw(t, "values")}
	})
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.SliceOfNDistinct(grants, 1, 3, rapid.ID).Draw(t, "policy")
		require.True(t, iampolicy.Equal(spelling(t, a), spelling(t, a)))

		b := append([]grant{grants.Draw(t, "replacement")}, a[1:]...)
		require.Equal(t, a[0] == b[0], iampolicy.Equal(spelling(t, a), spelling(t, b)))
	})
}
