package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/retry"
)

// cleanupTimeout is how long AWS is given to remove a set's roles after its last assignment.
const cleanupTimeout = 5 * time.Minute

// DeletePermissionSet deletes a set that has no assignments. While it has any, the error is
// [awsteady.ErrInUse], and none is removed for you. If the set is missing, the call succeeds.
func (c *Client) DeletePermissionSet(
	ctx context.Context, in *PermissionSetInput, optFns ...func(*Options),
) (*Result, error) {
	check := func(in *PermissionSetInput) (*desired, error) {
		set, err := in.check()
		return &desired{set: set}, err
	}
	act := func(c call, ctx context.Context, _ *desired, result *Result) error { return c.deleteSet(ctx, result) }
	return applyOne(ctx, c, "DeletePermissionSet", in, optFns, act, check)
}

func (c call) deleteSet(ctx context.Context, result *Result) error {
	release, err := c.takeTurn(ctx, c.set.arn)
	if err != nil {
		return err
	}
	defer release()
	switch err := c.checkUnused(ctx); {
	case errors.Is(err, errRegionUnchecked):
		result.Warnings = append(result.Warnings, errRegionUnchecked.Error())
		return nil
	case errors.Is(err, awsteady.ErrNotFound):
		return nil
	case err != nil:
		return err
	}
	removal := change.Remove(c.set.String(), "", "")
	if err := c.Intend(removal); err != nil {
		return err
	}
	if !c.dryRun() {
		send := func() (string, error) { return c.set.arn, c.withHighPriority().sendDelete(ctx) }
		if _, err := c.logExistence(false, send); err != nil {
			return err
		}
		c.names().forget(c.set.arn)
	}
	if c.dryRun() || c.Wrote() { // Otherwise another process has just deleted it.
		result.Changes = []awsteady.Change{removal}
	}
	return nil
}

func (c call) sendDelete(ctx context.Context) error {
	start, in := time.Now(), &sdk.DeletePermissionSetInput{InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn}
	conflicts := 0
	return c.retryWrite(ctx, "DeletePermissionSet", func(ctx context.Context, _ *attempts) error {
		err := writeOnce(ctx, c, c.api.DeletePermissionSet, in)
		if isNotFound(err) {
			return nil
		}
		if c.classify(err) != retry.Busy {
			return err
		}
		// AWS answers a set in use and one that it is still cleaning up with the same code.
		if inUse := c.checkUnused(ctx); errors.Is(inUse, awsteady.ErrNotFound) {
			return nil
		} else if inUse != nil {
			return inUse
		}
		conflicts++
		if time.Since(start) >= cleanupTimeout {
			return &retry.ExhaustedError{Attempts: conflicts, Elapsed: time.Since(start), Err: err}
		}
		return err
	})
}

// checkUnused returns an error that matches [awsteady.ErrInUse] if the set has an assignment.
func (c call) checkUnused(ctx context.Context) error {
	if err := c.settleAssignments(ctx); err != nil {
		return err
	}
	return c.eachAssignment(ctx, "", func(a Assignment) error {
		const format = "permission set %w: it is still assigned, for example to %s; remove its assignments first"
		return fmt.Errorf(format, awsteady.ErrInUse, a.grantee())
	})
}
