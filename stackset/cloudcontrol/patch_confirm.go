package cloudcontrol

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/sleep"
)

var errNotApplied = errors.New("Cloud Control reported success") //nolint:staticcheck // It begins with a name.

// confirm reads back what the call's request has changed. AWS's handler can report success and skip a change: it does
// not compare Capabilities, and it sends a removal as an omission, which may keep the old value.
func (c *patchCall) confirm(ctx context.Context) error {
	sent := c.write.Value()
	// The template at a URL may be the one that the set had.
	unseen := slices.DeleteFunc(sent.plan.edits(), edit.isTemplateByURL)
	for len(unseen) > 0 {
		lagIsOver := time.Since(sent.endedAt) >= readLag
		_, state, err := c.read(ctx, c.result.StackSetID)
		if err == nil {
			// A third value is another writer's, made since.
			unseen = slices.DeleteFunc(unseen, func(e edit) bool {
				return e.shownBy(state) || !same(e.valueIn(state), e.before)
			})
			if len(unseen) == 0 || lagIsOver {
				break
			}
			err = sleep.For(ctx, readLag/5)
		}
		if err != nil {
			return fmt.Errorf("%s succeeded, but cannot be confirmed: %w",
				requestOperation(c.result.RequestToken, c.desired.name), err)
		}
	}
	return c.reportUnchanged(unseen)
}

// reportUnchanged takes the edits that did not happen out of the result, and fails unless there is a harmless reason.
func (c *patchCall) reportUnchanged(unchanged []edit) error {
	var skipped []string
	for _, e := range unchanged {
		c.result.Changes = slices.DeleteFunc(c.result.Changes, func(change awsteady.Change) bool {
			return change.Path == e.String() || change.Path == e.property
		})
		name := oneline.Escape(e.String())
		switch {
		case e.unpredictable:
			c.warn(name + " reads as it did, which is right only if that is the template's default")
		case c.replayed && e.after.Kind != jsondoc.Absent && e.property != capabilities:
			c.warn(name + " has changed since the request of this IdempotencyToken; a new token would set it again")
		default:
			skipped = append(skipped, name)
		}
	}
	if len(skipped) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %w, but left %s as it was; use stackset.UpdateStackSet",
		requestOperation(c.result.RequestToken, c.desired.name), errNotApplied, strings.Join(skipped, " and "))
}

func (c *patchCall) warn(text string) { c.result.Warnings = append(c.result.Warnings, c.Redact(text)) }
