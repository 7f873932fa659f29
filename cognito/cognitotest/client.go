package cognitotest

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const rotationFeature = "Refresh Token Rotation"

// createClient makes a client whether or not another has the name.
func (f *Fake) createClient(in object) (object, error) {
	in["ClientId"] = fmt.Sprintf("example%019d", f.serial)
	fixed := object{}
	switch generate := flag(in, "GenerateSecret"); {
	case generate && has(in, "ClientSecret"):
		return nil, refuse("A client secret cannot be both given and generated.")
	case generate && flag(in, "PublishSecretsInAWSSecretsManager"):
		fixed["ClientSecretArn"] = "arn:aws:secretsmanager:" + f.region + ":" + accountID + ":secret:" +
			text(in, "ClientId")
	case generate:
		fixed["ClientSecret"] = f.newSecret()
	}
	delete(in, "GenerateSecret")
	fill(in, clientDefaults)
	fill(in, object{"TokenValidityUnits": object{}})
	return f.create(clients.keyIn(in), f.nextClient, fixed, in)
}

func rotates(client object) bool { return text(client, "RefreshTokenRotation.Feature") == "ENABLED" }

var clientDefaults = object{
	"AllowedOAuthFlowsUserPoolClient": false, "AuthSessionValidity": 3.0, "EnableTokenRevocation": true,
	"EnablePropagateAdditionalUserContextData": false,
}

func (f *Fake) nextClient(old, client object) (object, error) {
	analytics := child(client, "AnalyticsConfiguration")
	byID := len(pick(analytics, "ApplicationId", "RoleArn", "ExternalId")) > 0
	if analytics != nil && has(analytics, "ApplicationArn") == byID {
		return nil, refuse("Invalid analytics configuration given, " +
			"either <application arn> or <application id, role arn, external id> are valid")
	}
	if has(analytics, "ApplicationArn") {
		analytics["RoleArn"] = "arn:aws:iam::" + accountID +
			":role/aws-service-role/cognito-idp.amazonaws.com/AWSServiceRoleForAmazonCognitoIdp"
	}
	delete(client, "PublishSecretsInAWSSecretsManager")
	inherit(client, old, "ClientName", "ClientSecret", "ClientSecretArn", "ClientType")
	if !f.options.ResetEverything {
		inherit(client, old, "AccessTokenValidity", "IdTokenValidity", "RefreshTokenValidity",
			"EnableTokenRevocation", "AuthSessionValidity", "RefreshTokenRotation")
		if f.options.Contrary {
			inherit(client, old, "PreventUserExistenceErrors", "TokenValidityUnits",
				"EnablePropagateAdditionalUserContextData", "AnalyticsConfiguration")
		}
	}
	f.fillClient(old, client)
	return client, cmp.Or(
		f.checkClient(client),
		f.checkOAuth(client),
		checkValidity(client),
		f.checkReferences(old, client),
		f.checkAttributes(old, client),
		f.checkAboveLite(text(client, "UserPoolId"), rotationFeature, rotates(client) && !rotates(old)),
	)
}

func (f *Fake) fillClient(old, client object) {
	dropEmpty(client)
	for name, value := range clientDefaults {
		if has(old, name) { // A client older than a setting goes on without it.
			fill(client, object{name: value})
		}
	}
	if number(client, "RefreshTokenValidity") == 0 {
		client["RefreshTokenValidity"] = 30.0
		if !f.options.Contrary && has(client, "TokenValidityUnits.RefreshToken") {
			put(client, "TokenValidityUnits.RefreshToken", "days")
		}
	}
	if text(client, "RefreshTokenRotation.Feature") == "DISABLED" {
		put(client, "RefreshTokenRotation.RetryGracePeriodSeconds", 0.0)
	}
}

func (f *Fake) checkClient(client object) error {
	flows := texts(client, "ExplicitAuthFlows")
	modern := 0
	for _, flow := range flows {
		if strings.HasPrefix(flow, "ALLOW_") {
			modern++
		}
	}
	session := number(client, "AuthSessionValidity")
	return firstRefusal(
		badName(client, "ClientName", namePattern, 128),
		refusal{
			len(texts(client, "CallbackURLs")) > 100 || len(texts(client, "LogoutURLs")) > 100 ||
				len(texts(client, "AllowedOAuthScopes")) > 50,
			"A client can have 100 callback URLs, 100 logout URLs and 50 scopes.",
		},
		refusal{
			modern > 0 && modern < len(flows),
			"Auth flow name with prefix 'ALLOW' cannot be used with legacy auth flow names.",
		},
		refusal{
			rotates(client) && slices.Contains(flows, "ALLOW_REFRESH_TOKEN_AUTH"),
			"ALLOW_REFRESH_TOKEN_AUTH is not a permitted ExplicitAuthFlow when refresh token rotation is enabled.",
		},
		refusal{
			has(client, "AuthSessionValidity") && (session < 3 || session > 15),
			"Invalid range for AuthSessionValidity.",
		},
		refusal{
			flag(client, "EnablePropagateAdditionalUserContextData") && len(f.secretIDs(client, f.latest)) == 0,
			"Client Secret is required to set EnablePropagateAdditionalUserContextData as true",
		},
	)
}

func (f *Fake) checkOAuth(client object) error {
	flows := texts(client, "AllowedOAuthFlows")
	callbacks := texts(client, "CallbackURLs")
	redirect := text(client, "DefaultRedirectURI")
	browser := slices.Contains(flows, "code") || slices.Contains(flows, "implicit")
	machine := slices.Contains(flows, "client_credentials")
	loopback := []string{"localhost", "127.0.0.1", "::1"}
	if browser && len(callbacks) == 0 {
		return wire.Errorf(
			"InvalidOAuthFlowException",
			"CallbackUrls can not be empty when code flow or implicit flow is selected",
		)
	}
	for _, raw := range slices.Concat(callbacks, texts(client, "LogoutURLs")) {
		parsed, err := url.Parse(raw)
		if err == nil && parsed.Scheme == "http" && !slices.Contains(loopback, parsed.Hostname()) {
			return refuse("%s cannot use the HTTP protocol.", raw)
		}
	}
	return firstRefusal(
		refusal{
			flag(client, "AllowedOAuthFlowsUserPoolClient") && (len(flows) == 0 || !has(client, "AllowedOAuthScopes")),
			"AllowedOAuthFlows and AllowedOAuthScopes are required if user pool client is allowed to use OAuth flows.",
		},
		refusal{machine && browser, "client_credentials flow can not be selected along with code flow or implicit flow."},
		refusal{
			machine && len(f.secretIDs(client, f.latest)) == 0,
			"client_credentials flow can not be selected if client does not have a client secret.",
		},
		refusal{
			has(client, "DefaultRedirectURI") && !slices.Contains(callbacks, redirect),
			"The default redirect URI " + redirect + " is not in the callback URIs list.",
		},
	)
}

func checkValidity(client object) error {
	const minute, hour, day = 60.0, 3600.0, 86400.0
	secondsIn := map[string]float64{"seconds": 1, "minutes": minute, "hours": hour, "days": day}
	seconds := func(token, defaultUnit string) float64 {
		if !has(client, token+"Validity") {
			return hour
		}
		unit := cmp.Or(text(client, "TokenValidityUnits."+token), defaultUnit)
		return number(client, token+"Validity") * secondsIn[unit]
	}
	access, id, refresh := seconds("AccessToken", "hours"), seconds("IdToken", "hours"), seconds("RefreshToken", "days")
	return firstRefusal(
		refusal{
			min(access, id) < 5*minute || max(access, id) > day || refresh < hour || refresh > 3650*day,
			"Invalid range for token validity.",
		},
		refusal{
			max(access, id) > refresh,
			"Access and Id Token expiration times must be less than or equal to refresh token expiration times.",
		},
	)
}

func (f *Fake) checkReferences(old, client object) error {
	poolID := text(client, "UserPoolId")
	echoed := func(list, item string) bool { return !f.options.Contrary && slices.Contains(texts(old, list), item) }
	for _, name := range texts(client, "SupportedIdentityProviders") {
		if !f.hasProvider(poolID, name) && !echoed("SupportedIdentityProviders", name) {
			return refuse("The provider %s does not exist for User Pool %s", name, poolID)
		}
	}
	for _, scope := range texts(client, "AllowedOAuthScopes") {
		if !f.hasScope(poolID, scope) && !echoed("AllowedOAuthScopes", scope) {
			return wire.Errorf("ScopeDoesNotExistException", "Invalid scope requested: %s", scope)
		}
	}
	return nil
}

// checkAttributes refuses a custom attribute that the pool lacks. A pool that was seeded with no schema takes any.
func (f *Fake) checkAttributes(old, client object) error {
	schema := objects(f.latest(pools.keyIn(client)), "SchemaAttributes")
	verb := "creating"
	if has(old, "ClientId") {
		verb = "updating"
	}
	for _, access := range []string{"Read", "Write"} {
		for _, name := range texts(client, access+"Attributes") {
			added := strings.Contains(name, customPrefix) && !slices.Contains(texts(old, access+"Attributes"), name)
			if added && len(schema) > 0 && indexOfAttribute(schema, name) < 0 {
				return refuse("Invalid %s attributes specified while %s a client", strings.ToLower(access), verb)
			}
		}
	}
	return nil
}

func (f *Fake) hasProvider(poolID, name string) bool {
	return name == "COGNITO" || f.latest(key{providers, poolID, name}) != nil
}

func (f *Fake) hasScope(poolID, scope string) bool {
	slash := strings.LastIndex(scope, "/")
	if slash < 0 {
		return slices.Contains([]string{"aws.cognito.signin.user.admin", "email", "openid", "phone", "profile"}, scope)
	}
	server := f.latest(key{servers, poolID, scope[:slash]})
	return slices.ContainsFunc(objects(server, "Scopes"), func(defined object) bool {
		return text(defined, "ScopeName") == scope[slash+1:]
	})
}
