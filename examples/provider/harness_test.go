package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// TestMain lets OpenTofu start the test binary as the provider.
func TestMain(m *testing.M) {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// workspace is a folder in which OpenTofu runs against the fakes, on loopback.
type workspace struct {
	t        *testing.T
	dir      string
	env      []string
	ssoadmin *ssoadmintest.Fake
	stackset *stacksettest.Fake
	cognito  *cognitotest.Fake
}

func newWorkspace(t *testing.T) *workspace {
	t.Helper()
	if _, err := exec.LookPath("tofu"); err != nil {
		require.Empty(t, os.Getenv("CI"), "CI must run these tests: %v", err)
		t.Skip("these tests need tofu on the PATH")
	}
	t.Parallel()
	w := &workspace{
		t: t, dir: t.TempDir(),
		ssoadmin: ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant, o.Contrary = true, true }),
		stackset: stacksettest.New(func(o *stacksettest.Options) { o.Instant = true }),
		cognito:  cognitotest.New(),
	}
	server := httptest.NewServer(http.HandlerFunc(w.route))
	t.Cleanup(server.Close)

	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, filepath.Join(w.dir, "terraform-provider-awsteady")))
	w.write("tofurc", fmt.Sprintf("provider_installation {\n dev_overrides { %q = %q }\n}", address, w.dir))
	w.write("provider.tf", fmt.Sprintf("terraform {\n required_providers {\n awsteady = { source = %q }\n }\n}", address))
	// Nothing is inherited, so no real credential or endpoint can be picked up.
	w.env = []string{
		"HOME=" + w.dir, "TF_CLI_CONFIG_FILE=" + filepath.Join(w.dir, "tofurc"), "CHECKPOINT_DISABLE=1", "TF_INPUT=0",
		"AWS_ENDPOINT_URL=" + server.URL, "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy",
	}
	return w
}

func (w *workspace) route(rw http.ResponseWriter, r *http.Request) {
	switch service, _, _ := strings.Cut(r.Header.Get("X-Amz-Target"), "."); service {
	case "SWBExternalService":
		w.ssoadmin.ServeHTTP(rw, r)
	case "AWSCognitoIdentityProviderService":
		w.cognito.ServeHTTP(rw, r)
	default:
		w.stackset.ServeHTTP(rw, r)
	}
}

func (w *workspace) write(name, content string) {
	w.t.Helper()
	require.NoError(w.t, os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600))
}

func (w *workspace) configure(format string, args ...any) {
	w.t.Helper()
	w.write("main.tf", fmt.Sprintf(format, args...))
}

// tofu runs a command that must exit with the given code, and returns its output on one line.
func (w *workspace) tofu(wantCode int, command string, args ...string) string {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), "tofu", append([]string{command, "-no-color"}, args...)...)
	cmd.Dir, cmd.Env = w.dir, w.env
	out, _ := cmd.CombinedOutput()
	require.Equal(w.t, wantCode, cmd.ProcessState.ExitCode(), "tofu %s:\n%s", command, out)
	return strings.Join(strings.Fields(string(out)), " ")
}

func (w *workspace) apply()              { w.t.Helper(); w.tofu(0, "apply", "-auto-approve") }
func (w *workspace) failedApply() string { w.t.Helper(); return w.tofu(1, "apply", "-auto-approve") }
func (w *workspace) planIsEmpty()        { w.t.Helper(); w.tofu(0, "plan", "-detailed-exitcode") }
func (w *workspace) planWithWork() string {
	w.t.Helper()
	return w.tofu(2, "plan", "-detailed-exitcode")
}
