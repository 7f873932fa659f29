package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/awsteady/awsteady/internal/testing/fixtures"
)

// openTofu holds the paths of the two programs.
type openTofu struct{ program, provider string }

// prepareApply runs init and plan, so that only the apply is timed. The flags are the apply's.
func (o openTofu) prepareApply(
	ctx context.Context, s *service, configuration []byte, variables map[string]any, flags ...string,
) (job, error) {
	if err := o.layOut(s, configuration, variables); err != nil {
		return nil, err
	}
	if err := o.run(ctx, s, "init", "-plugin-dir=mirror"); err != nil {
		return nil, err
	}
	if err := o.run(ctx, s, "plan", "-out=plan"); err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return o.run(ctx, s, "apply", append(flags, "plan")...) }, nil
}

// layOut writes the configuration, its variables and the two policies, and a mirror that holds the one provider.
func (o openTofu) layOut(s *service, configuration []byte, variables map[string]any) error {
	if o.provider == "" {
		return errors.New("-tofu needs -provider")
	}
	provider, err := filepath.Abs(o.provider)
	if err != nil {
		return err
	}
	variables["inline_policy"] = fixtures.AssumeRolePolicy
	variables["managed_policy"] = fixtures.ReadOnlyAccess
	encoded, err := json.Marshal(variables)
	if err != nil {
		return err
	}
	mirror := filepath.Join(s.dir, "mirror", "example.com", "local", "aws", "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	return errors.Join(
		os.MkdirAll(mirror, 0o700),
		os.Symlink(provider, filepath.Join(mirror, "terraform-provider-aws")),
		os.WriteFile(filepath.Join(s.dir, "main.tf"), configuration, 0o600),
		os.WriteFile(filepath.Join(s.dir, "terraform.tfvars.json"), encoded, 0o600),
	)
}

func (o openTofu) run(ctx context.Context, s *service, command string, args ...string) error {
	args = append([]string{"-chdir=" + s.dir, command, "-no-color", "-input=false"}, args...)
	cmd := exec.CommandContext(ctx, o.program, args...) //nolint:gosec // The user names the program.
	// Nothing is inherited, so no real credential or endpoint can be picked up.
	cmd.Env = []string{
		"HOME=" + s.dir, "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_ENDPOINT_URL=" + s.socket.URL,
	}
	// An interrupt lets tofu stop its provider, which a kill would orphan.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("tofu %s: %w: %s", command, err, out[max(len(out)-500, 0):])
	}
	return nil
}
