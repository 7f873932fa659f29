package sharedread

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCallsShareOnlyAReadThatStartedAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			group   Group
			calls   sync.WaitGroup
			reads   int
			answers [5]int
		)
		for i := range answers {
			calls.Go(func() {
				reader := group.Join(time.Minute)
				defer reader.Leave()
				answers[i], _ = Do(t.Context(), reader, "key", func() (int, error) {
					reads++
					time.Sleep(time.Second)
					return reads, nil
				})
			})
			synctest.Wait()
		}
		calls.Wait()

		assert.Equal(t, [5]int{1, 2, 2, 2, 2}, answers)
		assert.Empty(t, group.answers)
	})
}

func TestAFailureIsNotShared(t *testing.T) {
	var group Group
	first, second := group.Join(time.Minute), group.Join(time.Minute)

	_, err := Do(t.Context(), first, "key", func() (int, error) { return 1, errors.New("denied") })
	require.Error(t, err)
	value, err := Do(t.Context(), second, "key", func() (int, error) { return 2, nil })

	require.NoError(t, err)
	assert.Equal(t, 2, value)
}

func TestACallWaitsBehindAnotherOnlyForItsOwnLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var group Group
		slow := func() (int, error) {
			time.Sleep(time.Hour)
			return 1, nil
		}
		var first sync.WaitGroup
		first.Go(func() { _, _ = Do(t.Context(), group.Join(time.Minute), "key", slow) })
		synctest.Wait()
		start := time.Now()

		_, err := Do(t.Context(), group.Join(time.Minute), "key", slow)

		require.Error(t, err)
		assert.Equal(t, time.Minute, time.Since(start))
		first.Wait()
	})
}
