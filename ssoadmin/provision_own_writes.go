package ssoadmin

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/writelog"
)

// provisioningWrite is the latest that the Client has done to a set's accounts. With no status it is a write to the set
// that has not been provisioned. Otherwise it is a provisioning that began after the Client's last write.
type provisioningWrite struct {
	id     string
	status types.StatusValues
	// reported says that WaitForProvisioning has given the outcome, so no rerun is waiting for it.
	reported bool
}

// logProvisioning remembers a provisioning of all accounts that AWS has accepted. It must be called in the set's turn.
func (c call) logProvisioning(id string) {
	latest := c.own.provisionings.Begin(c.set.arn, provisioningWrite{id: id, status: types.StatusValuesInProgress})
	forgetBefore(c.own.provisionings.Of(c.set.arn), latest)
}

// logProvisioningEnd records how a wait for the provisioning ended, if it brought AWS's verdict.
func (c call) logProvisioningEnd(id string, err error, reported bool) {
	last, status := c.own.provisionings.Last(c.set.arn), verdictOf(err)
	if last != nil && last.Value().status != "" && last.Value().id == id && status != "" {
		last.Update(provisioningWrite{id: id, status: status, reported: reported})
		last.End()
	}
}

// finishProvisioning returns how a logged provisioning ends, and waits for that if need be.
func (c call) finishProvisioning(ctx context.Context, write *writelog.Write[provisioningWrite]) error {
	known := write.Value()
	if known.status == types.StatusValuesSucceeded {
		return nil
	}
	err := c.join(ctx, c.provisioning(""), known.id)
	c.logProvisioningEnd(known.id, err, false)
	return err
}

// needsProvisioning decides whether a call that changed nothing must provision.
// A provisioning that this Client stopped watching is seen to its end first.
func (c call) needsProvisioning(ctx context.Context) (bool, error) {
	last := c.own.provisionings.Last(c.set.arn)
	switch {
	case last == nil || last.Value().status == types.StatusValuesSucceeded:
		return c.anyStale(ctx)
	case last.Value().status != types.StatusValuesInProgress || c.dryRun():
		return true, nil
	}
	switch err := c.finishProvisioning(ctx, last); {
	case err == nil:
		return c.staleSince(ctx, last)
	case timeoutOf(err) != nil:
		return false, err
	}
	return true, nil // It failed, or its status cannot be read.
}

// earlierProvisioning returns the provisioning that is to finish the work of a run that ran out of time, if one has begun.
func (c call) earlierProvisioning(progress work) *writelog.Write[provisioningWrite] {
	last := c.own.provisionings.Last(c.set.arn)
	if !progress.planned || last == nil || last == progress.lastProvisioning {
		return nil
	}
	if known := last.Value(); known.status == "" || known.reported {
		return nil
	}
	return last
}

// resumeProvisioning takes the outcome of an earlier run's provisioning as this run's own.
// It reports whether another is needed all the same.
func (c call) resumeProvisioning(
	ctx context.Context, earlier *writelog.Write[provisioningWrite], result *Result,
) (bool, error) {
	c.MarkWrote()
	result.RequestID = earlier.Value().id
	switch err := c.finishProvisioning(ctx, earlier); {
	case failureOf(err) != nil:
		return false, c.withStaleAccounts(ctx, failureOf(err))
	case statusUnreadable(err):
		return true, nil
	case err != nil:
		return false, err
	}
	stale, err := c.staleSince(ctx, earlier)
	err = warnIfStaleUnchecked(err, result)
	result.Provisioned = err == nil && !stale
	return stale, err
}
