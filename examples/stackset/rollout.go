package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/stackset"
)

// stage is one call of the library. A job of one stage gives it no name.
type stage struct {
	name string
	call func(context.Context, awsteady.Options) (*stackset.Result, error)
}

func newStage[In any](
	name string, method func(context.Context, *In, ...func(*stackset.Options)) (*stackset.Result, error), in *In,
) stage {
	return stage{name, func(ctx context.Context, options awsteady.Options) (*stackset.Result, error) {
		return method(ctx, in, func(o *stackset.Options) { o.Options = options })
	}}
}

// rollOut applies a whole set. A change of the definition goes to the canary first, and the other instances
// stay OUTDATED until the last stage, which also creates and prunes instances.
func (t *tool) rollOut(ctx context.Context, d *deployment) error {
	template, err := d.readTemplate(t.file)
	if err != nil {
		return err
	}
	reviewed := map[string]any{"file": d, "template": template, "-canary-only": t.canaryOnly}
	whole := d.applyInput(template, t.token)
	last := newStage("everywhere", t.client.ApplyStackSet, whole)
	if d.Canary == nil {
		return t.execute(ctx, reviewed, last)
	}

	definition := whole.UpdateStackSetInput
	definition.Only = d.Canary
	definition.AutoDeployment, definition.ManagedExecution = nil, nil // AWS takes these only for every instance at once.
	canary := newStage("canary", t.client.UpdateStackSet, &definition)

	var stages []stage
	switch needed, err := needsCanary(ctx, canary, last); {
	case err != nil:
		return err
	case needed:
		stages = append(stages, canary)
	default:
		t.Logf("the canary has no new definition to get, so there is no canary stage")
	}
	if !t.canaryOnly {
		stages = append(stages, last)
	}
	return t.execute(ctx, reviewed, stages...)
}

// needsCanary reports whether the definition has changed, or has yet to reach the canary, as after a failure there.
func needsCanary(ctx context.Context, canary, last stage) (bool, error) {
	dryRun := awsteady.Options{DryRun: true}
	// Planning the whole first also finds a mistake in the groups before the canary is touched.
	whole, err := last.call(ctx, dryRun)
	if err != nil || whole.Reach > 0 {
		return true, err
	}
	plan, err := canary.call(ctx, dryRun)
	if errors.Is(err, awsteady.ErrNotFound) || errors.As(err, new(*awsteady.InvalidInputError)) {
		return false, nil // The last stage is yet to create the set, or the canary's instances.
	}
	return err == nil && !plan.Done, err
}

// execute runs the stages in order, and ends at the first that fails. With the flags for saved plans, it first
// plans them all. The input is all that the user asked for.
func (t *tool) execute(ctx context.Context, input any, stages ...stage) error {
	err := t.Review(input, func(options awsteady.Options) (plan cli.Plan, err error) {
		for _, s := range stages {
			result, err := s.call(ctx, options)
			if err != nil {
				return plan, err
			}
			plan.Changes = append(plan.Changes, result.Changes...)
		}
		return plan, nil
	})
	if err != nil {
		return err
	}
	for _, s := range stages {
		if len(stages) > 1 {
			t.Printf("stage: %s", s.name)
		}
		result, err := s.call(ctx, t.Options())
		t.report(result)
		if err != nil && s.name == "canary" {
			return fmt.Errorf("the rollout ended at the canary: %w", err)
		} else if err != nil {
			return err
		}
	}
	if t.DryRun {
		t.Logf("dry run: nothing was written")
	}
	return nil
}

func (t *tool) report(result *stackset.Result) {
	if result == nil {
		return
	}
	t.PrintChanges(result.Changes)
	if result.Reach > 0 {
		t.Logf("instances that get the definition: %d", result.Reach)
	}
	for _, op := range result.Operations {
		t.Logf("operation %s: %s %s", op.ID, op.Action, op.Status)
	}
	if t.stop {
		for _, in := range result.Instances {
			t.Printf("%s/%s: %s", in.Account, in.Region, in.Status)
		}
	}
	for _, in := range result.Outdated {
		t.Logf("left OUTDATED: %s/%s", in.Account, in.Region)
	}
	for _, warning := range result.Warnings {
		t.Logf("warning: %s", warning)
	}
}
