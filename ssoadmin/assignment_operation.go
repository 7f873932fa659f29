package ssoadmin

import (
	"context"
	"iter"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
)

// direction says whether an assignment is being created or deleted. AWS has a
// twin of each request for the two, and this file hides which is sent.
type direction bool

const (
	grant  direction = true
	revoke direction = false
)

func (way direction) pick(granting, revoking string) string {
	if way == grant {
		return granting
	}
	return revoking
}

func (way direction) submitName() string {
	return way.pick("CreateAccountAssignment", "DeleteAccountAssignment")
}

func (way direction) describeName() string {
	return way.pick("DescribeAccountAssignmentCreationStatus", "DescribeAccountAssignmentDeletionStatus")
}

// assignmentOperation returns an operation that can be polled, but not yet submitted.
func (c call) assignmentOperation(way direction) operation {
	return operation{
		name: way.pick("assign", "unassign"), submitName: way.submitName(), queue: &c.assignments,
		poll: func(ctx context.Context, id string, optFns ...func(*sdk.Options)) (progress, error) {
			status, err := c.describeAssignment(ctx, way, id, optFns...)
			return assignmentProgress(status), err
		},
	}
}

func assignmentProgress(status *types.AccountAssignmentOperationStatus) progress {
	if status == nil {
		return progress{}
	}
	return progress{
		id: aws.ToString(status.RequestId), status: status.Status, reason: aws.ToString(status.FailureReason),
		account: aws.ToString(status.TargetId),
	}
}

func (c call) sendAssignment(ctx context.Context, way direction, a Assignment) (progress, error) {
	in := sdk.CreateAccountAssignmentInput{
		InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn, TargetType: types.TargetTypeAwsAccount,
		TargetId: &a.AccountID, PrincipalType: a.PrincipalType, PrincipalId: &a.PrincipalID,
	}
	if way == grant {
		out, err := request.WriteOnce(ctx, c.Call, c.api.CreateAccountAssignment, &in)
		if err != nil {
			return progress{}, err
		}
		return assignmentProgress(out.AccountAssignmentCreationStatus), nil
	}
	out, err := request.WriteOnce(ctx, c.Call, c.api.DeleteAccountAssignment, &sdk.DeleteAccountAssignmentInput{
		InstanceArn: in.InstanceArn, PermissionSetArn: in.PermissionSetArn, TargetType: in.TargetType,
		TargetId: in.TargetId, PrincipalType: in.PrincipalType, PrincipalId: in.PrincipalId,
	})
	if err != nil {
		return progress{}, err
	}
	return assignmentProgress(out.AccountAssignmentDeletionStatus), nil
}

func (c call) describeAssignment(
	ctx context.Context, way direction, id string, optFns ...func(*sdk.Options),
) (*types.AccountAssignmentOperationStatus, error) {
	if way == grant {
		out, err := request.ReadOnce(ctx, c.Call, c.api.DescribeAccountAssignmentCreationStatus,
			&sdk.DescribeAccountAssignmentCreationStatusInput{
				InstanceArn: &c.set.instance, AccountAssignmentCreationRequestId: &id,
			}, optFns...)
		if err != nil {
			return nil, err
		}
		return out.AccountAssignmentCreationStatus, nil
	}
	out, err := request.ReadOnce(ctx, c.Call, c.api.DescribeAccountAssignmentDeletionStatus,
		&sdk.DescribeAccountAssignmentDeletionStatusInput{
			InstanceArn: &c.set.instance, AccountAssignmentDeletionRequestId: &id,
		}, optFns...)
	if err != nil {
		return nil, err
	}
	return out.AccountAssignmentDeletionStatus, nil
}

// requestsInProgress lists the IDs of the instance's operations that have not ended.
func (c call) requestsInProgress(ctx context.Context, way direction) iter.Seq2[string, error] {
	return paging.All(func(token *string) (ids []string, next *string, err error) {
		rows, next, err := c.pageInProgress(ctx, way, token)
		for _, row := range rows {
			if row.RequestId != nil && !(progress{status: row.Status}).ended() {
				ids = append(ids, *row.RequestId)
			}
		}
		return ids, next, err
	})
}

func (c call) pageInProgress(
	ctx context.Context, way direction, token *string,
) ([]types.AccountAssignmentOperationStatusMetadata, *string, error) {
	filter := &types.OperationStatusFilter{Status: types.StatusValuesInProgress}
	if way == grant {
		out, err := get(ctx, c, c.api.ListAccountAssignmentCreationStatus,
			&sdk.ListAccountAssignmentCreationStatusInput{
				InstanceArn: &c.set.instance, Filter: filter, MaxResults: aws.Int32(pageSize), NextToken: token,
			})
		if err != nil {
			return nil, nil, err
		}
		return out.AccountAssignmentsCreationStatus, out.NextToken, nil
	}
	out, err := get(ctx, c, c.api.ListAccountAssignmentDeletionStatus,
		&sdk.ListAccountAssignmentDeletionStatusInput{
			InstanceArn: &c.set.instance, Filter: filter, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
	if err != nil {
		return nil, nil, err
	}
	return out.AccountAssignmentsDeletionStatus, out.NextToken, nil
}

// change returns the change that an operation of this direction makes.
func (way direction) change(a Assignment) awsteady.Change {
	path := "Assignments[" + a.AccountID + "]"
	if way == grant {
		return change.Add(a.PermissionSetARN, path, a.principal())
	}
	return change.Remove(a.PermissionSetARN, path, a.principal())
}
