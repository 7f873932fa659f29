package stackset_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestDeleteStackSetNeverCascades(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		in := &stackset.DeleteStackSetInput{StackSetName: name}
		_, err := e.client.DeleteStackSet(t.Context(), in)
		assert.ErrorIs(t, err, awsteady.ErrInUse)
		assert.Empty(t, e.Calls().Writes())

		remove := &deleteInput{StackSetName: name, Targets: strs{a1}, Regions: strs{east}, RetainStacks: destroy}
		for range 2 {
			done(t)(e.client.DeleteStackInstances(t.Context(), remove))
			done(t)(e.client.DeleteStackSet(t.Context(), in))
		}
		_, err = e.client.GetStackSet(t.Context(), &stackset.GetStackSetInput{StackSetName: name})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.Len(t, e.Calls().Writes(), 2)
	}, func(o *stacksettest.Options) { o.ReadLag = time.Second })
}
