// Command cognito changes some settings of one app client, and leaves the rest alone.
//
//	go run ./examples/cognito
//	go run ./examples/cognito -add-callback https://app.example.com/in -dry-run
//	go run ./examples/cognito -aws -pool us-east-1_Example01 -name web -settings examples/cognito/settings.json
//
// Without -aws it acts on an in-memory fake that holds the client you name.
package main

import (
	"cmp"
	"context"
	_ "embed" // for the sample settings
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/examples/cli"
)

//go:embed settings.json
var sampleSettings string

// request is what the flags ask for.
type request struct {
	poolID, clientID, name string
	settings               settings
	add, remove            []string
}

func main() { cli.Main("cognito", run) }

func run(ctx context.Context, p *cli.Program) error {
	r, err := parse(p)
	if err != nil {
		return err
	}
	var seedErr error
	cfg, err := p.Config(ctx, func() (cfg aws.Config) {
		cfg, seedErr = fakeFor(r)
		return cfg
	})
	if err = cmp.Or(err, seedErr); err != nil {
		return err
	}
	client := cognito.NewFromConfig(cfg, func(o *cognito.Options) { o.Options = p.Options() })

	if r.name != "" {
		found, err := client.FindClient(ctx, &cognito.FindClientInput{UserPoolID: r.poolID, Name: r.name})
		if err != nil {
			return err
		}
		r.clientID = *found.ClientId
	}
	p.Logf("reading app client %s", r.clientID)
	result, err := client.UpdateClient(ctx, &cognito.UpdateClientInput{
		UserPoolID: r.poolID,
		ClientID:   r.clientID,
		Edit:       cognito.Edits(r.settings.apply, cognito.AddCallbackURLs(r.add...), cognito.RemoveCallbackURLs(r.remove...)),
	})
	if result != nil {
		p.PrintChanges(result.Changes)
		for _, warning := range result.Warnings {
			p.Logf("warning: %s", warning)
		}
	}
	if err == nil && p.DryRun {
		p.Logf("dry run: nothing was written")
	}
	return err
}

func parse(p *cli.Program) (*request, error) {
	r := &request{}
	p.Flags.StringVar(&r.poolID, "pool", "", "the user pool's `ID`")
	p.Flags.StringVar(&r.clientID, "client", "", "the app client's `ID`")
	p.Flags.StringVar(&r.name, "name", "", "the app client's `name`, instead of -client")
	var files []string
	p.Flags.Func("settings", "a JSON or YAML `file` of settings, as in settings.json; each list in it replaces the client's", appendTo(&files))
	p.Flags.Func("add-callback", "a callback `URL` to add; may be repeated", appendTo(&r.add))
	p.Flags.Func("remove-callback", "a callback `URL` to remove; may be repeated", appendTo(&r.remove))
	if err := p.Parse(); err != nil {
		return nil, err
	}

	nothingAsked := len(files)+len(r.add)+len(r.remove) == 0
	switch {
	case r.clientID != "" && r.name != "":
		return nil, errors.New("give -client or -name, not both")
	case len(files) > 1:
		return nil, errors.New("give -settings once")
	case slices.ContainsFunc(r.add, func(url string) bool { return slices.Contains(r.remove, url) }):
		return nil, errors.New("a URL is given to both -add-callback and -remove-callback")
	case p.AWS && nothingAsked:
		return nil, errors.New("nothing to change: give -settings, -add-callback or -remove-callback")
	case nothingAsked:
		return r, cli.Unmarshal("settings.json", sampleSettings, &r.settings)
	case len(files) == 0:
		return r, nil
	}
	return r, cli.ReadFile(files[0], &r.settings)
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}
