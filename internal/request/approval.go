package request

import (
	"context"
	"fmt"
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/retry"
)

// approval is where a call stands with the caller's Approve. A call that has no Approve has none.
type approval struct {
	// allow refuses the changes that were not approved. It is nil in the preview.
	allow func(context.Context, []awsteady.Change) error
}

// Intend says that the call's plan has a write, which makes the given changes. Call it before that write, and in a dry
// run too. A write that only provisions or redeploys has no changes.
//
// After approval, it returns [awsteady.ErrPlanChanged] for a change that was not approved, and the write must not be sent.
func (c *Call[O]) Intend(changes ...awsteady.Change) error {
	if c.Approved() {
		if err := c.approval.allow(context.Background(), changes); err != nil {
			return retry.Mark(err, retry.Permanent)
		}
	}
	c.own.intended.Store(true)
	c.whole.intended.Store(true)
	return nil
}

// Intended reports whether this part of the call has planned a write.
// A batch asks it after the preview, so that it need not read again an item that has nothing to do.
func (c *Call[O]) Intended() bool { return c.own.intended.Load() }

// Previewing reports whether this is the dry run whose changes will be put to the caller's Approve.
func (c *Call[O]) Previewing() bool { return c.approval != nil && c.approval.allow == nil }

// Approved reports whether this is the real run that follows a preview.
func (c *Call[O]) Approved() bool { return c.approval != nil && c.approval.allow != nil }

// preview returns the dry run that comes before approval. It shares c's events and secrets.
func (c *Call[O]) preview() *Call[O] {
	dry, whole := *c, new(progress)
	dry.Options.DryRun, dry.approval, dry.own, dry.whole = true, &approval{}, whole, whole
	return &dry
}

// approve asks the caller about the preview's changes, if it planned a write, and binds c to the answer.
func (c *Call[O]) approve(ctx context.Context, preview *Call[O], changes []awsteady.Change) error {
	if len(changes) == 0 && !preview.Intended() {
		c.approval = &approval{allow: allowNothing}
		return nil
	}
	if err := c.Options.Approve(ctx, slices.Clone(changes)); err != nil {
		return fmt.Errorf("not approved: %w", err)
	}
	c.approval = &approval{allow: awsteady.Expect(changes)}
	return nil
}

// allowNothing binds a call that had nothing to write, and so asked nobody.
func allowNothing(context.Context, []awsteady.Change) error {
	return fmt.Errorf("%w: there was nothing to approve when the call began, and now it has to write", awsteady.ErrPlanChanged)
}
