package cognito

import (
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/change"
)

// differences are the ways in which two states differ in meaning.
type differences []fielddiff.Difference

// touch reports whether any lies at or under one of the paths.
func (ds differences) touch(paths ...string) bool {
	return slices.ContainsFunc(ds, func(d fielddiff.Difference) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return fielddiff.Within(d.Path, path) })
	})
}

// concern is touch, and also true if an object that holds one of the paths came or went whole.
func (ds differences) concern(paths []string) bool {
	return ds.touch(paths...) || slices.ContainsFunc(ds, func(d fielddiff.Difference) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return fielddiff.Within(path, d.Path) })
	})
}

// added returns the items that a list gains.
func (ds differences) added(path string) []string {
	var items []string
	for _, d := range ds {
		if d.Path == path && d.Action == awsteady.Add {
			items = append(items, d.Item)
		}
	}
	return items
}

func (ds differences) changes(resource string) []awsteady.Change {
	var changes []awsteady.Change
	for _, d := range ds {
		d.Resource = resource
		changes = append(changes, d.Change)
	}
	return changes
}

// hidden returns a difference whose values are, or may be, secret.
func hidden(path string, action awsteady.Action) fielddiff.Difference {
	return fielddiff.Difference{Change: change.Hidden(awsteady.Change{Path: path, Action: action})}
}

// split sorts the differences by whether they concern one of the edited values.
func (ds differences) split(edited differences) (inEdit, others differences) {
	for _, d := range ds {
		if slices.ContainsFunc(edited, d.Overlaps) {
			inEdit = append(inEdit, d)
		} else {
			others = append(others, d)
		}
	}
	return inEdit, others
}

// setAtCreation returns the difference for a field that only a create can set.
func setAtCreation(path, value string) differences {
	return differences{{Change: change.Add("", path, value)}}
}
