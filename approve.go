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
// A sensitive change holds no values, so Expect cannot tell one secret from another. Nor does it stop a call from
// carrying what AWS has already stored to where it is not yet live: provisioning stale accounts has no changes, and
// bringing an OUTDATED stack instance back to CURRENT is always allowed, since that is how a rerun finishes the job.
func Expect(reviewed []Change) func(context.Context, []Change) error {
	allowed := make(map[Change]bool, len(reviewed))
	for _, change := range reviewed {
		allowed[change.canonical()] = true
	}
	return func(_ context.Context, changes []Change) error {
		const maxShown = 5
		var shown []string
		unreviewed := 0
		for _, change := range changes {
			if allowed[change.canonical()] || change.redeploys() {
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

// canonical returns c in the form in which it is compared with a reviewed change.
func (c Change) canonical() Change {
	// A trip through encoding/json replaces each byte that is not UTF-8, as this conversion does.
	for _, text := range []*string{&c.Resource, &c.Path, &c.Before, &c.After} {
		*text = string([]rune(*text))
	}
	// A secret cannot be read back, so a rerun lists as an update what the first run added.
	if c.Sensitive && c.Action == Add {
		c.Action = Update
	}
	// Nor can what is at a template's URL, so a rerun lists that too, over the template that the first run stored.
	if c.Path == "Template" && strings.Contains(c.After, "://") {
		c.Action, c.Before = Update, ""
	}
	return c
}

// redeploys reports whether c only brings a stack instance up to date with its stack set.
func (c Change) redeploys() bool {
	return c.Action == Update && c.Path == "Status" && c.After == "CURRENT"
}
