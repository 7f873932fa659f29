package main

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const (
	stackSet = "TestStackSet"
	ou       = "ou-1abc-abcdefg1"

	instancesResource = `
resource "awsteady_stack_set_instances" "it" {
  stack_set_name = "` + stackSet + `"
  targets        = ["` + ou + `"]
  region         = "us-east-1"
  retain_stacks  = false
  %s
}`
)

func (w *workspace) seedStackSet() {
	w.stackset.AddOU("r-1abc", "")
	w.stackset.AddOU(ou, "r-1abc", account, "444455556666")
	w.stackset.AddStackSet(stacksettest.StackSet{Name: stackSet, ServiceManaged: true, Parameters: map[string]string{"Size": "small"}})
}

func TestInstancesImportByOUAndUpdate(t *testing.T) {
	w := newWorkspace(t)
	w.seedStackSet()
	overrides := map[string]string{"Size": "large"}
	w.stackset.AddInstances(stackSet,
		stacksettest.Instance{Account: account, Region: "us-east-1", OU: ou, Overrides: overrides},
		stacksettest.Instance{Account: "444455556666", Region: "us-east-1", OU: ou})
	w.configure(instancesResource, `operation_preferences = {
    failure_tolerance_percentage = 100
    max_concurrent_percentage    = 100
    concurrency_mode             = "SOFT_FAILURE_TOLERANCE"
    region_concurrency_type      = "PARALLEL"
  }`)
	w.tofu(0, "import", "awsteady_stack_set_instances.it", instanceID)
	w.apply()

	operations := w.stackset.Operations(stackSet)
	require.Len(t, operations, 1)
	assert.Equal(t, cfn.StackSetOperationActionUpdate, operations[0].Action)
	assert.Len(t, operations[0].Instances, 2)
	assert.Equal(t, cfn.StackSetOperationPreferences{
		FailureTolerancePercentage: aws.Int32(100), MaxConcurrentPercentage: aws.Int32(100),
		ConcurrencyMode: cfn.ConcurrencyModeSoftFailureTolerance, RegionConcurrencyType: cfn.RegionConcurrencyTypeParallel,
	}, operations[0].Preferences)
	assert.Equal(t, overrides, w.stackset.Instances(stackSet)[0].Overrides)
	w.planIsEmpty()
}

func TestInstancesFromCreateToDestroy(t *testing.T) {
	w := newWorkspace(t)
	w.seedStackSet()
	w.configure(instancesResource, `parameter_overrides = { Size = "large" }`)
	w.apply()
	require.Len(t, w.stackset.Instances(stackSet), 2)
	w.planIsEmpty()

	w.configure(instancesResource, `parameter_overrides = {}`)
	w.stackset.FailAccount(account, "the role is missing")
	assert.Contains(t, w.failedApply(), account+"/us-east-1: the role is missing")
	assert.Contains(t, w.planWithWork(), "current = false -> true")
	w.stackset.FailAccount(account, "")
	w.apply()
	for _, instance := range w.stackset.Instances(stackSet) {
		assert.True(t, instance.Current())
		assert.Empty(t, instance.Overrides)
	}
	w.planIsEmpty()

	w.tofu(0, "destroy", "-auto-approve")
	assert.Empty(t, w.stackset.Instances(stackSet))
}

const useOrganization = `provider "awsteady" { use_organization = true }`

func TestOnlyTheOrganizationShowsAnAccountThatHasNoInstance(t *testing.T) {
	w := newWorkspace(t)
	w.seedStackSet()
	w.configure(instancesResource, "")
	w.apply()
	w.stackset.AddOU("ou-1abc-nested01", ou, "777788889999")
	w.planIsEmpty()
	assert.Empty(t, w.stackset.Calls().To("ListAccountsForParent"), "a provider that is not told to needs no new IAM action")

	w.write("organization.tf", useOrganization)
	assert.Contains(t, w.planWithWork(), "current = false -> true")
	w.apply()
	assert.NotEmpty(t, w.stackset.Calls().To("ListAccountsForParent"))
	assert.Len(t, w.stackset.Instances(stackSet), 3)
	w.planIsEmpty()

	w.tofu(0, "destroy", "-auto-approve")
	assert.Empty(t, w.stackset.Instances(stackSet))
}
