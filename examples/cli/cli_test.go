package cli_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/examples/cli"
)

func TestNothingCanBreakALine(t *testing.T) {
	var out strings.Builder
	code := cli.Run(t.Context(), "tool", nil, &out, &out, func(_ context.Context, p *cli.Program) error {
		p.Printf("name: %s", "é \"a\"\nforged\x1b[2J\u202E\xFF")
		return nil
	})
	assert.Zero(t, code)
	assert.Equal(t, `name: é "a"\nforged\x1b[2J\u202e\xff`+"\n", out.String())
}

func TestAnArgumentIsRefusedLestItHideAFlag(t *testing.T) {
	var out strings.Builder
	parse := func(_ context.Context, p *cli.Program) error { return p.Parse() }
	assert.Equal(t, 2, cli.Run(t.Context(), "tool", []string{"access.json", "-dry-run"}, &out, &out, parse))
	assert.Contains(t, out.String(), `unexpected argument "access.json"`)
}
