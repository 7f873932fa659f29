// Reconciler is a small controller. It keeps a permission set, an assignment, stack instances and an app client as a
// file wants them, in passes of 5 seconds. Every retry, wait and comparison is the library's.
//
//	go run ./examples/reconciler                          # on fakes, whose operations outlast a pass
//	go run ./examples/reconciler -aws -file team.yaml -watch 5m
package main

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/examples/cli"
)

// interval is the pause before a pass that follows one with work pending.
const interval = 2 * time.Second

//go:embed team.yaml
var sampleTeam string

func main() { cli.Main("reconciler", run) }

func run(ctx context.Context, p *cli.Program) error {
	file := p.Flags.String("file", "", "the team, as JSON or YAML; the default is a sample")
	watch := p.Flags.Duration("watch", 0, "once the team is as wanted, check again this often; the default is to exit")
	if err := p.Parse(); err != nil {
		return err
	}
	want, err := readTeam(*file, p.AWS)
	if err != nil {
		return err
	}
	if p.DryRun {
		return errors.New("a controller has no -dry-run; the other examples show how to plan")
	}
	cfg, err := p.Config(ctx, func() aws.Config { return newFakes(want, fakeOptions{}).config() })
	if err != nil {
		return err
	}

	controller := newController(cfg, p.Options())
	for {
		if err := controller.run(ctx, want, interval, func(err error) { p.Logf("pending: %v", err) }); err != nil {
			return err
		}
		p.Printf("%s is as wanted", want.Name)
		if *watch <= 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(*watch):
		}
	}
}

func readTeam(file string, onAWS bool) (want team, err error) {
	switch {
	case file != "":
		err = cli.ReadFile(file, &want)
	case onAWS:
		err = errors.New("-aws needs -file, since the sample's IDs are made up")
	default:
		err = cli.Unmarshal("team.yaml", sampleTeam, &want)
	}
	return want, err
}
