package ssoadmin_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/ssoadmin"
)

var fullSet = fakeSet{
	Name: "Full", Description: "all of it", RelayState: "https://example.com/", SessionDuration: "PT90M", InlinePolicy: readLogs,
	ManagedPolicies: []string{readOnly, billing}, CustomerManagedPolicies: []string{"/team/Deploy"}, Boundary: "/Fence",
	Tags: map[string]string{"owner": "platform", "empty": ""},
}

func TestManyChangesEndInOneProvisioning(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		wanted := spec{
			PermissionSetARN: arn, RemoveRelayState: true, RemoveInlinePolicy: true,
			ManagedPolicies:         managed{Attach: []string{power, readOnly}, Prune: true},
			CustomerManagedPolicies: customer{Attach: []reference{{Name: aws.String("Deploy")}}},
			Boundary:                &types.PermissionsBoundary{ManagedPolicyArn: aws.String(power)},
			SetTags:                 map[string]string{"owner": "security", "blank": ""}, RemoveTags: []string{"empty", "absent"},
		}
		planned := w.mustApply(wanted, dryRun)
		assert.Equal(t, []string{
			"update Boundary: /Fence -> " + power,
			"remove RelayState: https://example.com/",
			"remove Tags[empty]", "add Tags[blank]", "update Tags[owner]: platform -> security",
			"add ManagedPolicies: " + power, "add CustomerManagedPolicies: /Deploy", "remove ManagedPolicies: " + billing,
			"remove InlinePolicy: " + readLogs,
		}, lines(planned.Changes))
		assert.True(t, planned.Provisioned)

		assert.Equal(t, planned.Changes, w.mustApply(wanted).Changes)
		assert.Equal(t, []string{
			"PutPermissionsBoundaryToPermissionSet", "UpdatePermissionSet", "UntagResource", "TagResource", opAttach,
			"AttachCustomerManagedPolicyReferenceToPermissionSet", opDetach, "DeleteInlinePolicyFromPermissionSet", opProvision,
		}, w.writes())
		assert.Equal(t, []string{"/team/Deploy", "/Deploy"}, w.live(arn).CustomerManagedPolicies)
	})
}

func TestTooManyPolicies(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		wanted := spec{InstanceARN: *instance, Name: "Crowded"}
		for i := range 26 {
			wanted.ManagedPolicies.Attach = append(wanted.ManagedPolicies.Attach, fmt.Sprint(readOnly, i))
		}
		_, err := w.apply(wanted)
		assert.Contains(t, requireInvalid(t, err).Reason, "the limit is 25")
		assert.Empty(t, w.writes())

		wanted.ManagedPolicies.Attach = wanted.ManagedPolicies.Attach[:11]
		assert.Contains(t, w.mustApply(wanted).Warnings[0], "IAM allows 10")
	})
}

func TestADetachThatNearlyMatches(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		result, err := w.detach(arn, "arn:aws:iam::aws:policy/Billing")
		require.NoError(t, err)
		assert.Contains(t, result.Warnings[0], billing+" is, and stays")

		_, err = w.detach(arn, " ARN:AWS:IAM::AWS:POLICY/READONLYACCESS;")
		require.NoError(t, err)
		assert.Equal(t, []string{billing}, w.live(arn).ManagedPolicies)
	})
}

func TestOtherPartitions(t *testing.T) {
	for _, partition := range []string{"aws-us-gov", "aws-cn"} {
		inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
			policy := "arn:" + partition + ":iam::aws:policy/ReadOnlyAccess"
			arn := w.mustApply(spec{InstanceARN: "arn:" + partition + ":sso:::instance/ssoins-0123456789abcdef", Name: "Far"}).PermissionSetARN
			_, err := w.attach(arn, policy)
			require.NoError(t, err)
			assert.Equal(t, []string{policy}, w.live(arn).ManagedPolicies)
		})
	}
}

func TestExactRemovesWhatTheSpecLacks(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		set := fullSet
		set.Tags = map[string]string{"owner": "platform", "old": "1", "aws:cloudformation:stack-name": "access"}
		arn := w.seed(set)
		wanted := named("Full")
		wanted.Exact, wanted.SetTags = true, map[string]string{"owner": "platform"}

		w.mustApply(wanted)
		assert.Equal(t, fakeSet{
			ARN: arn, Name: "Full", Description: fullSet.Description, SessionDuration: "PT1H30M", Accounts: []string{prod, dev},
			ManagedPolicies: []string{readOnly}, CustomerManagedPolicies: []string{},
			Tags: map[string]string{"owner": "platform", "aws:cloudformation:stack-name": "access"},
		}, w.live(arn))

		w.ClearCalls()
		assert.Equal(t, &ssoadmin.Result{PermissionSetARN: arn}, w.mustApply(wanted))
		assert.Empty(t, w.writes(), "with no change it does not provision")
	})
}
