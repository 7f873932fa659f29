package ttlmap

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEachEntryLastsItsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New[int, int](10 * time.Second)
		for now := range 100 {
			m.Put(now, -now)
			for key := range now + 1 {
				value, ok := m.Get(key)
				assert.Equal(t, now-key < 10, ok)
				assert.True(t, !ok || value == -key)
			}
			assert.LessOrEqual(t, len(m.young)+len(m.old), 20)
			time.Sleep(time.Second)
		}
	})
}

func TestDeleteReachesBothGenerations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New[string, int](10 * time.Second)
		for range 3 {
			m.Put("key", 1)
			time.Sleep(6 * time.Second)
		}
		m.Delete("key")
		assert.Empty(t, m.young)
		assert.Empty(t, m.old)
	})
}
