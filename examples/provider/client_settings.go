package main

import (
	"context"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/awsteady/awsteady/cognito"
)

// clientSettings is awsteady_app_client_settings. It manages the settings that
// are not null, on an app client that something else made.
type clientSettings struct {
	base
	UserPoolID          string   `tfsdk:"user_pool_id"`
	ClientID            string   `tfsdk:"client_id"`
	CallbackURLs        []string `tfsdk:"callback_urls"`
	IdentityProviders   []string `tfsdk:"identity_providers"`
	AccessTokenLifetime *string  `tfsdk:"access_token_lifetime"`
}

func (*clientSettings) attributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"user_pool_id":          identifier(),
		"client_id":             identifier(),
		"callback_urls":         schema.SetAttribute{ElementType: types.StringType, Optional: true},
		"identity_providers":    schema.SetAttribute{ElementType: types.StringType, Optional: true},
		"access_token_lifetime": schema.StringAttribute{Optional: true, Description: `A duration, such as "30m".`},
	}
}

func (m *clientSettings) id() string { return m.UserPoolID + "/" + m.ClientID }

func (m *clientSettings) parseID(id string) (err error) {
	m.UserPoolID, m.ClientID, err = splitID(id, "/", "user_pool_id/client_id")
	return err
}

func (m *clientSettings) edit(in *sdk.UpdateUserPoolClientInput) error {
	if m.CallbackURLs != nil {
		in.CallbackURLs = m.CallbackURLs
	}
	if m.IdentityProviders != nil {
		in.SupportedIdentityProviders = m.IdentityProviders
	}
	if m.AccessTokenLifetime == nil {
		return nil
	}
	lifetime, err := time.ParseDuration(*m.AccessTokenLifetime)
	if err != nil {
		return err
	}
	return cognito.SetTokenLifetimes(cognito.TokenLifetimes{Access: lifetime})(in)
}

func (m *clientSettings) apply(ctx context.Context, c *clients, _ *clientSettings) ([]string, error) {
	result, err := c.cognito.UpdateClient(ctx, &cognito.UpdateClientInput{
		UserPoolID: m.UserPoolID, ClientID: m.ClientID, Edit: m.edit,
	})
	if result == nil {
		return nil, err
	}
	return result.Warnings, err
}

func (m *clientSettings) read(ctx context.Context, c *clients) error {
	client, err := c.cognito.GetClient(ctx, &cognito.GetClientInput{UserPoolID: m.UserPoolID, ClientID: m.ClientID})
	if err != nil {
		return err
	}
	live, recorded := cognito.ClientSettings(client), cognito.ClientSettings(client)
	if err := m.edit(recorded); err != nil {
		return err
	}
	// Only what differs in meaning is refreshed, so the rest keeps the user's spelling.
	for _, drift := range cognito.DiffClient(recorded, live) {
		switch drift.Path {
		case "CallbackURLs":
			m.CallbackURLs = append([]string{}, live.CallbackURLs...)
		case "SupportedIdentityProviders":
			m.IdentityProviders = append([]string{}, live.SupportedIdentityProviders...)
		case "AccessTokenValidity":
			lifetime := cognito.Lifetimes(live).Access.String()
			m.AccessTokenLifetime = &lifetime
		}
	}
	return nil
}

// remove leaves the settings as they are: the client is not this resource's to break.
func (*clientSettings) remove(context.Context, *clients) ([]string, error) { return nil, nil }
