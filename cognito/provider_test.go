package cognito_test

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

var declareSAML = onProvider("Corp", func(in *providerInput) {
	in.ProviderDetails = map[string]string{
		"MetadataURL": "https://corp.example.com/metadata", "IDPSignout": "true", "IDPInit": "false",
	}
})

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/35588.
func TestUpdateIdentityProvider_DerivedSAMLDetailsAreNoChange(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		assert.Contains(t, w.IdentityProvider(poolID, "Corp").ProviderDetails, "ActiveEncryptionCertificate")
		w.ignores(declareSAML)
		assert.Equal(t, []string{"ProviderDetails.IDPSignout = false"},
			w.moves(onProvider("Corp", func(in *providerInput) { in.ProviderDetails["IDPSignout"] = "false" })))
		assert.NotContains(t, w.lastWrite(), "ActiveEncryptionCertificate")
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/36912.
func TestUpdateIdentityProvider_ExpiredCertificatesDoNotBlockOtherEdits(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{
			Operation: "UpdateIdentityProvider", Times: awstest.Always, Code: "InvalidParameterException",
			Message: "Signing certificates are expired",
			When:    func(call awstest.Call) bool { return strings.Contains(call.Body, "MetadataURL") },
		})
		w.ignores(declareSAML)

		result := w.must(onProvider("Corp", func(in *providerInput) { in.AttributeMapping["name"] = "cn" }))
		assert.Equal(t, "cn", w.IdentityProvider(poolID, "Corp").AttributeMapping["name"])
		assert.Equal(t, []string{"AWS says that the provider's signing certificates are expired"}, result.Warnings)

		_, err := w.try(onProvider("Corp", func(in *providerInput) { in.ProviderDetails["IDPInit"] = "true" }))
		assert.ErrorContains(t, err, "Signing certificates are expired")
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/13582.
func TestUpdateIdentityProvider_DerivedSocialDetailsAreNoChange(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.ignores(onProvider("Google", func(in *providerInput) {
			in.ProviderDetails = map[string]string{
				"client_id": "shop", "client_secret": googleSecret, "authorize_scopes": "email openid",
			}
			in.AttributeMapping = map[string]string{"email": "email"}
		}))

		apple := w.IdentityProvider(poolID, "SignInWithApple")
		assert.ErrorContains(t, w.plainProvider("SignInWithApple", apple.ProviderDetails), "privateKey")
		assert.Empty(t,
			cognito.DiffIdentityProvider(apple.ProviderType, cognito.IdentityProviderSettings(apple), &providerInput{
				ProviderDetails: map[string]string{
					"client_id": "shop", "team_id": "team", "key_id": "key1", "authorize_scopes": "email name",
					"private_key": appleKey,
				},
			}))
		assert.Equal(t, []string{"AttributeMapping.email = email"},
			w.moves(onProvider("SignInWithApple", func(in *providerInput) { in.AttributeMapping["email"] = "email" })))
		w.refuses(onProvider("SignInWithApple", func(in *providerInput) {
			in.ProviderDetails["key_id"] = "key2"
		}), "ProviderDetails[private_key]", "never returns it")
	})
}

// Reported in https://github.com/aws-amplify/amplify-cli/issues/8266.
func TestUpdateIdentityProvider_SendsASocialProvidersWholeMap(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		partial := map[string]string{"authorize_scopes": "openid"}
		assert.ErrorContains(t, w.plainProvider("Google", partial), "are all required idp details")
		w.refuses(onProvider("Google", func(in *providerInput) { in.ProviderDetails = partial }),
			"ProviderDetails[client_id]", "is required")
		assert.Equal(t, []string{"ProviderDetails.authorize_scopes = openid"},
			w.moves(onProvider("Google", func(in *providerInput) { in.ProviderDetails["authorize_scopes"] = "openid" })))
	})
}

// Reported in https://github.com/aws-cloudformation/cloudformation-coverage-roadmap/issues/1287.
func TestApplyIdentityProvider_EditsTheProviderThatAWSSaysExists(t *testing.T) {
	inBothWays(t, cognitotest.Options{ReadLag: 4 * time.Second}, func(t *testing.T, w *world) {
		_, err := w.api.CreateIdentityProvider(t.Context(), &sdk.CreateIdentityProviderInput{
			UserPoolId: aws.String(poolID), ProviderName: aws.String("Okta"), ProviderType: "OIDC",
			IdpIdentifiers: []string{"okta"},
			ProviderDetails: map[string]string{
				"client_id": "theirs", "authorize_scopes": "openid", "oidc_issuer": "https://partner.example.com",
				"attributes_request_method": "GET",
			},
		})
		require.NoError(t, err)

		result := w.must(applyProvider("Okta", "oidc", partnerDetails))
		assert.False(t, result.Created)
		assert.Equal(t, 1, w.answered("DuplicateProviderException"))
		assert.Equal(t, "acme", w.IdentityProvider(poolID, "Okta").ProviderDetails["client_id"])
		assert.Equal(t, []string{"okta"}, w.IdentityProvider(poolID, "Okta").IdpIdentifiers)
	})
}

func TestApplyIdentityProvider_CreatesEachTypeAndThenLeavesItAlone(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		social := map[string]string{"client_id": "a", "client_secret": googleSecret, "authorize_scopes": "email"}
		for providerType, details := range map[types.IdentityProviderTypeType]map[string]string{
			"SAML": {"MetadataFile": "<xml/>"}, "Facebook": social, "LoginWithAmazon": social,
		} {
			act := applyProvider(string(providerType), providerType, do(func(in *providerInput) {
				in.ProviderDetails = details
			}))
			assert.True(t, w.must(act).Created)
			w.ignores(act)
		}
	})
}

func TestApplyIdentityProvider_Refusals(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.fails(applyProvider("Corp", "OIDC", partnerDetails), awsteady.ErrAlreadyExists, "its type is SAML")
		w.refuses(applyProvider("Okta", "", partnerDetails), "ProviderType", "required")
		w.refuses(applyProvider("Okta", "OpenID", partnerDetails), "ProviderType", "not one of")
		w.refuses(applyProvider("my_idp", "OIDC", partnerDetails), "ProviderName", "underscore")
		w.refuses(applyProvider("Okta", "OIDC", nil), "ProviderDetails[client_id]", "required")
		w.refuses(applyProvider("Okta", "SAML", nil), "ProviderDetails", "needs MetadataURL")

		_, err := w.try(applyProvider("Okta", "OIDC", cognito.Edits(partnerDetails, do(func(in *providerInput) {
			in.IdpIdentifiers = []string{"corp"}
		}))))
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
		assert.ErrorContains(t, err, "IdpIdentifiers")
		assert.Len(t, w.Calls().Writes(), 1)
	})
}

func TestDeleteIdentityProvider_IsRefusedWhileAClientNamesIt(t *testing.T) {
	inWorld(t, cognitotest.Options{PageSize: 1, ReadLag: 4 * time.Second}, func(t *testing.T, w *world) {
		remove := func(name string, force bool) action {
			return bind((*cognito.Client).DeleteIdentityProvider, &cognito.DeleteIdentityProviderInput{
				UserPoolID: poolID, ProviderName: name, Force: force,
			})
		}
		w.fails(remove("Google", false), awsteady.ErrInUse, `"web" (`+clientID+`); remove it from each, or set Force`)

		w.must(onClient(func(in *clientInput) { in.SupportedIdentityProviders = []string{"Corp"} }))
		w.fails(remove("Corp", false), awsteady.ErrInUse, clientID)
		assert.Equal(t, []string{"remove: identity provider"}, lines(w.must(remove("Google", false)).Changes))
		w.must(remove("Corp", true))
		w.ignores(remove("Corp", false))
	})
}
