//go:build live

package stackset_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/testing/live"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// The questions run in the management account, with trusted access on. They deploy a stack
// that holds nothing to the accounts that these name.
const (
	liveOU        = "AWSTEADY_LIVE_OU"           // a small OU, with an account outside its child
	liveChild     = "AWSTEADY_LIVE_CHILD_OU"     // an OU beneath it
	liveAccount   = "AWSTEADY_LIVE_OU_ACCOUNT"   // an account in the child
	liveSuspended = "AWSTEADY_LIVE_SUSPENDED_OU" // an OU with a suspended account

	liveBody = `Parameters:
  Size: {Type: String, Default: small}
  Password: {Type: String, NoEcho: true, Default: none}
Resources:
  Nothing: {Type: "AWS::CloudFormation::WaitConditionHandle"}
`
)

func liveFake(other bool) (aws.Config, map[string]string) {
	var option func(*stacksettest.Options)
	if other {
		option = otherWay
	}
	e := newEnv(stacksettest.StackSet{}, option)
	e.SuspendAccount(b2)
	return e.Config(), values{liveOU: prod, liveChild: team, liveAccount: a3, liveSuspended: dev, liveSpareOU: vacant}
}

// probe is a throwaway service-managed set.
type probe struct {
	*live.Session
	ctx    context.Context //nolint:containedctx // It lives for one question.
	client *stackset.Client
	sdk    *cfn.Client
	name   string
	here   []string
}

func ask(t *testing.T, question string, answer func(*probe) string) {
	live.Ask(t, question, liveFake, func(s *live.Session) string { return answer(newProbe(s)) })
}

func newProbe(s *live.Session) *probe {
	p := &probe{
		Session: s, ctx: s.T.Context(), name: s.Name(), here: strs{s.Config.Region},
		client: stackset.NewFromConfig(s.Config), sdk: cfn.NewFromConfig(s.Config),
	}
	s.Remove("stack set "+p.name, p.remove)
	_, err := p.client.CreateStackSet(p.ctx, &stackset.CreateStackSetInput{
		StackSetName: p.name, TemplateBody: liveBody, Description: "throwaway", Parameters: values{"Size": "large"},
		PermissionModel: types.PermissionModelsServiceManaged, AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(false)},
	})
	require.NoError(s.T, err)
	return p
}

func (p *probe) remove(ctx context.Context) error {
	set, err := p.client.GetStackSet(ctx, &stackset.GetStackSetInput{StackSetName: p.name})
	if errors.Is(err, awsteady.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	// The second pass drops the instances of suspended accounts.
	for _, retain := range []bool{false, true} {
		if len(set.OrganizationalUnitIds) == 0 {
			break
		}
		if _, err := p.client.DeleteStackInstances(ctx, &deleteInput{
			StackSetName: p.name, Targets: set.OrganizationalUnitIds, Regions: p.here, RetainStacks: &retain,
		}); err != nil {
			return err
		}
	}
	_, err = p.client.DeleteStackSet(ctx, &stackset.DeleteStackSetInput{StackSetName: p.name})
	return err
}

func (p *probe) deploy(overrides values, filter types.AccountFilterType, targets ...string) *stackset.Result {
	return done(p.T)(p.client.CreateStackInstances(p.ctx, &createInput{
		StackSetName: p.name, Targets: targets, AccountFilter: filter, Regions: p.here, SetOverrides: overrides,
	}))
}

func (p *probe) wait(id *string) (*stackset.Result, error) {
	return p.client.WaitForOperation(p.ctx, &stackset.WaitForOperationInput{StackSetName: p.name, OperationID: *id})
}

// update sends a plain UpdateStackInstances, and says what came of it.
func (p *probe) update(ou string, overrides ...types.Parameter) string {
	out, err := p.sdk.UpdateStackInstances(p.ctx, &cfn.UpdateStackInstancesInput{
		StackSetName: &p.name, Regions: p.here, DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{ou}},
		ParameterOverrides: overrides,
	})
	if err != nil {
		require.NotEmpty(p.T, retry.Code(err), err)
		return "refused: " + err.Error()
	}
	result, err := p.wait(out.OperationId)
	if err != nil {
		return "failed: " + requireFailed(p.T, err).Error()
	}
	return fmt.Sprintf("accepted, and reached %d instances", len(result.Instances))
}

func (p *probe) instance() types.StackInstance {
	d, err := p.client.GetStackInstances(p.ctx, &stackset.ListStackInstancesInput{
		StackSetName: p.name, Targets: strs{p.Setting(liveAccount)}, WithOverrides: true,
	})
	require.NoError(p.T, err)
	return d.Instances[0]
}

func shown(parameters []types.Parameter) values {
	byKey := values{}
	for _, p := range parameters {
		byKey[*p.ParameterKey] = aws.ToString(p.ParameterValue)
	}
	return byKey
}

func TestLiveOmittedFields(t *testing.T) {
	ask(t, "What does an UpdateStackSet with no Parameters and no Description keep?", func(p *probe) string {
		out, err := p.sdk.UpdateStackSet(p.ctx, &cfn.UpdateStackSetInput{
			StackSetName: &p.name, UsePreviousTemplate: aws.Bool(true),
			ManagedExecution: &types.ManagedExecution{Active: aws.Bool(true)},
		})
		require.NoError(p.T, err)
		done(p.T)(p.wait(out.OperationId))
		set, err := p.client.GetStackSet(p.ctx, &stackset.GetStackSetInput{StackSetName: p.name})
		require.NoError(p.T, err)
		require.Equal(p.T, "large", shown(set.Parameters)["Size"],
			"a change of ManagedExecution relies on the parameters staying")
		return fmt.Sprintf("the parameters; the description is %q", aws.ToString(set.Description))
	})
}

func TestLiveUsePreviousValue(t *testing.T) {
	ask(t, "Does UsePreviousValue keep a set's parameter?", func(p *probe) string {
		done(p.T)(p.client.UpdateStackSet(p.ctx, &setInput{StackSetName: p.name, SetParameters: values{"Password": secret}}))
		set, err := p.client.GetStackSet(p.ctx, &stackset.GetStackSetInput{StackSetName: p.name})
		require.NoError(p.T, err)
		require.Equal(p.T, values{"Size": "large", "Password": stackset.Masked}, shown(set.Parameters))
		return "yes"
	})
}

func TestLiveReplay(t *testing.T) {
	ask(t, "How is an identical request under a used OperationId answered?", func(p *probe) string {
		in := &cfn.UpdateStackSetInput{
			StackSetName: &p.name, UsePreviousTemplate: aws.Bool(true), OperationId: aws.String("replayed"),
		}
		_, err := p.sdk.UpdateStackSet(p.ctx, in)
		require.NoError(p.T, err)
		done(p.T)(p.wait(in.OperationId))
		if _, err = p.sdk.UpdateStackSet(p.ctx, in); err != nil {
			require.Equal(p.T, "OperationIdAlreadyExistsException", retry.Code(err))
			return "409"
		}
		history, err := p.sdk.ListStackSetOperations(p.ctx, &cfn.ListStackSetOperationsInput{StackSetName: &p.name})
		require.NoError(p.T, err)
		require.Len(p.T, history.Summaries, 1)
		return "200, with no second operation"
	})
}

func TestLiveOverrides(t *testing.T) {
	ask(t, "Are NoEcho overrides masked, and what does UsePreviousValue do for an override that is absent?",
		func(p *probe) string {
			p.deploy(values{"Password": secret}, "", p.Setting(liveChild))
			value := shown(p.instance().ParameterOverrides)["Password"]
			require.Contains(p.T, strs{secret, stackset.Masked}, value)
			return fmt.Sprintf("masked: %t; %s", value == stackset.Masked, p.update(p.Setting(liveChild), types.Parameter{
				ParameterKey: aws.String("Size"), UsePreviousValue: aws.Bool(true),
			}))
		})
}

func TestLiveNestedOUs(t *testing.T) {
	ask(t, "May an update name a child of a target, and what does a create through the child do to an existing instance?",
		func(p *probe) string {
			p.deploy(values{"Size": "huge"}, "", p.Setting(liveOU))
			update := p.update(p.Setting(liveChild))
			p.deploy(nil, "", p.Setting(liveChild))
			in := p.instance()
			require.Equal(p.T, "huge", shown(in.ParameterOverrides)["Size"], "a create with no overrides must keep them")
			return fmt.Sprintf("the update is %s; relabelled: %t", update, *in.OrganizationalUnitId == p.Setting(liveChild))
		})
}

func TestLiveFilteredOU(t *testing.T) {
	ask(t,
		"May an update name an OU of which only some accounts have an instance, and does a create that selects nobody succeed?", func(p *probe) string {
			p.deploy(nil, intersection, p.Setting(liveOU), p.Setting(liveAccount))
			update := p.update(p.Setting(liveOU))
			p.deploy(nil, "", p.Setting(liveOU))
			require.Empty(p.T, p.deploy(nil, "", p.Setting(liveOU)).Instances)
			return "the update is " + update + "; the create succeeds"
		})
}

func TestLiveSuspendedAccount(t *testing.T) {
	ask(t, "What is a suspended account's row in an operation's results?", func(p *probe) string {
		result := p.deploy(nil, "", p.Setting(liveSuspended))
		if len(result.Skipped) == 0 {
			return "it gets no instance"
		}
		rows, err := p.sdk.ListStackSetOperationResults(p.ctx, &cfn.ListStackSetOperationResultsInput{
			StackSetName: &p.name, OperationId: &result.Operations[0].ID,
		})
		require.NoError(p.T, err)
		for _, row := range rows.Summaries {
			if *row.Account == result.Skipped[0].Account {
				return string(row.Status)
			}
		}
		return "it has none"
	})
}
