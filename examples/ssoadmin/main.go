// Command ssoadmin makes IAM Identity Center match a YAML or JSON file of permission sets and grants.
// It prints the plan, and then applies it.
//
//	go run ./examples/ssoadmin                                  # a sample, on a fake
//	go run ./examples/ssoadmin -aws -export access.yaml         # your instance, as a file to start from
//	go run ./examples/ssoadmin -aws -file access.yaml -dry-run  # your file: the plan only
//
// access.yaml, beside this file, is the sample. It names groups, accounts and OUs. access.json has only IDs,
// and so needs no right to read the organization or the identity store. What a file leaves out is kept.
package main

import (
	"context"
	_ "embed" // for the sample
	"errors"
	"flag"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

//go:embed access.yaml
var sample string

func main() { cli.Main("ssoadmin", run) }

func run(ctx context.Context, p *cli.Program) error { return runOn(ctx, p, demoFake()) }

func runOn(ctx context.Context, p *cli.Program, fake *ssoadmintest.Fake) error {
	var (
		path     = p.Flags.String("file", "", "the YAML or JSON `file` of permission sets and grants (default: a sample)")
		exportTo = p.Flags.String("export", "", "write the instance's sets and grants to this new `file`, and change nothing")
		instance = p.Flags.String("instance", "", "with -export, the instance's `ARN` (default: the only one)")
		names    = p.Flags.Bool("names", false, "read the organization and the identity store (default: if names need them)")
	)
	if err := p.Parse(); err != nil {
		return err
	}
	given := map[string]bool{}
	p.Flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	connect := func(needed lookups) (*ssoadmin.Client, error) {
		if given["names"] {
			needed = lookups{organization: *names, directory: *names}
		}
		cfg, err := p.Config(ctx, fake.Config)
		return newClient(p, cfg, needed), err
	}

	switch {
	case given["export"] && (*exportTo == "" || given["file"] || given["plan"] || p.DryRun):
		return errors.New("-export needs a file name, and takes no -file, -plan or -dry-run")
	case given["export"]:
		client, err := connect(lookups{organization: true, directory: true})
		if err != nil {
			return err
		}
		return export(ctx, p, client, *instance, *exportTo)
	case given["instance"]:
		return errors.New("-instance is for -export; a file names its instance as instanceArn")
	}

	f, err := load(*path, p.AWS)
	if err != nil {
		return err
	}
	in, err := f.input()
	if err != nil {
		return err
	}
	client, err := connect(lookupsFor(in))
	if err != nil {
		return err
	}
	return planAndApply(ctx, p, client, f, in)
}

func load(path string, onAWS bool) (*file, error) {
	var f file
	switch {
	case path != "":
		return &f, cli.ReadFile(path, &f)
	case onAWS:
		return nil, errors.New("-aws needs -file: the sample is only for the fake")
	}
	return &f, cli.Unmarshal("access.yaml", sample, &f)
}

// lookups says which services may be read besides Identity Center. Each takes IAM rights of its own.
type lookups struct{ organization, directory bool }

// lookupsFor returns the lookups that the input cannot do without.
func lookupsFor(in *ssoadmin.SyncAccessInput) (needed lookups) {
	isPrincipalName := func(value string) bool {
		_, err := normalize("GROUP", value, "000000000000")
		return err != nil
	}
	// Digits that make no account ID are far more likely a damaged one than a name, and get the error for that.
	isTargetName := func(value string) bool { return strings.Trim(cli.Trim(value), "0123456789-") != "" }

	needed.organization = slices.ContainsFunc(in.SkipAccounts, isTargetName)
	for _, g := range slices.Concat(in.Grants, in.Revoke) {
		needed.organization = needed.organization || slices.ContainsFunc(slices.Concat(g.Targets, g.Except), isTargetName)
		needed.directory = needed.directory || slices.ContainsFunc(slices.Concat(g.Groups, g.Users), isPrincipalName)
	}
	return needed
}

func newClient(p *cli.Program, cfg aws.Config, needed lookups) *ssoadmin.Client {
	return ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) {
		o.Options = p.Options()
		if needed.organization {
			o.Organization = organization.NewFromConfig(cfg)
		}
		if needed.directory {
			o.Directory = directory.NewFromConfig(cfg)
		}
	})
}
