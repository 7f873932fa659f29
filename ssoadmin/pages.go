package ssoadmin

import (
	"context"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/paging"
)

// setARNs lists the sets of j's instance.
func (j job) setARNs(ctx context.Context) iter.Seq2[string, error] {
	return paging.All(func(token *string) ([]string, *string, error) {
		out, err := get(ctx, j, j.api.ListPermissionSets,
			&sdk.ListPermissionSetsInput{InstanceArn: &j.set.instance, MaxResults: aws.Int32(pageSize), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return slices.DeleteFunc(slices.Clone(out.PermissionSets), j.justDeleted), out.NextToken, nil
	})
}

// describeAll describes sets of j's instance at once, and remembers their names.
func (j job) describeAll(ctx context.Context, arns []string) ([]*types.PermissionSet, []error) {
	sets, errs := make([]*types.PermissionSet, len(arns)), make([]error, len(arns))
	fanOut(len(arns), func(i int) {
		if sets[i], errs[i] = j.on(setID{arn: arns[i], instance: j.set.instance}).describe(ctx); errs[i] == nil {
			j.names.of(j.set.instance).remember(arns[i], *sets[i].Name)
		}
	})
	return sets, errs
}

// accounts lists where the set is provisioned, under a filter that may be empty.
func (j job) accounts(ctx context.Context, filter types.ProvisioningStatus) iter.Seq2[string, error] {
	return paging.All(func(token *string) ([]string, *string, error) {
		out, err := getFromSet(ctx, j, j.api.ListAccountsForProvisionedPermissionSet, &sdk.ListAccountsForProvisionedPermissionSetInput{
			InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn, ProvisioningStatus: filter, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.AccountIds, out.NextToken, nil
	})
}

// assignmentsIn lists the set's assignments in one account.
func (j job) assignmentsIn(ctx context.Context, account string) iter.Seq2[Assignment, error] {
	return paging.All(func(token *string) ([]Assignment, *string, error) {
		in := &sdk.ListAccountAssignmentsInput{
			InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn, AccountId: &account, MaxResults: aws.Int32(pageSize), NextToken: token,
		}
		out, err := get(ctx, j, j.api.ListAccountAssignments, in)
		if isNotFound(err) && j.justCreated() {
			// The set may be too new to be seen. Once it is, the read means what it says.
			if _, err = j.describe(ctx); err == nil {
				out, err = get(ctx, j, j.api.ListAccountAssignments, in)
			}
		} else {
			err = j.explain(ctx, err)
		}
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(out.AccountAssignments, func(a types.AccountAssignment) bool { return a.PrincipalId == nil || a.PrincipalType == "" }) {
			return nil, nil, missingMember("ListAccountAssignments", "an assignment's principal")
		}
		return convert(out.AccountAssignments, func(a types.AccountAssignment) Assignment {
			return Assignment{PermissionSetARN: j.set.arn, AccountID: account, PrincipalID: *a.PrincipalId, PrincipalType: a.PrincipalType}
		}), out.NextToken, nil
	})
}
