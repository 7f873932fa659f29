package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestWhatGetReturnsChangesNothing(t *testing.T) {
	faulty := fullSet
	faulty.InlinePolicy = fixtures.BadBucketPolicy // AWS accepted it, so it is not ours to judge.
	for _, set := range []fakeSet{{}, fullSet, faulty} {
		bothWays(t, fakeOptions{PageSize: 1}, func(t *testing.T, w *harness) {
			arn := w.seed(set)
			got, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: arn})
			require.NoError(t, err)
			assert.Empty(t, w.mustApply(*got).Changes)
			_, err = w.client.ApplyPermissionSets(t.Context(), []spec{*got})
			require.NoError(t, err)
			assert.Empty(t, w.writes())
		})
	}
}

func TestGetReadsOnlyTheNamedParts(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		got, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: arn, Parts: ssoadmin.PartInlinePolicy})
		require.NoError(t, err)
		assert.Equal(t, &spec{PermissionSetARN: arn, InstanceARN: *instance, InlinePolicy: aws.String(readLogs)}, got)
		for policy, want := range map[string]bool{billing: true, power: false} {
			has, err := w.client.HasManagedPolicy(t.Context(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policy})
			require.NoError(t, err)
			assert.Equal(t, want, has)
		}
		assert.Len(t, w.Calls(), 3)

		got, err = w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{InstanceARN: *instance, Name: "Full"})
		require.NoError(t, err)
		assert.Equal(t, &spec{
			PermissionSetARN: arn, InstanceARN: *instance, Name: "Full", Description: &fullSet.Description, RelayState: &fullSet.RelayState,
			SessionDuration: 90 * time.Minute, InlinePolicy: aws.String(readLogs), SetTags: fullSet.Tags,
			ManagedPolicies:         managed{Attach: []string{readOnly, billing}},
			CustomerManagedPolicies: customer{Attach: []reference{{Name: aws.String("Deploy"), Path: aws.String("/team/")}}},
			Boundary:                &types.PermissionsBoundary{CustomerManagedPolicyReference: &reference{Name: aws.String("Fence"), Path: aws.String("/")}},
		}, got)
	})
}
