//go:build live

package stackset_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/live"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// The questions here are about what a request reaches. They send it with the plain SDK, since the
// library avoids the forms whose meaning is not known.

// liveSpareOU is an OU outside AWSTEADY_LIVE_OU. Setting it lets a question move AWSTEADY_LIVE_OU_ACCOUNT
// there and back, which also sets off the auto-deployment of your own stack sets.
const liveSpareOU = "AWSTEADY_LIVE_SPARE_OU"

func wholeOUs(ids ...string) *types.DeploymentTargets {
	return &types.DeploymentTargets{OrganizationalUnitIds: ids}
}

func (p *probe) accountThrough(ou string) *types.DeploymentTargets {
	return &types.DeploymentTargets{
		OrganizationalUnitIds: strs{ou}, Accounts: strs{p.Setting(liveAccount)}, AccountFilterType: intersection,
	}
}

// verdict says whether AWS took a request. Any error but AWS's own fails the test.
func (p *probe) verdict(err error) string {
	if err == nil {
		return "accepted"
	}
	require.NotEmpty(p.T, retry.Code(err), err)
	return "refused with " + retry.Code(err)
}

// rawCreate sends a plain create, waits for it, and returns its ID.
func (p *probe) rawCreate(targets *types.DeploymentTargets) *string {
	out, err := p.sdk.CreateStackInstances(p.ctx,
		&cfn.CreateStackInstancesInput{StackSetName: &p.name, DeploymentTargets: targets, Regions: p.here})
	require.NoError(p.T, err)
	done(p.T)(p.wait(out.OperationId))
	return out.OperationId
}

// rawDelete sends a plain delete, and waits for it if AWS takes it. The caller reads what it did.
func (p *probe) rawDelete(targets *types.DeploymentTargets) {
	out, err := p.sdk.DeleteStackInstances(p.ctx, &cfn.DeleteStackInstancesInput{
		StackSetName: &p.name, DeploymentTargets: targets, Regions: p.here, RetainStacks: aws.Bool(false),
	})
	if err == nil {
		done(p.T)(p.wait(out.OperationId))
	}
	p.T.Log("the delete is", p.verdict(err))
}

// listed returns the instance of AWSTEADY_LIVE_OU_ACCOUNT, or nil.
func (p *probe) listed() *types.StackInstanceSummary {
	out, err := p.sdk.ListStackInstances(p.ctx,
		&cfn.ListStackInstancesInput{StackSetName: &p.name, StackInstanceAccount: aws.String(p.Setting(liveAccount))})
	require.NoError(p.T, err)
	if len(out.Summaries) == 0 {
		return nil
	}
	return &out.Summaries[0]
}

func (p *probe) deployAutomatically() {
	done(p.T)(p.client.UpdateStackSet(p.ctx,
		&setInput{StackSetName: p.name, AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(true)}}))
}

func (p *probe) isTarget(ou string) bool {
	out, err := p.sdk.ListStackSetAutoDeploymentTargets(p.ctx,
		&cfn.ListStackSetAutoDeploymentTargetsInput{StackSetName: &p.name})
	require.NoError(p.T, err)
	return slices.ContainsFunc(out.Summaries, func(target types.StackSetAutoDeploymentTargetSummary) bool {
		return aws.ToString(target.OrganizationalUnitId) == ou
	})
}

func TestLiveCreateResults(t *testing.T) {
	ask(t, "Do a create's results name a CURRENT instance that was there already?", func(p *probe) string {
		p.rawCreate(wholeOUs(p.Setting(liveChild)))
		result := done(p.T)(p.wait(p.rawCreate(wholeOUs(p.Setting(liveOU)))))
		return fmt.Sprint(slices.ContainsFunc(result.Instances, func(in stackset.InstanceResult) bool {
			return in.Account == p.Setting(liveAccount)
		}))
	})
}

func TestLiveUnknownOU(t *testing.T) {
	ask(t, "Is a create for an OU that does not exist taken?", func(p *probe) string {
		missing := p.Setting(liveOU)[:len(p.Setting(liveOU))-8] + "00000000"
		out, err := p.sdk.CreateStackInstances(p.ctx,
			&cfn.CreateStackInstancesInput{StackSetName: &p.name, DeploymentTargets: wholeOUs(missing), Regions: p.here})
		if err != nil {
			return p.verdict(err)
		}
		_, err = p.wait(out.OperationId)
		return fmt.Sprintf("accepted, and its operation gives the error %v", err)
	})
}

func TestLiveTopLevelAccounts(t *testing.T) {
	ask(t, "May an update of a service-managed set name accounts outside DeploymentTargets?", func(p *probe) string {
		p.rawCreate(wholeOUs(p.Setting(liveChild)))
		_, err := p.sdk.UpdateStackInstances(p.ctx,
			&cfn.UpdateStackInstancesInput{StackSetName: &p.name, Accounts: strs{p.Setting(liveAccount)}, Regions: p.here})
		return p.verdict(err)
	})
}

func TestLiveEndingTargets(t *testing.T) {
	ask(t, "Does a delete end a target if it has an account filter, or if it names the OU above?", func(p *probe) string {
		ou, child := p.Setting(liveOU), p.Setting(liveChild)
		p.deployAutomatically()
		p.rawCreate(p.accountThrough(child))
		require.True(p.T, p.isTarget(child), "the library takes every OU that a create names for a target")
		p.rawDelete(p.accountThrough(child))
		filtered := !p.isTarget(child)

		p.rawCreate(wholeOUs(child))
		p.rawCreate(wholeOUs(ou))
		p.rawDelete(wholeOUs(ou))
		require.False(p.T, p.isTarget(ou), "a delete of a whole OU must end it as a target")
		return fmt.Sprintf("with a filter: %t; through the OU above: %t", filtered, !p.isTarget(child))
	})
}

func TestLiveDeleteWithATarget(t *testing.T) {
	ask(t, "Can a set be deleted while it has a target with no instance?", func(p *probe) string {
		p.deployAutomatically()
		p.rawCreate(p.accountThrough(p.Setting(liveSpareOU))) // The account is not there, so this makes no instance.
		require.True(p.T, p.isTarget(p.Setting(liveSpareOU)))
		_, err := p.sdk.DeleteStackSet(p.ctx, &cfn.DeleteStackSetInput{StackSetName: &p.name})
		return p.verdict(err)
	})
}

// askAfterMove deploys to the child OU and the spare one, and then moves the account from the first to the second.
func askAfterMove(t *testing.T, question string, automatic bool, answer func(*probe) string) {
	var fake *stacksettest.Fake
	newFake := func(other bool) (aws.Config, map[string]string) {
		fake = newEnv(stacksettest.StackSet{}, func(o *stacksettest.Options) { o.Contrary = other }).Fake
		return fake.Config(), values{liveChild: team, liveAccount: a3, liveSpareOU: vacant}
	}
	live.Ask(t, question, newFake, func(s *live.Session) string {
		account, home, spare := s.Setting(liveAccount), s.Setting(liveChild), s.Setting(liveSpareOU)
		move := func(ctx context.Context, from, to string) error {
			if fake != nil {
				fake.MoveAccount(account, to)
				return nil
			}
			_, err := organizations.NewFromConfig(s.Config).MoveAccount(ctx,
				&organizations.MoveAccountInput{AccountId: &account, SourceParentId: &from, DestinationParentId: &to})
			return err
		}
		p := newProbe(s)
		if automatic {
			p.deployAutomatically()
		}
		p.rawCreate(p.accountThrough(spare))
		p.deploy(values{"Size": "huge"}, intersection, home, account)
		require.NoError(s.T, move(p.ctx, home, spare))
		s.Remove("the move of "+account, func(ctx context.Context) error { return move(ctx, spare, home) })
		return answer(p)
	})
}

func TestLiveMovedAccount(t *testing.T) {
	askAfterMove(t, "Through which OU does a delete find an account that has moved?", false, func(p *probe) string {
		if p.rawDelete(p.accountThrough(p.Setting(liveChild))); p.listed() == nil {
			return "the one that its instance records"
		}
		p.rawDelete(p.accountThrough(p.Setting(liveSpareOU)))
		require.Nil(p.T, p.listed(), "the library tries only these two")
		return "the one that it is in now"
	})
}

func TestLiveMoveBetweenTargets(t *testing.T) {
	askAfterMove(t, "Does a move between two targets of one set make the stack anew?", true, func(p *probe) string {
		time.Sleep(10 * time.Minute) // Nothing says when auto-deployment starts, or that it will not.
		return fmt.Sprint(len(p.instance().ParameterOverrides) == 0)
	})
}
