//go:build live

package cognito_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
)

// prefix returns a fresh domain prefix. AWS refuses one that contains "aws".
func (tr *trial) prefix() string { return strings.TrimPrefix(tr.Name(), "aw") }

func (tr *trial) applyProvider(name string, identifiers ...string) error {
	_, err := tr.client.ApplyIdentityProvider(tr.T.Context(), &cognito.ApplyIdentityProviderInput{
		UserPoolID: *tr.poolID, ProviderName: name, ProviderType: "SAML",
		Edit: do(func(in *providerInput) {
			in.ProviderDetails["MetadataURL"] = tr.Setting("AWSTEADY_LIVE_SAML_METADATA_URL")
			in.IdpIdentifiers = identifiers
		}),
	})
	return err
}

func (tr *trial) applyDomain(prefix string, edit func(*domainInput) error) (*cognito.Result, error) {
	return tr.client.ApplyDomain(tr.T.Context(), &cognito.ApplyDomainInput{
		UserPoolID: *tr.poolID, Domain: prefix, Edit: edit,
	})
}

func (tr *trial) applyBranding(clientID *string, edit func(*brandingInput) error) (*cognito.Result, error) {
	return tr.client.ApplyBranding(tr.T.Context(), &cognito.ApplyBrandingInput{
		UserPoolID: *tr.poolID, ClientID: *clientID, Edit: edit,
	})
}

func TestLiveBareResources(t *testing.T) {
	ask(t, "How do a bare pool and a bare client differ from what Edit gets for a new one?", func(tr *trial) string {
		var (
			assumedPool   poolInput
			assumedClient clientInput
		)
		ctx := tr.T.Context()
		_, err := tr.client.ApplyUserPool(ctx, &cognito.ApplyUserPoolInput{
			Name: tr.Name(), Edit: do(func(in *poolInput) { assumedPool = *in }),
		}, dryRun)
		require.NoError(tr.T, err)
		_, err = tr.client.ApplyClient(ctx, &cognito.ApplyClientInput{
			UserPoolID: *tr.poolID, Name: tr.Name(), Edit: do(func(in *clientInput) { assumedClient = *in }),
		}, dryRun)
		require.NoError(tr.T, err)

		pool := tr.mustEditPool(func(*poolInput) {})
		client := tr.newClient(sdk.CreateUserPoolClientInput{})
		assumedPool.PoolName, assumedClient.ClientName = pool.Name, client.ClientName
		return fmt.Sprint(lines(slices.Concat(
			cognito.DiffUserPool(&assumedPool, cognito.UserPoolSettings(pool)),
			cognito.DiffClient(&assumedClient, cognito.ClientSettings(client)),
		)))
	})
}

func TestLiveListAfterCreate(t *testing.T) {
	ask(t, "How many of 10 new clients are missing from a list straight after the create?", func(tr *trial) string {
		missing := 0
		for range 10 {
			in := &cognito.FindClientInput{UserPoolID: *tr.poolID}
			in.Name = *tr.newClient(sdk.CreateUserPoolClientInput{}).ClientName
			if _, err := tr.client.FindClient(tr.T.Context(), in); errors.Is(err, awsteady.ErrNotFound) {
				missing++
			} else {
				require.NoError(tr.T, err)
			}
		}
		return strconv.Itoa(missing)
	})
}

func TestLiveSecretsOfAPublicClient(t *testing.T) {
	ask(t, "May the secrets of a client that has none be listed?", func(tr *trial) string {
		client := tr.newClient(sdk.CreateUserPoolClientInput{})
		_, err := tr.client.ApplyClient(tr.T.Context(), &cognito.ApplyClientInput{
			UserPoolID: *tr.poolID, Name: *client.ClientName,
		})
		require.NoError(tr.T, err)
		_, err = tr.api.ListUserPoolClientSecrets(tr.T.Context(), &sdk.ListUserPoolClientSecretsInput{
			UserPoolId: tr.poolID, ClientId: client.ClientId,
		})
		return tr.verdict(err)
	})
}

func TestLiveSecondResourceServer(t *testing.T) {
	ask(t, "Can a resource server be created twice, and if not, with what code?", func(tr *trial) string {
		in := &sdk.CreateResourceServerInput{
			UserPoolId: tr.poolID, Identifier: aws.String("api"), Name: aws.String("API"),
		}
		_, err := tr.api.CreateResourceServer(tr.T.Context(), in)
		require.NoError(tr.T, err)
		_, err = tr.api.CreateResourceServer(tr.T.Context(), in)
		require.ErrorAs(tr.T, err, new(*types.InvalidParameterException), "a racing creator is told by this code")
		return tr.verdict(err)
	})
}

func TestLiveSharedIdpIdentifier(t *testing.T) {
	ask(t, "Can two providers have one IdpIdentifier, and if not, with what code?", func(tr *trial) string {
		require.NoError(tr.T, tr.applyProvider("First", "corp"))
		return tr.verdict(tr.applyProvider("Second", "corp"))
	})
}

func TestLiveDeletedProvider(t *testing.T) {
	ask(t, "Can a client that named a deleted provider be updated?", func(tr *trial) string {
		require.NoError(tr.T, tr.applyProvider("Corp"))
		client := tr.newClient(sdk.CreateUserPoolClientInput{SupportedIdentityProviders: []string{"COGNITO", "Corp"}})
		_, err := tr.client.DeleteIdentityProvider(tr.T.Context(), &cognito.DeleteIdentityProviderInput{
			UserPoolID: *tr.poolID, ProviderName: "Corp", Force: true,
		})
		require.NoError(tr.T, err)
		return tr.verdict(tr.editClient(client, func(in *clientInput) { in.AuthSessionValidity = aws.Int32(5) }))
	})
}

func TestLiveGroupNameCase(t *testing.T) {
	ask(t, "May the names of two groups differ only in case, in a pool that is case sensitive?", func(tr *trial) string {
		apply := func(name string) error {
			_, err := tr.client.ApplyGroup(tr.T.Context(), &cognito.ApplyGroupInput{
				UserPoolID: *tr.poolID, GroupName: name,
			})
			return err
		}
		require.NoError(tr.T, apply("staff"))
		return tr.verdict(apply("Staff"))
	})
}

func TestLiveOmittedMutable(t *testing.T) {
	ask(t, "Is a custom attribute that omits Mutable mutable?", func(tr *trial) string {
		result, err := tr.client.AddCustomAttributes(tr.T.Context(), &cognito.AddCustomAttributesInput{
			UserPoolID: *tr.poolID,
			Attributes: []types.SchemaAttributeType{{Name: aws.String("plan"), AttributeDataType: "String"}},
		})
		require.NoError(tr.T, err)
		attributes := result.UserPool.SchemaAttributes
		i := slices.IndexFunc(attributes, func(a types.SchemaAttributeType) bool { return *a.Name == "custom:plan" })
		require.GreaterOrEqual(tr.T, i, 0)
		return strconv.FormatBool(aws.ToBool(attributes[i].Mutable))
	})
}

func TestLiveForeignDomain(t *testing.T) {
	ask(t, "Is another account's domain described?", func(tr *trial) string {
		prefix := tr.Setting("AWSTEADY_LIVE_FOREIGN_PREFIX")
		_, err := tr.applyDomain(prefix, nil)
		require.ErrorIs(tr.T, err, awsteady.ErrAlreadyExists)
		out, err := tr.api.DescribeUserPoolDomain(tr.T.Context(), &sdk.DescribeUserPoolDomainInput{Domain: &prefix})
		if err != nil {
			return tr.verdict(err)
		}
		return strconv.FormatBool(out.DomainDescription != nil && out.DomainDescription.Domain != nil)
	})
}

func TestLiveBusyDomain(t *testing.T) {
	ask(t, "Can a domain be updated straight after its create?", func(tr *trial) string {
		prefix := tr.prefix()
		_, err := tr.api.CreateUserPoolDomain(tr.T.Context(), &sdk.CreateUserPoolDomainInput{
			UserPoolId: tr.poolID, Domain: &prefix,
		})
		require.NoError(tr.T, err)
		_, answer := tr.api.UpdateUserPoolDomain(tr.T.Context(), &domainInput{
			UserPoolId: tr.poolID, Domain: &prefix, ManagedLoginVersion: aws.Int32(2),
		})
		_, err = tr.applyDomain(prefix, useManagedLogin)
		require.NoError(tr.T, err)
		return tr.verdict(answer)
	})
}

func TestLiveOmittedLoginVersion(t *testing.T) {
	ask(t, "What does ManagedLoginVersion 2 become when an update omits it?", func(tr *trial) string {
		prefix := tr.prefix()
		_, err := tr.applyDomain(prefix, useManagedLogin)
		require.NoError(tr.T, err)
		_, err = tr.api.UpdateUserPoolDomain(tr.T.Context(), &domainInput{UserPoolId: tr.poolID, Domain: &prefix})
		if err != nil {
			return tr.verdict(err)
		}
		result, err := tr.applyDomain(prefix, nil)
		require.NoError(tr.T, err)
		return fmt.Sprint(aws.ToInt32(result.Domain.ManagedLoginVersion))
	})
}

func TestLiveBrandingSettingsMerge(t *testing.T) {
	ask(t, "Does a style keep a setting that an update leaves out of its Settings?", func(tr *trial) string {
		client := tr.newClient(sdk.CreateUserPoolClientInput{})
		made, err := tr.applyBranding(client.ClientId,
			cognito.MergeBrandingSettings(`{"categories": {"global": {"colorSchemeMode": "DARK"}}}`))
		require.NoError(tr.T, err)
		out, err := tr.api.UpdateManagedLoginBranding(tr.T.Context(), &brandingInput{
			UserPoolId: tr.poolID, ManagedLoginBrandingId: made.Branding.ManagedLoginBrandingId,
			Settings: document.NewLazyDocument(map[string]any{
				"components": map[string]any{"form": map[string]any{"borderRadius": 4}},
			}),
		})
		require.NoError(tr.T, err)
		settings, err := out.ManagedLoginBranding.Settings.MarshalSmithyDocument()
		require.NoError(tr.T, err)
		return strconv.FormatBool(strings.Contains(string(settings), "DARK"))
	})
}

func TestLiveRemoveAsset(t *testing.T) {
	ask(t, "Does an empty list of assets remove a style's asset?", func(tr *trial) string {
		const image = `<svg xmlns="http://www.w3.org/2000/svg" width="60" height="30"><rect width="60" height="30"/></svg>`
		client := tr.newClient(sdk.CreateUserPoolClientInput{})
		_, err := tr.applyBranding(client.ClientId, cognito.Edits(setRadius(4), do(func(in *brandingInput) {
			in.Assets = []types.AssetType{
				{Category: "FORM_LOGO", ColorMode: "LIGHT", Extension: "SVG", Bytes: []byte(image)},
			}
		})))
		require.NoError(tr.T, err)
		_, err = tr.applyBranding(client.ClientId, do(func(in *brandingInput) { in.Assets = nil }))
		return tr.verdict(err)
	})
}

func TestLiveChosenSNSRegion(t *testing.T) {
	ask(t, "Which SnsRegion does a pool show if it was given none?", func(tr *trial) string {
		return strconv.Quote(aws.ToString(tr.mustEditPool(tr.setSMSRole).SmsConfiguration.SnsRegion))
	})
}

func TestLiveMFAOffBesidePhoneVerification(t *testing.T) {
	ask(t, "Can SetUserPoolMfaConfig turn MFA off in a pool that verifies phone numbers?", func(tr *trial) string {
		tr.mustEditPool(func(in *poolInput) {
			tr.setSMSRole(in)
			in.AutoVerifiedAttributes = []types.VerifiedAttributeType{types.VerifiedAttributeTypePhoneNumber}
			in.MfaConfiguration = types.UserPoolMfaTypeOptional
		})
		_, err := tr.client.UpdateMFAConfig(tr.T.Context(), &cognito.UpdateMFAConfigInput{
			UserPoolID: *tr.poolID, Edit: do(func(in *mfaInput) { in.MfaConfiguration = types.UserPoolMfaTypeOff }),
		})
		if err != nil {
			tr.mustEditPool(func(in *poolInput) { in.MfaConfiguration = types.UserPoolMfaTypeOff }) // as the error advises
		}
		return tr.verdict(err)
	})
}

func TestLiveNewUserShows(t *testing.T) {
	ask(t, "Do a pool's count and list show a user straight after its create?", func(tr *trial) string {
		_, err := tr.api.AdminCreateUser(tr.T.Context(), &sdk.AdminCreateUserInput{
			UserPoolId: tr.poolID, Username: aws.String(tr.Name()), MessageAction: types.MessageActionTypeSuppress,
		})
		require.NoError(tr.T, err)
		pool := tr.mustEditPool(func(*poolInput) {})
		listed, err := tr.api.ListUsers(tr.T.Context(), &sdk.ListUsersInput{UserPoolId: tr.poolID})
		require.NoError(tr.T, err)
		return fmt.Sprintf("%d counted, %d listed", pool.EstimatedNumberOfUsers, len(listed.Users))
	})
}
