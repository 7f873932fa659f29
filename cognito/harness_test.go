package cognito_test

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/paging"
)

type (
	clientInput   = sdk.UpdateUserPoolClientInput
	poolInput     = sdk.UpdateUserPoolInput
	providerInput = sdk.UpdateIdentityProviderInput
	serverInput   = sdk.UpdateResourceServerInput
	groupInput    = sdk.UpdateGroupInput
	domainInput   = sdk.UpdateUserPoolDomainInput
	brandingInput = sdk.UpdateManagedLoginBrandingInput
	mfaInput      = sdk.SetUserPoolMfaConfigInput
)

// modes are the ways in which AWS may behave.
var modes = map[string]cognitotest.Options{
	"AsMeasured":              {},
	"ResetEverything":         {ResetEverything: true},
	"Contrary":                {Contrary: true},
	"ContraryResetEverything": {Contrary: true, ResetEverything: true},
}

// world is a fake that holds the fixtures, with a plain client and ours.
type world struct {
	*cognitotest.Fake
	t      require.TestingT
	api    *sdk.Client
	client *cognito.Client
}

func newWorld(t require.TestingT, options cognitotest.Options) *world {
	fake := cognitotest.New(func(o *cognitotest.Options) { *o = options })
	w := &world{Fake: fake, t: t, api: sdk.NewFromConfig(fake.Config())}
	w.client = cognito.New(w.api)
	w.seed(poolBody, clientBody, samlBody, oidcBody, googleBody, appleBody, serverBody)
	require.NoError(t, fake.SeedMFAConfig(poolID, mfaBody))
	return w
}

func inWorld(t *testing.T, options cognitotest.Options, body func(*testing.T, *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { body(t, newWorld(t, options)) })
}

func inBestGuess(t *testing.T, body func(*testing.T, *world)) {
	t.Helper()
	inWorld(t, cognitotest.Options{}, body)
}

func inEveryMode(t *testing.T, body func(*testing.T, *world)) {
	t.Helper()
	for name, options := range modes {
		t.Run(name, func(t *testing.T) { inWorld(t, options, body) })
	}
}

func (w *world) seed(bodies ...string) {
	for _, body := range bodies {
		require.NoError(w.t, w.Seed(body))
	}
}

// with returns a Describe body with some members replaced. A null removes one.
func with(body, members string) string {
	var reply map[string]map[string]json.RawMessage
	var replacements map[string]json.RawMessage
	if json.Unmarshal([]byte(body), &reply) != nil || json.Unmarshal([]byte("{"+members+"}"), &replacements) != nil {
		panic("bad JSON in the test: " + members)
	}
	for _, state := range reply {
		maps.Copy(state, replacements)
		maps.DeleteFunc(state, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	}
	changed, _ := json.Marshal(reply)
	return string(changed)
}

func do[In any](change func(*In)) func(*In) error {
	return func(in *In) error {
		change(in)
		return nil
	}
}

// action is one update of a fixture.
type action func(context.Context, *cognito.Client, ...func(*cognito.Options)) (*cognito.Result, error)

func bind[In any](
	update func(*cognito.Client, context.Context, *In, ...func(*cognito.Options)) (*cognito.Result, error), in *In,
) action {
	return func(ctx context.Context, c *cognito.Client, optFns ...func(*cognito.Options)) (*cognito.Result, error) {
		return update(c, ctx, in, optFns...)
	}
}

func editClient(edit func(*clientInput) error, flags ...func(*cognito.UpdateClientInput)) action {
	in := &cognito.UpdateClientInput{UserPoolID: poolID, ClientID: clientID, Edit: edit}
	for _, flag := range flags {
		flag(in)
	}
	return bind((*cognito.Client).UpdateClient, in)
}

func editPool(edit func(*poolInput) error) action {
	return bind((*cognito.Client).UpdateUserPool, &cognito.UpdateUserPoolInput{UserPoolID: poolID, Edit: edit})
}

func onClient(change func(*clientInput), flags ...func(*cognito.UpdateClientInput)) action {
	return editClient(do(change), flags...)
}

func onPool(change func(*poolInput)) action { return editPool(do(change)) }

func onProvider(name string, change func(*providerInput)) action {
	return bind((*cognito.Client).UpdateIdentityProvider, &cognito.UpdateIdentityProviderInput{
		UserPoolID: poolID, ProviderName: name, Edit: do(change),
	})
}

func onServer(change func(*serverInput)) action {
	return bind((*cognito.Client).UpdateResourceServer, &cognito.UpdateResourceServerInput{
		UserPoolID: poolID, Identifier: "orders", Edit: do(change),
	})
}

func onMFA(change func(*mfaInput)) action {
	return bind((*cognito.Client).UpdateMFAConfig, &cognito.UpdateMFAConfigInput{UserPoolID: poolID, Edit: do(change)})
}

func (w *world) try(act action, optFns ...func(*cognito.Options)) (*cognito.Result, error) {
	return act(context.Background(), w.client, optFns...)
}

func (w *world) must(act action) *cognito.Result {
	result, err := w.try(act)
	require.NoError(w.t, err)
	return result
}

// moves runs an update, and returns by the fake's own account each setting that moved:
// "path = value", or "path gone".
func (w *world) moves(act action) []string {
	before := w.Settings()
	w.must(act)
	return moved(before, w.Settings())
}

func moved(before, after []string) []string {
	short := func(line string) string { return strings.SplitN(line, " ", 3)[2] }
	var moves []string
	for _, line := range after {
		if !slices.Contains(before, line) {
			moves = append(moves, short(line))
		}
	}
	for _, line := range before {
		setting, _, _ := strings.Cut(line, " = ")
		if !slices.ContainsFunc(after, func(other string) bool { return strings.HasPrefix(other, setting+" = ") }) {
			moves = append(moves, short(setting)+" gone")
		}
	}
	return moves
}

// refuses checks that an update is refused over a field, before any write.
func (w *world) refuses(act action, field, reason string) {
	w.ClearCalls()
	result, err := w.try(act)
	var invalid *awsteady.InvalidInputError
	require.ErrorAs(w.t, err, &invalid)
	assert.Equal(w.t, field, invalid.Field)
	assert.Contains(w.t, invalid.Reason, reason)
	assert.Nil(w.t, result)
	assert.Empty(w.t, w.Calls().Writes())
}

// ignores checks that an update is no change.
func (w *world) ignores(act action) {
	w.ClearCalls()
	assert.Empty(w.t, w.must(act).Changes)
	assert.Empty(w.t, w.Calls().Writes())
}

func (w *world) lastWrite() string {
	writes := w.Calls().Writes()
	require.NotEmpty(w.t, writes)
	return writes[len(writes)-1].Body
}

func lines(changes []awsteady.Change) []string {
	var texts []string
	for _, change := range changes {
		change.Resource = ""
		texts = append(texts, strings.Join(strings.Fields(change.String()), " "))
	}
	return texts
}

// plainClient sends a client update by the plain SDK.
func (w *world) plainClient(in clientInput) error {
	in.UserPoolId, in.ClientId = aws.String(poolID), aws.String(clientID)
	_, err := w.api.UpdateUserPoolClient(context.Background(), &in)
	return err
}

func (w *world) plainPool(in poolInput) error {
	in.UserPoolId = aws.String(poolID)
	_, err := w.api.UpdateUserPool(context.Background(), &in)
	return err
}

func (w *world) plainProvider(name string, details map[string]string) error {
	_, err := w.api.UpdateIdentityProvider(context.Background(), &providerInput{
		UserPoolId: aws.String(poolID), ProviderName: &name, ProviderDetails: details,
	})
	return err
}

// plainSettings is the client as someone who had learnt of the analytics trap would send it.
func (w *world) plainSettings() clientInput {
	in := cognito.ClientSettings(w.Client(poolID, clientID))
	in.AnalyticsConfiguration = nil
	return *in
}

func (w *world) withoutMFA() {
	require.NoError(w.t, w.SeedMFAConfig(poolID, `{"MfaConfiguration": "OFF"}`))
}

var (
	addURL   = editClient(cognito.AddCallbackURLs("https://c.example.com/in"))
	urlAdded = []string{
		`CallbackURLs = ["https://a.example.com/in","https://b.example.com/in","https://c.example.com/in"]`,
	}
	addTrigger = editPool(cognito.SetTrigger(cognito.PostConfirmation, function+"confirm"))
	triggerSet = []string{"LambdaConfig.PostConfirmation = " + function + "confirm"}
)

// withSharedLock returns an option that gives every Client that has it the same lock for each key.
func withSharedLock() func(*cognito.Options) {
	var locks keylock.Keyed
	return func(o *cognito.Options) { o.Lock = locks.Take }
}

func applyPool(name string, create func(*sdk.CreateUserPoolInput) error, edit func(*poolInput) error) action {
	return bind((*cognito.Client).ApplyUserPool, &cognito.ApplyUserPoolInput{Name: name, Create: create, Edit: edit})
}

func applyClient(name string, secret bool, edit func(*clientInput) error) action {
	in := &cognito.ApplyClientInput{UserPoolID: poolID, Name: name, GenerateSecret: secret, Edit: edit}
	return bind((*cognito.Client).ApplyClient, in)
}

func applyProvider(name string, providerType types.IdentityProviderTypeType, edit func(*providerInput) error) action {
	in := &cognito.ApplyIdentityProviderInput{
		UserPoolID: poolID, ProviderName: name, ProviderType: providerType, Edit: edit,
	}
	return bind((*cognito.Client).ApplyIdentityProvider, in)
}

func applyServer(id string, edit func(*serverInput) error) action {
	return bind((*cognito.Client).ApplyResourceServer, &cognito.ApplyResourceServerInput{
		UserPoolID: poolID, Identifier: id, Edit: edit,
	})
}

func applyGroup(name string, edit func(*groupInput) error) action {
	return bind((*cognito.Client).ApplyGroup, &cognito.ApplyGroupInput{UserPoolID: poolID, GroupName: name, Edit: edit})
}

func applyDomain(name string, edit func(*domainInput) error) action {
	return bind((*cognito.Client).ApplyDomain, &cognito.ApplyDomainInput{UserPoolID: poolID, Domain: name, Edit: edit})
}

func applyBranding(edit func(*brandingInput) error) action {
	return bind((*cognito.Client).ApplyBranding, &cognito.ApplyBrandingInput{
		UserPoolID: poolID, ClientID: clientID, Edit: edit,
	})
}

func addAttributes(attributes ...types.SchemaAttributeType) action {
	return bind((*cognito.Client).AddCustomAttributes, &cognito.AddCustomAttributesInput{
		UserPoolID: poolID, Attributes: attributes,
	})
}

func deleteDomain(name string) action {
	return bind((*cognito.Client).DeleteDomain, &cognito.DeleteDomainInput{UserPoolID: poolID, Domain: name})
}

func deleteClient(id string) action {
	return bind((*cognito.Client).DeleteClient, &cognito.DeleteClientInput{UserPoolID: poolID, ClientID: id})
}

func dryRun(o *cognito.Options) { o.DryRun = true }

// oneAttempt makes a call give up at its first lost reply.
func oneAttempt(o *cognito.Options) { o.Retry.MaxAttempts = 1 }

// elsewhere runs a call as another process would, on a Client of its own.
func (w *world) elsewhere(act action, optFns ...func(*cognito.Options)) (*cognito.Result, error) {
	return act(context.Background(), cognito.New(w.api), optFns...)
}

// within runs a call with a deadline, and returns its error.
func (w *world) within(limit time.Duration, act action) error {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	_, err := act(ctx, w.client)
	return err
}

// fails checks that a call gives an error of a kind, before any write.
func (w *world) fails(act action, kind error, text string) {
	w.ClearCalls()
	result, err := w.try(act)
	assert.ErrorIs(w.t, err, kind)
	assert.ErrorContains(w.t, err, text)
	assert.Nil(w.t, result)
	assert.Empty(w.t, w.Calls().Writes())
}

// inBothWays runs a test with the given options, under both answers to what is not known about AWS.
func inBothWays(t *testing.T, options cognitotest.Options, body func(*testing.T, *world)) {
	t.Helper()
	for name, contrary := range map[string]bool{"AsMeasured": false, "Contrary": true} {
		options.Contrary = contrary
		t.Run(name, func(t *testing.T) { inWorld(t, options, body) })
	}
}

func collect[T any](t *testing.T, items iter.Seq2[T, error]) []T {
	t.Helper()
	all, err := paging.Collect(items)
	require.NoError(t, err)
	return all
}
