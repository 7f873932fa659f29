package awsteady_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
)

func TestExpect(t *testing.T) {
	type changes = []awsteady.Change
	var (
		tag      = awsteady.Change{Resource: "set", Path: "Tags[a]", Action: awsteady.Update, Before: "1", After: "2\xff\xfe"}
		secret   = awsteady.Change{Resource: "set", Path: "Parameters.Key", Action: awsteady.Add, Sensitive: true}
		redeploy = awsteady.Change{Resource: "set/1/r", Path: "Status", Action: awsteady.Update, Before: "OUTDATED", After: "CURRENT"}
	)
	with := func(c awsteady.Change, edit func(*awsteady.Change)) changes {
		edit(&c)
		return changes{c}
	}
	saved, err := json.Marshal(changes{tag, secret})
	require.NoError(t, err)
	var reviewed changes
	require.NoError(t, json.Unmarshal(saved, &reviewed))
	approve := awsteady.Expect(reviewed)
	clear(reviewed) // Expect has its own copy.

	for name, allowed := range map[string]changes{
		"all, in another order": {secret, tag},
		"some":                  {tag},
		"none":                  nil,
		"a secret set again":    with(secret, func(c *awsteady.Change) { c.Action = awsteady.Update }),
		"a redeployment":        {redeploy},
	} {
		assert.NoError(t, approve(t.Context(), allowed), name)
	}
	for name, refused := range map[string]changes{
		"another old value": with(tag, func(c *awsteady.Change) { c.Before = "3" }),
		"another new value": with(tag, func(c *awsteady.Change) { c.After = "3" }),
		"another resource":  with(tag, func(c *awsteady.Change) { c.Resource = "other" }),
		"a secret removed":  with(secret, func(c *awsteady.Change) { c.Action = awsteady.Remove }),
	} {
		err := approve(t.Context(), append(refused, tag))
		assert.ErrorIs(t, err, awsteady.ErrPlanChanged, name)
		assert.ErrorContains(t, err, refused[0].String(), name)
	}
}

func TestExpectShowsAFewOfManyChanges(t *testing.T) {
	changes := make([]awsteady.Change, 100)
	for i := range changes {
		changes[i] = awsteady.Change{Resource: fmt.Sprint(i), Action: awsteady.Remove}
	}
	assert.EqualError(t, awsteady.Expect(nil)(t.Context(), changes),
		"the plan has changed; not reviewed: remove 0; remove 1; remove 2; remove 3; remove 4; and 95 more")
}
