package main

import (
	"context"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

// planAndApply prints the plan and then, unless this is a dry run, applies that plan and no more.
func planAndApply(ctx context.Context, p *cli.Program, client *ssoadmin.Client, f *file, in *ssoadmin.SyncAccessInput) error {
	p.Logf("planning")
	planned, err := client.SyncAccess(ctx, in, func(o *ssoadmin.Options) { o.DryRun = true })
	if err != nil {
		return err
	}
	for _, warning := range planned.Warnings {
		p.Logf("warning: %s", warning)
	}
	plan := planOf(in, planned)
	if err := p.Review(f, func(awsteady.Options) (cli.Plan, error) { return plan, nil }); err != nil {
		return err
	}
	if size(plan) == 0 {
		p.Printf("no changes")
		return nil
	}
	printPlan(p, "", plan)
	if p.DryRun {
		return nil
	}

	p.Logf("applying")
	applied, err := client.SyncAccess(ctx, in, func(o *ssoadmin.Options) { o.Approve = awsteady.Expect(plan.Changes) })
	if applied == nil {
		return err
	}
	for _, warning := range applied.Warnings {
		if !slices.Contains(planned.Warnings, warning) {
			p.Logf("warning: %s", warning)
		}
	}
	if err != nil {
		printPlan(p, "done: ", planOf(in, applied))
		return err
	}
	p.Printf("applied %d steps", size(planOf(in, applied)))
	return nil
}

func planOf(in *ssoadmin.SyncAccessInput, result *ssoadmin.SyncAccessResult) cli.Plan {
	plan := cli.Plan{Changes: result.Changes}
	for i, set := range result.PermissionSets {
		provision := "provision " + strings.TrimSpace(in.PermissionSets[i].Name)
		switch {
		case set.Provisioned:
			plan.Steps = append(plan.Steps, provision)
		case set.Created:
			// A new set is in no account, but a rerun that finds it half made cannot know that.
			plan.RerunSteps = append(plan.RerunSteps, provision)
		}
	}
	return plan
}

func size(plan cli.Plan) int { return len(plan.Changes) + len(plan.Steps) }

// printPlan prints a line for each change and step, and beneath a policy what each of its statements gains and loses.
func printPlan(p *cli.Program, prefix string, plan cli.Plan) {
	for _, change := range plan.Changes {
		p.Printf("%s%s", prefix, change)
		if change.Path == "InlinePolicy" {
			for _, difference := range iampolicy.Diff(change.Before, change.After) {
				p.Printf("    %s", difference)
			}
		}
	}
	for _, step := range plan.Steps {
		p.Printf("%s%s", prefix, step)
	}
}
