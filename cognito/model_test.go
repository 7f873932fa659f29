package cognito_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/testing/model"
)

// Workers share one Client. Each has settings and resources that no other changes, though many lie in a resource that
// all of them write. So the model needs no order of calls: a setting is what its own worker last left it as.
func TestRandomSequencesLeaveEachChangeLiveAndMoveNothingElse(t *testing.T) {
	model.Run(t, 36, func(t *testing.T, s model.Sequence) {
		m := newModelPool(t, s)
		untouched := m.untouched()
		settings := [][]modelSetting{
			append(m.settingsOf("ana"), m.mfa()),
			append(m.settingsOf("ben"), m.domain()),
			append(m.settingsOf("cal"), m.branding()),
		}
		// A sequence keeps to a few subjects, so that its calls meet one another's writes.
		subjects := s.Rand.Perm(len(settings[0]))[:1+s.Rand.IntN(3)]
		wanted := make([][]string, len(settings))
		s.Concurrently(len(settings), func(worker int, random *rand.Rand) {
			own := settings[worker]
			wanted[worker] = valuesOf(own)
			for range 5 {
				subject := model.Pick(random, subjects...)
				wanted[worker][subject] = own[subject].change(t, random, wanted[worker][subject])
				time.Sleep(model.Pick(random, 0, 0, time.Second, 3*time.Second, 15*time.Second))
			}
		})
		for worker, own := range settings {
			assert.Equal(t, wanted[worker], valuesOf(own), "a setting moved, though no call named it")
		}
		assert.Equal(t, untouched, m.untouched())
		if t.Failed() {
			for _, call := range m.Calls() {
				t.Logf("%s %s applied=%t %s %.300s",
					call.Time.Format("04:05.000"), call.Operation, call.Applied, call.Code, call.Body)
			}
		}
	})
}

// modelSetting is a setting or a resource that one worker owns. Its value is "" while it is absent.
type modelSetting struct {
	name   string
	values []string
	// set makes the library's call, and get reads the fake's own state.
	set func(ctx context.Context, value string) (*cognito.Result, error)
	get func() string
	// busy reports whether AWS is still at work on it. It may be nil.
	busy func() bool
}

func valuesOf(settings []modelSetting) []string {
	values := make([]string, len(settings))
	for i, setting := range settings {
		values[i] = setting.get()
	}
	return values
}

// change sets a random value, checks the call's outcome, and returns the value that the setting must now keep.
func (s modelSetting) change(t *testing.T, random *rand.Rand, before string) string {
	assert.Equal(t, before, s.get(), "%s moved, though no call named it", s.name)
	value := model.Pick(random, s.values...)
	ctx := model.Context(t, random, 6*time.Second)
	start := time.Now()
	_, err := s.set(ctx, value)
	after := s.get()
	t.Logf("%s to %s: set %s from %q to %q: %v",
		start.Format("04:05.000"), time.Now().Format("04:05.000"), s.name, before, value, err)
	if err == nil {
		assert.Equal(t, value, after, "%s: the call succeeded", s.name)
		assert.False(t, s.busy != nil && s.busy(), "%s: the call succeeded before the change was live", s.name)
	} else {
		assert.Contains(t, []string{before, value}, after, "%s: the call failed", s.name)
		assert.True(t, ctx.Err() != nil || awsteady.Pending(err), "%s: every fault passes, yet: %v", s.name, err)
	}
	return after
}

const (
	modelPoolID   = "us-east-1_Model01"
	modelClientID = "shared1"
	modelURL      = "https://example.com/"
)

// modelPool is a fake that misbehaves, with a pool whose client, provider and resource server all workers edit.
type modelPool struct {
	*cognitotest.Fake
	client *cognito.Client
}

func newModelPool(t *testing.T, s model.Sequence) modelPool {
	fake := cognitotest.New(func(o *cognitotest.Options) {
		o.Contrary = s.Contrary
		o.ReadLag = s.ReadLag
		o.ListLag = model.Pick(s.Rand, 0, 6*time.Second)
		o.ResetEverything = s.Rand.IntN(2) == 0
		o.PageSize = model.Pick(s.Rand, 0, 2)
		o.WriteTime = model.Pick(s.Rand, 0, 300*time.Millisecond)
		o.DomainTime = 5 * time.Second
	})
	for _, body := range []string{
		`{"UserPoolClient": {"UserPoolId": "%s", "ClientId": "shared1", "ClientName": "shared", "RefreshTokenValidity": 7,
			"LogoutURLs": ["https://example.com/out"], "ExplicitAuthFlows": ["ALLOW_USER_SRP_AUTH"]}}`,
		`{"IdentityProvider": {"UserPoolId": "%s", "ProviderName": "Shared", "ProviderType": "SAML",
			"AttributeMapping": {"email": "mail"}, "ProviderDetails": {"MetadataURL": "https://example.com/saml",
			"ActiveEncryptionCertificate": "a", "SLORedirectBindingURI": "b", "SSORedirectBindingURI": "c"}}}`,
		`{"ResourceServer": {"UserPoolId": "%s", "Identifier": "shared", "Name": "Shared API"}}`,
	} {
		require.NoError(t, fake.Seed(fmt.Sprintf(body, modelPoolID)))
	}
	_, err := sdk.NewFromConfig(fake.Config()).UpdateUserPool(t.Context(), &sdk.UpdateUserPoolInput{
		UserPoolId: aws.String(modelPoolID), DeletionProtection: "ACTIVE",
		UserPoolTags:          map[string]string{"team": "login"},
		AdminCreateUserConfig: &types.AdminCreateUserConfigType{AllowAdminCreateUserOnly: true},
	})
	require.NoError(t, err)
	time.Sleep(time.Minute)
	s.Disturb(fake.Server, "TooManyRequestsException")
	return modelPool{Fake: fake, client: cognito.NewFromConfig(fake.Config())}
}

var (
	modelShared = regexp.MustCompile(`^\w+ ` + modelPoolID + `(/shared1|/Shared|/shared)? `)
	modelOwned  = regexp.MustCompile(`^(MFAConfig|ManagedLoginBranding)|\.(ana|ben|cal) =| (CallbackURLs|Scopes|` +
		`SchemaAttributes|MfaConfiguration|Domain) =`)
)

// untouched returns the settings of the shared resources that no worker owns.
func (m modelPool) untouched() []string {
	return slices.DeleteFunc(m.Settings(), func(line string) bool {
		return !modelShared.MatchString(line) || modelOwned.MatchString(line)
	})
}

var modelValues = []string{"", "a", "b"}

// settingsOf returns the settings of which each worker has one.
func (m modelPool) settingsOf(worker string) []modelSetting {
	return []modelSetting{
		m.callbackURL(worker), m.callbackURLByName(worker), m.tag(worker), m.mapping(worker), m.scope(worker),
		m.attribute(worker), m.ownPool(worker), m.ownClient(worker), m.ownProvider(worker), m.ownServer(worker),
		m.ownGroup(worker),
	}
}

// setURL is an edit that leaves one callback URL of the worker's, which ends in the value, or none.
func setURL(worker, value string) func(*sdk.UpdateUserPoolClientInput) error {
	return func(in *sdk.UpdateUserPoolClientInput) error {
		in.CallbackURLs = slices.DeleteFunc(in.CallbackURLs, func(url string) bool {
			return strings.HasPrefix(url, modelURL+worker)
		})
		if value != "" {
			in.CallbackURLs = append(in.CallbackURLs, modelURL+worker+value)
		}
		return nil
	}
}

// urlIn reads what setURL wrote. A second client of the name shows as a value that nobody set.
func (m modelPool) urlIn(clientName, worker string) string {
	var values []string
	for _, client := range m.Clients(modelPoolID) {
		if *client.ClientName != clientName {
			continue
		}
		value := ""
		for _, url := range client.CallbackURLs {
			if rest, own := strings.CutPrefix(url, modelURL+worker); own {
				value += rest
			}
		}
		values = append(values, value)
	}
	return strings.Join(values, " and ")
}

func setEntry(entries map[string]string, key, value string) error {
	entries[key] = value
	if value == "" {
		delete(entries, key)
	}
	return nil
}

func (m modelPool) callbackURL(worker string) modelSetting {
	return modelSetting{
		name: worker + "'s URL in the shared client", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			return m.client.UpdateClient(ctx, &cognito.UpdateClientInput{
				UserPoolID: modelPoolID, ClientID: modelClientID, Edit: setURL(worker, value),
			})
		},
		get: func() string { return m.urlIn("shared", worker) },
	}
}

// callbackURLByName lies in a client that the workers race to create.
func (m modelPool) callbackURLByName(worker string) modelSetting {
	return modelSetting{
		name: worker + "'s URL in the new client", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			return m.client.ApplyClient(ctx, &cognito.ApplyClientInput{
				UserPoolID: modelPoolID, Name: "new", Edit: setURL(worker, value),
			})
		},
		get: func() string { return m.urlIn("new", worker) },
	}
}

// tag is set by the pool's ID or by its name, which must take turns with each other.
func (m modelPool) tag(worker string) modelSetting {
	return modelSetting{
		name: worker + "'s tag", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			edit := func(in *sdk.UpdateUserPoolInput) error { return setEntry(in.UserPoolTags, worker, value) }
			if value == "a" {
				return m.client.ApplyUserPool(ctx, &cognito.ApplyUserPoolInput{Name: "example", Edit: edit})
			}
			return m.client.UpdateUserPool(ctx, &cognito.UpdateUserPoolInput{UserPoolID: modelPoolID, Edit: edit})
		},
		get: func() string { return m.UserPool(modelPoolID).UserPoolTags[worker] },
	}
}

func (m modelPool) mapping(worker string) modelSetting {
	return modelSetting{
		name: worker + "'s attribute mapping", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			return m.client.UpdateIdentityProvider(ctx, &cognito.UpdateIdentityProviderInput{
				UserPoolID: modelPoolID, ProviderName: "Shared",
				Edit: func(in *sdk.UpdateIdentityProviderInput) error {
					return setEntry(in.AttributeMapping, worker, value)
				},
			})
		},
		get: func() string { return m.IdentityProvider(modelPoolID, "Shared").AttributeMapping[worker] },
	}
}

func (m modelPool) scope(worker string) modelSetting {
	own := func(scope types.ResourceServerScopeType) bool { return *scope.ScopeName == worker }
	return modelSetting{
		name: worker + "'s scope", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			return m.client.UpdateResourceServer(ctx, &cognito.UpdateResourceServerInput{
				UserPoolID: modelPoolID, Identifier: "shared",
				Edit: func(in *sdk.UpdateResourceServerInput) error {
					if in.Scopes = slices.DeleteFunc(in.Scopes, own); value != "" {
						in.Scopes = append(in.Scopes, types.ResourceServerScopeType{
							ScopeName: &worker, ScopeDescription: &value,
						})
					}
					return nil
				},
			})
		},
		get: func() string {
			scopes := m.ResourceServer(modelPoolID, "shared").Scopes
			if i := slices.IndexFunc(scopes, own); i >= 0 {
				return *scopes[i].ScopeDescription
			}
			return ""
		},
	}
}

func (m modelPool) attribute(worker string) modelSetting {
	name := "custom:" + worker
	return modelSetting{
		name: name, values: []string{name},
		set: func(ctx context.Context, _ string) (*cognito.Result, error) {
			return m.client.AddCustomAttributes(ctx, &cognito.AddCustomAttributesInput{
				UserPoolID: modelPoolID,
				Attributes: []types.SchemaAttributeType{{Name: &name, AttributeDataType: "String"}},
			})
		},
		get: func() (names string) {
			for _, attribute := range m.UserPool(modelPoolID).SchemaAttributes {
				if strings.HasSuffix(*attribute.Name, worker) {
					names += *attribute.Name
				}
			}
			return names
		},
	}
}

// ownPool is protected, so its delete takes two writes. The ID for that comes from the fake, as a user would have
// stored it, and stays after the pool has gone.
func (m modelPool) ownPool(worker string) modelSetting {
	id := "us-east-1_NeverMade"
	return modelSetting{
		name: worker + "'s pool", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			if value == "" {
				return m.client.DeleteUserPool(ctx, &cognito.DeleteUserPoolInput{UserPoolID: id, DisableProtection: true})
			}
			return m.client.ApplyUserPool(ctx, &cognito.ApplyUserPoolInput{
				Name: worker,
				Edit: func(in *sdk.UpdateUserPoolInput) error {
					in.UserPoolTags = map[string]string{"value": value}
					in.DeletionProtection = types.DeletionProtectionTypeActive
					return nil
				},
			})
		},
		get: func() (values string) {
			for _, pool := range m.UserPools() {
				if *pool.Name == worker {
					id = *pool.Id
					values += pool.UserPoolTags["value"]
				}
			}
			return values
		},
	}
}

func (m modelPool) ownClient(worker string) modelSetting {
	id := "nevermade"
	return modelSetting{
		name: worker + "'s client", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			if value == "" {
				return m.client.DeleteClient(ctx, &cognito.DeleteClientInput{UserPoolID: modelPoolID, ClientID: id})
			}
			return m.client.ApplyClient(ctx, &cognito.ApplyClientInput{
				UserPoolID: modelPoolID, Name: worker, GenerateSecret: true, Edit: setURL(worker, value),
			})
		},
		get: func() string {
			for _, client := range m.Clients(modelPoolID) {
				if *client.ClientName == worker {
					id = *client.ClientId
				}
			}
			return m.urlIn(worker, worker)
		},
	}
}

func (m modelPool) ownProvider(worker string) modelSetting {
	return modelSetting{
		name: worker + "'s provider", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			if value == "" {
				return m.client.DeleteIdentityProvider(ctx, &cognito.DeleteIdentityProviderInput{
					UserPoolID: modelPoolID, ProviderName: worker,
				})
			}
			return m.client.ApplyIdentityProvider(ctx, &cognito.ApplyIdentityProviderInput{
				UserPoolID: modelPoolID, ProviderName: worker, ProviderType: "SAML",
				Edit: func(in *sdk.UpdateIdentityProviderInput) error {
					return setEntry(in.ProviderDetails, "MetadataURL", modelURL+value)
				},
			})
		},
		get: func() string {
			if provider := m.IdentityProvider(modelPoolID, worker); provider != nil {
				return strings.TrimPrefix(provider.ProviderDetails["MetadataURL"], modelURL)
			}
			return ""
		},
	}
}

func (m modelPool) ownServer(worker string) modelSetting {
	return modelSetting{
		name: worker + "'s resource server", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			if value == "" {
				return m.client.DeleteResourceServer(ctx, &cognito.DeleteResourceServerInput{
					UserPoolID: modelPoolID, Identifier: worker,
				})
			}
			return m.client.ApplyResourceServer(ctx, &cognito.ApplyResourceServerInput{
				UserPoolID: modelPoolID, Identifier: worker,
				Edit: func(in *sdk.UpdateResourceServerInput) error {
					in.Name = &value
					return nil
				},
			})
		},
		get: func() string {
			if server := m.ResourceServer(modelPoolID, worker); server != nil {
				return *server.Name
			}
			return ""
		},
	}
}

func (m modelPool) ownGroup(worker string) modelSetting {
	return modelSetting{
		name: worker + "'s group", values: modelValues,
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			if value == "" {
				return m.client.DeleteGroup(ctx, &cognito.DeleteGroupInput{UserPoolID: modelPoolID, GroupName: worker})
			}
			return m.client.ApplyGroup(ctx, &cognito.ApplyGroupInput{
				UserPoolID: modelPoolID, GroupName: worker,
				Edit: func(in *sdk.UpdateGroupInput) error {
					in.Description = &value
					return nil
				},
			})
		},
		get: func() string {
			if group := m.Group(modelPoolID, worker); group != nil {
				return aws.ToString(group.Description)
			}
			return ""
		},
	}
}

// mfa is also in the pool's description, so the other workers' tags can undo it.
func (m modelPool) mfa() modelSetting {
	return modelSetting{
		name: "MFA", values: []string{"OFF", "OPTIONAL", "ON"},
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			return m.client.UpdateMFAConfig(ctx, &cognito.UpdateMFAConfigInput{
				UserPoolID: modelPoolID,
				Edit: func(in *sdk.SetUserPoolMfaConfigInput) error {
					in.MfaConfiguration = types.UserPoolMfaType(value)
					if value != "OFF" {
						in.SoftwareTokenMfaConfiguration = &types.SoftwareTokenMfaConfigType{Enabled: true}
					}
					return nil
				},
			})
		},
		get: func() string { return string(m.MFAConfig(modelPoolID).MfaConfiguration) },
	}
}

func (m modelPool) domain() modelSetting {
	const name = "login"
	return modelSetting{
		name: "the domain", values: []string{"", "1", "2"},
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			if value == "" {
				return m.client.DeleteDomain(ctx, &cognito.DeleteDomainInput{UserPoolID: modelPoolID, Domain: name})
			}
			return m.client.ApplyDomain(ctx, &cognito.ApplyDomainInput{
				UserPoolID: modelPoolID, Domain: name,
				Edit: func(in *sdk.UpdateUserPoolDomainInput) error {
					in.ManagedLoginVersion = aws.Int32(map[string]int32{"1": 1, "2": 2}[value])
					return nil
				},
			})
		},
		get: func() string {
			if domain := m.Domain(name); domain != nil && domain.Status != types.DomainStatusTypeDeleting {
				return fmt.Sprint(*domain.ManagedLoginVersion)
			}
			return ""
		},
		busy: func() bool {
			domain := m.Domain(name)
			return domain != nil && domain.Status != types.DomainStatusTypeActive
		},
	}
}

func (m modelPool) branding() modelSetting {
	return modelSetting{
		name: "the style", values: []string{"LIGHT", "DARK"},
		set: func(ctx context.Context, value string) (*cognito.Result, error) {
			return m.client.ApplyBranding(ctx, &cognito.ApplyBrandingInput{
				UserPoolID: modelPoolID, ClientID: modelClientID,
				Edit: func(in *sdk.UpdateManagedLoginBrandingInput) error {
					in.UseCognitoProvidedValues = false
					in.Settings = document.NewLazyDocument(map[string]any{
						"categories": map[string]any{"global": map[string]any{"colorSchemeMode": value}},
					})
					return nil
				},
			})
		},
		get: func() string {
			style := m.Branding(modelPoolID, modelClientID)
			if style == nil {
				return ""
			}
			settings, _ := style.Settings.MarshalSmithyDocument()
			return regexp.MustCompile(`LIGHT|DARK`).FindString(string(settings))
		},
	}
}
