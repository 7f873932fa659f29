package cognitotest

import (
	"regexp"
	"slices"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// providerType is what AWS asks of one type of provider, and what it adds.
type providerType struct {
	required []string
	missing  string // the message if one is not sent
	derived  object
	username string
}

const missingSocial = "client_id, client_secret and authorize_scopes are all required idp details"

//nolint:gosec // Public endpoints, not credentials.
var (
	socialKeys    = []string{"client_id", "client_secret", "authorize_scopes"}
	providerTypes = map[string]providerType{
		"SAML": {derived: object{
			"ActiveEncryptionCertificate": "example certificate",
			"SLORedirectBindingURI":       "https://idp.example.com/logout",
			"SSORedirectBindingURI":       "https://idp.example.com/login",
		}},
		"OIDC": {
			required: []string{"client_id", "authorize_scopes", "oidc_issuer", "attributes_request_method"},
			username: "sub",
			missing: "client_id, authorize_scopes, oidc_issuer and attributes_request_method are all required " +
				"idp details",
		},
		"Google": {required: socialKeys, missing: missingSocial, username: "sub", derived: object{
			"attributes_url":                "https://people.googleapis.com/v1/people/me?personFields=",
			"attributes_url_add_attributes": "true",
			"authorize_url":                 "https://accounts.google.com/o/oauth2/v2/auth",
			"oidc_issuer":                   "https://accounts.google.com",
			"token_request_method":          "POST",
			"token_url":                     "https://www.googleapis.com/oauth2/v4/token",
		}},
		"Facebook": {required: socialKeys, missing: missingSocial, username: "id", derived: object{
			"attributes_url": "https://graph.facebook.com/v17.0/me?fields=", "attributes_url_add_attributes": "true",
			"authorize_url": "https://www.facebook.com/v17.0/dialog/oauth", "token_request_method": "GET",
			"token_url": "https://graph.facebook.com/v17.0/oauth/access_token",
		}},
		"LoginWithAmazon": {required: socialKeys, missing: missingSocial, username: "user_id", derived: object{
			"attributes_url":                "https://api.amazon.com/user/profile",
			"attributes_url_add_attributes": "false",
			"authorize_url":                 "https://www.amazon.com/ap/oa",
			"token_request_method":          "POST",
			"token_url":                     "https://api.amazon.com/auth/o2/token",
		}},
		"SignInWithApple": {
			required: []string{"client_id", "private_key", "team_id", "key_id"}, username: "sub",
			missing: "clientId, privateKey, teamId, and keyId are all required idp details.",
			derived: object{
				"attributes_url_add_attributes": "false",
				"authorize_url":                 "https://appleid.apple.com/auth/authorize",
				"oidc_issuer":                   "https://appleid.apple.com",
				"token_request_method":          "POST",
				"token_url":                     "https://appleid.apple.com/auth/token",
			},
		},
	}
)

// newProviderName has at least three characters and no space, and an underscore only in second place.
var newProviderName = regexp.MustCompile(`^[^_\p{Z}][\pL\pM\pS\pN\pP][^_\p{Z}]+$`)

func (f *Fake) createProvider(in object) (object, error) {
	k := providers.keyIn(in)
	if f.latest(k) != nil {
		return nil, wire.Errorf("DuplicateProviderException", "%s already exists for tenant %s.", k.id, k.poolID)
	}
	if err := firstRefusal(badName(in, "ProviderName", newProviderName, 32)); err != nil {
		return nil, err
	}
	fill(in, object{"ProviderDetails": object{}})
	return f.create(k, f.nextProvider, pick(in, "ProviderType"), in)
}

// withSentIdentifiers leaves IdpIdentifiers out of the reply to a write that did not send them, as AWS does.
func withSentIdentifiers(write handler) handler {
	return func(in object) (object, error) {
		out, err := write(in)
		if err == nil && !has(in, "IdpIdentifiers") {
			out = clone(out)
			put(out, "IdentityProvider.IdpIdentifiers", nil)
		}
		return out, err
	}
}

// checkIdentifiers refuses an identifier that another provider of the pool has.
func (f *Fake) checkIdentifiers(provider object) error {
	own := providers.keyIn(provider)
	code := "DuplicateProviderException"
	if f.options.Contrary {
		code = "InvalidParameterException"
	}
	for _, identifier := range texts(provider, "IdpIdentifiers") {
		for _, other := range f.keys(providers, own.poolID, f.latest) {
			if other != own && slices.Contains(texts(f.latest(other), "IdpIdentifiers"), identifier) {
				return wire.Errorf(code, "Identifier %s already exists for tenant %s.", identifier, own.poolID)
			}
		}
	}
	return nil
}

func (f *Fake) nextProvider(old, provider object) (object, error) {
	if err := f.checkIdentifiers(provider); err != nil {
		return nil, err
	}
	provider["ProviderType"] = old["ProviderType"]
	rules := providerTypes[text(old, "ProviderType")]
	if details := child(provider, "ProviderDetails"); details != nil {
		if err := f.acceptDetails(old, details); err != nil {
			return nil, err
		}
	}
	inherit(provider, old, "ProviderDetails") // A provider cannot be without them.
	if !f.options.ResetEverything {
		for name := range old {
			inherit(provider, old, name)
		}
	}
	if rules.username != "" {
		fill(provider, object{"AttributeMapping.username": rules.username})
	}
	return provider, nil
}

// acceptDetails checks the details as they were sent, and turns them into those that AWS describes.
func (f *Fake) acceptDetails(old, details object) error {
	name := text(old, "ProviderType")
	rules := providerTypes[name]
	for _, key := range rules.required {
		if text(details, key) == "" {
			return refuse("%s", rules.missing)
		}
	}
	if name == "SAML" && has(details, "MetadataURL") == has(details, "MetadataFile") {
		return refuse("Only one of the MetadataURL or MetadataFile should be provided.")
	}
	for key := range rules.derived {
		if f.options.Contrary && has(details, key) {
			return refuse("%s is not a valid idp detail.", key)
		}
		delete(details, key)
		inherit(details, child(old, "ProviderDetails"), key)
	}
	fill(details, rules.derived)
	if name == "OIDC" {
		fill(details, object{"attributes_url_add_attributes": "false"})
	}
	delete(details, "private_key")
	return nil
}
