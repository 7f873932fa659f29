package awsteady_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
)

func TestEventString(t *testing.T) {
	event := awsteady.Event{Kind: awsteady.EventItem, Operation: "apply", Resource: "ps-1", Status: "failed", Done: 2, Total: 3, Err: errors.New("a\nb")}
	assert.Equal(t, `item: apply ps-1: failed (2 of 3): a\nb`, event.String())
	submit := awsteady.Event{Kind: awsteady.EventSubmit, Operation: "provision", Resource: "ps-1", ID: "42"}
	assert.Equal(t, "submit: provision ps-1 (request 42)", submit.String())
}
