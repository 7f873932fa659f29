package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestStateThatTheReleasedProviderWroteStillLoads(t *testing.T) {
	w := newWorkspace(t)
	require.NoError(t, os.CopyFS(w.dir, os.DirFS("testdata/released")))
	arn := w.seedSet(ssoadmintest.PermissionSet{
		ARN:          "arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-0123456789abcdef",
		InlinePolicy: assumeRolePolicy, ManagedPolicies: []string{readOnlyAccess},
	})
	w.seedStackSet()
	for _, member := range []string{account, "444455556666"} {
		w.stackset.AddInstances(stackSet, stacksettest.Instance{
			Account: member, Region: "us-east-1", OU: ou, Overrides: map[string]string{"Size": "large"},
		})
	}
	require.NoError(t, w.cognito.Seed(appClient))

	w.planIsEmpty()
	w.write("organization.tf", useOrganization)
	w.planIsEmpty()

	assert.Contains(t, w.tofu(0, "destroy", "-auto-approve"), "4 destroyed")
	assert.Empty(t, w.inAccount(arn).InlinePolicy)
	assert.Empty(t, w.stackset.Instances(stackSet))
}
