package writelog

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// values returns what is remembered for the key 1.
func values(log *Log[int, string]) (all []string) {
	for _, write := range log.Of(1) {
		all = append(all, write.Value())
	}
	return all
}

func TestARefusedWriteLeavesTheEarlierOnes(t *testing.T) {
	log := New[int, string](time.Hour, time.Minute)
	log.Begin(1, "grant")
	revoke := log.Begin(1, "revoke")
	assert.Equal(t, []string{"grant", "revoke"}, values(log))
	revoke.Forget()
	assert.Equal(t, "grant", log.Last(1).Value())
	assert.Nil(t, log.Last(2))
}

func TestHowLongAWriteIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := New[int, string](time.Hour, time.Minute)
		log.Begin(1, "open")
		renewed, ended := log.Begin(1, "sent"), log.Begin(1, "ended")
		log.Begin(1, "slow reads").EndAndKeep(2 * time.Minute)
		ended.End()

		time.Sleep(time.Minute - time.Second)
		ended.End() // Seeing the outcome again does not start the lag again.
		assert.Equal(t, []string{"open", "sent", "ended", "slow reads"}, values(log))
		time.Sleep(time.Second)
		renewed.Update("accepted")
		assert.Equal(t, []string{"open", "accepted", "slow reads"}, values(log))
		time.Sleep(59 * time.Minute)
		assert.Equal(t, []string{"accepted"}, values(log))
	})
}

func TestKeysThatNobodyAsksForAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := New[int, string](time.Hour, 10*time.Second)
		for key := range 10_000 {
			log.Begin(key, "").End()
			time.Sleep(time.Second)
		}
		assert.Less(t, len(log.writes), 30)
	})
}

func TestWhereFindsTheWritesOfSeveralKeys(t *testing.T) {
	log := New[int, string](time.Hour, time.Minute)
	one, three := log.Begin(1, "one"), log.Begin(3, "three")
	log.Begin(2, "two")
	log.Begin(5, "refused").Forget()
	assert.ElementsMatch(t, []*Write[string]{one, three}, log.Where(func(key int) bool { return key%2 == 1 }))
}
