package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestEveryCaseWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		assert.NoError(t, show(t.Context(), &out, foundingCases), out.String())
		assert.Contains(t, out.String(), "All 5 cases work")
	})
}

func TestAFailedCaseIsAnError(t *testing.T) {
	broken := func(context.Context) (string, error) { return "", errors.New("no") }
	var out strings.Builder
	assert.EqualError(t, show(t.Context(), &out, []foundingCase{{"Broken", providersWithSDK, broken}}), "case 1 failed")
	assert.Contains(t, out.String(), "UNEXPECTED: no")
}
