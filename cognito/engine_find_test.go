package cognito_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
)

// everyCreate has one call for each kind that creates a resource, by the operation that it sends.
var everyCreate = map[string]action{
	"CreateUserPool":             applyPool("acme", emailAsUsername, closeSignUp),
	"CreateUserPoolClient":       applyClient("mobile", true, setLogoutURL),
	"CreateIdentityProvider":     applyProvider("Okta", "OIDC", partnerDetails),
	"CreateResourceServer":       applyServer("billing", nil),
	"CreateGroup":                applyGroup("admins", nil),
	"CreateUserPoolDomain":       applyDomain("shop-login", useManagedLogin),
	"CreateManagedLoginBranding": applyBranding(setRadius(8)),
}

func forEveryCreate(
	t *testing.T, options cognitotest.Options, body func(t *testing.T, w *world, create string, act action),
) {
	t.Helper()
	for create, act := range everyCreate {
		t.Run(create, func(t *testing.T) {
			inWorld(t, options, func(t *testing.T, w *world) { body(t, w, create, act) })
		})
	}
}

func TestApply_CreatesInOneWriteThatAnotherProcessThenFinds(t *testing.T) {
	forEveryCreate(t, cognitotest.Options{ReadLag: 3 * time.Second, ListLag: 8 * time.Second},
		func(t *testing.T, w *world, create string, act action) {
			planned, err := w.try(act, dryRun)
			require.NoError(t, err)
			created := w.must(act)
			assert.True(t, planned.Created)
			assert.True(t, created.Created)
			assert.Equal(t, planned.Changes, created.Changes)

			again, err := w.elsewhere(act)
			require.NoError(t, err)
			assert.False(t, again.Created)
			assert.Empty(t, again.Changes)
			assert.Empty(t, again.Warnings)
			assert.Equal(t, []string{create}, w.Calls().Writes().Operations())
		})
}

func TestApply_ALostReplyMakesNoSecondResourceWhileReadsLag(t *testing.T) {
	forEveryCreate(t, cognitotest.Options{ReadLag: 9 * time.Second},
		func(t *testing.T, w *world, create string, act action) {
			w.Inject(awstest.Fault{Operation: create, Effect: awstest.LoseReply})
			assert.True(t, w.must(act).Created)
			assert.Equal(t, []string{create}, w.Calls().Writes().Operations())
		})
}

func TestApply_ARerunRemembersACreateThatWasCutOff(t *testing.T) {
	forEveryCreate(t, cognitotest.Options{ReadLag: 9 * time.Second},
		func(t *testing.T, w *world, create string, act action) {
			w.Inject(awstest.Fault{Operation: create, Effect: awstest.LoseReply})
			result, err := w.try(act, oneAttempt)
			require.ErrorContains(t, err, "a write may have landed")
			assert.NotEmpty(t, result.Changes)

			err = w.within(2*time.Second, act)
			assert.True(t, awsteady.Pending(err), "%v", err)
			assert.Empty(t, w.must(act).Changes)
			assert.Equal(t, []string{create}, w.Calls().Writes().Operations())
		})
}

func TestApply_GoesOnAsAnUpdateWhenAWSSaysThatTheNameIsTaken(t *testing.T) {
	forEveryCreate(t, cognitotest.Options{ReadLag: 4 * time.Second},
		func(t *testing.T, w *world, create string, act action) {
			w.SetLatency(time.Second)
			var (
				racers  sync.WaitGroup
				results [2]*cognito.Result
				errs    [2]error
			)
			for i := range results {
				racers.Go(func() { results[i], errs[i] = w.elsewhere(act) })
			}
			racers.Wait()

			if create == "CreateUserPool" || create == "CreateUserPoolClient" {
				// AWS takes both creates, so each racer is told.
				for i, err := range errs {
					assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
					assert.Regexp(t, `2 .* have this name: \S+, \S+;`, err.Error())
					assert.True(t, results[i].Created)
				}
				return
			}
			require.NoError(t, errors.Join(errs[:]...))
			assert.NotEqual(t, results[0].Created, results[1].Created)
			assert.Len(t, w.Calls().To(create), 2, "the refused create is not sent again")
		})
}

func TestApply_InAMissingPoolFailsInADryRunToo(t *testing.T) {
	forEveryCreate(t, cognitotest.Options{}, func(t *testing.T, _ *world, create string, act action) {
		if create != "CreateUserPool" {
			_, err := act(t.Context(), cognito.NewFromConfig(cognitotest.New().Config()), dryRun)
			assert.ErrorIs(t, err, awsteady.ErrNotFound)
		}
	})
}

func TestApply_KnowsTheClientsOwnRenamesAndDeletesWhileTheListLags(t *testing.T) {
	inWorld(t, cognitotest.Options{ListLag: 6 * time.Second}, func(t *testing.T, w *world) {
		w.must(onClient(func(in *clientInput) { *in.ClientName = "renamed" }))
		assert.Equal(t, clientID, *w.must(applyClient("renamed", true, nil)).Client.ClientId)

		w.must(deleteClient(clientID))
		_, err := w.client.FindClient(t.Context(), &cognito.FindClientInput{UserPoolID: poolID, Name: "renamed"})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.True(t, w.must(applyClient("renamed", true, nil)).Created)
		assert.Len(t, w.Clients(poolID), 1)
	})
}

func TestApply_ARowThatNoDescriptionMatchesDoesNotFreeTheName(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "DescribeUserPoolClient", Code: "ResourceNotFoundException", Times: 3})
		assert.False(t, w.must(applyClient("web", true, nil)).Created)
		assert.Empty(t, w.Calls().Writes())
	})
}

func TestLists_ReadEveryPage(t *testing.T) {
	inWorld(t, cognitotest.Options{PageSize: 1, EmptyPages: true}, func(t *testing.T, w *world) {
		w.seed(groupBody, with(groupBody, `"GroupName": "users"`), with(serverBody, `"Identifier": "billing"`),
			fixtures.AppClient)
		ctx, c := t.Context(), w.client
		assert.Len(t, collect(t, c.ListUserPools(ctx, &cognito.ListUserPoolsInput{})), 2)
		assert.Len(t, collect(t, c.ListIdentityProviders(ctx, &cognito.ListIdentityProvidersInput{UserPoolID: poolID})),
			4)
		assert.Len(t, collect(t, c.ListResourceServers(ctx, &cognito.ListResourceServersInput{UserPoolID: poolID})), 2)
		assert.Len(t, collect(t, c.ListGroups(ctx, &cognito.ListGroupsInput{UserPoolID: poolID})), 2)

		_, err := paging.Collect(c.ListGroups(ctx, &cognito.ListGroupsInput{UserPoolID: "us-east-1_Gone"}))
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
	})
}

func TestFindUserPool(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		find := func(name string) (*types.UserPoolDescriptionType, error) {
			return w.client.FindUserPool(t.Context(), &cognito.FindUserPoolInput{Name: name})
		}
		found, err := find(" shop\n")
		require.NoError(t, err)
		assert.Equal(t, poolID, *found.Id)
		_, err = find("Shop")
		assert.ErrorIs(t, err, awsteady.ErrNotFound)

		w.seed(with(poolBody, `"Id": "us-east-1_Twin"`))
		_, err = find("shop")
		assert.ErrorAs(t, err, new(*awsteady.InvalidInputError))
		assert.ErrorContains(t, err, poolID+", us-east-1_Twin")
	})
}

func TestApply_RefusesAnIDInPlaceOfAName(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.refuses(applyPool(poolID, nil, nil), "Name", `is the ID of the user pool "shop"`)
		w.refuses(applyClient(clientID, true, nil), "Name", `is the ID of the app client "web"`)
	})
}

func TestDeleteClient_DoesNotTakeANameForAClientThatIsGone(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.refuses(deleteClient(" web"), "ClientID", "give its ID: "+clientID)
		w.ignores(deleteClient("gone"))

		w.ignores(deleteClient("1gone23456789abcdefghijklm"))
		assert.Len(t, w.Calls(), 1, "an ID like AWS's needs no list")

		w.MustInject(t, awstest.Fault{Operation: "ListUserPoolClients", Code: "AccessDeniedException"})
		assert.Len(t, w.must(deleteClient("web")).Warnings, 1)
	})
}
