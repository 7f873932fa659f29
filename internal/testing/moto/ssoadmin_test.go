//go:build moto

package moto_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/identitystore"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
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

// accountInOU makes an OU beneath the root with one account in it, and returns the account's ID.
func accountInOU(t *testing.T, ouName, accountName string) string {
	t.Helper()
	ctx, api := t.Context(), organizations.NewFromConfig(cfg)
	if _, err := api.DescribeOrganization(ctx, nil); err != nil {
		_, err = api.CreateOrganization(ctx, &organizations.CreateOrganizationInput{FeatureSet: "ALL"})
		require.NoError(t, err)
	}
	roots, err := api.ListRoots(ctx, nil)
	require.NoError(t, err)
	root := roots.Roots[0].Id
	ou, err := api.CreateOrganizationalUnit(ctx, &organizations.CreateOrganizationalUnitInput{ParentId: root, Name: &ouName})
	require.NoError(t, err)
	account, err := api.CreateAccount(ctx, &organizations.CreateAccountInput{
		AccountName: &accountName, Email: aws.String(accountName + "@example.com"),
	})
	require.NoError(t, err)
	id := account.CreateAccountStatus.AccountId
	_, err = api.MoveAccount(ctx, &organizations.MoveAccountInput{
		AccountId: id, SourceParentId: root, DestinationParentId: ou.OrganizationalUnit.Id,
	})
	require.NoError(t, err)
	return *id
}

func TestSyncAccessByName(t *testing.T) {
	ctx := t.Context()
	client := ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) {
		o.Organization = organization.NewFromConfig(cfg)
		o.Directory = directory.NewFromConfig(cfg)
	})
	instance, err := client.GetInstance(ctx, &ssoadmin.GetInstanceInput{})
	require.NoError(t, err)
	account := accountInOU(t, "Synced", "synced-web")
	group, err := identitystore.NewFromConfig(cfg).CreateGroup(ctx, &identitystore.CreateGroupInput{
		IdentityStoreId: instance.IdentityStoreId, DisplayName: aws.String("Site Reliability"),
	})
	require.NoError(t, err)
	grants := []ssoadmin.Grant{{PermissionSet: "Synced", Groups: []string{"Site Reliability"}, Targets: []string{"/Synced"}}}
	ofGroup := func() []ssoadmin.Assignment {
		all, err := paging.Collect(client.ListAssignments(ctx, &ssoadmin.ListAssignmentsInput{
			InstanceARN: *instance.InstanceArn, PrincipalID: *group.GroupId, PrincipalType: types.PrincipalTypeGroup,
		}))
		require.NoError(t, err)
		return all
	}

	result, err := client.SyncAccess(ctx, &ssoadmin.SyncAccessInput{Access: ssoadmin.Access{
		PermissionSets: []ssoadmin.PermissionSetSpec{{Name: "Synced", SessionDuration: time.Hour}}, Grants: grants,
	}})
	require.NoError(t, err)
	require.Len(t, result.Grants, 1)
	assert.Equal(t, account, result.Grants[0].AccountID)
	assert.Equal(t, "synced-web", result.Grants[0].AccountName)
	assert.Equal(t, []ssoadmin.Assignment{result.Grants[0].Assignment}, ofGroup())

	_, err = client.SyncAccess(ctx, &ssoadmin.SyncAccessInput{Revoke: grants})
	require.NoError(t, err)
	assert.Empty(t, ofGroup())

	grants[0].Groups = []string{"Nobody"}
	_, err = client.SyncAccess(ctx, &ssoadmin.SyncAccessInput{Access: ssoadmin.Access{Grants: grants}})
	assert.ErrorContains(t, err, `"Nobody" is not the name of a group`)
}
