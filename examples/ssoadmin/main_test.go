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

const developerGrant = "add Developer Assignments[044455556666]: GROUP 0a1b2c3d-7dec-11d0-a765-00a0c91e6bf6"

func execute(t *testing.T, fake *ssoadmintest.Fake, args ...string) (code int, stdout, stderr string) {
	var out, errOut strings.Builder
	code = cli.Run(t.Context(), "ssoadmin", args, &out, &errOut, func(ctx context.Context, p *cli.Program) error {
		return runOn(ctx, p, fake)
	})
	return code, out.String(), errOut.String()
}

// succeed runs the tool, and returns what it printed as its result.
func succeed(t *testing.T, fake *ssoadmintest.Fake, args ...string) string {
	t.Helper()
	code, stdout, stderr := execute(t, fake, args...)
	require.Zero(t, code, stderr)
	return stdout
}

func saved(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestPlanThenApplyThenNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := demoFake()
		plan := succeed(t, fake, "-dry-run")
		assert.Contains(t, plan, "remove Auditor ManagedPolicies: arn:aws:iam::aws:policy/ReadOnlyAccess\n")
		assert.Contains(t, plan, developerGrant+" (Engineering) in dev-web\n")
		assert.Contains(t, plan, "(Contractors) in prod-web\n")
		assert.Empty(t, fake.Calls().Writes())

		assert.Equal(t, plan+"applied 15 steps\n", succeed(t, fake))
		assert.Len(t, fake.Assignments(), 4)
		assert.Equal(t, "PT4H", fake.PermissionSets()[0].SessionDuration)

		assert.Equal(t, "no changes\n", succeed(t, fake))
	})
}

func TestAFileOfIDsReadsOnlyIdentityCenter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := demoFake()

		applied := succeed(t, fake, "-file", "access.json")

		assert.Contains(t, applied, developerGrant+"\n")
		assert.Contains(t, applied, "remove Auditor Assignments[111122223333]")
		assert.Len(t, fake.Assignments(), 3)
		for _, call := range fake.Calls() {
			require.Contains(t, call.Header.Get("X-Amz-Target"), "SWBExternalService.")
			require.NotEqual(t, "ListInstances", call.Operation)
		}
		assert.Contains(t, succeed(t, demoFake(), "-file", "access.json", "-dry-run", "-names"), "(Engineering) in dev-web\n")
	})
}

func TestASetsOwnPruneReachesNoOtherSet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := demoFake()
		developer := fake.AddPermissionSet(ssoadmintest.PermissionSet{Name: "Developer", Accounts: []string{"111122223333"}})

		succeed(t, fake, "-file", "access.json")

		set, _ := fake.PermissionSet(developer)
		assert.Equal(t, []string{"044455556666", "111122223333"}, set.Accounts)
	})
}

func TestAFailedGrantHoldsBackTheRevocation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := demoFake()
		old := fake.Assignments()[0]
		fake.FailOperations(ssoadmintest.Failure{
			Operation: "CreateAccountAssignment", AccountID: old.AccountID, Reason: "no such group", Times: awstest.Always,
		})

		code, stdout, stderr := execute(t, fake)

		assert.Equal(t, 1, code)
		assert.Contains(t, stderr, "no such group")
		assert.Contains(t, stderr, "(Contractors) in account 111122223333 (prod-web) is held back")
		assert.Contains(t, stdout, "done: add Developer\n")
		assert.Contains(t, fake.Assignments(), old)
	})
}

func TestThePlanShowsWhatAPolicyGains(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := demoFake()
		succeed(t, fake)

		plan := succeed(t, fake, "-dry-run", "-file", saved(t, "access.yaml", strings.Replace(sample, "s3:GetObject", "s3:*", 1)))

		assert.Contains(t, plan, "\n    remove Statement[0] (Allow) Action: s3:GetObject\n")
		assert.Contains(t, plan, "\n    add Statement[0] (Allow) Action: s3:*\n")
	})
}

func TestASavedPlanIsAppliedOrSaysWhatDiffers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake, plan := demoFake(), filepath.Join(t.TempDir(), "plan.json")
		code, _, _ := execute(t, fake, "-dry-run", "-save-plan", plan, "-exit-code")
		require.Equal(t, 3, code)

		joined := fake.AddAccount(ssoadmintest.Account{Name: "newcomer"})
		code, _, stderr := execute(t, fake, "-plan", plan)
		assert.Equal(t, 1, code)
		assert.Contains(t, stderr, "not in the plan: add Auditor Assignments["+joined+"]")

		fake.RemoveAccount(joined)
		code, _, stderr = execute(t, fake, "-plan", plan, "-file", saved(t, "other.yaml", strings.Replace(sample, "PT4H", "PT8H", 1)))
		assert.Equal(t, 1, code)
		assert.Contains(t, stderr, "the input has changed at permissionSets[0].sessionDuration")
		assert.Empty(t, fake.Calls().Writes())

		succeed(t, fake, "-plan", plan)
		assert.Equal(t, "no changes\n", succeed(t, fake, "-dry-run", "-exit-code"))
	})
}

func TestASavedPlanFinishesARunThatWasCutOffAtAnyWrite(t *testing.T) {
	for cut, finished := 0, false; !finished; cut++ {
		synctest.Test(t, func(t *testing.T) {
			fake, plan := demoFake(), filepath.Join(t.TempDir(), "plan.json")
			succeed(t, fake, "-dry-run", "-save-plan", plan)
			writes := 0
			fake.Inject(awstest.Fault{Code: "AccessDeniedException", Times: awstest.Always, When: func(call awstest.Call) bool {
				writes += len(awstest.Calls{call}.Writes())
				return writes > cut
			}})
			code, _, _ := execute(t, fake, "-plan", plan)
			finished = code == 0
			require.False(t, finished && cut == 0, "nothing was cut off")
			fake.ClearFaults()

			succeed(t, fake, "-plan", plan)

			assert.Equal(t, "no changes\n", succeed(t, fake, "-dry-run"))
		})
	}
}

func TestAnExportChangesNothingAndCanRebuildTheInstance(t *testing.T) {
	for _, args := range [][]string{{"out.yaml"}, {"out.json"}, {"ids.yaml", "-names=false"}} {
		synctest.Test(t, func(t *testing.T) {
			fake, path := demoFake(), filepath.Join(t.TempDir(), args[0])
			succeed(t, fake)
			fake.AddPermissionSet(ssoadmintest.PermissionSet{
				Name: "007", Description: "no: yes\n# really", SessionDuration: "PT1H30M", Boundary: "/team/Limit",
				RelayState: "https://example.com/?a=1&b=2", Tags: map[string]string{"null": "", "on": "1e3"},
				InlinePolicy: `{"Version":"2012-10-17","Statement":{"Effect":"Deny","Action":"*","Resource":"*",` +
					`"Condition":{"Bool":{"aws:SecureTransport":false},"StringEquals":{"aws:SourceAccount":"044455556666"}}}}`,
			})

			succeed(t, fake, append([]string{"-export", path}, args[1:]...)...)

			assert.Equal(t, len(args) == 1, strings.Contains(read(t, path), "dev-web"))
			assert.Equal(t, "no changes\n", succeed(t, fake, "-file", path))
			rebuilt := demoFake()
			rebuilt.AddPermissionSet(ssoadmintest.PermissionSet{ARN: rebuilt.PermissionSets()[0].ARN, Name: "Auditor"})
			succeed(t, rebuilt, "-file", path)
			again := filepath.Join(t.TempDir(), args[0])
			succeed(t, rebuilt, append([]string{"-export", again}, args[1:]...)...)
			assert.Equal(t, read(t, path), read(t, again))
		})
	}
}

func TestAnExportReplacesNoFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := saved(t, "access.yaml", sample)

		code, _, stderr := execute(t, demoFake(), "-export", path)

		assert.Equal(t, 1, code)
		assert.Contains(t, stderr, "file exists")
		assert.Equal(t, sample, read(t, path))
	})
}

func TestFilesAsEditorsAndShellsSaveThem(t *testing.T) {
	utf16 := func(text string) string {
		return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	}
	for name, content := range map[string]string{"access.yaml": sample, "access.json": read(t, "access.json")} {
		crlf := strings.ReplaceAll(content, "\n", "\r\n")
		synctest.Test(t, func(t *testing.T) {
			want := succeed(t, demoFake(), "-dry-run", "-file", saved(t, name, content))
			for _, variant := range []string{"\ufeff" + crlf, utf16(crlf), strings.TrimSpace(content), content + "\n\n"} {
				assert.Equal(t, want, succeed(t, demoFake(), "-dry-run", "-file", saved(t, name, variant)))
			}
		})
	}
}

func TestBadFilesWriteNothing(t *testing.T) {
	const unassign = `], "unassign": [{"principalType": "group",
		"principalId": "F81D4FAE-7DEC-11D0-A765-00A0C91E6BF6", "accounts": ["1111-2222-3333"]}]`
	for _, c := range []struct{ file, old, new, want string }{
		{"access.yaml", "except:", "exclude:", "line 32"},
		{"access.yaml", "    users: [ana]", "    users: [ana]\n    users: [bo]", "line 35"},
		{"access.yaml", "[044455556666]", "[44455556666]", "leading zero"},
		{"access.yaml", "[Security]", "[]", "needs a principal"},
		{"access.yaml", "[Security]", "", "needs a principal"},
		{"access.yaml", "[Security]", "[Securty]", `"Securty" is not the name of a group`},
		{"access.yaml", "pruneAssignments: true", "retirePermissionSets: [Auditor]", "Grants too"},
		{"access.yaml", sample, "{}", "permissionSets: there are none"},
		{"access.json", `"prune": true}`, `"purge": true}`, "purge"},
		{"access.json", `["044455556666"]`, `["44455556666"]`, "leading zero"},
		{"access.json", `["044455556666"]`, `[]`, "accounts: there are none"},
		{"access.json", `"PT4H"`, `"4"`, "sessionDuration"},
		{"access.json", `"PT4H"`, `"PT0H"`, "sessionDuration"},
		{"access.json", `"Developer"`, `"Auditor "`, "listed twice"},
		{"access.json", `s3:::audit`, `s3:us-east-1::audit`, "Statement[0].Resource"},
		{"access.json", "],\n        \"prune\": true", unassign, "cannot be revoked"},
		{"access.json", `"permissionSets"`, `"grants": [{"permissionSet": "Other"}], "permissionSets"`, "cannot stand beside grants"},
	} {
		synctest.Test(t, func(t *testing.T) {
			fake, content := demoFake(), read(t, c.file)
			require.Contains(t, content, c.old)

			code, stdout, stderr := execute(t, fake, "-file", saved(t, c.file, strings.Replace(content, c.old, c.new, 1)))

			assert.Equal(t, 1, code)
			assert.Empty(t, stdout)
			assert.Contains(t, stderr, c.want)
			assert.Empty(t, fake.Calls().Writes())
		})
	}
}

func TestFlagsThatWouldBeIgnoredAreRefused(t *testing.T) {
	for _, args := range [][]string{
		{"-export", ""}, {"-export", "x", "-file", "y"}, {"-export", "x", "-dry-run"}, {"-instance", "x"},
	} {
		fake := demoFake()
		code, _, _ := execute(t, fake, args...)
		assert.Equal(t, 1, code, args)
		assert.Empty(t, fake.Calls())
	}
}

func TestTheSampleIsNeverAppliedToAWS(t *testing.T) {
	_, err := load("", true)
	assert.ErrorContains(t, err, "-aws needs -file")
}
