package awsteady_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
)

func TestChangeString(t *testing.T) {
	for want, change := range map[string]awsteady.Change{
		"add r p: b":               {Action: awsteady.Add, After: "b"},
		"remove r p: a":            {Action: awsteady.Remove, Before: "a"},
		"remove r p":               {Action: awsteady.Remove},
		"update r p: a -> b":       {Action: awsteady.Update, Before: "a", After: "b"},
		"update r p: (none) -> b":  {Action: awsteady.Update, After: "b"},
		"update r p: (sensitive)":  {Action: awsteady.Update, Before: "a", After: "b", Sensitive: true},
		`add r p: one\ntwo\x1b[2K`: {Action: awsteady.Add, After: "one\ntwo\x1b[2K"},
		"add r p: " + strings.Repeat("é", 150) + "…": {Action: awsteady.Add, After: strings.Repeat("é", 999)},
	} {
		change.Resource, change.Path = "r", "p"
		assert.Equal(t, want, change.String())
	}
}

func TestChangeStringShowsADifferenceAtTheEndOfALongValue(t *testing.T) {
	start := strings.Repeat(`"s3:GetObject",`, 100)
	change := awsteady.Change{Resource: "r", Action: awsteady.Update, Before: start + `"iam:Get*"`, After: start + `"iam:*"`}
	context := "…" + strings.Repeat(`"s3:GetObject",`, 3)
	assert.Equal(t, "update r: "+context+`"iam:Get*" -> `+context+`"iam:*"`, change.String())
}

// Users store plans in this form, so it must not move.
func TestChangeAsJSON(t *testing.T) {
	stored, err := json.Marshal(awsteady.Change{Resource: "r", Path: "p", Action: awsteady.Update, Before: "a", After: "b"})
	require.NoError(t, err)
	assert.JSONEq(t, `{"Resource":"r","Path":"p","Action":"update","Before":"a","After":"b","Sensitive":false}`, string(stored))
}
