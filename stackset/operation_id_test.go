package stackset_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// writingCall is one writing call, with its input.
type writingCall func(context.Context, *stackset.Client, ...func(*stackset.Options)) (*stackset.Result, error)

func callOf[In any](
	method func(*stackset.Client, context.Context, *In, ...func(*stackset.Options)) (*stackset.Result, error), in In,
) writingCall {
	return func(ctx context.Context, client *stackset.Client, optFns ...func(*stackset.Options)) (*stackset.Result, error) {
		return method(client, ctx, &in, optFns...)
	}
}

func creating(in createInput) writingCall { return callOf((*stackset.Client).CreateStackInstances, in) }
func updating(in updateInput) writingCall { return callOf((*stackset.Client).UpdateStackInstances, in) }
func deleting(in deleteInput) writingCall { return callOf((*stackset.Client).DeleteStackInstances, in) }
func syncing(in syncInput) writingCall    { return callOf((*stackset.Client).SyncStackInstances, in) }
func redefining(in setInput) writingCall  { return callOf((*stackset.Client).UpdateStackSet, in) }

const presignedURL = "https://bucket.s3.amazonaws.com/template.yaml?X-Amz-Signature=0123456789abcdef&X-Amz-Expires=60"

// releasedCalls gives every field that goes into an operation ID a value, and each kind of step an operation.
func releasedCalls() map[string]writingCall {
	plain := stackset.Run{IdempotencyToken: "release-7"}
	counts := stackset.Run{IdempotencyToken: " <é> ", Preferences: &types.StackSetOperationPreferences{
		ConcurrencyMode: "soft_failure_tolerance", FailureToleranceCount: aws.Int32(0), MaxConcurrentCount: aws.Int32(5),
		RegionConcurrencyType: "SEQUENTIAL", RegionOrder: strs{west, east},
	}}
	shares := stackset.Run{IdempotencyToken: "release-7", Preferences: &types.StackSetOperationPreferences{
		FailureTolerancePercentage: aws.Int32(10), MaxConcurrentPercentage: aws.Int32(50), RegionOrder: strs{},
	}}
	here, both, odd := strs{east}, strs{west, east}, values{"Size": "<a&b> \u2028 é \"x\"", "Password": secret}
	const other = "arn:aws:cloudformation:us-east-1:111122223333:stackset/Other:1"
	return map[string]writingCall{
		"CreateOU":        creating(createInput{StackSetName: name, Targets: strs{vacant, team}, Regions: here, Run: plain}),
		"CreateAccounts":  creating(createInput{StackSetName: name, Targets: strs{a2, a1}, Regions: both, Run: shares}),
		"CreateOverrides": creating(createInput{StackSetName: name, Targets: strs{prod}, Regions: both, SetOverrides: odd, Run: counts}),
		"CreateFiltered": creating(createInput{
			StackSetName: name, Targets: strs{prod, a3}, AccountFilter: intersection, Regions: here, Run: plain,
		}),
		"Update": updating(updateInput{StackSetName: name, Targets: strs{prod}, Regions: here, Run: plain}),
		"UpdateEdit": updating(updateInput{
			StackSetName: name, Targets: strs{a1, a2}, Regions: here, SetOverrides: odd, RemoveOverrides: strs{"Unused"}, Run: counts,
		}),
		"UpdateReplace": updating(updateInput{
			StackSetName: name, Targets: strs{prod, a1}, AccountFilter: difference, Regions: here, ReplaceOverrides: true, Run: shares,
		}),
		"Delete": deleting(deleteInput{StackSetName: name, Targets: strs{dev}, Regions: here, RetainStacks: aws.Bool(false), Run: plain}),
		"DeleteOUs": deleting(deleteInput{
			StackSetName: name, Targets: strs{prod, dev}, Regions: both, RetainStacks: aws.Bool(true), Run: counts,
		}),
		"DeleteUnion": deleting(deleteInput{
			StackSetName: name, Targets: strs{dev, a1}, AccountFilter: union, Regions: here, RetainStacks: aws.Bool(true), Run: shares,
		}),
		"Sync": syncing(syncInput{StackSetName: name, RetainStacks: aws.Bool(true), Run: plain, Groups: []stackset.Group{
			{Targets: strs{b1}, Regions: both},
			{Targets: strs{prod}, Regions: here, SetOverrides: odd},
		}}),
		"SyncPrune": syncing(syncInput{StackSetName: name, Prune: true, RetainStacks: aws.Bool(false), Run: counts, Groups: []stackset.Group{
			{Targets: strs{a1}, Regions: both},
			{Targets: strs{b1}, Regions: here, SetOverrides: odd},
		}}),
		"SyncPruneOUs": syncing(syncInput{StackSetName: name, Prune: true, RetainStacks: aws.Bool(true), Run: plain, Groups: []stackset.Group{
			{Targets: strs{prod, a2}, AccountFilter: difference, Regions: both},
		}}),
		"Set":    redefining(setInput{StackSetName: name, SetParameters: values{"Env": "test"}, Run: plain}),
		"SetURL": redefining(setInput{StackSetName: name, TemplateURL: presignedURL, Run: shares}),
		"SetEverything": redefining(setInput{
			StackSetName: name, TemplateBody: "\ufeff" + strings.ReplaceAll(body, "\n", "\r\n") + "# <é>\r\n",
			SetParameters: values{"Password": "<new&secret>"}, ResetParameters: strs{"Size"},
			SetTags: values{"team": "security"}, RemoveTags: strs{"cost"}, Description: aws.String("new"), ManagedExecution: aws.Bool(true),
			Capabilities:    []types.Capability{"capability_named_iam", types.CapabilityCapabilityIam},
			AutoDeployment:  &types.AutoDeployment{Enabled: aws.Bool(true), RetainStacksOnAccountRemoval: aws.Bool(false), DependsOn: strs{other}},
			RemoveDependsOn: strs{other + "0"}, ExecutionRoleName: "stacksets-exec-custom-role",
			ExecutionRoleTemplate: stackset.ExecutionRoleTemplate{Body: body, OutputBucket: "bucket"}, Run: counts,
		}),
	}
}

func releasedEnv() *env {
	e := newEnv(serviceManaged())
	e.AddTemplate(presignedURL, body)
	e.seed(prod, east, values{"Env": "test"}, a1)
	e.seed(prod, east, nil, a2)
	e.seed(dev, east, nil, b1, b2)
	return e
}

// releasedIDs returns, by call, the operation IDs that commit 42e3b30 sent. Users have stored them, so the file is
// never generated again.
func releasedIDs(t *testing.T) map[string][]string {
	t.Helper()
	text, err := os.ReadFile("testdata/released-operation-ids.txt")
	require.NoError(t, err)
	ids := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		label, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		ids[label] = append(ids[label], id)
	}
	return ids
}

func operationIDsOf(operations []stacksettest.Operation) (ids []string) {
	for _, op := range operations {
		ids = append(ids, op.ID)
	}
	return ids
}

func TestOperationIDsAreTheReleasedOnes(t *testing.T) {
	released := releasedIDs(t)
	for label, run := range releasedCalls() {
		t.Run(label, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e := releasedEnv()
				done(t)(run(t.Context(), e.client))
				want, got := released[label], operationIDsOf(e.Operations(name))
				require.NotEmpty(t, want)
				switch label {
				case "CreateOverrides": // RegionOrder now cuts its steps up.
					assert.Contains(t, got, want[0])
				case "SyncPruneOUs": // It now has one more create, to prove what it prunes.
					assert.Subset(t, got, want)
				case "SetURL": // The signature is no part of a new ID. The next test finds the released one.
					assert.NotEqual(t, want, got)
				default:
					assert.Equal(t, want, got)
				}
			})
		})
	}
}

// The operations here do nothing, so only their IDs can keep the call from starting its own.
func TestTokenFindsTheOperationsThatTheReleaseStarted(t *testing.T) {
	released := releasedIDs(t)
	for label, run := range releasedCalls() {
		t.Run(label, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e := releasedEnv()
				for _, id := range released[label] {
					e.startUnder(t, id)
				}
				result, _ := run(t.Context(), e.client)
				require.NotNil(t, result)
				var joined []string
				for _, op := range result.Operations {
					joined = append(joined, op.ID)
				}
				assert.Subset(t, joined, released[label])
			})
		})
	}
}

// startUnder runs an operation with the ID that reaches no account.
func (e *env) startUnder(t *testing.T, id string) {
	t.Helper()
	_, err := e.sdk.CreateStackInstances(t.Context(), &cloudformation.CreateStackInstancesInput{
		StackSetName: setName, OperationId: &id, Regions: strs{east}, DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{vacant}},
	})
	require.NoError(t, err)
	time.Sleep(time.Minute)
}
