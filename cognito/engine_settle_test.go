package cognito_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/retry"
)

func settleFor(d time.Duration) func(*cognito.Options) {
	return func(o *cognito.Options) { o.Settle = d }
}

// undoEverything puts the fixtures back, as a process would that had read them before the call's write.
func (w *world) undoEverything() {
	w.seed(poolBody, clientBody, oidcBody, serverBody)
	require.NoError(w.t, w.SeedMFAConfig(poolID, mfaBody))
}

func TestSettle_MakesAnUndoneEditAgainAndWatchesAnew(t *testing.T) {
	forEveryUpdate(t, cognitotest.Options{}, func(t *testing.T, w *world, write string, act action) {
		time.AfterFunc(29*time.Second, w.undoEverything)
		start := time.Now()
		result, err := w.try(act, settleFor(30*time.Second))
		require.NoError(t, err)
		assert.Len(t, result.Changes, 1)
		assert.Len(t, w.Calls().To(write), 2)
		assert.GreaterOrEqual(t, time.Since(start), 59*time.Second)
		w.ignores(act)
	})
}

func TestSettle_WatchesOnlyTheEditAndHoldsNoTurn(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		time.AfterFunc(time.Second, func() {
			err := w.within(time.Second, editClient(cognito.AddCallbackURLs("https://d.example.com/in")))
			assert.NoError(t, err)
		})
		start := time.Now()
		result, err := w.try(addURL, settleFor(20*time.Second))
		require.NoError(t, err)
		assert.WithinRange(t, time.Now(), start.Add(20*time.Second), start.Add(21*time.Second), "the last read may be paced")
		assert.Len(t, result.Client.CallbackURLs, 4)
		assert.Len(t, w.Calls().Writes(), 2)

		start = time.Now()
		_, err = w.try(addURL, settleFor(20*time.Second))
		require.NoError(t, err)
		assert.Less(t, time.Since(start), time.Second, "with no write there is nothing to watch")
	})
}

func TestSettle_EndsWithAReadThatBeganAfterTheTimeWasUp(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		// The watch's first read is answered from before the undoing, and arrives after the watch would have ended.
		slow := awstest.Fault{Operation: "DescribeUserPoolClient", Skip: 1, Effect: awstest.Rewrite,
			Rewrite: func(body string) string {
				w.undoEverything()
				time.Sleep(10 * time.Second)
				return body
			}}
		w.Inject(slow)
		_, err := w.try(addURL, settleFor(4*time.Second))
		require.NoError(t, err)
		assert.Len(t, w.Client(poolID, clientID).CallbackURLs, 3)
	})
}

func TestSettle_FailsIfTheEditNeverHolds(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "UpdateUserPoolClient", Times: awstest.Always, Effect: awstest.Rewrite,
			Rewrite: func(body string) string {
				time.AfterFunc(time.Second, w.undoEverything)
				return body
			}})
		start := time.Now()
		result, err := w.try(addURL, settleFor(10*time.Second), func(o *cognito.Options) {
			o.Retry.Timeout = time.Minute
		})
		assert.ErrorAs(t, err, new(*retry.ExhaustedError))
		assert.ErrorContains(t, err, "CallbackURLs did not take")
		assert.NotNil(t, result)
		assert.InDelta(t, 65, time.Since(start).Seconds(), 5)
	})
}
