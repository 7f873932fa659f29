//go:build live

package stackset_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset"
)

// rawUpdate sends a plain UpdateStackSet that keeps the template, and does not wait for it.
func (p *probe) rawUpdate(in cfn.UpdateStackSetInput) *string {
	in.StackSetName, in.UsePreviousTemplate = &p.name, aws.Bool(true)
	out, err := p.sdk.UpdateStackSet(p.ctx, &in)
	require.NoError(p.T, err)
	return out.OperationId
}

func (p *probe) queueOperations() {
	done(p.T)(p.client.UpdateStackSet(p.ctx, &setInput{StackSetName: p.name, ManagedExecution: aws.Bool(true)}))
}

func TestLiveLeftBehind(t *testing.T) {
	ask(t, "How does an instance read that a targeted UpdateStackSet leaves behind?", func(p *probe) string {
		p.rawCreate(wholeOUs(p.Setting(liveOU)))
		others := p.accountThrough(p.Setting(liveOU))
		others.AccountFilterType = difference
		done(p.T)(p.wait(p.rawUpdate(cfn.UpdateStackSetInput{
			DeploymentTargets: others, Regions: p.here,
			Parameters: []types.Parameter{{ParameterKey: aws.String("Size"), UsePreviousValue: aws.Bool(true)}},
		})))
		in := p.listed()
		require.Equal(p.T, types.StackInstanceStatusOutdated, in.Status, "a stage relies on UsePreviousValue marking it")
		return "OUTDATED and " + string(in.StackInstanceStatus.DetailedStatus)
	})
}

func TestLiveStopQueued(t *testing.T) {
	ask(t, "Can a QUEUED operation be stopped?", func(p *probe) string {
		p.rawCreate(wholeOUs(p.Setting(liveOU)))
		p.queueOperations()
		p.rawUpdate(cfn.UpdateStackSetInput{})
		second := p.rawUpdate(cfn.UpdateStackSetInput{})
		out, err := p.sdk.DescribeStackSetOperation(p.ctx,
			&cfn.DescribeStackSetOperationInput{StackSetName: &p.name, OperationId: second})
		require.NoError(p.T, err)
		require.Equal(p.T, types.StackSetOperationStatusQueued, out.StackSetOperation.Status, "too late to ask; run again")
		_, err = p.sdk.StopStackSetOperation(p.ctx, &cfn.StopStackSetOperationInput{StackSetName: &p.name, OperationId: second})
		return p.verdict(err)
	})
}

func TestLiveDetectionSubmit(t *testing.T) {
	ask(t, "How is a drift detection answered under a used ID, and on a busy set that queues?", func(p *probe) string {
		p.rawCreate(wholeOUs(p.Setting(liveOU)))
		p.queueOperations()
		in := &cfn.DetectStackSetDriftInput{StackSetName: &p.name, OperationId: aws.String("detected")}
		_, err := p.sdk.DetectStackSetDrift(p.ctx, in)
		require.NoError(p.T, err)
		done(p.T)(p.wait(in.OperationId))
		_, reused := p.sdk.DetectStackSetDrift(p.ctx, in)

		p.rawUpdate(cfn.UpdateStackSetInput{})
		_, busy := p.sdk.DetectStackSetDrift(p.ctx, &cfn.DetectStackSetDriftInput{StackSetName: &p.name})
		return fmt.Sprintf("the used ID is %s; on a busy set it is %s", p.verdict(reused), p.verdict(busy))
	})
}

func TestLiveUncheckedDrift(t *testing.T) {
	ask(t, "What is the DriftStatus of an instance that could not be checked?", func(p *probe) string {
		skipped := p.deploy(nil, "", p.Setting(liveSuspended)).Skipped
		if len(skipped) == 0 {
			return "a suspended account gets no instance, so there is none to ask about"
		}
		drift, err := p.client.DetectDrift(p.ctx, &stackset.DetectDriftInput{StackSetName: p.name, Run: tolerant()})
		require.NotNil(p.T, drift, err)
		out, err := p.sdk.DescribeStackInstance(p.ctx, &cfn.DescribeStackInstanceInput{
			StackSetName: &p.name, StackInstanceAccount: &skipped[0].Account, StackInstanceRegion: &skipped[0].Region,
		})
		require.NoError(p.T, err)
		return string(out.StackInstance.DriftStatus)
	})
}

func TestLiveTextBeyondASCII(t *testing.T) {
	ask(t, "How does DescribeStackSet give back the description Zürich?", func(p *probe) string {
		done(p.T)(p.wait(p.rawUpdate(cfn.UpdateStackSetInput{Description: aws.String("Zürich")})))
		out, err := p.sdk.DescribeStackSet(p.ctx, &cfn.DescribeStackSetInput{StackSetName: &p.name})
		require.NoError(p.T, err)
		require.Contains(p.T, strs{"Zürich", "Z?rich"}, *out.StackSet.Description)
		return *out.StackSet.Description
	})
}

func TestLiveRetainWhenOff(t *testing.T) {
	ask(t, "Is RetainStacksOnAccountRemoval=false taken beside Enabled=false?", func(p *probe) string {
		_, err := p.sdk.UpdateStackSet(p.ctx, &cfn.UpdateStackSetInput{
			StackSetName: &p.name, UsePreviousTemplate: aws.Bool(true),
			AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(false), RetainStacksOnAccountRemoval: aws.Bool(false)},
		})
		return p.verdict(err)
	})
}

func TestLiveOperationList(t *testing.T) {
	ask(t, "How long until a new operation is listed, and where in the list?", func(p *probe) string {
		p.rawCreate(wholeOUs(p.Setting(liveChild)))
		id, sent := *p.rawUpdate(cfn.UpdateStackSetInput{}), time.Now()
		for {
			out, err := p.sdk.ListStackSetOperations(p.ctx, &cfn.ListStackSetOperationsInput{StackSetName: &p.name})
			require.NoError(p.T, err)
			for i, op := range out.Summaries {
				if *op.OperationId == id {
					return fmt.Sprintf("after %v, as number %d of %d", time.Since(sent), i+1, len(out.Summaries))
				}
			}
			require.Less(p.T, time.Since(sent), 10*time.Second, "the library allows for this much lag")
			time.Sleep(200 * time.Millisecond)
		}
	})
}
