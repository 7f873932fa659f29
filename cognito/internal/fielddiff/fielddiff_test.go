package fielddiff_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
)

type (
	policy struct {
		Length *int32
		Strict bool
	}
	item     struct{ Name, Text string }
	settings struct {
		ID             string
		Mode           string
		Note           *string
		Flag           *bool
		URLs           []string
		Items          []item
		Tags           map[string]string
		Policy, Switch *policy
	}
)

var schema = fielddiff.Schema[settings]{
	Defaults: settings{Mode: "OFF", URLs: []string{}, Policy: &policy{Length: aws.Int32(8), Strict: true}},
	Switches: []string{"Switch"},
	Ignored:  []string{"ID"},
}

func TestCompare(t *testing.T) {
	for name, c := range map[string]struct {
		before, after settings
		want          []string
	}{
		"noise": {
			before: settings{ID: "a", URLs: []string{"a", "b"}, Items: []item{{"a", "1"}, {"b", "2"}}},
			after: settings{
				Mode: "OFF", Note: aws.String(""), URLs: []string{"b", "a", "b"}, Items: []item{{"b", "2"}, {"a", "1"}},
				Tags: map[string]string{}, Policy: &policy{Strict: true},
			},
		},
		"false is not absent": {after: settings{Flag: aws.Bool(false)}, want: []string{"add Flag: false"}},
		"an empty block is not on": {
			after: settings{Policy: &policy{}}, want: []string{"update Policy.Strict: true -> false"},
		},
		"a switch":            {before: settings{Switch: &policy{}}, want: []string{"remove Switch: {Strict: false}"}},
		"back to the default": {before: settings{Mode: "ON"}, want: []string{"update Mode: ON -> OFF"}},
		"an entry with no value": {
			before: settings{Tags: map[string]string{"a": "1"}}, after: settings{Tags: map[string]string{"a": ""}},
			want: []string{"update Tags[a]: 1 -> (none)"},
		},
		"items and entries": {
			before: settings{URLs: []string{"a", "b"}, Items: []item{{"a", "1"}, {"b", "2"}}},
			after:  settings{URLs: []string{"c", "a"}, Items: []item{{"a", "9"}}, Tags: map[string]string{"bare": ""}},
			want: []string{
				"remove URLs: b", "add URLs: c", "update Items[a].Text: 1 -> 9", "remove Items[b]: {Name: b, Text: 2}",
				"add Tags[bare]",
			},
		},
	} {
		var got []string
		for _, d := range schema.Compare(&c.before, &c.after) {
			got = append(got, strings.Join(strings.Fields(d.String()), " "))
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestSpellOut_WritesOnlyTheDefaultsOfWhatWasEmptied(t *testing.T) {
	before := &settings{URLs: []string{"a"}, Note: aws.String("note"), Policy: &policy{Length: aws.Int32(12)}}
	after := &settings{}
	schema.SpellOut(before, after)
	assert.Equal(t, &settings{URLs: []string{}, Policy: &policy{Length: aws.Int32(8), Strict: true}}, after)
	assert.Empty(t, schema.Compare(&settings{}, after))
	assert.NotSame(t, schema.Defaults.Policy.Length, after.Policy.Length)
}

func TestWithin(t *testing.T) {
	assert.True(t, fielddiff.Within("Tags[a]", "Tags"))
	assert.True(t, fielddiff.Within("Policy.Length", "Policy"))
	assert.False(t, fielddiff.Within("PolicyName", "Policy"))
}
