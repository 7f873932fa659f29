package main

import (
	"cmp"
	"context"
	_ "embed" // for the configuration
	"fmt"
	"time"

	"github.com/awsteady/awsteady/internal/testing/accessjob"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

//go:embed access.tf
var accessConfiguration []byte

// accessClient is one way to do the access job. It does what is not timed, and returns the two parts that are.
// The plan fails if it finds anything to do.
type accessClient func(context.Context, *service, ssoadmin.Access) (apply, plan job, err error)

func (c comparison) access(ctx context.Context) error {
	fmt.Println("| Client | Step | Time | Requests | Throttles | Assignments not done | Outcome |")
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, client := range []struct {
		name    string
		prepare accessClient
	}{
		{"awsteady", syncWithLibrary},
		{"OpenTofu, defaults", c.tofu.access()},
		{"OpenTofu, -parallelism=100", c.tofu.access("-parallelism=100")},
	} {
		if !c.includes(client.name) {
			continue
		}
		if err := c.measureAccess(ctx, client.name, client.prepare); err != nil {
			return fmt.Errorf("%s: %w", client.name, err)
		}
	}
	return nil
}

func (c comparison) measureAccess(ctx context.Context, name string, prepare accessClient) error {
	s, err := startService()
	if err != nil {
		return err
	}
	defer s.stop()
	apply, plan, err := prepare(ctx, s, accessjob.Seed(s.fake, 1))
	if err != nil {
		return err
	}
	report := func(step string, run job) {
		cells, outcome := measure(ctx, s, run, cmp.Or(c.limit, 30*time.Minute))
		missing := accessjob.Assignments
		for _, a := range s.fake.Assignments() {
			if hasBothPolicies(s, a.PermissionSetARN, a.AccountID) {
				missing--
			}
		}
		fmt.Printf("| %s | %s | %s | %d | %s |\n", name, step, cells, missing, outcome)
	}
	report("apply", apply)
	report("empty plan", plan)
	return ctx.Err()
}

// syncWithLibrary gives each step a new Client, as two runs of a pipeline would have. Its apply includes its planning.
func syncWithLibrary(_ context.Context, s *service, access ssoadmin.Access) (apply, plan job, err error) {
	sync := func(ctx context.Context, dryRun bool) (*ssoadmin.SyncAccessResult, error) {
		client := ssoadmin.NewFromConfig(s.config(), func(o *ssoadmin.Options) {
			o.DryRun = dryRun
			o.Organization = organization.NewFromConfig(s.config())
			o.Directory = directory.NewFromConfig(s.config())
		})
		return client.SyncAccess(ctx, &ssoadmin.SyncAccessInput{Access: access, PruneAssignments: true})
	}
	apply = func(ctx context.Context) error {
		_, err := sync(ctx, false)
		return err
	}
	plan = func(ctx context.Context) error {
		result, err := sync(ctx, true)
		if err == nil && len(result.Changes) > 0 {
			return fmt.Errorf("the plan has %d changes", len(result.Changes))
		}
		return err
	}
	return apply, plan, nil
}

func (o openTofu) access(flags ...string) accessClient {
	return func(ctx context.Context, s *service, access ssoadmin.Access) (apply, plan job, err error) {
		grants := map[string]any{}
		for _, grant := range access.Grants {
			grants[grant.PermissionSet] = map[string]any{"group": grant.Groups[0], "paths": grant.Targets}
		}
		variables := map[string]any{"root": ssoadmintest.RootID, "grants": grants}
		apply, err = o.prepareApply(ctx, s, accessConfiguration, variables, flags...)
		plan = func(ctx context.Context) error {
			return o.run(ctx, s, "plan", append([]string{"-detailed-exitcode"}, flags...)...)
		}
		return apply, plan, err
	}
}
