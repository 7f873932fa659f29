// Command stackset makes a stack set's instances match a file, or updates those of one Terraform ID.
//
//	go run ./examples/stackset
//	go run ./examples/stackset -file examples/stackset/deployment.json -dry-run
//	go run ./examples/stackset -aws -id TestStackSet,ou-1abc-abcdefg1,us-east-1 -set RetentionDays=90
//
// Without -aws it acts on an in-memory fake, made up to fit the IDs that you give.
package main

import (
	"context"
	_ "embed" // for the sample file
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/stackset"
)

//go:embed deployment.json
var sample string

// deployment is the file's content.
type deployment struct {
	StackSet string       `json:"stackSet"`
	CallAs   types.CallAs `json:"callAs"`
	Groups   []struct {
		Targets       []string                `json:"targets"`
		AccountFilter types.AccountFilterType `json:"accountFilter"`
		Regions       []string                `json:"regions"`
		Overrides     map[string]string       `json:"overrides"`
	} `json:"groups"`
	Prune        bool                                `json:"prune"`
	RetainStacks *bool                               `json:"retainStacks"`
	Preferences  *types.StackSetOperationPreferences `json:"preferences"`
}

func main() { cli.Main("stackset", run) }

func run(ctx context.Context, p *cli.Program) error {
	var (
		file, id *string
		update   = stackset.UpdateStackInstancesInput{SetOverrides: map[string]string{}}
	)
	p.Flags.Func("file", "sync the instances to this JSON or YAML `file` (default: a built-in sample)", once(&file))
	p.Flags.Func("id", "instead, update the instances of this `set,target,region`", once(&id))
	p.Flags.Func("set", "with -id, set an override as `key=value`; may be repeated", func(pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if _, repeat := update.SetOverrides[key]; !ok || repeat {
			return errors.New("want key=value, once for each key")
		}
		update.SetOverrides[key] = value
		return nil
	})
	p.Flags.Func("unset", "with -id, remove the override of this `key`; may be repeated", func(key string) error {
		update.RemoveOverrides = append(update.RemoveOverrides, key)
		return nil
	})
	p.Flags.StringVar(&update.Run.IdempotencyToken, "token", "", "names this attempt, so that a rerun reports its outcome")
	if err := p.Parse(); err != nil {
		return err
	}

	switch {
	case id != nil && file != nil:
		return errors.New("give -file or -id, not both")
	case id != nil:
		return updateInstances(ctx, p, *id, &update)
	case len(update.SetOverrides)+len(update.RemoveOverrides) > 0:
		return errors.New("-set and -unset need -id")
	case file == nil && p.AWS:
		return errors.New("-aws needs -file or -id; the sample is only for the fake")
	}
	d, err := load(file)
	if err != nil {
		return err
	}
	return syncInstances(ctx, p, d, update.Run)
}

func load(file *string) (*deployment, error) {
	d := &deployment{}
	if file == nil {
		return d, cli.Unmarshal("deployment.json", sample, d)
	}
	return d, cli.ReadFile(*file, d)
}

// once tells a flag that is absent from one that is empty, and refuses a repeat.
func once(value **string) func(string) error {
	return func(given string) error {
		if *value != nil {
			return errors.New("is given twice")
		}
		*value = &given
		return nil
	}
}

func updateInstances(ctx context.Context, p *cli.Program, text string, in *stackset.UpdateStackInstancesInput) error {
	id, err := stackset.ParseInstanceID(text)
	if err != nil {
		return err
	}
	in.StackSetName, in.CallAs, in.Targets, in.Regions = id.StackSetName, id.CallAs, id.Targets, []string{id.Region}
	client, err := connect(ctx, p, func() aws.Config {
		return fakeFor(id.StackSetName, id.CallAs, []stackset.Group{{Targets: id.Targets, Regions: in.Regions, SetOverrides: in.SetOverrides}}, true)
	})
	if err != nil {
		return err
	}
	result, err := client.UpdateStackInstances(ctx, in)
	report(p, result)
	return err
}

func syncInstances(ctx context.Context, p *cli.Program, d *deployment, run stackset.Run) error {
	run.Preferences = d.Preferences
	in := &stackset.SyncStackInstancesInput{StackSetName: d.StackSet, CallAs: d.CallAs, Prune: d.Prune, RetainStacks: d.RetainStacks, Run: run}
	for _, g := range d.Groups {
		in.Groups = append(in.Groups, stackset.Group{Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions, SetOverrides: g.Overrides})
	}
	client, err := connect(ctx, p, func() aws.Config { return fakeFor(d.StackSet, d.CallAs, in.Groups, false) })
	if err != nil {
		return err
	}
	result, err := client.SyncStackInstances(ctx, in)
	report(p, result)
	return err
}

func connect(ctx context.Context, p *cli.Program, fake func() aws.Config) (*stackset.Client, error) {
	cfg, err := p.Config(ctx, fake)
	if err != nil {
		return nil, err
	}
	return stackset.NewFromConfig(cfg, func(o *stackset.Options) { o.Options = p.Options() }), nil
}

func report(p *cli.Program, result *stackset.Result) {
	if result == nil {
		return
	}
	p.PrintChanges(result.Changes)
	for _, op := range result.Operations {
		p.Logf("operation %s: %s %s", op.ID, op.Action, op.Status)
	}
	for _, warning := range result.Warnings {
		p.Logf("warning: %s", warning)
	}
	if p.DryRun {
		p.Logf("dry run: nothing was written")
	}
}
