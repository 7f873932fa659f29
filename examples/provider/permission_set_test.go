package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const (
	account = "111122223333"

	setResources = `
resource "awsteady_managed_policy_attachment" "it" {
  permission_set_arn = %[1]q
  policy_arn         = "` + readOnlyAccess + `"
}
resource "awsteady_inline_policy" "it" {
  permission_set_arn = %[1]q
  policy             = %[2]q
}`
)

func (w *workspace) seedSet(set ssoadmintest.PermissionSet) string {
	set.Accounts = []string{account}
	return w.ssoadmin.AddPermissionSet(set)
}

func (w *workspace) inAccount(arn string) ssoadmintest.PermissionSet {
	live, _ := w.ssoadmin.Provisioned(arn, account)
	return live
}

func TestPoliciesFromCreateToDestroy(t *testing.T) {
	w := newWorkspace(t)
	arn := w.seedSet(ssoadmintest.PermissionSet{})
	w.configure(setResources, arn, assumeRolePolicy)
	w.apply()
	assert.Equal(t, []string{readOnlyAccess}, w.inAccount(arn).ManagedPolicies)
	assert.JSONEq(t, assumeRolePolicy, w.inAccount(arn).InlinePolicy)
	w.planIsEmpty() // although the fake gives the policy back in another layout

	w.seedSet(ssoadmintest.PermissionSet{ARN: arn, InlinePolicy: strings.Replace(assumeRolePolicy, "team-admin", "*", 1)})
	assert.Contains(t, w.planWithWork(), "1 to add, 1 to change, 0 to destroy")
	w.apply()
	assert.JSONEq(t, assumeRolePolicy, w.inAccount(arn).InlinePolicy)

	w.tofu(0, "destroy", "-auto-approve")
	assert.Empty(t, w.inAccount(arn).ManagedPolicies)
	assert.Empty(t, w.inAccount(arn).InlinePolicy)
}

func TestPoliciesImport(t *testing.T) {
	w := newWorkspace(t)
	const policy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:ListAllMyBuckets","Resource":"*"}]}`
	arn := w.seedSet(ssoadmintest.PermissionSet{InlinePolicy: policy, ManagedPolicies: []string{readOnlyAccess}})
	w.configure(setResources, arn, policy)
	assert.Contains(t, w.tofu(1, "import", "awsteady_managed_policy_attachment.it", arn), "want permission_set_arn,policy_arn")
	w.tofu(0, "import", "awsteady_managed_policy_attachment.it", arn+","+readOnlyAccess)
	w.tofu(0, "import", "awsteady_inline_policy.it", arn)
	w.planIsEmpty()
}

func TestBadPolicyFailsAtPlanNamingTheStatement(t *testing.T) {
	w := newWorkspace(t)
	w.configure(setResources, w.seedSet(ssoadmintest.PermissionSet{}), badBucketPolicy)
	assert.Contains(t, w.tofu(1, "plan"), `Statement[0].Resource: "arn:aws:s3:us-east-1:111122223333:shop-*"`)
	assert.Empty(t, w.ssoadmin.Calls())
}

func TestPlanAfterAFailedProvisioningHasWork(t *testing.T) {
	w := newWorkspace(t)
	arn := w.seedSet(ssoadmintest.PermissionSet{})
	w.configure(setResources, arn, assumeRolePolicy)
	w.apply()

	changed := strings.Replace(assumeRolePolicy, "team-admin", "team-reader", 1)
	w.configure(setResources, arn, changed)
	w.ssoadmin.FailOperations(ssoadmintest.Failure{Reason: "the account is at its quota of roles"})
	assert.Contains(t, w.failedApply(), "the account is at its quota of roles")
	assert.Contains(t, w.planWithWork(), "provisioned = false -> true")
	w.apply()
	assert.JSONEq(t, changed, w.inAccount(arn).InlinePolicy)

	// A revocation that did not reach the account must not be forgotten either.
	w.configure("")
	w.ssoadmin.FailOperations(ssoadmintest.Failure{Reason: "no", Times: awstest.Always})
	w.failedApply()
	assert.Contains(t, w.planWithWork(), "2 to destroy")
	w.ssoadmin.ClearFailures()
	w.apply()
	assert.Empty(t, w.inAccount(arn).ManagedPolicies)
}

func TestTimeoutEndsAWaitAndNamesTheRequest(t *testing.T) {
	w := newWorkspace(t)
	w.ssoadmin.SetOperationTime(time.Hour)
	w.configure(`
resource "awsteady_managed_policy_attachment" "it" {
  permission_set_arn = %q
  policy_arn         = %q
  timeouts { create = "2s" }
}`, w.seedSet(ssoadmintest.PermissionSet{}), readOnlyAccess)
	assert.Regexp(t, `\(request [-0-9a-f]+\): stopped waiting after .* with status IN_PROGRESS`, w.failedApply())
}

func TestFailedReadKeepsTheResource(t *testing.T) {
	w := newWorkspace(t)
	w.configure(setResources, w.seedSet(ssoadmintest.PermissionSet{}), assumeRolePolicy)
	w.apply()
	w.ssoadmin.Inject(awstest.Fault{Code: "AccessDeniedException", Times: awstest.Always})
	assert.Contains(t, w.failedApply(), "AccessDeniedException")
	w.ssoadmin.ClearFaults()
	w.planIsEmpty()
}
