// Command stackset makes a stack set match a file, stops its rollout, or updates the instances of one Terraform ID.
//
//	go run ./examples/stackset -file examples/stackset/baseline.yaml -dry-run
//	go run ./examples/stackset -file examples/stackset/baseline.yaml -canary-only
//	go run ./examples/stackset -file examples/stackset/baseline.yaml -stop
//	go run ./examples/stackset -aws -id TestStackSet,ou-1abc-abcdefg1,us-east-1 -set RetentionDays=90
//
// A file with a definition, such as baseline.yaml, holds the whole set. One without, such as deployment.json,
// holds only the instances of a set that exists.
//
// Without -aws it acts on an in-memory fake, made up to fit the IDs that you give.
package main

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func main() { cli.Main("stackset", run) }

func run(ctx context.Context, p *cli.Program) error { return (&tool{Program: p}).run(ctx) }

// tool is one run of the command.
type tool struct {
	*cli.Program
	file, id         *string // nil if the flag is absent
	set              map[string]string
	unset            []string
	token            string
	canaryOnly, stop bool

	fake   *stacksettest.Fake // nil to make one up
	client *stackset.Client
}

func (t *tool) run(ctx context.Context) error {
	if err := t.parse(); err != nil {
		return err
	}
	d, err := t.deployment()
	if err != nil {
		return err
	}
	if err := t.connect(ctx, d); err != nil {
		return err
	}
	switch {
	case t.stop:
		in := &stackset.StopOperationInput{StackSetName: d.StackSet, CallAs: d.CallAs, All: true}
		return t.execute(ctx, in, newStage("", t.client.StopOperation, in))
	case t.id != nil:
		in := &stackset.UpdateStackInstancesInput{
			StackSetName:    d.StackSet,
			CallAs:          d.CallAs,
			Targets:         d.Groups[0].Targets,
			Regions:         d.Groups[0].Regions,
			SetOverrides:    t.set,
			RemoveOverrides: t.unset,
		}
		reviewed := *in // A new token does not make it another job.
		in.Run.IdempotencyToken = t.token
		return t.execute(ctx, reviewed, newStage("", t.client.UpdateStackInstances, in))
	case t.canaryOnly && d.Canary == nil:
		return errors.New("-canary-only needs a file with a canary")
	case d.Definition != nil:
		return t.rollOut(ctx, d)
	case d.Canary != nil:
		return errors.New("a canary needs a definition to deploy")
	}
	return t.execute(ctx, d, newStage("", t.client.SyncStackInstances, d.syncInput(t.token)))
}

func (t *tool) parse() error {
	t.set = map[string]string{}
	t.Flags.Func("file", "make the set match this JSON or YAML `file` (default: a built-in sample)", once(&t.file))
	t.Flags.BoolVar(&t.canaryOnly, "canary-only", false, "deploy the file's definition to its canary, and no further")
	t.Flags.BoolVar(&t.stop, "stop", false, "stop the set's running and queued operations, and deploy nothing")
	t.Flags.Func("id", "instead of a file, update the instances of this `set,target,region`", once(&t.id))
	t.Flags.Func("set", "with -id, set an override as `key=value`; may be repeated", func(pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if _, repeat := t.set[key]; !ok || repeat {
			return errors.New("want key=value, once for each key")
		}
		t.set[key] = value
		return nil
	})
	t.Flags.Func("unset", "with -id, remove the override of this `key`; may be repeated", func(key string) error {
		t.unset = append(t.unset, key)
		return nil
	})
	t.Flags.StringVar(&t.token, "token", "", "names this attempt, so that a rerun reports its outcome")
	if err := t.Parse(); err != nil {
		return err
	}
	switch edits := len(t.set)+len(t.unset) > 0; {
	case t.id != nil && t.file != nil:
		return errors.New("give -file or -id, not both")
	case edits && t.id == nil:
		return errors.New("-set and -unset need -id")
	case t.stop && (edits || t.canaryOnly):
		return errors.New("-stop deploys nothing, so it takes no -set, -unset or -canary-only")
	case t.canaryOnly && t.file == nil:
		return errors.New("-canary-only needs -file")
	case t.AWS && t.id == nil && t.file == nil:
		return errors.New("-aws needs -file or -id; the sample is only for the fake")
	}
	return nil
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

// deployment returns the file's content, or the set and the one group that -id names.
func (t *tool) deployment() (*deployment, error) {
	if t.id == nil {
		return load(t.file)
	}
	id, err := stackset.ParseInstanceID(*t.id)
	if err != nil {
		return nil, err
	}
	instances := group{Targets: id.Targets, Regions: []string{id.Region}, Overrides: t.set}
	return &deployment{StackSet: id.StackSetName, CallAs: id.CallAs, Groups: []group{instances}}, nil
}

func (t *tool) connect(ctx context.Context, d *deployment) error {
	cfg, err := t.Config(ctx, func() aws.Config {
		if t.fake == nil {
			t.fake = t.makeUpFake(d)
		}
		return t.fake.Config()
	})
	if err != nil {
		return err
	}
	t.client = stackset.NewFromConfig(cfg, func(o *stackset.Options) {
		if d.Organization {
			o.Organization = organization.NewFromConfig(cfg)
		}
	})
	return nil
}
