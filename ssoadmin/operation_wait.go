package ssoadmin

import (
	"cmp"
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady/internal/ident"
)

// WaitForProvisioningInput names a provisioning. In a [*waiter.TimeoutError] the
// two fields are Operation.Resource and Operation.ID.
type WaitForProvisioningInput struct{ PermissionSetARN, RequestID string }

// WaitForAssignmentInput names the creation or the removal of an assignment. In a
// [*waiter.TimeoutError] the first two fields are Operation.Resource and Operation.ID.
type WaitForAssignmentInput struct {
	PermissionSetARN, RequestID string
	// Unassign says that the request is a removal: Operation.Name is "unassign".
	Unassign bool
}

// WaitForProvisioning waits for a provisioning that has been submitted. Failure is
// a [*waiter.FailedError] whose Failures are the stale accounts.
func (c *Client) WaitForProvisioning(ctx context.Context, in *WaitForProvisioningInput, optFns ...func(*Options)) (*Result, error) {
	return c.waitFor(in, optFns, func(j call, result *Result) error {
		err := j.await(ctx, j.provisioning(""), progress{id: result.RequestID}, nil)
		if failed := failureOf(err); failed != nil {
			return j.withStaleAccounts(ctx, failed)
		}
		if err == nil {
			result.Provisioned = true
			j.markProvisioned(result.RequestID)
		}
		return err
	})
}

// WaitForAssignment waits for the creation or removal of an assignment that has
// been submitted. Failure is a [*waiter.FailedError].
func (c *Client) WaitForAssignment(ctx context.Context, in *WaitForAssignmentInput, optFns ...func(*Options)) (*Result, error) {
	var names *WaitForProvisioningInput
	if in != nil {
		names = &WaitForProvisioningInput{PermissionSetARN: in.PermissionSetARN, RequestID: in.RequestID}
	}
	return c.waitFor(names, optFns, func(j call, result *Result) error {
		op := j.assignmentOperation(direction(!in.Unassign))
		poll := op.poll
		op.poll = func(ctx context.Context, id string, optFns ...func(*sdk.Options)) (progress, error) {
			seen, err := poll(ctx, id, optFns...)
			result.AccountID = cmp.Or(seen.account, result.AccountID)
			return seen, err
		}
		err := j.await(ctx, op, progress{id: result.RequestID}, nil)
		if result.AccountID == "" {
			return err
		}
		return inAccount(err, result.AccountID, "account "+result.AccountID)
	})
}

func (c *Client) waitFor(in *WaitForProvisioningInput, optFns []func(*Options), wait func(call, *Result) error) (*Result, error) {
	j, err := c.begin(optFns)
	if err != nil {
		return nil, err
	}
	if in == nil {
		return nil, j.frame.Fail(ident.NilInput())
	}
	set, err := parseSetARN(in.PermissionSetARN)
	if err != nil {
		return nil, j.frame.Fail(err)
	}
	id, err := parseRequestID(in.RequestID)
	if err != nil {
		return nil, j.frame.Fail(err)
	}
	j = j.on(set)
	result := &Result{PermissionSetARN: set.arn, RequestID: id}
	return result, j.fail(wait(j, result))
}
