package ssoadmin

import (
	"cmp"
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady/internal/request"
)

// WaitForProvisioningInput names a provisioning. The two fields are the Resource and the ID
// of a submit event, or of the Operation in a [*waiter.TimeoutError].
type WaitForProvisioningInput struct{ PermissionSetARN, RequestID string }

// WaitForAssignmentInput names the creation or the removal of an assignment. The first two fields
// are the Resource and the ID of a submit event, or of the Operation in a [*waiter.TimeoutError].
type WaitForAssignmentInput struct {
	PermissionSetARN, RequestID string
	// Unassign says that the request is a removal, which the event and the error name "unassign".
	Unassign bool
}

// WaitForProvisioning waits for a provisioning that has been submitted. Failure is
// a [*waiter.FailedError] whose Failures are the stale accounts.
func (c *Client) WaitForProvisioning(
	ctx context.Context, in *WaitForProvisioningInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Run(ctx, c.frame(), "WaitForProvisioning", in, optFns, call.waitForProvisioning)
}

func (c call) waitForProvisioning(ctx context.Context, in *WaitForProvisioningInput) (*Result, error) {
	return c.waitFor(in.PermissionSetARN, in.RequestID, func(c call, result *Result) error {
		err := c.await(ctx, c.provisioning(""), progress{id: result.RequestID}, nil)
		c.logProvisioningEnd(result.RequestID, err, true)
		if failed := failureOf(err); failed != nil {
			return c.withStaleAccounts(ctx, failed)
		}
		result.Provisioned = err == nil
		return err
	})
}

// WaitForAssignment waits for the creation or removal of an assignment that has
// been submitted. Failure is a [*waiter.FailedError].
func (c *Client) WaitForAssignment(
	ctx context.Context, in *WaitForAssignmentInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Run(ctx, c.frame(), "WaitForAssignment", in, optFns, call.waitForAssignment)
}

func (c call) waitForAssignment(ctx context.Context, in *WaitForAssignmentInput) (*Result, error) {
	return c.waitFor(in.PermissionSetARN, in.RequestID, func(c call, result *Result) error {
		op := c.assignmentOperation(direction(!in.Unassign))
		poll := op.poll
		op.poll = func(ctx context.Context, id string, optFns ...func(*sdk.Options)) (progress, error) {
			seen, err := poll(ctx, id, optFns...)
			result.AccountID = cmp.Or(seen.account, result.AccountID)
			return seen, err
		}
		err := c.await(ctx, op, progress{id: result.RequestID}, nil)
		for _, write := range c.ownAssignmentsOfSet() {
			if write.Value().id == result.RequestID {
				logAssignmentEnd(write, err, true)
			}
		}
		if result.AccountID == "" {
			return err
		}
		return inAccount(err, result.AccountID, "account "+result.AccountID)
	})
}

func (c call) waitFor(setARN, requestID string, wait func(call, *Result) error) (*Result, error) {
	set, err := parseSetARN(setARN)
	if err != nil {
		return nil, err
	}
	id, err := parseRequestID(requestID)
	if err != nil {
		return nil, err
	}
	c = c.on(set)
	result := &Result{PermissionSetARN: set.arn, RequestID: id}
	return result, c.fail(wait(c, result))
}
