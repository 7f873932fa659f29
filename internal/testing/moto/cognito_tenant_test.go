//go:build moto

package moto_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
)

// twice makes a call that must change something, and then again on a new Client, when it must not.
func twice(t *testing.T, call func(*cognito.Client) (*cognito.Result, error)) *cognito.Result {
	t.Helper()
	first, err := call(cognito.NewFromConfig(cfg))
	require.NoError(t, err)
	assert.NotEmpty(t, first.Changes)
	again, err := call(cognito.NewFromConfig(cfg))
	require.NoError(t, err)
	assert.Empty(t, again.Changes)
	assert.False(t, again.Created)
	return first
}

func TestAPoolIsMadeOnceAndDeletedOnlyWithItsFlags(t *testing.T) {
	ctx := t.Context()
	made := twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.ApplyUserPool(ctx,
			&cognito.ApplyUserPoolInput{Name: "tenant", Edit: func(in *sdk.UpdateUserPoolInput) error {
				in.AdminCreateUserConfig.AllowAdminCreateUserOnly = true
				in.DeletionProtection = types.DeletionProtectionTypeActive
				return nil
			}})
	})
	assert.True(t, made.Created)
	assert.True(t, made.UserPool.AdminCreateUserConfig.AllowAdminCreateUserOnly)
	poolID := *made.UserPool.Id
	_, err := sdk.NewFromConfig(cfg).AdminCreateUser(ctx, &sdk.AdminCreateUserInput{
		UserPoolId: &poolID, Username: aws.String("ana"),
	})
	require.NoError(t, err)

	_, err = cognito.NewFromConfig(cfg).DeleteUserPool(ctx, &cognito.DeleteUserPoolInput{UserPoolID: poolID})
	require.ErrorIs(t, err, awsteady.ErrInUse)
	assert.ErrorContains(t, err, "DeleteUsers")
	assert.ErrorContains(t, err, "DisableProtection")
	twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.DeleteUserPool(ctx, &cognito.DeleteUserPoolInput{
			UserPoolID: poolID, DeleteUsers: true, DisableProtection: true,
		})
	})
	_, err = cognito.NewFromConfig(cfg).FindUserPool(ctx, &cognito.FindUserPoolInput{Name: "tenant"})
	assert.ErrorIs(t, err, awsteady.ErrNotFound)
}

func TestAProviderStaysWhileAClientNamesIt(t *testing.T) {
	ctx := t.Context()
	_, poolID := newPool(t)
	twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.ApplyIdentityProvider(ctx, &cognito.ApplyIdentityProviderInput{
			UserPoolID: poolID, ProviderName: "Corp", ProviderType: "SAML",
			Edit: func(in *sdk.UpdateIdentityProviderInput) error {
				in.ProviderDetails["MetadataURL"] = "https://id.example.com/metadata"
				return nil
			},
		})
	})
	web := twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.ApplyClient(ctx, &cognito.ApplyClientInput{
			UserPoolID: poolID, Name: "web", GenerateSecret: true,
			Edit: func(in *sdk.UpdateUserPoolClientInput) error {
				in.SupportedIdentityProviders = []string{"Corp"}
				return nil
			},
		})
	}).Client
	assert.NotEmpty(t, web.ClientSecret)

	deleteProvider := func(c *cognito.Client) (*cognito.Result, error) {
		return c.DeleteIdentityProvider(ctx, &cognito.DeleteIdentityProviderInput{
			UserPoolID: poolID, ProviderName: "Corp",
		})
	}
	_, err := deleteProvider(cognito.NewFromConfig(cfg))
	require.ErrorIs(t, err, awsteady.ErrInUse)
	twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.DeleteClient(ctx, &cognito.DeleteClientInput{UserPoolID: poolID, ClientID: *web.ClientId})
	})
	twice(t, deleteProvider)
}

func TestResourceServer(t *testing.T) {
	_, poolID := newPool(t)
	server := twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.ApplyResourceServer(t.Context(), &cognito.ApplyResourceServerInput{
			UserPoolID: poolID, Identifier: "orders",
			Edit: func(in *sdk.UpdateResourceServerInput) error {
				in.Name = aws.String("Orders")
				in.Scopes = []types.ResourceServerScopeType{
					{ScopeName: aws.String("read"), ScopeDescription: aws.String("Read")},
				}
				return nil
			},
		})
	}).ResourceServer
	assert.Len(t, server.Scopes, 1)
}

func TestGroup(t *testing.T) {
	_, poolID := newPool(t)
	for _, description := range []string{"made", "changed"} {
		group := twice(t, func(c *cognito.Client) (*cognito.Result, error) {
			return c.ApplyGroup(t.Context(), &cognito.ApplyGroupInput{
				UserPoolID: poolID, GroupName: "staff",
				Edit: func(in *sdk.UpdateGroupInput) error {
					in.Description = &description
					return nil
				},
			})
		}).Group
		assert.Equal(t, description, *group.Description)
	}
	twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.DeleteGroup(t.Context(), &cognito.DeleteGroupInput{UserPoolID: poolID, GroupName: "staff"})
	})
}

func TestDomain(t *testing.T) {
	_, poolID := newPool(t)
	domain := twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.ApplyDomain(t.Context(), &cognito.ApplyDomainInput{UserPoolID: poolID, Domain: "shop"})
	}).Domain
	assert.Equal(t, types.DomainStatusTypeActive, domain.Status)

	_, otherID := newPool(t)
	_, err := cognito.NewFromConfig(cfg).ApplyDomain(t.Context(), &cognito.ApplyDomainInput{
		UserPoolID: otherID, Domain: "shop",
	})
	assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
	twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.DeleteDomain(t.Context(), &cognito.DeleteDomainInput{UserPoolID: poolID, Domain: "shop"})
	})
}

func TestCustomAttributes(t *testing.T) {
	_, poolID := newPool(t)
	twice(t, func(c *cognito.Client) (*cognito.Result, error) {
		return c.AddCustomAttributes(t.Context(), &cognito.AddCustomAttributesInput{
			UserPoolID: poolID,
			Attributes: []types.SchemaAttributeType{{Name: aws.String("custom:plan"), AttributeDataType: "String"}},
		})
	})
}
