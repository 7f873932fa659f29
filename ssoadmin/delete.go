package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/retry"
)

// cleanupTimeout is how long AWS is given to remove a set's roles after its last assignment.
const cleanupTimeout = 5 * time.Minute

// DeletePermissionSet deletes a set that has no assignments. While it has any the
// error is [awsteady.ErrInUse]: none is removed for you. A missing set is success.
func (c *Client) DeletePermissionSet(ctx context.Context, in *PermissionSetInput, optFns ...func(*Options)) (*Result, error) {
	return c.applyOne(ctx, optFns, job.delete, func() (*wish, error) {
		set, err := in.check()
		return &wish{set: set}, err
	})
}

func (j job) delete(ctx context.Context, _ *wish, result *Result) error {
	release, err := j.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	if j.justDeleted(j.set.arn) {
		return nil
	}
	if err = j.checkUnused(ctx); err == nil && !j.dryRun() {
		err = j.urgently().sendDelete(ctx)
	}
	switch {
	case errors.Is(err, awsteady.ErrNotFound) && !j.call.Wrote():
		return nil
	case err != nil && !errors.Is(err, awsteady.ErrNotFound):
		return err
	}
	result.Changes = []awsteady.Change{{Resource: j.set.arn, Action: awsteady.Remove}}
	if !j.dryRun() {
		j.exists.Put(j.set.arn, false)
		j.names.of(j.set.instance).forget(j.set.arn)
	}
	return nil
}

func (j job) sendDelete(ctx context.Context) error {
	start, in := time.Now(), &sdk.DeletePermissionSetInput{InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn}
	conflicts := 0
	return j.persist(ctx, "DeletePermissionSet", func(ctx context.Context, _ *attempts) error {
		err := once(ctx, j, j.api.DeletePermissionSet, in)
		if isNotFound(err) {
			return j.gone(err)
		}
		if j.classify(err) != retry.Busy {
			return err
		}
		// AWS answers a set in use and one that it is still cleaning up with the same code.
		if inUse := j.checkUnused(ctx); inUse != nil {
			return inUse
		}
		conflicts++
		if time.Since(start) >= cleanupTimeout {
			return &retry.ExhaustedError{Attempts: conflicts, Elapsed: time.Since(start), Err: err}
		}
		return err
	})
}

func (j job) checkUnused(ctx context.Context) error {
	return j.eachAssignment(ctx, "", func(a Assignment) error {
		if assigned, known := j.assigned.Get(a.key()); known && !assigned {
			return nil // The list lags behind this Client's own removal.
		}
		return fmt.Errorf("permission set %w: it is still assigned, for example to %s; remove its assignments first", awsteady.ErrInUse, a.grantee())
	})
}
