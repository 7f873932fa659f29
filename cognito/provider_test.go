package cognito_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
)

var declareSAML = onProvider("Corp", func(in *providerInput) {
	in.ProviderDetails = map[string]string{"MetadataURL": "https://corp.example.com/metadata", "IDPSignout": "true", "IDPInit": "false"}
})

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/35588.
func TestUpdateIdentityProvider_DerivedSAMLDetailsAreNoChange(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		assert.Contains(t, w.IdentityProvider(poolID, "Corp").ProviderDetails, "ActiveEncryptionCertificate")
		w.ignores(declareSAML)
		assert.Equal(t, []string{"ProviderDetails.IDPSignout = false"}, w.moves(onProvider("Corp", func(in *providerInput) { in.ProviderDetails["IDPSignout"] = "false" })))
		assert.NotContains(t, w.lastWrite(), "ActiveEncryptionCertificate")
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/36912.
func TestUpdateIdentityProvider_ExpiredCertificatesDoNotBlockOtherEdits(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{
			Operation: "UpdateIdentityProvider", Times: awstest.Always, Code: "InvalidParameterException", Message: "Signing certificates are expired",
			When: func(call awstest.Call) bool { return strings.Contains(call.Body, "MetadataURL") },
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
			in.ProviderDetails = map[string]string{"client_id": "shop", "client_secret": googleSecret, "authorize_scopes": "email openid"}
			in.AttributeMapping = map[string]string{"email": "email"}
		}))

		apple := w.IdentityProvider(poolID, "SignInWithApple")
		assert.ErrorContains(t, w.plainProvider("SignInWithApple", apple.ProviderDetails), "privateKey")
		assert.Empty(t, cognito.DiffIdentityProvider(apple.ProviderType, cognito.IdentityProviderSettings(apple), &providerInput{
			ProviderDetails: map[string]string{"client_id": "shop", "team_id": "team", "key_id": "key1", "authorize_scopes": "email name", "private_key": appleKey},
		}))
		assert.Equal(t, []string{"AttributeMapping.email = email"}, w.moves(onProvider("SignInWithApple", func(in *providerInput) { in.AttributeMapping["email"] = "email" })))
		w.refuses(onProvider("SignInWithApple", func(in *providerInput) { in.ProviderDetails["key_id"] = "key2" }), "ProviderDetails[private_key]", "never returns it")
	})
}

// Reported in https://github.com/aws-amplify/amplify-cli/issues/8266.
func TestUpdateIdentityProvider_SendsASocialProvidersWholeMap(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		partial := map[string]string{"authorize_scopes": "openid"}
		assert.ErrorContains(t, w.plainProvider("Google", partial), "are all required idp details")
		w.refuses(onProvider("Google", func(in *providerInput) { in.ProviderDetails = partial }), "ProviderDetails[client_id]", "is required")
		assert.Equal(t, []string{"ProviderDetails.authorize_scopes = openid"}, w.moves(onProvider("Google", func(in *providerInput) { in.ProviderDetails["authorize_scopes"] = "openid" })))
	})
}
