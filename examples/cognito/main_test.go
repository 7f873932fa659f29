package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/examples/cli"
)

func execute(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	code = cli.Run(t.Context(), "cognito", args, &out, &errs, run)
	return code, out.String(), errs.String()
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestWithNoFlags(t *testing.T) {
	const client = "us-east-2_Example01/1example23456789abcdefghij"
	code, stdout, stderr := execute(t)
	require.Zero(t, code, stderr)
	assert.Equal(t, "add "+client+" CallbackURLs: https://app.example.com/callback\n"+
		"update "+client+" AccessTokenValidity: 1 hour -> 15 minutes\n"+
		"update "+client+" RefreshTokenValidity: 30 days -> 7 days\n", stdout)

	_, dryRun, _ := execute(t, "-dry-run", "-settings",
		file(t, "\ufeff"+strings.ReplaceAll(sampleSettings, "\n", "\r\n")))
	assert.Equal(t, stdout, dryRun)

	_, released, _ := execute(t, "-settings", "testdata/released.json")
	assert.Equal(t, stdout, released)
}

func TestWithTheUsersOwnNames(t *testing.T) {
	settings := file(t, `{"SupportedIdentityProviders": ["COGNITO", "ExampleADFS", " Okta"]}`)
	code, stdout, stderr := execute(t, "-pool", "eu-west-1_Mine", "-name", "shop", "-settings", settings,
		"-add-callback", "myapp://in")
	require.Zero(t, code, stderr)
	assert.Contains(t, stdout, "eu-west-1_Mine/1example23456789abcdefghij CallbackURLs: myapp://in\n")
	assert.Contains(t, stdout, "SupportedIdentityProviders: Okta\n")
}

func TestRefusals(t *testing.T) {
	for message, args := range map[string][]string{
		"CallbackUrl":       {"-settings", file(t, `{"CallbackUrl": []}`)},
		"not a lifetime":    {"-settings", file(t, `{"IDTokenLifetime": "0"}`)},
		"code or implicit":  {"-remove-callback", "https://localhost:3000/"},
		"not both":          {"-client", "a", "-name", "b"},
		"to both":           {"-add-callback", "x://a", "-remove-callback", "x://a"},
		"UserPoolID":        {"-pool", "shop"},
		"needs -tenant":     {"-remove"},
		"none of the flags": {"-tenant", "tenant.yaml", "-name", "web"},
		"a tenant needs":    {"-tenant", file(t, `{"name": "acme"}`)},
	} {
		code, stdout, stderr := execute(t, args...)
		assert.Equal(t, 1, code, args)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, message)
	}
}
