package awsteady

import (
	"context"
	"fmt"
	"strings"
)

// Expect returns a function for [Options.Approve] that allows only the reviewed changes, such as those of an earlier
// dry run. For any other change it returns an error that matches [ErrPlanChanged] and shows the change.
//
// It allows any subset of the reviewed changes, in any order, so a call that was cut off can be run again with the
// same list. The changes may have been stored with encoding/json.
//
// A sensitive change holds no values, so Expect cannot tell one secret from another. Nor can it stop a call that has
// no changes, such as one that only provisions stale accounts or carries a stored definition to OUTDATED instances.
func Expect(reviewed []Change) func(context.Context, []Change) error {
	allowed := make(map[Change]bool, len(reviewed))
	for _, change := range reviewed {
		allowed[change.asStored()] = true
	}
	return func(_ context.Context, changes []Change) error {
		const maxShown = 5
		var shown []string
		unreviewed := 0
		for _, change := range changes {
			if allowed[change.asStored()] {
				continue
			}
			if unreviewed++; unreviewed <= maxShown {
				shown = append(shown, change.String())
			}
		}
		if unreviewed == 0 {
			return nil
		}
		if unreviewed > maxShown {
			shown = append(shown, fmt.Sprintf("and %d more", unreviewed-maxShown))
		}
		return fmt.Errorf("%w; not reviewed: %s", ErrPlanChanged, strings.Join(shown, "; "))
	}
}

// asStored returns c as it comes back from encoding/json, which replaces each byte that is not UTF-8.
func (c Change) asStored() Change {
	for _, text := range []*string{&c.Resource, &c.Path, &c.Before, &c.After} {
		*text = string([]rune(*text))
	}
	return c
}
