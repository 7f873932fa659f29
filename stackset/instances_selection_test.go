package stackset_test

import (
	"fmt"
	"testing"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset"
)

// With no filter, AWS takes the whole of each OU.
// https://github.com/hashicorp/terraform-provider-aws/pull/39683
func TestOUsAndAccountsTogetherNeedAFilter(t *testing.T) {
	plain := twin(serviceManaged(), func(e *env) { e.seed(prod, east, nil, a1, a2, a3) })
	_, err := plain.sdk.DeleteStackInstances(t.Context(), &cfn.DeleteStackInstancesInput{
		StackSetName: setName, Regions: strs{east}, RetainStacks: destroy,
		DeploymentTargets: &types.DeploymentTargets{OrganizationalUnitIds: strs{prod}, Accounts: strs{a1}},
	})
	require.NoError(t, err)
	require.Empty(t, plain.places(), "with no filter, the whole OU goes")

	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		in := createOf(prod, a1)
		_, err := e.client.CreateStackInstances(t.Context(), in)
		e.requireRefused(t, err, "AccountFilter", "mixes OUs and accounts")

		in.AccountFilter = intersection
		done(t)(e.client.CreateStackInstances(t.Context(), in))
		done(t)(e.client.UpdateStackInstances(t.Context(), updateOf(nil, prod)))
		assert.Equal(t, at(east, a1), e.places())
	})
}

func TestMoreThanFiftyOUs(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		accounts := manyAccounts(51)
		var ous []string
		for i, account := range accounts {
			ous = append(ous, fmt.Sprintf("ou-1abc-%08d", i))
			e.AddOU(ous[i], root, account)
		}
		for _, result := range []*stackset.Result{
			done(t)(e.client.CreateStackInstances(t.Context(), &createInput{
				StackSetName: name, Targets: ous, Regions: strs{east, west},
			})),
			done(t)(e.client.UpdateStackInstances(t.Context(), &updateInput{
				StackSetName: name, Targets: ous, Regions: strs{east, west},
			})),
			done(t)(e.client.DeleteStackInstances(t.Context(), &deleteInput{
				StackSetName: name, Targets: accounts, Regions: strs{east}, RetainStacks: destroy,
			})),
			done(t)(e.client.DeleteStackInstances(t.Context(), &deleteInput{
				StackSetName: name, Targets: ous, Regions: strs{west}, RetainStacks: destroy,
			})),
		} {
			assert.Len(t, result.Operations, 2)
		}
		assert.Empty(t, e.places())
	})
}

func TestRefusedByWhatExists(t *testing.T) {
	e := newEnv(serviceManaged())
	e.seed(root, east, nil, a1)
	e.seed(dev, east, nil, b1)
	update := func(in updateInput) error {
		in.StackSetName = name
		_, err := e.client.UpdateStackInstances(t.Context(), &in)
		return err
	}
	sync := func(groups ...stackset.Group) error {
		_, err := e.client.SyncStackInstances(t.Context(), &syncInput{StackSetName: name, Groups: groups})
		return err
	}
	here, x := strs{east}, values{"Env": "x"}
	e.requireRefused(t, update(updateInput{Targets: strs{b1, b2}, Regions: here}), "Targets", b2+": no instance")
	e.requireRefused(t, update(updateInput{Targets: strs{dev}, Regions: strs{west}}), "Regions", "not deployed there")
	e.requireRefused(t, update(updateInput{Targets: strs{dev}, Regions: here, SetOverrides: x}), "Targets", "cannot tell which")
	e.requireRefused(t, update(updateInput{
		Targets: strs{b1}, Regions: here, SetOverrides: values{"env": "x"},
	}), `SetOverrides["env"]`, "no such parameter")
	e.requireRefused(t, sync(stackset.Group{Targets: strs{b2}, Regions: here}), "Groups[0].Targets", "add the OU")
	e.requireRefused(t, sync(stackset.Group{Targets: strs{dev}, Regions: here, SetOverrides: x}, stackset.Group{
		Targets: strs{b1}, Regions: here, SetOverrides: values{"Env": "y"},
	}),
		`Groups[1].SetOverrides["Env"]`, "another value in Groups[0].SetOverrides")

	e = newEnv(selfManaged())
	e.requireRefused(t, sync(stackset.Group{Targets: strs{dev}, Regions: here}), "Groups[0].Targets", "self-managed")
}

func TestTargetsThatTheOrganizationLacksAreRefused(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1)
		for target, text := range map[string]string{"ou-1abc-nosuchou": "no such OU", "r-none": "no such OU or root",
			bystander: "not an account of the organization"} {
			for _, call := range []writingCall{creating(*createOf(target)), updating(*updateOf(nil, target)),
				deleting(*deleteOf(target))} {
				_, err := call(t.Context(), e.client)
				e.requireRefused(t, err, "Targets", text)
			}
		}
	})
}
