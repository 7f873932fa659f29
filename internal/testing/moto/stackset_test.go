//go:build moto

package moto_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
)

const template = `{"AWSTemplateFormatVersion":"2010-09-09","Description":"Baseline","Parameters":{"Size":{"Type":"String"},"Owner":{"Type":"String"}},"Resources":{"Queue":{"Type":"AWS::SQS::Queue","Properties":{"QueueName":"jobs"}}}}`

func TestSelfManagedStackSet(t *testing.T) {
	const name = "baseline"
	ctx, client := t.Context(), stackset.NewFromConfig(cfg)
	accounts, regions := []string{"444455556666", "777788889999"}, []string{"us-east-1"}

	_, err := client.CreateStackSet(ctx, &stackset.CreateStackSetInput{
		StackSetName: name, TemplateBody: template, Parameters: map[string]string{"Size": "small", "Owner": "ops"}, Tags: map[string]string{"team": "ops"},
	})
	require.NoError(t, err)
	create := &stackset.CreateStackInstancesInput{StackSetName: name, Targets: accounts, Regions: regions}
	_, err = client.CreateStackInstances(ctx, create)
	require.NoError(t, err)
	again, err := client.CreateStackInstances(ctx, create)
	require.NoError(t, err)
	assert.Empty(t, again.Operations)

	_, err = client.UpdateStackInstances(ctx, &stackset.UpdateStackInstancesInput{
		StackSetName: name, Targets: accounts[:1], Regions: regions, SetOverrides: map[string]string{"Size": "large"},
	})
	require.NoError(t, err)
	deployed, err := client.GetStackInstances(ctx, &stackset.ListStackInstancesInput{StackSetName: name, Targets: accounts[:1], WithOverrides: true})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"Size": "large"}, deployed.Overrides)

	_, err = client.UpdateStackSet(ctx, &stackset.UpdateStackSetInput{StackSetName: name, SetTags: map[string]string{"cost": "shared"}})
	require.NoError(t, err)
	set, err := client.GetStackSet(ctx, &stackset.GetStackSetInput{StackSetName: name})
	require.NoError(t, err)
	assert.Len(t, set.Tags, 2)
	assert.Contains(t, set.Parameters, types.Parameter{ParameterKey: aws.String("Owner"), ParameterValue: aws.String("ops")})

	_, err = client.DeleteStackSet(ctx, &stackset.DeleteStackSetInput{StackSetName: name})
	require.ErrorIs(t, err, awsteady.ErrInUse)
	_, err = client.DeleteStackInstances(ctx, &stackset.DeleteStackInstancesInput{StackSetName: name, Targets: accounts, Regions: regions, RetainStacks: aws.Bool(false)})
	require.NoError(t, err)
	_, err = client.DeleteStackSet(ctx, &stackset.DeleteStackSetInput{StackSetName: name})
	require.NoError(t, err)
	_, err = client.GetStackSet(ctx, &stackset.GetStackSetInput{StackSetName: name})
	assert.ErrorIs(t, err, awsteady.ErrNotFound)
}
