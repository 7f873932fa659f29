package cognito_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/aws/smithy-go/middleware"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
)

// everyUpdate has one small edit for each call, by the operation that writes it.
var everyUpdate = map[string]action{
	"UpdateUserPoolClient": addURL,
	"UpdateUserPool":       addTrigger,
	"UpdateIdentityProvider": onProvider("Partner", func(in *providerInput) {
		in.IdpIdentifiers = append(in.IdpIdentifiers, "partner")
	}),
	"UpdateResourceServer": onServer(func(in *serverInput) { in.Name = aws.String("Sales") }),
	"SetUserPoolMfaConfig": onMFA(func(in *mfaInput) { in.MfaConfiguration = "ON" }),
}

func forEveryUpdate(
	t *testing.T, options cognitotest.Options, body func(t *testing.T, w *world, write string, act action),
) {
	t.Helper()
	for write, act := range everyUpdate {
		t.Run(write, func(t *testing.T) { inWorld(t, options, func(t *testing.T, w *world) { body(t, w, write, act) }) })
	}
}

func rewrite(operation, from, to string) awstest.Fault {
	return awstest.Fault{Operation: operation, Times: awstest.Always, Effect: awstest.Rewrite,
		Rewrite: func(body string) string {
			return strings.ReplaceAll(body, from, to)
		}}
}

// meanwhile runs change when the first request for an operation arrives, and then gives that request the fault.
func meanwhile(fault awstest.Fault, change func()) awstest.Fault {
	fault.When = func(awstest.Call) bool {
		change()
		return true
	}
	return fault
}

func TestUpdate_MakesOnlyTheRequestsThatItNeeds(t *testing.T) {
	forEveryUpdate(t, cognitotest.Options{}, func(t *testing.T, w *world, write string, act action) {
		result := w.must(act)
		requests := 2
		if write == "UpdateUserPool" || write == "SetUserPoolMfaConfig" {
			requests = 3 // The first has an empty reply, and required MFA is checked against the pool's first factors.
		}
		assert.Len(t, w.Calls(), requests)
		assert.Len(t, result.Changes, 1)
		states := []bool{
			result.Client != nil, result.UserPool != nil, result.IdentityProvider != nil, result.ResourceServer != nil,
			result.MFAConfig != nil,
		}
		assert.Len(t, slices.DeleteFunc(states, func(set bool) bool { return !set }), 1)
	})
}

func TestUpdate_EditRunsAgainOnAFreshReadAfterAConflict(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(meanwhile(awstest.Fault{Operation: "UpdateUserPoolClient", Code: "ConcurrentModificationException"},
			func() {
				w.seed(with(clientBody, `"ClientName": "theirs"`))
			}))
		result := w.must(onClient(func(in *clientInput) { *in.ClientName += "-ours" }))
		assert.Equal(t, []string{"update ClientName: theirs -> theirs-ours"}, lines(result.Changes))
		assert.Equal(t, "theirs-ours", *w.Client(poolID, clientID).ClientName)
	})
}

func TestUpdate_ALostReplyIsJudgedByTheEditedFields(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(
			awstest.Fault{Operation: "UpdateUserPoolClient", Effect: awstest.LoseReply},
			awstest.Fault{Operation: "DescribeUserPoolClient", Skip: 1, Effect: awstest.Rewrite,
				Rewrite: func(body string) string {
					return with(body, `"AuthSessionValidity": 9`)
				}},
		)
		result := w.must(onClient(func(in *clientInput) { *in.ClientName += "+" }))
		assert.Equal(t, "web+", *w.Client(poolID, clientID).ClientName, "Edit ran once")
		assert.Equal(t, []string{"update ClientName: web -> web+"}, lines(result.Changes))
		assert.Equal(t, []string{`AuthSessionValidity moved while the write's reply was lost (meant "5", found "9")`},
			result.Warnings)
	})
}

func TestUpdate_ALostWriteOfAKeyThatNoReadShowsIsSentAgain(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "UpdateIdentityProvider", Effect: awstest.Drop})
		result := w.must(onProvider("SignInWithApple", func(in *providerInput) {
			in.ProviderDetails["private_key"] = appleKey
		}))
		assert.Equal(t, []string{"update ProviderDetails[private_key]: (sensitive)"}, lines(result.Changes))
		assert.Len(t, w.Calls().Writes().Applied(), 1)
	})
}

func TestUpdate_EditsOwnErrorIsNeverRetried(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		own := fmt.Errorf("with %s: %w", clientSecret, &types.TooManyRequestsException{})
		result, err := w.try(editClient(func(in *clientInput) error {
			in.CallbackURLs = nil
			return own
		}))
		assert.ErrorIs(t, err, own)
		assert.NotContains(t, err.Error(), clientSecret)
		assert.Nil(t, result)
		assert.Len(t, w.Calls(), 1)
	})
}

func TestUpdate_APanicInEditEndsThePoolsTurn(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		assert.Panics(t, func() { w.must(onClient(func(*clientInput) { panic("the caller's") })) })
		assert.Equal(t, urlAdded, w.moves(addURL))
	})
}

func TestUpdate_NamesWhatDidNotTakeAndWhatMoved(t *testing.T) {
	inWorld(t, modes["Contrary"], func(t *testing.T, w *world) {
		w.Inject(rewrite("UpdateUserPoolClient", `"ClientName":"web"`, `"ClientName":"other"`))
		result, err := w.try(onClient(func(in *clientInput) {
			in.AnalyticsConfiguration.UserDataShared = false
			in.AnalyticsConfiguration.ApplicationArn, in.AnalyticsConfiguration.RoleArn = nil, nil
			in.AuthSessionValidity = aws.Int32(7)
		}))
		var mismatch *cognito.MismatchError
		require.ErrorAs(t, err, &mismatch)
		assert.Len(t, mismatch.NotTaken, 2)
		assert.ErrorContains(t, err, "AnalyticsConfiguration.ApplicationArn did not take")
		assert.ErrorContains(t, err, `ClientName moved unasked (meant "web", found "other")`)
		assert.Equal(t, []string{"update AuthSessionValidity: 5 -> 7", "update ClientName: web -> other"},
			lines(result.Changes), "what really changed")
	})
}

func TestUpdate_APoolWriteThatNeverShowsIsAnErrorAfterTheLag(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(rewrite("DescribeUserPool", `"PostConfirmation":"`+function+`confirm",`, ""))
		start := time.Now()
		result, err := w.try(addTrigger, func(o *cognito.Options) { o.MaxReadLag = 4 * time.Second })
		assert.ErrorContains(t, err, "LambdaConfig.PostConfirmation did not take")
		assert.Empty(t, result.Changes)
		assert.InDelta(t, 4, time.Since(start).Seconds(), 1)
		assert.Len(t, w.Calls().Writes(), 1)
	})
}

func TestUpdate_AStaleReadDoesNotUndoTheLastWrite(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 4 * time.Second}, func(t *testing.T, w *world) {
		for _, name := range []string{"a", "b", "c"} {
			w.must(onClient(func(in *clientInput) { *in.ClientName += name }))
			w.must(onServer(func(in *serverInput) { *in.Name += name }))
			w.must(onPool(func(in *poolInput) { *in.PoolName += name }))
		}
		assert.Equal(t, "webabc", *w.Client(poolID, clientID).ClientName)
		assert.Equal(t, "Ordersabc", *w.ResourceServer(poolID, "orders").Name)
		assert.Equal(t, "shopabc", *w.UserPool(poolID).Name)

		w.must(addURL)
		client, err := w.client.GetClient(t.Context(), &cognito.GetClientInput{UserPoolID: poolID, ClientID: clientID})
		require.NoError(t, err)
		assert.Len(t, client.CallbackURLs, 3)
	})
}

func TestUpdate_MFAAndPoolWritesDoNotUndoEachOther(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 4 * time.Second}, func(t *testing.T, w *world) {
		w.must(onMFA(func(in *mfaInput) { in.MfaConfiguration = "ON" }))
		w.must(addTrigger)
		assert.Equal(t, types.UserPoolMfaTypeOn, w.UserPool(poolID).MfaConfiguration)
	})
}

func TestUpdate_AnotherWritersRevertIsBelievedInTheEnd(t *testing.T) {
	forEveryUpdate(t, cognitotest.Options{}, func(t *testing.T, w *world, _ string, act action) {
		w.must(act)
		w.seed(poolBody, clientBody, oidcBody, serverBody)
		require.NoError(t, w.SeedMFAConfig(poolID, mfaBody))
		assert.Len(t, w.must(act).Changes, 1)
	})
}

func TestUpdate_CallsOnOnePoolTakeTurnsAndOtherPoolsDoNotWait(t *testing.T) {
	inWorld(t, cognitotest.Options{WriteTime: 400 * time.Millisecond}, func(t *testing.T, w *world) {
		w.SetLatency(time.Second)
		w.seed(fixtures.AppClient)
		var running sync.WaitGroup
		for i := range 5 {
			running.Go(func() {
				_, err := w.try(editClient(cognito.AddLogoutURLs(fmt.Sprintf("https://%d.example.com/out", i))))
				assert.NoError(t, err)
			})
		}
		synctest.Wait()

		start := time.Now()
		_, err := w.client.UpdateClient(t.Context(), &cognito.UpdateClientInput{
			UserPoolID: casePool, ClientID: caseClient, Edit: cognito.AddLogoutURLs("https://example.com"),
		})
		require.NoError(t, err)
		assert.Equal(t, 2*time.Second, time.Since(start))

		queued, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = addTrigger(queued, w.client)
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		running.Wait()
		assert.Len(t, w.Client(poolID, clientID).LogoutURLs, 6)
		assert.Zero(t, w.answered("ConcurrentModificationException"))
	})
}

func TestUpdate_KeepsToTheRateOfEachPool(t *testing.T) {
	inWorld(t, cognitotest.Options{Quotas: true}, func(t *testing.T, w *world) {
		start := time.Now()
		for range 21 {
			w.must(onServer(func(in *serverInput) { *in.Name += "+" }))
		}
		assert.Zero(t, w.answered("TooManyRequestsException"))
		assert.InDelta(t, 4, time.Since(start).Seconds(), 0.01)
	})
}

func TestUpdate_RetriesANewRoleForABoundedTime(t *testing.T) {
	for _, code := range []string{"InvalidSmsRoleTrustRelationshipException", "InvalidSmsRoleAccessPolicyException"} {
		inBestGuess(t, func(t *testing.T, w *world) {
			start := time.Now()
			w.Inject(awstest.Fault{Operation: "UpdateUserPool", Times: awstest.Always, Code: code,
				When: func(call awstest.Call) bool {
					return call.Time.Sub(start) < 3*time.Minute
				}})
			_, err := w.try(addTrigger)
			var exhausted *retry.ExhaustedError
			require.ErrorAs(t, err, &exhausted)
			assert.Equal(t, code, retry.Code(err))
			assert.InDelta(t, 122, time.Since(start).Seconds(), 3)

			assert.Equal(t, triggerSet, w.moves(addTrigger))
		})
	}
}

func TestUpdate_NotFoundIsOnlyTheCallsOwnResource(t *testing.T) {
	forEveryUpdate(t, cognitotest.Options{}, func(t *testing.T, w *world, write string, act action) {
		w.Inject(awstest.Fault{Operation: write, Code: "ResourceNotFoundException", Message: "no such KMS key"})
		_, err := w.try(act)
		assert.ErrorContains(t, err, "no such KMS key")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)

		w.Inject(awstest.Fault{Skip: 1, Times: awstest.Always, Code: "ResourceNotFoundException"})
		_, err = w.try(act)
		assert.ErrorIs(t, err, awsteady.ErrNotFound, "deleted between the read and the write")

		_, err = act(t.Context(), cognito.NewFromConfig(cognitotest.New().Config()))
		var missing *types.ResourceNotFoundException
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.ErrorAs(t, err, &missing)
	})
}

func TestUpdate_AnEmptyDescriptionIsNeverWrittenBack(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Effect: awstest.Rewrite, Rewrite: func(string) string { return `{"UserPool": {}}` }})
		_, err := w.try(addTrigger)
		assert.ErrorContains(t, err, "does not describe it")

		passkeys := onMFA(func(in *mfaInput) {
			in.WebAuthnConfiguration = &types.WebAuthnConfigurationType{RelyingPartyId: aws.String("new")}
		})
		empty := awstest.Fault{Effect: awstest.Rewrite, Rewrite: func(string) string { return `{}` }}
		w.Inject(empty)
		_, err = w.try(passkeys)
		assert.ErrorContains(t, err, "does not describe it")
		assert.Empty(t, w.Calls().Writes())

		w.withoutMFA()
		w.Inject(empty)
		assert.Equal(t, []string{"WebAuthnConfiguration.RelyingPartyId = new"}, w.moves(passkeys),
			"with MFA off there may be nothing to say")
	})
}

func TestUpdate_WorksAboveAStubWhoseReplyIsEmpty(t *testing.T) {
	stub := awstest.NewStub(t)
	client := types.UserPoolClientType{
		ClientName: aws.String("web"), LogoutURLs: []string{"https://a.example.com"},
		AllowedOAuthFlowsUserPoolClient: aws.Bool(true),
	}
	awstest.Reply(stub, &sdk.DescribeUserPoolClientOutput{UserPoolClient: &client})
	awstest.Reply(stub, &sdk.UpdateUserPoolClientOutput{
		UserPoolClient: &types.UserPoolClientType{ClientId: aws.String(clientID)},
	})
	awstest.Reply(stub, &sdk.DescribeUserPoolClientOutput{
		UserPoolClient: &types.UserPoolClientType{ClientName: client.ClientName, LogoutURLs: client.LogoutURLs},
	})

	synctest.Test(t, func(t *testing.T) {
		result, err := onClient(func(in *clientInput) { in.AllowedOAuthFlowsUserPoolClient = false })(t.Context(),
			cognito.NewFromConfig(stub.Config()))
		require.NoError(t, err)
		assert.Nil(t, result.Client.AllowedOAuthFlowsUserPoolClient)
	})
	assert.Equal(t,
		[]*clientInput{
			{
				UserPoolId: aws.String(poolID), ClientId: aws.String(clientID), ClientName: client.ClientName,
				LogoutURLs: client.LogoutURLs,
			},
		}, awstest.Inputs[clientInput](stub))
	assert.True(t, *client.AllowedOAuthFlowsUserPoolClient, "the described state is not Edit's to change")
}

func TestUpdate_SecretsStayOutOfChanges(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		result := w.must(onProvider("Partner", func(in *providerInput) {
			in.ProviderDetails["client_id"] = oidcSecret
			in.ProviderDetails["client_secret"] = "tiny"
			in.ProviderDetails["new_kind_of_key"] = "value"
		}))
		assert.Equal(t, []string{
			"update ProviderDetails[client_id]: (sensitive)", "update ProviderDetails[client_secret]: (sensitive)",
			"add ProviderDetails[new_kind_of_key]: (sensitive)",
		}, lines(result.Changes))

		_, err := w.try(editClient(cognito.AddCallbackURLs("http://example.com/" + clientSecret)))
		var invalid *awsteady.InvalidInputError
		require.ErrorAs(t, err, &invalid)
		assert.NotContains(t, err.Error(), clientSecret)
		assert.NotContains(t, invalid.Error(), clientSecret)
	})
}

func TestNew_KeepsTheCallersClientAndSignsWhatItSends(t *testing.T) {
	fake := cognitotest.New()
	mustSeed(fake, with(clientBody, `"NewSetting": "on"`))
	server := httptest.NewServer(fake)
	defer server.Close()
	var operations []string
	api := sdk.NewFromConfig(fake.Config(), func(o *sdk.Options) {
		o.BaseEndpoint, o.HTTPClient = &server.URL, server.Client()
		o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
			operations = append(operations, stack.ID())
			return nil
		})
	})
	result, err := addURL(t.Context(), cognito.New(api))
	require.NoError(t, err)
	assert.Equal(t, []string{"NewSetting"}, result.Carried)
	assert.Equal(t, []string{"DescribeUserPoolClient", "UpdateUserPoolClient"}, operations)
	write := fake.Calls().Writes()[0]
	assert.Contains(t, write.Header.Get("Authorization"), "Credential=dummy/")
	assert.Equal(t, strconv.Itoa(len(write.Body)), write.Header.Get("Content-Length"))
}

func TestUpdate_AStaleReadDoesNotUndoAWriteThatWasCutOff(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 4 * time.Second}, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "UpdateUserPoolClient", Effect: awstest.LoseReply})
		_, err := w.try(addURL, func(o *cognito.Options) { o.Retry.MaxAttempts = 1 })
		require.ErrorContains(t, err, "a write may have landed")

		w.must(onClient(func(in *clientInput) { *in.ClientName = "renamed" }))
		assert.Len(t, w.Client(poolID, clientID).CallbackURLs, 3)
	})
}

func TestUpdate_WhatEditMissedIsNotTheMissingResource(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		var missed error
		_, err := w.try(editClient(func(*clientInput) error {
			_, missed = w.client.GetIdentityProvider(t.Context(), &cognito.GetIdentityProviderInput{
				UserPoolID: poolID, ProviderName: "Corp,",
			})
			return missed
		}))
		require.ErrorIs(t, missed, awsteady.ErrNotFound, "a comma is part of a name")
		assert.ErrorIs(t, err, missed)
		assert.ErrorAs(t, err, new(*types.ResourceNotFoundException))
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	})
}

func TestUpdate_AReplyThatLeavesSettingsOutIsNoMismatch(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "UpdateUserPoolClient", Effect: awstest.Rewrite, Rewrite: func(string) string {
			return `{"UserPoolClient": {"ClientName": "web"}}`
		}})
		result := w.must(addURL)
		assert.Len(t, result.Changes, 1)
		assert.Len(t, result.Client.CallbackURLs, 3)
	})
}

func TestUpdate_AWriteThatWasNeverSentIsNoChange(t *testing.T) {
	forEveryUpdate(t, cognitotest.Options{}, func(t *testing.T, w *world, write string, act action) {
		cfg := w.Config()
		signedIn := cfg.Credentials
		cfg.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
			if middleware.GetOperationName(ctx) == write {
				return aws.Credentials{}, errors.New("the session has ended")
			}
			return signedIn.Retrieve(ctx)
		})
		result, err := act(t.Context(), cognito.NewFromConfig(cfg))
		assert.ErrorContains(t, err, "the session has ended")
		assert.Nil(t, result)
	})
}

func TestUpdate_ARefusalAfterALostWriteIsNoInvalidInputError(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(meanwhile(awstest.Fault{Operation: "UpdateResourceServer", Effect: awstest.Drop}, func() {
			w.seed(with(serverBody, `"Scopes": [{"ScopeName": "refund", "ScopeDescription": "Theirs"}]`))
		}))
		result, err := w.try(onServer(func(in *serverInput) { in.Scopes = append(in.Scopes, scope("refund", "Ours")) }))
		require.ErrorContains(t, err, "listed twice")
		assert.NotErrorAs(t, err, new(*awsteady.InvalidInputError))
		assert.NotNil(t, result)
	})
}

func TestApply_RecreatesAResourceThatIsDeletedBeforeItsUpdate(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(groupBody)
		w.Inject(meanwhile(awstest.Fault{Operation: "UpdateGroup", Code: "ResourceNotFoundException"}, func() {
			time.AfterFunc(time.Millisecond, func() {
				_, err := w.api.DeleteGroup(t.Context(), &sdk.DeleteGroupInput{
					UserPoolId: aws.String(poolID), GroupName: aws.String("admins"),
				})
				assert.NoError(t, err)
			})
		}))
		assert.True(t, w.must(applyGroup("admins", do(func(in *groupInput) { in.Precedence = aws.Int32(1) }))).Created)
	})
}
