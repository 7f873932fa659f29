package cognito_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/testing/conformance"
)

// situation is what a conformance row adds to the common fixtures and checks.
type situation struct {
	mentions     []string // parts of the settings' paths that the call may move
	secrets      []string
	seed         []string
	move         []string // what another writer stores, so that the call needs a change that it did not list
	changesAgain string
	needsLock    bool   // nothing else keeps two Clients that race from making one resource each
	domain       string // the domain that the call creates, changes or deletes
}

// madeUpID matches what differs from run to run in the IDs and secrets that the fake makes up.
var madeUpID = regexp.MustCompile(`Fake\d{5}|example(secret)?\d{19}|8000-\d{12}|d\d{13}`)

// comparableState returns the fake's settings as they are in every run and in both of its ways.
func comparableState(fake *cognitotest.Fake) []string {
	state := fake.Settings()
	for i, line := range state {
		if strings.Contains(line, "00") { // Each made-up ID is padded with zeros, and the expression is slow.
			state[i] = madeUpID.ReplaceAllString(line, "new")
		}
	}
	// Which standard attributes a new pool lists is one of the things that the other way changes.
	return slices.DeleteFunc(state, func(line string) bool { return strings.Contains(line, "_new SchemaAttributes") })
}

func row[In any](
	name string, method func(*cognito.Client, context.Context, *In, ...func(*cognito.Options)) (*cognito.Result, error),
	in *In, s situation,
) conformance.Row {
	return conformance.Row{Name: name, Setup: func(world conformance.World) conformance.Scenario {
		fake := cognitotest.New(func(o *cognitotest.Options) {
			o.PageSize, o.EmptyPages, o.ReadLag = world.PageSize, world.EmptyPages, world.ReadLag
			o.Contrary, o.ResetEverything, o.DomainTime = world.OtherWay, world.OtherWay, world.OperationTime
		})
		mustSeed(fake, append([]string{with(poolBody, `"NewPoolSetting": {"On": true}`), clientBody}, s.seed...)...)
		var options []func(*cognito.Options)
		if s.needsLock {
			options = append(options, withSharedLock())
		}
		scenario := conformance.Scenario{
			Server: fake.Server, Input: in,
			Connect:  conformance.Connect(cognito.NewFromConfig, fake.Config(), method, in, options...),
			State:    func() []string { return comparableState(fake) },
			Mentions: s.mentions, ChangesAgain: s.changesAgain, Secrets: s.secrets,
			ThrottleCode: "TooManyRequestsException", BusyCode: "ConcurrentModificationException",
		}
		if s.move != nil {
			scenario.Move = func() { mustSeed(fake, s.move...) }
		}
		if s.domain != "" {
			scenario.Pending = func() string {
				if domain := fake.Domain(s.domain); domain != nil && domain.Status != types.DomainStatusTypeActive {
					return string(domain.Status)
				}
				return ""
			}
		}
		return scenario
	}}
}

func mustSeed(fake *cognitotest.Fake, bodies ...string) {
	var err error
	for _, body := range bodies {
		err = errors.Join(err, fake.Seed(body))
	}
	if err = errors.Join(err, fake.SeedMFAConfig(poolID, mfaBody)); err != nil {
		panic(err)
	}
}

func TestConformance(t *testing.T) {
	conformance.Run(t, slices.Concat(updateRows(), applyRows(), deleteRows()))
}

func updateRows() []conformance.Row {
	logoutURLs := []string{" https://b.example.com/out", "https://b.example.com/out", "https://c.example.com/out"}
	return []conformance.Row{
		row("UpdateClient", (*cognito.Client).UpdateClient, &cognito.UpdateClientInput{
			UserPoolID: poolID, ClientID: clientID,
			Edit: cognito.Edits(
				cognito.AddCallbackURLs("https://c.example.com/in"),
				do(func(in *clientInput) { in.LogoutURLs = logoutURLs }),
			),
		}, situation{
			mentions: []string{"CallbackURLs", "LogoutURLs"}, secrets: []string{clientSecret},
			move: []string{with(clientBody, `"LogoutURLs": ["https://theirs.example.com/out"]`)},
		}),
		row("UpdateUserPool", (*cognito.Client).UpdateUserPool, &cognito.UpdateUserPoolInput{
			UserPoolID: poolID, Edit: cognito.SetTrigger(cognito.PreTokenGeneration, function+"other"),
		}, situation{
			mentions: []string{"PreTokenGeneration =", "PreTokenGenerationConfig.LambdaArn"},
			move:     []string{with(poolBody, `"LambdaConfig": {}`)},
		}),
		row("UpdateIdentityProvider", (*cognito.Client).UpdateIdentityProvider, &cognito.UpdateIdentityProviderInput{
			UserPoolID: poolID, ProviderName: "Partner",
			Edit: do(func(in *providerInput) { in.ProviderDetails["client_secret"] = "plantedNewSecret0123" }),
		}, situation{
			seed: []string{oidcBody}, mentions: []string{"Partner ProviderDetails.client_secret"},
			secrets: []string{oidcSecret, "plantedNewSecret0123"},
		}),
		row("UpdateIdentityProviderOfApple", (*cognito.Client).UpdateIdentityProvider,
			&cognito.UpdateIdentityProviderInput{
				UserPoolID: poolID, ProviderName: "SignInWithApple",
				Edit: do(func(in *providerInput) {
					in.ProviderDetails["key_id"], in.ProviderDetails["private_key"] = "key2", appleKey
				}),
			}, situation{
				seed: []string{appleBody}, mentions: []string{"key_id"},
				secrets: []string{appleKey, "plantedAppleKey0123"}, changesAgain: "AWS never returns the private key",
			}),
		row("UpdateResourceServer", (*cognito.Client).UpdateResourceServer, &cognito.UpdateResourceServerInput{
			UserPoolID: poolID, Identifier: "orders",
			Edit: do(func(in *serverInput) { in.Scopes = append(in.Scopes, scope("refund", "Refund")) }),
		}, situation{seed: []string{serverBody}, mentions: []string{"orders Scopes"}}),
		row("UpdateMFAConfig", (*cognito.Client).UpdateMFAConfig, &cognito.UpdateMFAConfigInput{
			UserPoolID: poolID, Edit: do(func(in *mfaInput) { in.MfaConfiguration = types.UserPoolMfaTypeOn }),
		}, situation{mentions: []string{" MfaConfiguration ="}}),
		row("AddCustomAttributes", (*cognito.Client).AddCustomAttributes, &cognito.AddCustomAttributesInput{
			UserPoolID: poolID,
			Attributes: []types.SchemaAttributeType{textAttribute("custom:tenant"), textAttribute("plan")},
		}, situation{mentions: []string{"SchemaAttributes"}}),
	}
}

func applyRows() []conformance.Row {
	return []conformance.Row{
		row("ApplyUserPool", (*cognito.Client).ApplyUserPool, &cognito.ApplyUserPoolInput{
			Name: "acme", Create: emailAsUsername, Edit: closeSignUp,
		}, situation{mentions: []string{"us-east-1_new"}, needsLock: true}),
		row("ApplyClient", (*cognito.Client).ApplyClient, &cognito.ApplyClientInput{
			UserPoolID: poolID, Name: "mobile", GenerateSecret: true, Edit: setLogoutURL,
		}, situation{
			mentions: []string{poolID + "/new"}, needsLock: true,
			move: []string{with(clientBody, `"ClientId": "theirs", "ClientName": "mobile"`)},
		}),
		row("ApplyIdentityProvider", (*cognito.Client).ApplyIdentityProvider, &cognito.ApplyIdentityProviderInput{
			UserPoolID: poolID, ProviderName: "Partner", ProviderType: "OIDC", Edit: partnerDetails,
		}, situation{mentions: []string{"/Partner"}, secrets: []string{oidcSecret}, move: []string{oidcBody}}),
		row("ApplyResourceServer", (*cognito.Client).ApplyResourceServer, &cognito.ApplyResourceServerInput{
			UserPoolID: poolID, Identifier: "billing",
			Edit: do(func(in *serverInput) { in.Scopes = []types.ResourceServerScopeType{scope("pay", "Pay")} }),
		}, situation{mentions: []string{"/billing"}, move: []string{with(serverBody, `"Identifier": "billing"`)}}),
		row("ApplyGroup", (*cognito.Client).ApplyGroup, &cognito.ApplyGroupInput{
			UserPoolID: poolID, GroupName: "admins", Edit: do(func(in *groupInput) { in.Precedence = aws.Int32(0) }),
		}, situation{mentions: []string{"/admins"}, move: []string{groupBody}}),
		row("ApplyDomain", (*cognito.Client).ApplyDomain, &cognito.ApplyDomainInput{
			UserPoolID: poolID, Domain: "shop-login", Edit: useManagedLogin,
		}, situation{mentions: []string{"shop-login", "/Domain "}, domain: "shop-login"}),
		row("ApplyDomainThatExists", (*cognito.Client).ApplyDomain, &cognito.ApplyDomainInput{
			UserPoolID: poolID, Domain: customDomain, Edit: useManagedLogin,
		}, situation{
			seed: []string{domainBody}, mentions: []string{"ManagedLoginVersion", "Status"}, domain: customDomain,
		}),
		row("ApplyBranding", (*cognito.Client).ApplyBranding, &cognito.ApplyBrandingInput{
			UserPoolID: poolID, ClientID: clientID, Edit: cognito.Edits(setRadius(8), addAsset("FORM_LOGO", 10)),
		}, situation{mentions: []string{"ManagedLoginBranding"}}),
	}
}

func deleteRows() []conformance.Row {
	const oldPool = "us-east-1_Old"
	old := with(poolBody, `"Id": "`+oldPool+`", "Name": "old", "Domain": "old-login"`)
	return []conformance.Row{
		row("DeleteUserPool", (*cognito.Client).DeleteUserPool, &cognito.DeleteUserPoolInput{
			UserPoolID: oldPool, DeleteDomains: true, DisableProtection: true,
		}, situation{
			seed: []string{old}, mentions: []string{oldPool}, domain: "old-login",
			move: []string{with(domainBody, `"UserPoolId": "`+oldPool+`"`)},
		}),
		row("DeleteClient", (*cognito.Client).DeleteClient,
			&cognito.DeleteClientInput{UserPoolID: poolID, ClientID: clientID},
			situation{mentions: []string{clientID}, secrets: []string{clientSecret}}),
		row("DeleteIdentityProvider", (*cognito.Client).DeleteIdentityProvider, &cognito.DeleteIdentityProviderInput{
			UserPoolID: poolID, ProviderName: "Partner",
		}, situation{seed: []string{oidcBody}, mentions: []string{"/Partner"}, secrets: []string{oidcSecret}}),
		row("DeleteResourceServer", (*cognito.Client).DeleteResourceServer, &cognito.DeleteResourceServerInput{
			UserPoolID: poolID, Identifier: "orders", Force: true,
		}, situation{mentions: []string{"/orders "}}),
		row("DeleteGroup", (*cognito.Client).DeleteGroup,
			&cognito.DeleteGroupInput{UserPoolID: poolID, GroupName: "admins"},
			situation{seed: []string{groupBody}, mentions: []string{"/admins"}}),
		row("DeleteDomain", (*cognito.Client).DeleteDomain,
			&cognito.DeleteDomainInput{UserPoolID: poolID, Domain: customDomain},
			situation{
				seed: []string{domainBody}, mentions: []string{customDomain, "/CustomDomain "}, domain: customDomain,
			}),
	}
}
