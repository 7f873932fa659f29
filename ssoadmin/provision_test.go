package ssoadmin_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
)

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/22198
func TestADetachProvisionsEvenIfNothingChanged(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{ManagedPolicies: []string{power}})
		_, err := w.plain.DetachManagedPolicyFromPermissionSet(t.Context(),
			&sdk.DetachManagedPolicyFromPermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn, ManagedPolicyArn: aws.String(power)})
		require.NoError(t, err)
		role, _ := w.Provisioned(arn, prod)
		require.Equal(t, []string{power}, role.ManagedPolicies)

		w.Inject(always("ListAccountsForProvisionedPermissionSet", denied)) // A revocation does not ask the filter.
		result, err := w.detach(arn, power)
		require.NoError(t, err)
		assert.Empty(t, result.Changes)
		role, _ = w.Provisioned(arn, prod)
		assert.Empty(t, role.ManagedPolicies)
	})
}

func TestWhenACallWithNoChangeProvisions(t *testing.T) {
	for name, tt := range map[string]struct {
		spec        spec
		stale, want bool
	}{
		"nothing stale":       {},
		"stale":               {stale: true, want: true},
		"stale, but skipped":  {spec: spec{SkipProvision: true}, stale: true},
		"forced":              {spec: spec{ForceProvision: true}, want: true},
		"prune alone":         {spec: spec{ManagedPolicies: managed{Prune: true}}},
		"detach":              {spec: spec{ManagedPolicies: managed{Detach: []string{power}}}, want: true},
		"remove the boundary": {spec: spec{RemoveBoundary: true}, want: true},
		"remove the policy":   {spec: spec{RemoveInlinePolicy: true}, want: true},
		"remove a tag":        {spec: spec{RemoveTags: []string{"x"}}, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, fakeOptions{EmptyPages: true}, func(t *testing.T, w *harness) {
				if tt.spec.PermissionSetARN = w.seed(fakeSet{}); tt.stale {
					require.NoError(t, w.plainPut(tt.spec.PermissionSetARN, readLogs))
					w.ClearCalls()
				}
				assert.Equal(t, tt.want, w.mustApply(tt.spec, dryRun).Provisioned)
				assert.Equal(t, tt.want, w.mustApply(tt.spec).Provisioned)
				assert.Equal(t, tt.want, len(w.writes()) == 1)
			})
		})
	}
}

func TestARerunDoesNotTrustALaggingStaleFilter(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.Inject(
			awstest.Fault{Operation: opProvision, Code: denied},
			awstest.Fault{Operation: "ListAccountsForProvisionedPermissionSet", Times: awstest.Always, Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" }},
		)
		result, err := w.attach(arn, readOnly)
		assert.ErrorContains(t, err, "stored, and not yet provisioned")
		assert.Len(t, result.Changes, 1)

		_, err = w.attach(arn, readOnly)
		require.NoError(t, err)
		w.live(arn)
	})
}

func TestASkippedProvisioningIsOwedWhileTheStaleFilterLags(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{ManagedPolicies: []string{power}})
		w.Inject(awstest.Fault{Operation: "ListAccountsForProvisionedPermissionSet", Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" }})
		w.mustApply(spec{PermissionSetARN: arn, ManagedPolicies: managed{Prune: true}, SkipProvision: true})

		assert.True(t, w.mustApply(spec{PermissionSetARN: arn, ManagedPolicies: managed{Prune: true}}).Provisioned)
		assert.Empty(t, w.live(arn).ManagedPolicies)
	})
}
