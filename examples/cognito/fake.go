package main

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/examples/cli"
)

const sampleClient = `{
	"CallbackURLs": ["https://localhost:3000/"], "SupportedIdentityProviders": ["COGNITO", "ExampleADFS"],
	"AllowedOAuthFlows": ["code", "implicit"], "AllowedOAuthScopes": ["email", "openid", "phone", "profile"],
	"AllowedOAuthFlowsUserPoolClient": false, "ExplicitAuthFlows": ["ADMIN_NO_SRP_AUTH"], "RefreshTokenValidity": 30
}`

// configure returns the user's AWS configuration with -aws, and otherwise that of a fake made up to fit the request.
func configure(ctx context.Context, p *cli.Program, r *request) (aws.Config, error) {
	fake := cognitotest.New()
	cfg, err := p.Config(ctx, fake.Config)
	switch {
	case p.AWS:
	case r.Tenant == nil:
		cfg.Region, err = seedClient(fake, r)
	case r.Remove:
		_, err = r.Tenant.onboard(ctx, cognito.NewFromConfig(cfg), awsteady.Options{})
	}
	return cfg, err
}

// seedClient stores the sample client under the request's IDs, fills in those that the request lacks, and returns the
// pool's region.
func seedClient(fake *cognitotest.Fake, r *request) (region string, err error) {
	var client map[string]any
	if err := json.Unmarshal([]byte(sampleClient), &client); err != nil {
		return "", err
	}
	r.PoolID = cmp.Or(cli.Trim(r.PoolID), "us-east-2_Example01")
	r.ClientID = cmp.Or(cli.Trim(r.ClientID), "1example23456789abcdefghij")
	poolID := r.PoolID[strings.LastIndex(r.PoolID, "/")+1:] // It may be an ARN.
	client["UserPoolId"] = poolID
	client["ClientId"] = r.ClientID
	client["ClientName"] = cmp.Or(r.Name, "localhost")

	// Seeding a client makes up the providers and scopes that it names.
	wanted := maps.Clone(client)
	wanted["SupportedIdentityProviders"] = trimmed(r.Settings.SupportedIdentityProviders)
	wanted["AllowedOAuthScopes"] = trimmed(r.Settings.AllowedOAuthScopes)
	for _, state := range []map[string]any{wanted, client} {
		body, err := json.Marshal(map[string]any{"UserPoolClient": state})
		if err = cmp.Or(err, fake.Seed(string(body))); err != nil {
			return "", err
		}
	}
	region, _, _ = strings.Cut(poolID, "_")
	return region, nil
}

func trimmed(names []string) []string {
	var clean []string
	for _, name := range names {
		clean = append(clean, cli.Trim(name))
	}
	return clean
}
