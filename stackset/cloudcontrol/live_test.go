//go:build live

package cloudcontrol_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/live"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
	"github.com/awsteady/awsteady/waiter"
)

// liveTemplate makes nothing that costs or grants anything.
const liveTemplate = `{"Parameters": {"Password": {"Type": "String", "NoEcho": true, "Default": "dummy"}},
	"Resources": {"Nothing": {"Type": "AWS::CloudFormation::WaitConditionHandle"}}}`

func liveFake(otherWay bool) (aws.Config, map[string]string) {
	fake := stacksettest.New(func(o *stacksettest.Options) {
		if facts := stackfacts.In(o); otherWay {
			*facts = stackfacts.Contrary()
			facts.DeleteOmittedInstances = true
		}
	})
	return fake.Config(), map[string]string{"AWSTEADY_LIVE_ACCOUNT": account}
}

// throwaway is a self-managed set that is removed when the test ends.
type throwaway struct {
	*live.Session
	name, id string
	api      *sdk.Client
	cfn      *cloudformation.Client
}

func ask(t *testing.T, question string, answer func(*throwaway) string) {
	live.Ask(t, question, liveFake, func(s *live.Session) string {
		set := &throwaway{
			Session: s, name: s.Name(), api: sdk.NewFromConfig(s.Config), cfn: cloudformation.NewFromConfig(s.Config),
		}
		out, err := set.cfn.CreateStackSet(s.T.Context(), &cloudformation.CreateStackSetInput{
			StackSetName: &set.name, TemplateBody: aws.String(liveTemplate), Description: aws.String("old"),
			Parameters: []cfntypes.Parameter{{ParameterKey: aws.String("Password"), ParameterValue: aws.String("dummy")}},
		})
		require.NoError(s.T, err)
		set.id = *out.StackSetId
		s.Remove("stack set "+set.name, set.remove)
		return answer(set)
	})
}

func (s *throwaway) instances(ctx context.Context) []cfntypes.StackInstanceSummary {
	out, err := s.cfn.ListStackInstances(ctx, &cloudformation.ListStackInstancesInput{StackSetName: &s.name})
	require.NoError(s.T, err)
	return out.Summaries
}

func (s *throwaway) remove(ctx context.Context) error {
	for _, instance := range s.instances(ctx) {
		started, err := s.cfn.DeleteStackInstances(ctx, &cloudformation.DeleteStackInstancesInput{
			StackSetName: &s.name, Accounts: []string{*instance.Account}, Regions: []string{*instance.Region},
			RetainStacks: aws.Bool(false),
		})
		if err != nil {
			return err
		}
		_, err = waiter.Wait(ctx, waiter.Operation{}, waiter.Options{MinDelay: 2 * time.Second},
			func(ctx context.Context) (struct{}, waiter.Status, error) {
				out, err := s.cfn.DescribeStackSetOperation(ctx, &cloudformation.DescribeStackSetOperationInput{
					StackSetName: &s.name, OperationId: started.OperationId,
				})
				if err == nil && out.StackSetOperation.EndTimestamp != nil {
					return struct{}{}, waiter.Status{State: waiter.Succeeded}, nil
				}
				return struct{}{}, waiter.Status{}, err
			})
		if err != nil {
			return err
		}
	}
	_, err := s.cfn.DeleteStackSet(ctx, &cloudformation.DeleteStackSetInput{StackSetName: &s.name})
	return err
}

// run sends a patch with the plain SDK, and returns its request's token once it has ended.
func (s *throwaway) run(document string, clientToken *string) (string, error) {
	out, err := s.api.UpdateResource(s.T.Context(), &sdk.UpdateResourceInput{
		TypeName: aws.String(typeName), Identifier: &s.id, PatchDocument: &document, ClientToken: clientToken,
	})
	if err != nil {
		return "", err
	}
	token := *out.ProgressEvent.RequestToken
	_, err = cloudcontrol.New(s.api).WaitForRequest(s.T.Context(), &cloudcontrol.WaitForRequestInput{RequestToken: token})
	return token, err
}

func (s *throwaway) mustRun(ops ...string) {
	_, err := s.run(patch(ops...), nil)
	require.NoError(s.T, err)
}

// model reads the set by its bare name, which AWS's documentation does not promise to take.
func (s *throwaway) model() map[string]any {
	out, err := s.api.GetResource(s.T.Context(), &sdk.GetResourceInput{TypeName: aws.String(typeName), Identifier: &s.name})
	require.NoError(s.T, err)
	var model map[string]any
	require.NoError(s.T, json.Unmarshal([]byte(*out.ResourceDescription.Properties), &model))
	return model
}

func TestLiveOmittedInstances(t *testing.T) {
	ask(t, "What does a patch with no StackInstancesGroup do to instances?", func(s *throwaway) string {
		s.mustRun(add("/StackInstancesGroup", fmt.Sprintf(`[{"DeploymentTargets": {"Accounts": [%q]}, "Regions": [%q]}]`,
			s.Setting("AWSTEADY_LIVE_ACCOUNT"), s.Config.Region)))
		require.Len(s.T, s.instances(s.T.Context()), 1)
		require.NotContains(s.T, s.model(), "StackInstancesGroup", "write-only properties are not read")
		s.mustRun(add("/Description", `"new"`))
		if len(s.instances(s.T.Context())) == 0 {
			return "IT DELETES THEM: do not use package cloudcontrol on a set with instances"
		}
		return "it leaves them alone"
	})
}

func TestLiveNoEchoWriteBack(t *testing.T) {
	ask(t, "Does a patch store the mask over a NoEcho value?", func(s *throwaway) string {
		s.mustRun(add("/Description", `"new"`))
		// A template that no longer hides the parameter shows what is stored.
		_, err := s.cfn.UpdateStackSet(s.T.Context(), &cloudformation.UpdateStackSetInput{
			StackSetName: &s.name,
			TemplateBody: aws.String(strings.Replace(liveTemplate, `"NoEcho": true`, `"NoEcho": false`, 1)),
			Parameters:   []cfntypes.Parameter{{ParameterKey: aws.String("Password"), UsePreviousValue: aws.Bool(true)}},
		})
		require.NoError(s.T, err)
		time.Sleep(time.Minute) // The operation has no instance to update.
		return fmt.Sprint("the parameters are now ", s.model()["Parameters"])
	})
}

func TestLiveAbsentRemoval(t *testing.T) {
	ask(t, "Is a patch that removes what is not there refused?", func(s *throwaway) string {
		if _, err := s.run(patch(remove("/TemplateURL")), nil); err != nil {
			require.Equal(s.T, "ValidationException", retry.Code(err))
			return "yes"
		}
		return "no"
	})
}

func TestLiveIgnoredChanges(t *testing.T) {
	ask(t, "Do a change of Capabilities alone, and the removal of Description, take effect?", func(s *throwaway) string {
		s.mustRun(add("/Capabilities", `["CAPABILITY_IAM"]`))
		capabilities := s.model()["Capabilities"]
		s.mustRun(remove("/Description"))
		return fmt.Sprintf("Capabilities is %v, and Description is %v", capabilities, s.model()["Description"])
	})
}

func TestLiveReplayAndListing(t *testing.T) {
	ask(t, "Does a replay return the first request, and is that listed under the set's ID?", func(s *throwaway) string {
		first, err := s.run(newDescription, &s.name)
		require.NoError(s.T, err)
		second, err := s.run(newDescription, &s.name)
		require.NoError(s.T, err)
		require.Equal(s.T, first, second)

		identifiers := map[string]string{}
		for pages := sdk.NewListResourceRequestsPaginator(s.api, &sdk.ListResourceRequestsInput{}); pages.HasMorePages(); {
			page, err := pages.NextPage(s.T.Context())
			require.NoError(s.T, err)
			for _, event := range page.ResourceRequestStatusSummaries {
				identifiers[aws.ToString(event.RequestToken)] = aws.ToString(event.Identifier)
			}
		}
		require.Equal(s.T, s.id, identifiers[first])
		return "yes to both"
	})
}

func TestLiveTokenConflict(t *testing.T) {
	ask(t, "Does a used client token get a conflict that names its request, even with a patch that cannot apply?",
		func(s *throwaway) string {
			first, err := s.run(newDescription, &s.name)
			require.NoError(s.T, err)
			failingTest := patch(op("test", "/StackSetId", `""`))

			_, err = s.run(failingTest, &s.name)
			require.Equal(s.T, "ClientTokenConflictException", retry.Code(err))
			require.ErrorContains(s.T, err, "with RequestToken "+first)
			_, err = s.run(failingTest, aws.String(s.name+"-unused"))
			require.Equal(s.T, "ValidationException", retry.Code(err))
			return "yes, and an unused token gets a refusal"
		})
}

func TestLiveQuestionMarksInModel(t *testing.T) {
	ask(t, "Does GetResource give back text beyond ASCII?", func(s *throwaway) string {
		s.mustRun(add("/Description", `"Zürich"`))
		return fmt.Sprintf("Zürich reads as %v", s.model()["Description"])
	})
}
