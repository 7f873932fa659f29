package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

//go:embed case1.tf
var configuration []byte

// openTofu holds the paths of the two programs.
type openTofu struct{ program, provider string }

// prepare runs init and plan, so that only the apply is timed.
func (o *openTofu) prepare(ctx context.Context, s *service) (job, error) {
	if err := o.layOut(s); err != nil {
		return nil, err
	}
	if err := o.run(ctx, s, "init", "-plugin-dir=mirror"); err != nil {
		return nil, err
	}
	if err := o.run(ctx, s, "plan", "-out=plan"); err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return o.run(ctx, s, "apply", "plan") }, nil
}

// layOut writes the configuration, and a mirror that holds the one provider.
func (o *openTofu) layOut(s *service) error {
	if o.provider == "" {
		return errors.New("-tofu needs -provider")
	}
	provider, err := filepath.Abs(o.provider)
	if err != nil {
		return err
	}
	variables, err := json.Marshal(struct {
		Instance      string   `json:"instance"`
		Sets          []string `json:"sets"`
		InlinePolicy  string   `json:"inline_policy"`
		ManagedPolicy string   `json:"managed_policy"`
	}{ssoadmintest.InstanceARN, s.arns, fixtures.AssumeRolePolicy, fixtures.ReadOnlyAccess})
	if err != nil {
		return err
	}
	mirror := filepath.Join(s.dir, "mirror", "example.com", "local", "aws", "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	return errors.Join(
		os.MkdirAll(mirror, 0o700),
		os.Symlink(provider, filepath.Join(mirror, "terraform-provider-aws")),
		os.WriteFile(filepath.Join(s.dir, "main.tf"), configuration, 0o600),
		os.WriteFile(filepath.Join(s.dir, "terraform.tfvars.json"), variables, 0o600),
	)
}

func (o *openTofu) run(ctx context.Context, s *service, command string, args ...string) error {
	cmd := exec.CommandContext(ctx, o.program, append([]string{"-chdir=" + s.dir, command, "-no-color", "-input=false"}, args...)...) //nolint:gosec // The user names the program.
	// Nothing is inherited, so no real credential or endpoint can be picked up.
	cmd.Env = []string{
		"HOME=" + s.dir, "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_ENDPOINT_URL=" + s.socket.URL,
	}
	// An interrupt lets tofu stop its provider, which a kill would orphan.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("tofu %s: %w: %s", command, err, out[max(len(out)-250, 0):])
	}
	return nil
}
