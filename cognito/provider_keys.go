package cognito

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
)

// Keys of ProviderDetails that have rules of their own.
const (
	privateKey    = "private_key"
	metadataURL   = "MetadataURL"
	metadataFile  = "MetadataFile"
	addAttributes = "attributes_url_add_attributes"
	scopesKey     = "authorize_scopes"
	issuerKey     = "oidc_issuer"
)

// providerKeys says what AWS does with the maps of one type of provider.
type providerKeys struct {
	required  []string
	derived   []string // AWS works them out, whatever is sent
	filledIn  []string // AWS may fill them in when they are not sent
	flags     []string // "false" when absent
	usernames string   // the claim that AWS maps to username when nothing else is
}

var (
	socialRequired = []string{"client_id", "client_secret", scopesKey}
	socialDerived  = []string{
		"attributes_url", addAttributes, "authorize_url", issuerKey, "token_request_method", "token_url",
	}
	oidcEndpoints = []string{"attributes_url", "authorize_url", "jwks_uri", "token_url"}

	keysByType = map[types.IdentityProviderTypeType]providerKeys{
		types.IdentityProviderTypeTypeSaml: {
			derived: []string{"ActiveEncryptionCertificate", "SLORedirectBindingURI", "SSORedirectBindingURI"},
			flags:   []string{"EncryptedResponses", "IDPInit", "IDPSignout"},
		},
		types.IdentityProviderTypeTypeOidc: {
			required: []string{"client_id", scopesKey, issuerKey, "attributes_request_method"},
			filledIn: oidcEndpoints, flags: []string{addAttributes}, usernames: "sub",
		},
		types.IdentityProviderTypeTypeGoogle: {
			required: socialRequired, derived: socialDerived, usernames: "sub",
		},
		types.IdentityProviderTypeTypeLoginWithAmazon: {
			required: socialRequired, derived: socialDerived, usernames: "user_id",
		},
		types.IdentityProviderTypeTypeFacebook: {
			required: socialRequired, derived: socialDerived, filledIn: []string{"api_version"}, usernames: "id",
		},
		types.IdentityProviderTypeTypeSignInWithApple: {
			required: []string{"client_id", "team_id", "key_id", privateKey}, derived: socialDerived, usernames: "sub",
		},
	}

	// publicKeys are those known to hold no secret. A key that AWS adds later is treated as one.
	publicKeys = slices.Concat(socialDerived, oidcEndpoints, []string{
		"api_version", "attributes_request_method", scopesKey, "client_id", "key_id", "team_id",
		"ActiveEncryptionCertificate", "EncryptedResponses", "IDPInit", "IDPSignout", metadataFile, metadataURL,
		"RequestSigningAlgorithm", "SLORedirectBindingURI", "SSORedirectBindingURI",
	})
)
