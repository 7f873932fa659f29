package cognito_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
)

func TestGet_ReturnsEachResourceOrNotFound(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Code: "TooManyRequestsException"}, awstest.Fault{})
		ctx := t.Context()
		client, err := w.client.GetClient(ctx, &cognito.GetClientInput{UserPoolID: poolID, ClientID: clientID})
		require.NoError(t, err)
		assert.Equal(t, cognito.TokenLifetimes{Access: time.Hour, ID: 30 * time.Minute, Refresh: 48 * time.Hour},
			cognito.Lifetimes(cognito.ClientSettings(client)))
		pool, err := w.client.GetUserPool(ctx, &cognito.GetUserPoolInput{UserPoolID: poolID})
		require.NoError(t, err)
		assert.Equal(t, "shop", *cognito.UserPoolSettings(pool).PoolName)
		provider, err := w.client.GetIdentityProvider(ctx, &cognito.GetIdentityProviderInput{
			UserPoolID: poolID, ProviderName: "Corp",
		})
		require.NoError(t, err)
		assert.Equal(t, types.IdentityProviderTypeTypeSaml, provider.ProviderType)
		server, err := w.client.GetResourceServer(ctx, &cognito.GetResourceServerInput{
			UserPoolID: poolID, Identifier: "orders",
		})
		require.NoError(t, err)
		assert.Len(t, cognito.ResourceServerSettings(server).Scopes, 2)
		config, err := w.client.GetMFAConfig(ctx, &cognito.GetMFAConfigInput{UserPoolID: poolID})
		require.NoError(t, err)
		assert.True(t, cognito.MFAConfigSettings(config).SoftwareTokenMfaConfiguration.Enabled)

		_, err = w.client.GetClient(ctx, &cognito.GetClientInput{UserPoolID: poolID, ClientID: "gone"})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		_, err = w.client.GetUserPool(ctx, &cognito.GetUserPoolInput{UserPoolID: "eu-west-1_Other"})
		assert.ErrorContains(t, err, "the Client is for us-east-1, and the pool's ID names eu-west-1")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)

		w.Inject(awstest.Fault{Code: "AccessDeniedException"})
		_, err = w.client.GetClient(ctx, &cognito.GetClientInput{UserPoolID: poolID, ClientID: "gone"})
		require.Error(t, err)
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	})
}

func TestFindClient(t *testing.T) {
	inWorld(t, cognitotest.Options{PageSize: 1, EmptyPages: true}, func(t *testing.T, w *world) {
		w.seed(with(clientBody, `"ClientId": "a1", "ClientName": "twin"`),
			with(clientBody, `"ClientId": "z9", "ClientName": "twin"`))
		find := func(name string) (*types.UserPoolClientDescription, error) {
			return w.client.FindClient(t.Context(), &cognito.FindClientInput{UserPoolID: poolID, Name: name})
		}
		found, err := find(" web\n")
		require.NoError(t, err)
		assert.Equal(t, clientID, *found.ClientId)

		var invalid *awsteady.InvalidInputError
		_, err = find("twin")
		require.ErrorAs(t, err, &invalid)
		assert.Contains(t, invalid.Reason, "a1, z9")
		_, err = find(" ")
		assert.ErrorAs(t, err, &invalid)
		_, err = find("Web")
		assert.ErrorIs(t, err, awsteady.ErrNotFound)

		for _, fault := range []awstest.Fault{
			rewrite("", `"NextToken":"2"`, `"NextToken":"1"`), rewrite("", `"ClientName":"web"`, `"Other":0`),
		} {
			w.ClearFaults()
			w.Inject(fault)
			_, err = find("web")
			require.Error(t, err)
			assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		}
	})
}

func TestListClients_StopsWhenToldAndEndsWithItsError(t *testing.T) {
	inWorld(t, cognitotest.Options{PageSize: 1}, func(t *testing.T, w *world) {
		w.seed(with(clientBody, `"ClientId": "a1"`))
		clients := w.client.ListClients(t.Context(), &cognito.ListClientsInput{UserPoolID: poolID})
		for client, err := range clients {
			require.NoError(t, err)
			assert.Equal(t, "a1", *client.ClientId)
			break
		}
		assert.Len(t, w.Calls(), 1)

		w.Inject(awstest.Fault{Skip: 1, Code: "AccessDeniedException"})
		var codes []string
		for _, err := range clients {
			codes = append(codes, retry.Code(err))
		}
		assert.Equal(t, []string{"", "AccessDeniedException"}, codes)
	})
}

func TestIDs_AreReadAsPeoplePasteThem(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(fixtures.AppClient)
		get := func(pool, client string) (*types.UserPoolClientType, error) {
			return w.client.GetClient(t.Context(), &cognito.GetClientInput{UserPoolID: pool, ClientID: client})
		}
		for _, ids := range [][2]string{
			{"\ufeff " + casePool + ",", caseClient + "\r\n"},
			{"US-EAST-2_Example01", strings.ToUpper(caseClient)},
			{"arn:aws-us-gov:cognito-idp:us-east-1:123456789012:userpool/" + casePool, caseClient}, // a replica
		} {
			client, err := get(ids[0], ids[1])
			require.NoError(t, err, ids)
			assert.Equal(t, "localhost", *client.ClientName)
		}

		w.ClearCalls()
		for ids, field := range map[[2]string]string{
			{"", caseClient}: "UserPoolID", {"shop", caseClient}: "UserPoolID",
			{strings.ToUpper(casePool), caseClient}:                                     "UserPoolID",
			{"arn:aws:s3:::" + casePool, caseClient}:                                    "UserPoolID",
			{casePool + "\n" + casePool, caseClient}:                                    "UserPoolID",
			{"arn:aws:cognito-idp:us-west-2:123456789012:userpool/" + poolID, clientID}: "UserPoolID",
			{casePool, ""}: "ClientID", {casePool, "my app"}: "ClientID",
			{casePool, strings.Repeat("a", 1<<20)}: "ClientID",
		} {
			_, err := get(ids[0], ids[1])
			var invalid *awsteady.InvalidInputError
			require.ErrorAs(t, err, &invalid)
			assert.Equal(t, field, invalid.Field)
			assert.Less(t, len(err.Error()), 400)
		}
		assert.Empty(t, w.Calls())
		w.refuses(onProvider("a\nb", func(*providerInput) {}), "ProviderName", "one line")
	})
}

// Every method gets a nil input, a zero input, and a Client with no SDK client.
func TestNothingPanics(t *testing.T) {
	failure := func(client *cognito.Client, method int, in reflect.Value) error {
		out := reflect.ValueOf(client).Method(method).Call([]reflect.Value{reflect.ValueOf(t.Context()), in})
		if len(out) == 1 {
			for _, err := range out[0].Seq2() {
				out = append(out, err)
			}
		}
		err, _ := out[1].Interface().(error)
		return err
	}
	client := cognito.NewFromConfig(cognitotest.New().Config(), nil)
	for i := range reflect.TypeOf(client).NumMethod() {
		input := reflect.TypeOf(client).Method(i).Type.In(2)
		var invalid *awsteady.InvalidInputError
		assert.ErrorAs(t, failure(client, i, reflect.Zero(input)), &invalid, input)
		in := reflect.New(input.Elem())
		if input.Elem().NumField() > 0 {
			assert.ErrorAs(t, failure(client, i, in), &invalid, input)
		}
		for _, field := range reflect.VisibleFields(input.Elem()) {
			if field.Type.Kind() == reflect.String {
				in.Elem().FieldByIndex(field.Index).SetString(poolID)
			}
		}
		assert.ErrorContains(t, failure(cognito.New(nil), i, in), "cognito: no SDK client", input)
	}

	assert.Empty(t, cognito.DiffClient(nil, cognito.ClientSettings(nil)))
	assert.Empty(t, cognito.DiffUserPool(nil, cognito.UserPoolSettings(nil)))
	assert.Empty(t, cognito.DiffIdentityProvider("", nil, cognito.IdentityProviderSettings(nil)))
	assert.Empty(t, cognito.DiffResourceServer(nil, cognito.ResourceServerSettings(nil)))
	assert.Empty(t, cognito.DiffMFAConfig(nil, cognito.MFAConfigSettings(nil)))
	assert.Equal(t, cognito.TokenLifetimes{Access: time.Hour, ID: time.Hour, Refresh: 720 * time.Hour},
		cognito.Lifetimes(nil))
}

func TestRegion_AReplicaIsManagedLikeAnyPool(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(fixtures.AppClient) // Its pool's ID names another region than the Client's.
		_, err := w.client.GetClient(t.Context(), &cognito.GetClientInput{UserPoolID: casePool, ClientID: "gone"})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.True(t,
			w.must(bind((*cognito.Client).ApplyGroup, &cognito.ApplyGroupInput{
				UserPoolID: casePool, GroupName: "a",
			})).Created)
		w.must(bind((*cognito.Client).DeleteUserPool, &cognito.DeleteUserPoolInput{UserPoolID: casePool}))
	})
}

func TestRegion_ADeleteDoesNotSucceedOnAnAnswerFromAnotherRegion(t *testing.T) {
	const far = "eu-west-1_Far"
	inBestGuess(t, func(t *testing.T, w *world) {
		for _, act := range []action{
			bind((*cognito.Client).DeleteUserPool, &cognito.DeleteUserPoolInput{UserPoolID: far}),
			bind((*cognito.Client).DeleteClient, &cognito.DeleteClientInput{UserPoolID: far, ClientID: clientID}),
			bind((*cognito.Client).DeleteGroup, &cognito.DeleteGroupInput{UserPoolID: far, GroupName: "admins"}),
			bind((*cognito.Client).DeleteDomain, &cognito.DeleteDomainInput{UserPoolID: far, Domain: "shop"}),
			bind((*cognito.Client).DeleteDomain, &cognito.DeleteDomainInput{UserPoolID: far, Domain: customDomain}),
		} {
			_, err := w.try(act)
			assert.ErrorContains(t, err, "the pool's ID names eu-west-1")
			assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		}
	})
}
