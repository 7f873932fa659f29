package cognitotest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
)

// Seed stores the body of a reply to DescribeUserPool, DescribeUserPoolClient, DescribeIdentityProvider,
// DescribeResourceServer, GetGroup or DescribeUserPoolDomain, as the AWS CLI prints it. It replaces a resource that has
// the same ID. No rule of AWS's is checked, and members that the SDK does not know are kept.
//
// What the resource needs and the fake lacks is made up: its pool, a client's providers and scopes, the domains that a
// pool names, and TOTP for a pool that has MFA and no SMS settings.
func (f *Fake) Seed(body string) error {
	var reply object
	if err := json.Unmarshal([]byte(body), &reply); err != nil {
		return fmt.Errorf("cognitotest: seed: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, k := range []kind{pools, clients, providers, servers, groups, domains} {
		state := child(reply, k.envelope)
		if state == nil {
			continue
		}
		where := k.keyIn(state)
		switch {
		case k == pools:
			where.poolID = text(state, "Id")
		case k == domains && has(state, "Domain"):
			where.id = sortOf(text(state, "Domain"))
			fill(state, object{"Status": "ACTIVE"})
		}
		if where.poolID == "" || k != pools && where.id == "" {
			return fmt.Errorf("cognitotest: seed: the %s lacks an identifier", k.envelope)
		}
		f.seed(where, state)
		f.seedDependencies(where.poolID, state)
		if k == pools {
			f.seedPoolParts(state)
		}
		return nil
	}
	return errors.New("cognitotest: seed: no UserPool, UserPoolClient, IdentityProvider, ResourceServer, Group or " +
		"DomainDescription at the top of the body")
}

// seedPoolParts makes up what a pool's description implies and does not hold.
func (f *Fake) seedPoolParts(pool object) {
	poolID := text(pool, "Id")
	for _, sort := range domainSorts {
		k := key{domains, poolID, sort}
		if name := text(pool, sort); name != "" && name != text(f.latest(k), "Domain") {
			domain := f.newDomain(object{"UserPoolId": poolID, "Domain": name, "Status": "ACTIVE"})
			if sort == customDomain {
				put(domain, certificate, "arn:aws:acm:us-east-1:"+accountID+":certificate/example")
			}
			f.seed(k, domain)
		}
	}
	k := key{kind: mfaSettings, poolID: poolID}
	if cmp.Or(text(pool, "MfaConfiguration"), "OFF") != "OFF" && !has(pool, "SmsConfiguration") && f.latest(k) == nil {
		f.seed(k, object{totpFactor: object{"Enabled": true}})
	}
}

// SeedMFAConfig is [Fake.Seed] for a reply to GetUserPoolMfaConfig. Seed the pool first, if at all.
func (f *Fake) SeedMFAConfig(poolID, body string) error {
	var config object
	if err := json.Unmarshal([]byte(body), &config); err != nil {
		return fmt.Errorf("cognitotest: seed: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seedDependencies(poolID, nil)
	pool := clone(f.latest(key{kind: pools, poolID: poolID}))
	f.seed(key{kind: mfaSettings, poolID: poolID}, splitMFA(pool, config))
	f.seed(key{kind: pools, poolID: poolID}, pool)
	return nil
}

// seed stores a state that has always been there.
func (f *Fake) seed(k key, state object) {
	for _, date := range []string{"CreationDate", "LastModifiedDate"} {
		if printed, err := time.Parse(time.RFC3339, text(state, date)); err == nil {
			state[date] = float64(printed.Unix()) // The CLI prints what AWS sends as a number.
		}
	}
	if f.records[k] != nil {
		f.save(k, state) // A replacement stands for another process's write, so it gets a new date.
	}
	f.records[k] = history{{state: state}}
}

func (f *Fake) seedDependencies(poolID string, client object) {
	if k := (key{kind: pools, poolID: poolID}); f.latest(k) == nil {
		pool := object{"Id": poolID, "Name": "example"}
		fillPool(pool)
		f.seed(k, pool)
	}
	for _, name := range texts(client, "SupportedIdentityProviders") {
		if !f.hasProvider(poolID, name) {
			f.seed(key{providers, poolID, name}, object{
				"UserPoolId": poolID, "ProviderName": name, "ProviderType": "SAML",
				"ProviderDetails": object{"MetadataURL": "https://idp.example.com/metadata"},
			})
		}
	}
	for _, scope := range texts(client, "AllowedOAuthScopes") {
		if slash := strings.LastIndex(scope, "/"); slash > 0 && !f.hasScope(poolID, scope) {
			k := key{servers, poolID, scope[:slash]}
			server := object{"UserPoolId": poolID, "Identifier": k.id}
			inherit(server, f.latest(k), "Name", "Scopes")
			fill(server, object{"Name": "example"})
			server["Scopes"] = append(
				typed[[]any](server, "Scopes"),
				object{"ScopeName": scope[slash+1:], "ScopeDescription": "example"},
			)
			f.seed(k, server)
		}
	}
}

// UserPool returns a pool's latest state with its lists sorted and no dates, or nil if there is none.
func (f *Fake) UserPool(poolID string) *types.UserPoolType {
	return stateOf[types.UserPoolType](f, key{kind: pools, poolID: poolID})
}

// Client is [Fake.UserPool] for an app client.
func (f *Fake) Client(poolID, clientID string) *types.UserPoolClientType {
	return stateOf[types.UserPoolClientType](f, key{clients, poolID, clientID})
}

// IdentityProvider is [Fake.UserPool] for an identity provider.
func (f *Fake) IdentityProvider(poolID, name string) *types.IdentityProviderType {
	return stateOf[types.IdentityProviderType](f, key{providers, poolID, name})
}

// ResourceServer is [Fake.UserPool] for a resource server.
func (f *Fake) ResourceServer(poolID, identifier string) *types.ResourceServerType {
	return stateOf[types.ResourceServerType](f, key{servers, poolID, identifier})
}

// Group is [Fake.UserPool] for a group.
func (f *Fake) Group(poolID, name string) *types.GroupType {
	return stateOf[types.GroupType](f, key{groups, poolID, name})
}

// Domain is [Fake.UserPool] for a domain of any pool in the account.
func (f *Fake) Domain(name string) *types.DomainDescriptionType {
	f.mu.Lock()
	defer f.mu.Unlock()
	return decode[types.DomainDescriptionType](f.domain(name, f.latest))
}

// Branding is [Fake.UserPool] for an app client's managed login style. Its Settings keep their order.
func (f *Fake) Branding(poolID, clientID string) *types.ManagedLoginBrandingType {
	f.mu.Lock()
	defer f.mu.Unlock()
	state := f.latest(key{styles, poolID, clientID})
	style := decode[types.ManagedLoginBrandingType](state)
	if has(state, "Settings") {
		style.Settings = document.NewLazyDocument(unseal(state))
	}
	return style
}

// UserPools returns every pool as [Fake.UserPool] does, in the order of their IDs.
func (f *Fake) UserPools() []types.UserPoolType { return statesOf[types.UserPoolType](f, pools, "") }

// Clients is [Fake.UserPools] for the app clients of one pool.
func (f *Fake) Clients(poolID string) []types.UserPoolClientType {
	return statesOf[types.UserPoolClientType](f, clients, poolID)
}

// MFAConfig is [Fake.UserPool] for a pool's MFA settings.
func (f *Fake) MFAConfig(poolID string) *sdk.GetUserPoolMfaConfigOutput {
	f.mu.Lock()
	defer f.mu.Unlock()
	config, _ := f.mfa(poolID, f.latest)
	return decode[sdk.GetUserPoolMfaConfigOutput](config)
}

// Settings returns every setting of every resource, unknown members included, as sorted
// lines without dates. Compare two to see all that a call changed. A line looks like:
//
//	UserPoolClient us-east-1_Example/abc123 TokenValidityUnits.IdToken = hours
func (f *Fake) Settings() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var lines []string
	var list func(prefix string, o object)
	list = func(prefix string, o object) {
		for name, value := range o {
			if nested, ok := value.(object); ok && len(nested) > 0 {
				list(prefix+name+".", nested)
			} else {
				lines = append(lines, prefix+name+" = "+encode(value))
			}
		}
	}
	for k := range f.records {
		list(k.envelope+" "+strings.TrimSuffix(k.poolID+"/"+k.id, "/")+" ", undated(f.latest(k)))
	}
	slices.SortFunc(lines, cmp.Compare)
	return lines
}

func stateOf[T any](f *Fake, k key) *T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return decode[T](f.latest(k))
}

func statesOf[T any](f *Fake, of kind, poolID string) []T {
	f.mu.Lock()
	defer f.mu.Unlock()
	var states []T
	for _, k := range f.keys(of, poolID, f.latest) {
		states = append(states, *decode[T](f.latest(k)))
	}
	return states
}

func decode[T any](state object) *T {
	if state == nil {
		return nil
	}
	value := new(T)
	_ = json.Unmarshal([]byte(encode(undated(state))), value) // A seeded member of the wrong type is left out.
	return value
}

func undated(state object) object {
	state = sorted(state)
	delete(state, "CreationDate")
	delete(state, "LastModifiedDate")
	return state
}
