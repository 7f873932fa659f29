package iampolicy

import (
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/jsondoc"
)

// entry is one value of a policy, such as one action, or one value of a condition key.
type entry struct {
	path, text string // as a change shows them
	// form is the same for two entries exactly when [Equal] takes them for the same value in the same place.
	form string
	// single is true for an element that holds one value, so that another value is an update of it.
	single bool
}

func (e entry) identity() string { return e.form }

// diffEntries lists the values that resource loses, and then those that it gains.
func diffEntries(resource string, before, after []entry) []awsteady.Change {
	var changes []awsteady.Change
	removalAt := map[string]int{}
	for _, lost := range without(before, after, entry.identity) {
		removalAt[lost.path] = len(changes)
		changes = append(changes, change.Remove(resource, lost.path, lost.text))
	}
	for _, gained := range without(after, before, entry.identity) {
		if i, replaced := removalAt[gained.path]; replaced && gained.single {
			changes[i] = change.Update(resource, gained.path, changes[i].Before, gained.text)
		} else {
			changes = append(changes, change.Add(resource, gained.path, gained.text))
		}
	}
	return changes
}

// policyEntries returns the elements of a policy that lie outside its statements.
func policyEntries(policy jsondoc.Value) []entry {
	var entries []entry
	for _, element := range policy.Children {
		if element.Key != "Statement" {
			entries = append(entries, singleEntry(element, exact))
		}
	}
	return entries
}

func statementEntries(statement jsondoc.Value) []entry {
	var entries []entry
	inUsualOrder := func(a, b jsondoc.Value) int { return slices.Index(elements, a.Key) - slices.Index(elements, b.Key) }
	for _, element := range slices.SortedStableFunc(slices.Values(statement.Children), inUsualOrder) {
		switch key := element.Key; {
		case key == "Action", key == "NotAction":
			entries = append(entries, listEntries(element, key, key, actionForm)...)
		case key == "Resource", key == "NotResource":
			entries = append(entries, listEntries(element, key, key, exact)...)
		case key == "Condition" && hasMembers(element):
			entries = append(entries, conditionEntries(element)...)
		case elementForm(element) != "":
			entries = append(entries, singleEntry(element, elementForm))
		}
	}
	return entries
}

func conditionEntries(condition jsondoc.Value) []entry {
	var entries []entry
	for _, block := range condition.Children {
		path := jsondoc.Member("Condition", block.Key)
		if !hasMembers(block) {
			entries = append(entries, entry{path: path, text: textOf(block), form: counted(path) + exact(block)})
			continue
		}
		for _, key := range block.Children {
			place := jsondoc.Member(path, lowerASCII(key.Key))
			entries = append(entries, listEntries(key, jsondoc.Member(path, key.Key), place, conditionValueForm)...)
		}
	}
	return entries
}

// listEntries returns an entry for each distinct item of a list, or one for any other value or an empty list.
// place is path as IAM reads it.
func listEntries(v jsondoc.Value, path, place string, of form) []entry {
	items := v.Children
	if v.Kind != jsondoc.Array || len(items) == 0 {
		items = []jsondoc.Value{v}
	}
	var entries []entry
	seen := map[string]bool{}
	for _, item := range items {
		if form := counted(place) + of(item); !seen[form] {
			seen[form] = true
			entries = append(entries, entry{path: path, text: textOf(item), form: form})
		}
	}
	return entries
}

func singleEntry(element jsondoc.Value, of form) entry {
	return entry{path: element.Key, text: textOf(element), form: counted(element.Key) + of(element), single: true}
}

func hasMembers(v jsondoc.Value) bool { return v.Kind == jsondoc.Object && len(v.Children) > 0 }

func textOf(v jsondoc.Value) string {
	if v.Kind == jsondoc.String && v.Text != "" {
		return v.Text
	}
	return v.JSON()
}
