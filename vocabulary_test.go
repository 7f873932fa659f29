package awsteady_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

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

func TestEventString(t *testing.T) {
	event := awsteady.Event{Kind: awsteady.EventItem, Operation: "apply", Resource: "ps-1", Status: "failed", Done: 2, Total: 3, Err: errors.New("a\nb")}
	assert.Equal(t, `item: apply ps-1: failed (2 of 3): a\nb`, event.String())
}

func TestInvalidInputError(t *testing.T) {
	assert.EqualError(t, &awsteady.InvalidInputError{Field: "Name", Reason: "is\nempty"}, `invalid Name: is\nempty`)
	wrapping := &awsteady.InvalidInputError{Field: "Policy", Err: io.EOF}
	assert.EqualError(t, wrapping, "invalid Policy: EOF")
	assert.ErrorIs(t, wrapping, io.EOF)
}
