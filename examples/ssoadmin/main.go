// Command ssoadmin makes IAM Identity Center match a JSON file of permission sets
// and their assignments. It prints the plan, and then applies it.
//
//	go run ./examples/ssoadmin                                  # a sample, on a fake
//	go run ./examples/ssoadmin -file access.json -aws -dry-run  # your file: the plan only
//
// access.json, beside this file, is the sample. What a file leaves out is kept.
package main

import (
	"context"
	_ "embed" // for the sample
	"errors"
	"time"

	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

//go:embed access.json
var sample string

func main() { cli.Main("ssoadmin", run) }

func run(ctx context.Context, p *cli.Program) error { return runOn(ctx, p, demoFake()) }

// demoFake has the sample's first set, with a policy and an assignment that the sample prunes.
func demoFake() *ssoadmintest.Fake {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.OperationTime = 200 * time.Millisecond })
	fake.AddPermissionSet(ssoadmintest.PermissionSet{
		Name: "Auditor", ManagedPolicies: []string{"arn:aws:iam::aws:policy/ReadOnlyAccess"}, Accounts: []string{"111122223333"},
	})
	return fake
}

func runOn(ctx context.Context, p *cli.Program, fake *ssoadmintest.Fake) error {
	path := p.Flags.String("file", "", "the JSON or YAML `file` of permission sets and assignments (default: a sample)")
	if err := p.Parse(); err != nil {
		return err
	}
	wanted, err := load(*path, p.AWS)
	if err != nil {
		return err
	}
	cfg, err := p.Config(ctx, fake.Config)
	if err != nil {
		return err
	}
	t := tool{Program: p, client: ssoadmin.NewFromConfig(cfg)}
	work, err := t.plan(ctx, wanted)
	if err != nil || p.DryRun || !work {
		return err
	}
	return t.apply(ctx, wanted)
}

func load(path string, onAWS bool) ([]wantedSet, error) {
	var f file
	var err error
	switch {
	case path != "":
		err = cli.ReadFile(path, &f)
	case onAWS:
		err = errors.New("-aws needs -file: the sample is only for the fake")
	default:
		err = cli.Unmarshal("access.json", sample, &f)
	}
	if err != nil {
		return nil, err
	}
	return f.wanted()
}
