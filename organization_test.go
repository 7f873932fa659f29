package awsteady_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
)

func TestAncestorsRunFromTheParentToTheRoot(t *testing.T) {
	tree := &awsteady.OrgTree{
		OUs: map[string]awsteady.OrgUnit{
			"r": {}, "top": {Parent: "r"}, "low": {Parent: "top"},
			"hen": {Parent: "egg"}, "egg": {Parent: "hen"},
		},
		Accounts: map[string]awsteady.OrgAccount{"1": {Parent: "low"}, "2": {Parent: "hen"}},
	}

	assert.Equal(t, []string{"low", "top", "r"}, tree.Ancestors("1"))
	assert.Equal(t, []string{"top", "r"}, tree.Ancestors("low"))
	assert.Equal(t, []string{"hen", "egg"}, tree.Ancestors("2"))
	assert.Empty(t, tree.Ancestors("r"))
	assert.Empty(t, tree.Ancestors("unknown"))
}

func TestMergeTakesTheLaterReadAndKeepsNames(t *testing.T) {
	first := &awsteady.OrgTree{
		ManagementAccount: "9",
		OUs:               map[string]awsteady.OrgUnit{"a": {Name: "A", Parent: "r"}},
		Accounts:          map[string]awsteady.OrgAccount{"1": {Parent: "a"}, "2": {Parent: "a"}},
	}
	later := &awsteady.OrgTree{
		OUs:      map[string]awsteady.OrgUnit{"a": {Parent: "r"}},
		Accounts: map[string]awsteady.OrgAccount{"1": {Parent: "r"}},
	}

	var merged awsteady.OrgTree
	merged.Merge(first)
	merged.Merge(later)
	merged.Merge(nil)

	assert.Equal(t, awsteady.OrgTree{
		ManagementAccount: "9",
		OUs:               map[string]awsteady.OrgUnit{"a": {Name: "A", Parent: "r"}},
		Accounts:          map[string]awsteady.OrgAccount{"1": {Parent: "r"}, "2": {Parent: "a"}},
	}, merged)
	assert.Equal(t, "a", first.Accounts["1"].Parent)
}

func TestOnlyAStateThatSaysSoIsClosed(t *testing.T) {
	for state, closed := range map[string]bool{
		"": false, "ACTIVE": false, "PENDING_ACTIVATION": false, "SUSPENDED": true, "PENDING_CLOSURE": true, "CLOSED": true,
	} {
		assert.Equal(t, closed, awsteady.OrgAccount{State: state}.Closed(), state)
	}
}
