package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
)

// tenant is the content of a tenant's file. A group that is taken out of the file stays in the pool.
type tenant struct {
	Name     string `json:"name"`
	Domain   string `json:"domain"`
	Provider struct {
		Name        string `json:"name"`
		MetadataURL string `json:"metadataUrl"`
	} `json:"provider"`
	API struct {
		Identifier string            `json:"identifier"`
		Scopes     map[string]string `json:"scopes"` // each one's description, by its name
	} `json:"api"`
	CallbackURLs []string `json:"callbackUrls"`
	Groups       []string `json:"groups"`
}

// check refuses a file that lacks a key, which would otherwise show only when half of the tenant is made.
func (t *tenant) check() error {
	if slices.Contains([]string{t.Name, t.Domain, t.Provider.Name, t.Provider.MetadataURL, t.API.Identifier}, "") ||
		len(t.API.Scopes) == 0 || len(t.CallbackURLs) == 0 {
		return errors.New("a tenant needs name, domain, provider.name, provider.metadataUrl, api.identifier, " +
			"api.scopes and callbackUrls")
	}
	return nil
}

// onboard makes the tenant, or whatever of it is missing or differs.
func (t *tenant) onboard(ctx context.Context, client *cognito.Client, options awsteady.Options) (outcome, error) {
	var done outcome
	pool, err := client.ApplyUserPool(ctx, &cognito.ApplyUserPoolInput{
		Name: t.Name, Create: signInByEmail, Edit: closeSignUp,
	}, with(options))
	if done.add(pool); err != nil {
		return done, err
	}
	if pool.Created && options.DryRun {
		// There is no pool yet to ask about its parts, so the plan can only name them.
		for _, part := range t.parts(ctx, client, "") {
			done.Steps = append(done.Steps, "add "+part.name)
		}
		return done, nil
	}
	if pool.Created {
		// A saved plan has only named the parts. They follow from its input, and the new pool has nothing to lose.
		// If this run is cut off, the next finds a pool that it did not make, and needs a new plan for the rest.
		options.Approve = nil
	}
	done.notes = append(done.notes, "the pool's ID is "+*pool.UserPool.Id)
	for _, part := range t.parts(ctx, client, *pool.UserPool.Id) {
		result, err := part.apply(with(options))
		if done.add(result); err != nil {
			return done, err
		}
		if result.Client != nil && !options.DryRun {
			done.notes = append(done.notes, fmt.Sprintf("the ID of %s is %s", part.name, *result.Client.ClientId))
		}
	}
	return done, nil
}

// part is one resource in a tenant's pool.
type part struct {
	name  string
	apply func(func(*cognito.Options)) (*cognito.Result, error)
}

// newPart binds one of the Client's Apply methods to its input.
func newPart[In any](
	ctx context.Context, name string,
	apply func(context.Context, *In, ...func(*cognito.Options)) (*cognito.Result, error), in *In,
) part {
	return part{name, func(option func(*cognito.Options)) (*cognito.Result, error) { return apply(ctx, in, option) }}
}

// parts lists the pool's resources in the order that AWS needs: a client after its provider and its scopes.
func (t *tenant) parts(ctx context.Context, client *cognito.Client, poolID string) []part {
	parts := []part{
		newPart(ctx, "provider "+t.Provider.Name, client.ApplyIdentityProvider, &cognito.ApplyIdentityProviderInput{
			UserPoolID: poolID, ProviderName: t.Provider.Name, ProviderType: "SAML", Edit: t.editProvider,
		}),
		newPart(ctx, "resource server "+t.API.Identifier, client.ApplyResourceServer, &cognito.ApplyResourceServerInput{
			UserPoolID: poolID, Identifier: t.API.Identifier, Edit: t.editAPI,
		}),
		newPart(ctx, "client web", client.ApplyClient, &cognito.ApplyClientInput{
			UserPoolID: poolID, Name: "web", Edit: t.editWebClient,
		}),
		newPart(ctx, "client jobs", client.ApplyClient, &cognito.ApplyClientInput{
			UserPoolID: poolID, Name: "jobs", GenerateSecret: true, Edit: t.editJobsClient,
		}),
	}
	for _, group := range t.Groups {
		parts = append(parts, newPart(ctx, "group "+group, client.ApplyGroup, &cognito.ApplyGroupInput{
			UserPoolID: poolID, GroupName: group,
		}))
	}
	// The domain opens the sign-in pages, so it comes last.
	return append(parts, newPart(ctx, "domain "+t.Domain, client.ApplyDomain, &cognito.ApplyDomainInput{
		UserPoolID: poolID, Domain: t.Domain,
	}))
}

func signInByEmail(in *sdk.CreateUserPoolInput) error {
	in.UsernameAttributes = []types.UsernameAttributeType{types.UsernameAttributeTypeEmail}
	return nil
}

func closeSignUp(in *sdk.UpdateUserPoolInput) error {
	if in.AdminCreateUserConfig == nil {
		in.AdminCreateUserConfig = &types.AdminCreateUserConfigType{}
	}
	in.AdminCreateUserConfig.AllowAdminCreateUserOnly = true
	return nil
}

func (t *tenant) editProvider(in *sdk.UpdateIdentityProviderInput) error {
	in.ProviderDetails["MetadataURL"] = t.Provider.MetadataURL
	if len(in.AttributeMapping) == 0 {
		in.AttributeMapping = map[string]string{"email": "email"}
	}
	return nil
}

func (t *tenant) editAPI(in *sdk.UpdateResourceServerInput) error {
	in.Name = aws.String(t.Name + " API")
	in.Scopes = nil
	for _, name := range slices.Sorted(maps.Keys(t.API.Scopes)) {
		in.Scopes = append(
			in.Scopes,
			types.ResourceServerScopeType{ScopeName: &name, ScopeDescription: aws.String(t.API.Scopes[name])},
		)
	}
	return nil
}

// scopes returns the API's scopes as a client names them.
func (t *tenant) scopes() []string {
	var scopes []string
	for _, name := range slices.Sorted(maps.Keys(t.API.Scopes)) {
		scopes = append(scopes, t.API.Identifier+"/"+name)
	}
	return scopes
}

// editWebClient lets people sign in from a browser, through the tenant's own provider.
func (t *tenant) editWebClient(in *sdk.UpdateUserPoolClientInput) error {
	in.AllowedOAuthFlowsUserPoolClient = true
	in.AllowedOAuthFlows = []types.OAuthFlowType{types.OAuthFlowTypeCode}
	in.AllowedOAuthScopes = append(t.scopes(), "openid", "email")
	in.CallbackURLs = t.CallbackURLs
	in.SupportedIdentityProviders = []string{t.Provider.Name}
	return nil
}

// editJobsClient lets programs call the API with the client's secret.
func (t *tenant) editJobsClient(in *sdk.UpdateUserPoolClientInput) error {
	in.AllowedOAuthFlowsUserPoolClient = true
	in.AllowedOAuthFlows = []types.OAuthFlowType{types.OAuthFlowTypeClientCredentials}
	in.AllowedOAuthScopes = t.scopes()
	return nil
}

// remove deletes the tenant's pool, and with it all the rest. Without force it refuses one that has users or
// deletion protection.
func (t *tenant) remove(
	ctx context.Context, client *cognito.Client, options awsteady.Options, force bool,
) (outcome, error) {
	var done outcome
	pool, err := client.FindUserPool(ctx, &cognito.FindUserPoolInput{Name: t.Name}, with(options))
	if errors.Is(err, awsteady.ErrNotFound) {
		return done, nil
	} else if err != nil {
		return done, err
	}
	result, err := client.DeleteUserPool(ctx, &cognito.DeleteUserPoolInput{
		UserPoolID: *pool.Id, DeleteDomains: true, DeleteUsers: force, DisableProtection: force,
	}, with(options))
	if done.add(result); errors.Is(err, awsteady.ErrInUse) && !force {
		err = fmt.Errorf("%w; -force deletes it all the same", err)
	}
	return done, err
}
