package cognito_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/retry"
)

func TestTurn_ACallKeepsItsOwnTimeoutBehindAnother(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{
			Operation: "UpdateUserPool", Code: "ConcurrentModificationException", Times: awstest.Always,
		})
		var other sync.WaitGroup
		defer other.Wait()
		other.Go(func() { _ = w.within(time.Minute, addTrigger) })
		synctest.Wait()

		start := time.Now()
		_, err := w.try(addURL, func(o *cognito.Options) { o.Retry.Timeout = 5 * time.Second })
		assert.Equal(t, 5*time.Second, time.Since(start))
		assert.True(t, awsteady.Pending(err))
		assert.Equal(t, retry.Busy, retry.Classify(err, nil))
	})
}

// watchedLock records the keys that it is taken for, and calls onUnlock just before each release.
func watchedLock(keys *[]string, onUnlock func()) func(*cognito.Options) {
	return func(o *cognito.Options) {
		o.Lock = func(_ context.Context, key string) (func(), error) {
			*keys = append(*keys, key)
			return onUnlock, nil
		}
	}
}

func TestLock_IsHeldUntilAnotherProcessWouldReadTheWrite(t *testing.T) {
	options := cognitotest.Options{ReadLag: 3 * time.Second, ListLag: 6 * time.Second}
	check := func(t *testing.T, w *world, _ string, act action) {
		var keys []string
		unlocked := 0
		_, err := w.try(act, watchedLock(&keys, func() {
			unlocked++
			left, err := w.elsewhere(act, dryRun)
			require.NoError(t, err)
			assert.Empty(t, left.Changes)
		}))
		require.NoError(t, err)
		assert.Len(t, keys, 1)
		assert.Equal(t, 1, unlocked)
	}
	forEveryUpdate(t, options, check)
	forEveryCreate(t, options, check)
}

func TestLock_GetsAPoolsNameOnlyUntilThePoolExists(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		var keys []string
		lock := watchedLock(&keys, nil)
		_, err := w.try(applyPool("acme", nil, nil), lock, dryRun)
		require.NoError(t, err)
		created, err := w.try(applyPool("acme", nil, nil), lock)
		require.NoError(t, err)
		_, err = w.try(applyPool("acme", nil, closeSignUp), lock)
		require.NoError(t, err)
		assert.Equal(t, []string{"acme", *created.UserPool.Id}, keys)
	})
}

func TestLock_RacingCreatorsMakeOneResource(t *testing.T) {
	forEveryCreate(t, cognitotest.Options{ReadLag: 2 * time.Second, ListLag: 5 * time.Second},
		func(t *testing.T, w *world, create string, act action) {
			w.SetLatency(100 * time.Millisecond)
			lock := withSharedLock()
			var racers sync.WaitGroup
			for range 3 {
				racers.Go(func() {
					_, err := w.elsewhere(act, lock)
					assert.NoError(t, err)
				})
			}
			racers.Wait()
			assert.Equal(t, []string{create}, w.Calls().Writes().Operations())
		})
}

func TestLock_ThatFailsOrNeverComesStopsTheCall(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		own := fmt.Errorf("the table is %w", awsteady.ErrNotFound)
		_, err := w.try(addURL, func(o *cognito.Options) {
			o.Lock = func(context.Context, string) (func(), error) { return nil, own }
		})
		assert.ErrorIs(t, err, own)
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)

		start := time.Now()
		_, err = w.try(addURL, func(o *cognito.Options) {
			o.Retry.Timeout = time.Minute
			o.Lock = func(ctx context.Context, _ string) (func(), error) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
		})
		assert.True(t, awsteady.Pending(err), "%v", err)
		assert.Equal(t, time.Minute, time.Since(start))
		assert.Empty(t, w.Calls())
	})
}

func TestLock_IsNotHeldDuringApproval(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		lock := withSharedLock()
		_, err := w.try(addURL, lock, func(o *cognito.Options) {
			o.Approve = func(context.Context, []awsteady.Change) error {
				_, err := w.try(editClient(cognito.AddLogoutURLs("https://b.example.com/out")), lock)
				return err
			}
		})
		require.NoError(t, err)
		assert.Len(t, w.Client(poolID, clientID).LogoutURLs, 2)
		assert.Len(t, w.Client(poolID, clientID).CallbackURLs, 3)
	})
}
