package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func execute(t *testing.T, fake *ssoadmintest.Fake, args ...string) (code int, stdout, stderr string) {
	var out, errOut strings.Builder
	code = cli.Run(t.Context(), "ssoadmin", args, &out, &errOut, func(ctx context.Context, p *cli.Program) error { return runOn(ctx, p, fake) })
	return code, out.String(), errOut.String()
}

func saved(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "access.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestPlanThenApplyThenNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := demoFake()
		code, plan, _ := execute(t, fake, "-dry-run")
		require.Zero(t, code)
		assert.Contains(t, plan, "remove Auditor ManagedPolicies: arn:aws:iam::aws:policy/ReadOnlyAccess\n")
		assert.Contains(t, plan, "add Developer Assignments[044455556666]: GROUP 0a1b2c3d-7dec-11d0-a765-00a0c91e6bf6\n")
		assert.Contains(t, plan, "remove Auditor Assignments[111122223333]")
		assert.Empty(t, fake.Calls().Writes())

		code, applied, progress := execute(t, fake)
		require.Zero(t, code, progress)
		assert.Equal(t, plan+"applied 15 steps\n", applied)
		assert.Equal(t, 15, strings.Count(plan, "\n"))
		assert.Contains(t, progress, "(3 of 3)")
		assert.Len(t, fake.Assignments(), 3)
		assert.Equal(t, "PT4H", fake.PermissionSets()[0].SessionDuration)

		_, again, _ := execute(t, fake, "-file", saved(t, "\ufeff"+strings.ReplaceAll(sample, "\n", "\r\n")))
		assert.Equal(t, "no changes\n", again)

		_, released, _ := execute(t, demoFake(), "-dry-run", "-file", "testdata/released.json")
		assert.Equal(t, plan, released)
	})
}

func TestAFailedSetGetsNoGrantAndStillLosesAccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := demoFake()
		fake.FailOperations(ssoadmintest.Failure{Operation: "ProvisionPermissionSet", AccountID: "111122223333", Reason: "no room", Times: awstest.Always})
		code, stdout, stderr := execute(t, fake)
		assert.Equal(t, 1, code)
		assert.Contains(t, stderr, "no room")
		assert.Contains(t, stdout, "done: add Developer\n")
		require.Len(t, fake.Assignments(), 1)
		assert.Equal(t, fake.PermissionSets()[1].ARN, fake.Assignments()[0].PermissionSetARN)
	})
}

func TestBadFilesWriteNothing(t *testing.T) {
	for _, tt := range []struct{ old, new, want string }{
		{`"prune": true}`, `"purge": true}`, "purge"},
		{`["044455556666"]`, `["44455556666"]`, "leading zero"},
		{`["044455556666"]`, `[]`, "accounts: there are none"},
		{`"PT4H"`, `"4"`, "sessionDuration"},
		{`"PT4H"`, `"PT0H"`, "sessionDuration"},
		{`"Developer"`, `"Auditor "`, "listed twice"},
		{`s3:::audit`, `s3:us-east-1::audit`, "Statement[0].Resource"},
		{"],\n        \"prune\": true", `], "unassign": [{"principalType": "group", "principalId": "F81D4FAE-7DEC-11D0-A765-00A0C91E6BF6", "accounts": ["1111-2222-3333"]}]`, "in both"},
		{sample, `{}`, "permissionSets: there are none"},
	} {
		synctest.Test(t, func(t *testing.T) {
			require.Contains(t, sample, tt.old)
			fake := demoFake()
			code, stdout, stderr := execute(t, fake, "-file", saved(t, strings.Replace(sample, tt.old, tt.new, 1)))
			assert.Equal(t, 1, code)
			assert.Empty(t, stdout)
			assert.Contains(t, stderr, tt.want)
			assert.Empty(t, fake.Calls().Writes())
		})
	}
}

func TestTheSampleIsNeverAppliedToAWS(t *testing.T) {
	_, err := load("", true)
	assert.ErrorContains(t, err, "-aws needs -file")
}
