package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/examples/cli"
)

const sampleChanges = `add TestStackSet/012345678901/us-east-1
add TestStackSet/012345678901/us-east-1 Overrides.RetentionDays: 7
remove TestStackSet/999999999999/us-west-2: instance and stack
add TestStackSet/ou-1abc-abcdefg1/eu-west-1
add TestStackSet/ou-1abc-abcdefg1/us-east-1
`

func execute(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, log strings.Builder
	synctest.Test(t, func(t *testing.T) { code = cli.Run(t.Context(), "stackset", args, &out, &log, run) })
	return code, out.String(), log.String()
}

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "deployment.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestSync(t *testing.T) {
	code, stdout, stderr := execute(t)
	assert.Zero(t, code, stderr)
	assert.Equal(t, sampleChanges, stdout)
	assert.Contains(t, stderr, "SUCCEEDED (4 of 4)")

	code, stdout, stderr = execute(t, "-dry-run", "-file", saved(t, "\uFEFF"+strings.ReplaceAll(sample, "\n", "\r\n")))
	assert.Zero(t, code, stderr)
	assert.Equal(t, sampleChanges, stdout)
	assert.NotContains(t, stderr, "operation")

	_, released, _ := execute(t, "-file", "testdata/released.json")
	assert.Equal(t, sampleChanges, released)
}

func TestUpdateByID(t *testing.T) {
	code, stdout, stderr := execute(t, "-id", "Mine,111122223333,eu-west-1", "-set", "Size=a=b")
	assert.Zero(t, code, stderr)
	assert.Equal(t, "add Mine/111122223333/eu-west-1 Overrides.Size: a=b\n", stdout)

	code, stdout, stderr = execute(t, "-id", "TestStackSet,ou-1abc-abcdefg1,us-east-1,DELEGATED_ADMIN")
	assert.Zero(t, code, stderr)
	assert.Equal(t, 2, strings.Count(stdout, "update TestStackSet/"))
}

func TestBaselineRunsOnTheMadeUpFake(t *testing.T) {
	code, stdout, stderr := execute(t, "-file", "baseline.yaml")
	assert.Zero(t, code, stderr)
	assert.Regexp(t, `(?s)^stage: canary\n.*Template.*\nstage: everywhere\n.*remove baseline/999999999999`, stdout)

	code, _, stderr = execute(t, "-file", "baseline.yaml", "-stop")
	assert.Zero(t, code, stderr)
	assert.Contains(t, stderr, "UPDATE STOPPED")
}

func TestBadInput(t *testing.T) {
	for want, args := range map[string][]string{
		"acountFilter":       {"-file", saved(t, strings.Replace(sample, "accountFilter", "acountFilter", 1))},
		"leading zero":       {"-file", saved(t, strings.Replace(sample, "0123", "123", 1))},
		"RetainStacks":       {"-file", saved(t, strings.Replace(sample, `"retainStacks": false,`, "", 1))},
		"StackSetName":       {"-file", saved(t, "{}")},
		"no such file":       {"-file", ""},
		"need -id":           {"-set", "a=b"},
		"-aws needs":         {"-aws"},
		"set,target":         {"-id", ""},
		"needs a definition": {"-file", saved(t, `{"stackSet": "Mine", "canary": {"regions": ["us-east-1"]}}`)},
		"with a canary":      {"-file", saved(t, sample), "-canary-only"},
		"needs -file":        {"-canary-only"},
		"deploys nothing":    {"-file", "baseline.yaml", "-stop", "-canary-only"},
		"is given twice":     {"-id", "a", "-id", "b"},
	} {
		code, stdout, stderr := execute(t, args...)
		assert.NotZero(t, code)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
}
