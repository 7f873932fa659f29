package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStepsFollowRegionOrder(t *testing.T) {
	given := situation{own: true, regionOrder: strs{"w", "e"}}
	check(t, []planCase{
		{"OneStepIsLeftToAWS", given, syncTo("A in e w"), strs{"CREATE A in e w"}, ""},
		{"StepsAreSortedIfThatIsEnough", given, syncTo("A in e with Days=1", "B in w e"),
			strs{"CREATE B in e w", "CREATE A in e with Days=1"}, ""},
		{"AndOtherwiseCut", given, syncTo("A in e w s with Days=1", "B in e w"), strs{
			"CREATE A in w with Days=1", "CREATE B in w", "CREATE A in e with Days=1", "CREATE B in e",
			"CREATE A in s with Days=1",
		}, ""},
		{"NoDeleteComesBeforeACreate", situation{own: true, regionOrder: given.regionOrder, instances: strs{"B/w"}},
			pruneTo("A in e"),
			strs{"CREATE A in e", "DELETE B in w"}, ""},
	})
}

// A rerun with the token takes a phase whose last step it finds to be over.
func TestPhaseIsNotEndedWhileASharedStepHasWorkOfIt(t *testing.T) {
	made, err := situation{own: true, instances: strs{"A/w"}}.planFor(syncTo("A B in e w", "C in e"))
	require.NoError(t, err)
	require.Equal(t, strs{"CREATE B in e w", "CREATE A C in e"}, describe(made.Steps))
	assert.False(t, made.Steps[0].Last)
}
