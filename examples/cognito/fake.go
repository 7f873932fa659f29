package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/examples/cli"
)

const sampleClient = `{
	"UserPoolId": "us-east-2_Example01", "ClientId": "1example23456789abcdefghij", "ClientName": "localhost",
	"CallbackURLs": ["https://localhost:3000/"], "SupportedIdentityProviders": ["COGNITO", "ExampleADFS"],
	"AllowedOAuthFlows": ["code", "implicit"], "AllowedOAuthScopes": ["email", "openid", "phone", "profile"],
	"AllowedOAuthFlowsUserPoolClient": false, "ExplicitAuthFlows": ["ADMIN_NO_SRP_AUTH"], "RefreshTokenValidity": 30
}`

// fakeFor returns a fake that holds a sample client under the request's IDs, and fills in those that it lacks.
func fakeFor(r *request) (aws.Config, error) {
	var client map[string]any
	if err := json.Unmarshal([]byte(sampleClient), &client); err != nil {
		return aws.Config{}, err
	}
	for member, given := range map[string]*string{"UserPoolId": &r.poolID, "ClientId": &r.clientID} {
		*given = cmp.Or(cli.Trim(*given), client[member].(string))
		client[member] = *given
	}
	if r.name != "" {
		client["ClientName"] = r.name
	}
	if _, id, isARN := strings.Cut(r.poolID, ":userpool/"); isARN {
		client["UserPoolId"] = id
	}

	// Seeding a client makes up the providers and scopes that it names.
	needs := maps.Clone(client)
	needs["SupportedIdentityProviders"], needs["AllowedOAuthScopes"] = trimmed(r.settings.SupportedIdentityProviders), trimmed(r.settings.AllowedOAuthScopes)
	fake := cognitotest.New()
	for _, state := range []map[string]any{needs, client} {
		body, err := json.Marshal(map[string]any{"UserPoolClient": state})
		if err = cmp.Or(err, fake.Seed(string(body))); err != nil {
			return aws.Config{}, err
		}
	}
	return fake.Config(), nil
}

func trimmed(names []string) []string {
	var clean []string
	for _, name := range names {
		clean = append(clean, cli.Trim(name))
	}
	return clean
}
