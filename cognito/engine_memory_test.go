package cognito_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func TestMemory_AWriteThatWasSentTwiceDoesNotPassForALaterOne(t *testing.T) {
	forEveryUpdate(t, cognitotest.Options{ReadLag: 3 * time.Second},
		func(t *testing.T, w *world, write string, _ action) {
			w.SetLatency(100 * time.Millisecond)
			w.Inject(awstest.Fault{Operation: write, Effect: awstest.LoseReply})
			for _, mark := range []string{"1", "2", "3"} {
				_, err := w.try(appendMark(write, mark), func(o *cognito.Options) {
					o.Retry.MinDelay, o.Retry.MaxDelay = time.Second, time.Second
				})
				require.NoError(t, err)
			}
			assert.Regexp(t, `(?m)[a-z]123$`, strings.Join(w.Settings(), "\n"))
		})
}

// appendMark returns an edit, for the given operation, that is not safe to run twice on its own result.
func appendMark(write, mark string) action {
	return map[string]action{
		"UpdateUserPoolClient":   onClient(func(in *clientInput) { *in.ClientName += mark }),
		"UpdateUserPool":         onPool(func(in *poolInput) { *in.PoolName += mark }),
		"UpdateIdentityProvider": onProvider("Partner", func(in *providerInput) { in.AttributeMapping["email"] += mark }),
		"UpdateResourceServer":   onServer(func(in *serverInput) { *in.Name += mark }),
		"SetUserPoolMfaConfig":   onMFA(func(in *mfaInput) { *in.EmailMfaConfiguration.Subject += mark }),
	}[write]
}

func TestMemory_AShortTimeoutEndsInAnErrorAndNotInAStaleWrite(t *testing.T) {
	forEveryUpdate(t, cognitotest.Options{ReadLag: 4 * time.Second},
		func(t *testing.T, w *world, write string, _ action) {
			w.Inject(awstest.Fault{Operation: write, Effect: awstest.LoseReply})
			_, _ = w.try(appendMark(write, "1"), oneAttempt)

			result, err := w.try(appendMark(write, "2"), func(o *cognito.Options) { o.Retry.Timeout = 3 * time.Second })
			assert.True(t, awsteady.Pending(err), "%v", err)
			assert.Nil(t, result)
			assert.Len(t, w.Calls().Writes(), 1)
		})
}

func TestMemory_AnOldStateThatLooksLikeTheLastEditIsNotBelieved(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.must(onServer(func(in *serverInput) {
			*in.Name, in.Scopes = "Sales", append(in.Scopes, scope("refund", "Refund"))
		}))
		w.must(onServer(func(in *serverInput) { *in.Name = "Orders" }))
		w.Inject(awstest.Fault{
			Operation: "DescribeResourceServer", Effect: awstest.Rewrite,
			Rewrite: func(string) string { return serverBody },
		})

		w.must(onServer(func(in *serverInput) { in.Scopes = append(in.Scopes, scope("list", "List")) }))
		assert.Len(t, w.ResourceServer(poolID, "orders").Scopes, 4)
	})
}

func TestMemory_AnotherWritersLaterChangeIsBelievedAtOnce(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.must(appendMark("UpdateResourceServer", "1"))
		_, err := w.elsewhere(onServer(func(in *serverInput) { in.Scopes = nil }))
		require.NoError(t, err)

		w.ClearCalls()
		w.must(appendMark("UpdateResourceServer", "2"))
		assert.Len(t, w.Calls(), 2)
	})
}

func TestMemory_ACallAfterACutOffDeleteDoesNotFindTheResource(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 4 * time.Second}, func(t *testing.T, w *world) {
		w.seed(groupBody)
		w.must(applyBranding(nil))
		w.Inject(awstest.Fault{When: awstest.Call.IsWrite, Effect: awstest.LoseReply, Times: 2})

		_, _ = w.try(deleteClient(clientID), oneAttempt)
		_, err := w.try(applyBranding(nil))
		assert.ErrorIs(t, err, awsteady.ErrNotFound)

		_, _ = w.try(bind((*cognito.Client).DeleteGroup, &cognito.DeleteGroupInput{
			UserPoolID: poolID, GroupName: "admins",
		}), oneAttempt)
		assert.True(t, w.must(applyGroup("admins", nil)).Created)
	})
}

func TestMemory_ADeleteFollowsACreateThatWasCutOff(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 4 * time.Second}, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "CreateGroup", Effect: awstest.LoseReply})
		_, _ = w.try(applyGroup("admins", nil), oneAttempt)

		w.must(bind((*cognito.Client).DeleteGroup, &cognito.DeleteGroupInput{UserPoolID: poolID, GroupName: "admins"}))
		assert.Nil(t, w.Group(poolID, "admins"))
	})
}

func TestMemory_ACallByIDKnowsOfACreateWhoseIDNeverCame(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 4 * time.Second}, func(t *testing.T, w *world) {
		cutOff := func(create string) {
			w.Inject(awstest.Fault{Operation: create, Effect: awstest.LoseReply})
			_, err := w.try(everyCreate[create], oneAttempt)
			require.Error(t, err)
		}
		cutOff("CreateUserPoolClient")
		for _, client := range w.Clients(poolID) {
			if *client.ClientName == "mobile" {
				w.must(deleteClient(*client.ClientId))
			}
		}
		assert.Len(t, w.Clients(poolID), 1)

		cutOff("CreateUserPool")
		id := *w.UserPools()[1].Id
		assert.Empty(t, collect(t, w.client.ListGroups(t.Context(), &cognito.ListGroupsInput{UserPoolID: id})))
		w.must(bind((*cognito.Client).DeleteUserPool, &cognito.DeleteUserPoolInput{UserPoolID: id}))
		assert.Len(t, w.UserPools(), 1)
	})
}
