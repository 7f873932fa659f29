package plan

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// Edit is a change to a map of parameters, overrides or tags.
type Edit struct {
	Set    map[string]string
	Remove []string // sorted
	// Replace removes every key that Set lacks.
	Replace bool
}

// Empty reports whether the edit leaves every map as it is.
func (e Edit) Empty() bool { return len(e.Set)+len(e.Remove) == 0 && !e.Replace }

// Merges reports whether the outcome depends on what the map holds.
func (e Edit) Merges() bool { return !e.Empty() && !e.Replace }

func (e Edit) sets(key string) bool {
	_, set := e.Set[key]
	return set
}

func (e Edit) removes(key string) bool {
	return !e.sets(key) && (e.Replace || slices.Contains(e.Remove, key))
}

// Kept returns the keys of old that the edit leaves alone.
func (e Edit) Kept(old map[string]string) []string {
	return collect.Where(collect.SortedKeys(old), func(key string) bool { return !e.sets(key) && !e.removes(key) })
}

// Changes lists what the edit does to old. A masked value cannot be compared, so it counts as changed.
func (e Edit) Changes(resource, path string, old map[string]string, secret func(key string) bool) []awsteady.Change {
	var changes []awsteady.Change
	for _, key := range append(collect.SortedKeys(e.Set), collect.Where(collect.SortedKeys(old), e.removes)...) {
		before, had := old[key]
		after, has := e.Set[key]
		if had != has || before != after {
			made := change.BetweenPresent(resource, path+"."+key, before, after, had, has)
			changes = append(changes, change.HiddenIf(secret(key), made))
		}
	}
	return changes
}

// overrides returns the list that makes the edit to an instance that has old. AWS takes one list for all of an
// operation's instances, and resets what the list leaves out. It is nil, which keeps them all, for an empty edit.
func (e Edit) overrides(old map[string]string) []types.Parameter {
	if e.Empty() {
		return nil
	}
	return ParameterList(e.Set, e.Kept(old))
}

// ParameterList gives the values, and has AWS keep the kept keys' own, since a read may have masked them.
func ParameterList(values map[string]string, kept []string) []types.Parameter {
	list := make([]types.Parameter, 0, len(values)+len(kept))
	for _, key := range collect.SortedKeys(values) {
		list = append(list, types.Parameter{ParameterKey: aws.String(key), ParameterValue: aws.String(values[key])})
	}
	for _, key := range kept {
		list = append(list, types.Parameter{ParameterKey: aws.String(key), UsePreviousValue: aws.Bool(true)})
	}
	return list
}

// KeyField returns the name that an error gives to one key of a map in the input.
func KeyField(field, key string) string { return field + "[" + oneline.Quote(key) + "]" }
