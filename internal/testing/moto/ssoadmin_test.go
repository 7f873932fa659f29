//go:build moto

package moto_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
)

func instanceARN(t *testing.T) string {
	t.Helper()
	out, err := sdk.NewFromConfig(cfg).ListInstances(t.Context(), nil)
	require.NoError(t, err)
	return *out.Instances[0].InstanceArn
}

func TestPermissionSet(t *testing.T) {
	ctx, api, client := t.Context(), sdk.NewFromConfig(cfg), ssoadmin.NewFromConfig(cfg)
	spec := &ssoadmin.PermissionSetSpec{
		InstanceARN: instanceARN(t), Name: "Readers", RelayState: aws.String("https://example.com/home"), SessionDuration: time.Hour,
		InlinePolicy:            &fixtures.AssumeRolePolicy,
		ManagedPolicies:         ssoadmin.Attachments[string]{Attach: []string{fixtures.ReadOnlyAccess}},
		CustomerManagedPolicies: ssoadmin.Attachments[types.CustomerManagedPolicyReference]{Attach: []types.CustomerManagedPolicyReference{{Name: aws.String("Team")}}},
	}
	created, err := client.ApplyPermissionSet(ctx, spec)
	require.NoError(t, err)
	assert.True(t, created.Created)
	arn := created.PermissionSetARN

	again, err := ssoadmin.NewFromConfig(cfg).ApplyPermissionSet(ctx, spec)
	require.NoError(t, err)
	assert.Empty(t, again.Changes)
	_, err = client.CreatePermissionSet(ctx, spec)
	assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)

	// Case 1: the plain attach fails, and ours does not.
	_, err = api.AttachManagedPolicyToPermissionSet(ctx, &sdk.AttachManagedPolicyToPermissionSetInput{
		InstanceArn: &spec.InstanceARN, PermissionSetArn: &arn, ManagedPolicyArn: aws.String(fixtures.ReadOnlyAccess),
	})
	assert.Equal(t, "ConflictException", retry.Code(err))
	policy := &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: fixtures.ReadOnlyAccess}
	_, err = client.AttachManagedPolicy(ctx, policy)
	require.NoError(t, err)

	_, err = client.AttachManagedPolicy(ctx, &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: "arn:aws:iam::aws:policy/NoSuchPolicy"})
	assert.Equal(t, "ResourceNotFoundException", retry.Code(err))
	assert.NotErrorIs(t, err, awsteady.ErrNotFound, "the set is there")

	_, err = client.ApplyPermissionSet(ctx, &ssoadmin.PermissionSetSpec{PermissionSetARN: arn, SessionDuration: 4 * time.Hour, RemoveInlinePolicy: true})
	require.NoError(t, err)
	_, err = client.DetachManagedPolicy(ctx, policy)
	require.NoError(t, err)
	get := &ssoadmin.GetPermissionSetInput{PermissionSetARN: arn, Parts: ssoadmin.PartAttributes | ssoadmin.PartInlinePolicy | ssoadmin.PartManagedPolicies}
	got, err := ssoadmin.NewFromConfig(cfg).GetPermissionSet(ctx, get)
	require.NoError(t, err)
	assert.Equal(t, &ssoadmin.PermissionSetSpec{
		PermissionSetARN: arn, InstanceARN: spec.InstanceARN, Name: spec.Name, RelayState: spec.RelayState, SessionDuration: 4 * time.Hour,
	}, got)

	_, err = client.DeletePermissionSet(ctx, &ssoadmin.PermissionSetInput{PermissionSetARN: arn})
	require.NoError(t, err)
	_, err = ssoadmin.NewFromConfig(cfg).GetPermissionSet(ctx, get)
	assert.ErrorIs(t, err, awsteady.ErrNotFound)
}

func TestAssignments(t *testing.T) {
	ctx, client := t.Context(), ssoadmin.NewFromConfig(cfg)
	set, err := client.CreatePermissionSet(ctx, &ssoadmin.PermissionSetSpec{InstanceARN: instanceARN(t), Name: "Assigned", SessionDuration: time.Hour}) // moto's default is not a duration.
	require.NoError(t, err)
	in := &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{{
		PermissionSetARN: set.PermissionSetARN, AccountID: "444455556666",
		PrincipalType: types.PrincipalTypeGroup, PrincipalID: "f81d4fae-7dec-11d0-a765-00a0c91e6bf6",
	}}}
	listed := func() []ssoadmin.Assignment {
		all, err := paging.Collect(client.ListAssignments(ctx, &ssoadmin.ListAssignmentsInput{PermissionSetARN: set.PermissionSetARN, AccountID: "444455556666"}))
		require.NoError(t, err)
		return all
	}

	_, err = client.AssignAccounts(ctx, in)
	require.NoError(t, err)
	assert.Equal(t, in.Assignments, listed())
	_, err = client.UnassignAccounts(ctx, in)
	require.NoError(t, err)
	assert.Empty(t, listed())
}
