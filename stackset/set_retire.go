package stackset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// retireRounds is how often a set is emptied. Auto-deployment, or another writer, can add an instance after the last delete.
const retireRounds = 4

// RetireStackSetInput names a set to delete with all its instances.
type RetireStackSetInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// RetainStacks is required. False deletes the stacks and their resources; true only takes them out of the set.
	RetainStacks *bool

	Run Run
}

// RetireStackSet deletes every instance of a set and every auto-deployment target, and then the set. Its dry run lists
// every stack. A set that is gone already is success.
//
// AWS cannot delete a stack in a closed account. The call then deletes the other instances, and fails with
// [awsteady.ErrInUse]; run it again with RetainStacks to drop the rest.
func (c *Client) RetireStackSet(ctx context.Context, in *RetireStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "RetireStackSet", in, optFns, (*call).retireStackSet, (*Result).changes)
}

func (c *call) retireStackSet(ctx context.Context, in *RetireStackSetInput, result *Result) error {
	retain, retainErr := parseRetain(in.RetainStacks)
	run, runErr := in.Run.clean()
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), retainErr, runErr); err != nil {
		return err
	}
	err := c.inTurn(ctx, result, run, func() (bool, error) { return c.retire(ctx, retain) })
	if isMissing(err) {
		c.alreadyGone(result)
		return nil
	}
	return err
}

func (c *call) retire(ctx context.Context, retainStacks bool) (done bool, err error) {
	for round := 1; ; round++ {
		// Each round has operation IDs of its own, or a token would replay the first.
		w := c.deleteWork(fmt.Sprint("RetireStackSet/", round), plan.Delete{All: true, RetainStacks: retainStacks}, c.run)
		w.needsIdleSet = true
		emptied, err := c.finish(ctx, w)
		if err != nil || !emptied && !c.Options.DryRun {
			return false, err
		}
		if left := c.result.notDeleted(); len(left) > 0 && !c.Options.DryRun {
			return false, fmt.Errorf("stack set %s is %w: AWS has not deleted its instances %s; to drop them and keep their stacks, "+
				"run the call again with RetainStacks", c.name, awsteady.ErrInUse, collect.Some(left))
		}

		done, err = c.deleteEmptySet(ctx)
		if !errors.Is(err, awsteady.ErrInUse) || round == retireRounds {
			return done, err
		}
		// The list of instances may not show the new one yet.
		if err := sleep.For(ctx, readLag/2); err != nil {
			return false, err
		}
	}
}

// notDeleted returns the places where the call's last word on an instance is not that it was deleted.
func (r *Result) notDeleted() []string {
	last := map[string]types.StackInstanceDetailedStatus{}
	for _, in := range slices.Concat(r.Skipped, r.Instances) {
		last[in.place().String()] = in.Status
	}
	return collect.Where(collect.SortedKeys(last), func(place string) bool { return last[place] != succeeded })
}
