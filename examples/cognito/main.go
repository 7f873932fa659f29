// Command cognito changes some settings of one app client and leaves the rest alone, or makes or removes a whole tenant.
//
//	go run ./examples/cognito
//	go run ./examples/cognito -add-callback https://app.example.com/in -dry-run
//	go run ./examples/cognito -aws -pool us-east-1_Example01 -name web -settings examples/cognito/settings.json
//	go run ./examples/cognito -tenant examples/cognito/tenant.yaml
//	go run ./examples/cognito -tenant examples/cognito/tenant.yaml -remove
//
// Without -aws it acts on an in-memory fake, which holds the client that you name or the tenant that you remove.
// Package cli describes the flags that save a plan and apply it later.
package main

import (
	"context"
	_ "embed" // for the sample settings
	"errors"
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/examples/cli"
)

//go:embed settings.json
var sampleSettings string

// request is what the flags ask for: a tenant, or else an edit of one client.
type request struct {
	Tenant        *tenant
	Remove, Force bool

	PoolID, ClientID, Name string
	Settings               settings
	AddURLs, RemoveURLs    []string
}

func main() { cli.Main("cognito", run) }

func run(ctx context.Context, p *cli.Program) error {
	r, err := parse(p)
	if err != nil {
		return err
	}
	cfg, err := configure(ctx, p, r)
	if err != nil {
		return err
	}
	return r.run(ctx, p, cognito.NewFromConfig(cfg))
}

func (r *request) run(ctx context.Context, p *cli.Program, client *cognito.Client) error {
	err := p.Review(r, func(options awsteady.Options) (cli.Plan, error) {
		planned, err := r.do(ctx, client, options)
		return planned.Plan, err
	})
	if err != nil {
		return err
	}
	done, err := r.do(ctx, client, p.Options())
	if err == nil || len(done.Changes) > 0 {
		p.PrintChanges(done.Changes)
	}
	for _, step := range done.Steps {
		p.Printf("%s", step)
	}
	for _, note := range done.notes {
		p.Logf("%s", note)
	}
	if err == nil && p.DryRun {
		p.Logf("dry run: nothing was written")
	}
	return err
}

func (r *request) do(ctx context.Context, client *cognito.Client, options awsteady.Options) (outcome, error) {
	switch {
	case r.Remove:
		return r.Tenant.remove(ctx, client, options, r.Force)
	case r.Tenant != nil:
		return r.Tenant.onboard(ctx, client, options)
	}
	return r.editClient(ctx, client, options)
}

func (r *request) editClient(ctx context.Context, client *cognito.Client, options awsteady.Options) (outcome, error) {
	var done outcome
	clientID := r.ClientID
	if r.Name != "" {
		found, err := client.FindClient(ctx, &cognito.FindClientInput{UserPoolID: r.PoolID, Name: r.Name}, with(options))
		if err != nil {
			return done, err
		}
		clientID = *found.ClientId
	}
	result, err := client.UpdateClient(ctx, &cognito.UpdateClientInput{
		UserPoolID: r.PoolID,
		ClientID:   clientID,
		Edit: cognito.Edits(
			r.Settings.apply, cognito.AddCallbackURLs(r.AddURLs...), cognito.RemoveCallbackURLs(r.RemoveURLs...),
		),
	}, with(options))
	done.add(result)
	return done, err
}

// outcome gathers the results of a job's calls.
type outcome struct {
	cli.Plan
	notes []string
}

func (o *outcome) add(result *cognito.Result) {
	if result == nil {
		return
	}
	o.Changes = append(o.Changes, result.Changes...)
	for _, warning := range result.Warnings {
		o.notes = append(o.notes, "warning: "+warning)
	}
}

func with(options awsteady.Options) func(*cognito.Options) {
	return func(o *cognito.Options) { o.Options = options }
}

func parse(p *cli.Program) (*request, error) {
	r := &request{}
	var files, tenants []string
	p.Flags.StringVar(&r.PoolID, "pool", "", "the user pool's `ID`")
	p.Flags.StringVar(&r.ClientID, "client", "", "the app client's `ID`")
	p.Flags.StringVar(&r.Name, "name", "", "the app client's `name`, instead of -client")
	p.Flags.Func(
		"settings",
		"a JSON or YAML `file` like settings.json; each list in it replaces the client's",
		appendTo(&files),
	)
	p.Flags.Func("add-callback", "a callback `URL` to add; may be repeated", appendTo(&r.AddURLs))
	p.Flags.Func("remove-callback", "a callback `URL` to remove; may be repeated", appendTo(&r.RemoveURLs))
	p.Flags.Func("tenant", "instead, make the tenant in this JSON or YAML `file`, like tenant.yaml", appendTo(&tenants))
	p.Flags.BoolVar(&r.Remove, "remove", false, "with -tenant, delete the tenant's pool and all that is in it")
	p.Flags.BoolVar(&r.Force, "force", false, "with -remove, delete a pool that has users or deletion protection too")
	if err := p.Parse(); err != nil {
		return nil, err
	}

	nothingAsked := len(files)+len(r.AddURLs)+len(r.RemoveURLs) == 0
	switch {
	case r.Remove && len(tenants) == 0, r.Force && !r.Remove:
		return nil, errors.New("-remove needs -tenant, and -force needs -remove")
	case len(tenants) > 1, len(tenants) == 1 && (!nothingAsked || r.PoolID+r.ClientID+r.Name != ""):
		return nil, errors.New("give -tenant once, and with none of the flags for one client")
	case len(tenants) == 1:
		r.Tenant = &tenant{}
		if err := cli.ReadFile(tenants[0], r.Tenant); err != nil {
			return nil, err
		}
		return r, r.Tenant.check()
	case r.ClientID != "" && r.Name != "":
		return nil, errors.New("give -client or -name, not both")
	case len(files) > 1:
		return nil, errors.New("give -settings once")
	case slices.ContainsFunc(r.AddURLs, func(url string) bool { return slices.Contains(r.RemoveURLs, url) }):
		return nil, errors.New("a URL is given to both -add-callback and -remove-callback")
	case p.AWS && nothingAsked:
		return nil, errors.New("nothing to change: give -settings, -add-callback, -remove-callback or -tenant")
	case nothingAsked:
		return r, cli.Unmarshal("settings.json", sampleSettings, &r.Settings)
	case len(files) == 0:
		return r, nil
	}
	return r, cli.ReadFile(files[0], &r.Settings)
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}
