package organization_test

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/orgfake"
	"github.com/awsteady/awsteady/organization"
)

func TestTheTreeHoldsEachTargetWithAllBeneathAndAboveIt(t *testing.T) {
	for name, c := range map[string]struct{ targets, ous, accounts []string }{
		"nothing":        {},
		"a leaf":         {[]string{prod}, []string{root, workloads, prod}, []string{web, closed}},
		"an empty OU":    {[]string{empty}, []string{root, workloads, empty}, nil},
		"nested OUs":     {[]string{prod, workloads, prod}, []string{root, workloads, prod, empty}, []string{shared, web, closed}},
		"an account":     {[]string{" " + web + ","}, []string{root, workloads, prod}, []string{web}},
		"a name":         {[]string{"lab"}, []string{root, topProd}, []string{lab}},
		"what is absent": {[]string{missingOU, "r-zz99", outsider, "nobody"}, nil, nil},
		"a missing path": {[]string{"/Nowhere"}, []string{root}, nil},
		"the root": {
			[]string{"/"}, []string{root, workloads, prod, empty, topProd}, []string{management, shared, web, closed, lab},
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, h *harness) {
				tree := h.read(t, c.targets...)

				assert.Equal(t, management, tree.ManagementAccount)
				assert.ElementsMatch(t, c.ous, slices.Collect(maps.Keys(tree.OUs)))
				assert.ElementsMatch(t, c.accounts, slices.Collect(maps.Keys(tree.Accounts)))
				for id, ou := range tree.OUs {
					assert.Equal(t, h.org.Parent(id), ou.Parent)
				}
				for id, account := range tree.Accounts {
					assert.Equal(t, h.org.Parent(id), account.Parent)
				}
				assert.Zero(t, h.throttles())
			})
		})
	}
}

// https://github.com/awslabs/aws-deployment-framework/pull/813
func TestAClosedAccountIsKnownByItsStateOrItsStatus(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		accounts := h.read(t, prod).Accounts

		assert.True(t, accounts[closed].Closed())
		assert.Equal(t, awsteady.OrgAccount{Name: "web", Parent: prod, State: "ACTIVE"}, accounts[web])
	})
}

func TestAFailureAtAnyRequestIsAnErrorAndNeverASmallerTree(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		targets := []string{"/Workloads/Prod", empty, lab, "shared"}
		h.read(t, targets...)
		for skip := range len(h.Calls()) {
			h.ClearFaults()
			h.Inject(awstest.Fault{Code: "AccessDeniedException", Skip: skip})

			tree, err := organization.NewFromConfig(h.Config()).ReadOrganization(t.Context(), targets)

			require.Error(t, err, "request %d", skip)
			require.Nil(t, tree)
		}
	})
}

func TestAnOUThatIsListedAndThenNotFoundIsAnError(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		h.Inject(awstest.Fault{Code: "ParentNotFoundException", When: func(call awstest.Call) bool {
			return strings.Contains(call.Body, prod)
		}})

		_, err := h.client.ReadOrganization(t.Context(), []string{workloads})

		assert.ErrorContains(t, err, prod+" was listed and then not found")
	})
}

func TestAnAccountThatIsSeenTwiceIsPlacedByAsking(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		// The list of Prod shows an account that has in truth moved up to Workloads.
		h.Inject(awstest.Fault{
			Operation: "ListAccountsForParent", Effect: awstest.Rewrite, Times: awstest.Always,
			Rewrite: func(body string) string { return strings.ReplaceAll(body, web, shared) },
		})

		assert.Equal(t, workloads, h.read(t, workloads).Accounts[shared].Parent)
	})
}

func TestEachCallSeesWhatMovedBeforeItBegan(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		h.read(t, prod, web)
		h.org.AddAccount(web, topProd, "")

		assert.NotContains(t, h.read(t, prod).Accounts, web)
		assert.Equal(t, topProd, h.read(t, web).Accounts[web].Parent)
	})
}

func TestConcurrentCallsShareTheirReads(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		h.read(t, root)
		alone := len(h.Calls())
		h.ClearCalls()

		var calls sync.WaitGroup
		for range 20 {
			calls.Go(func() {
				tree, err := h.client.ReadOrganization(t.Context(), []string{root})
				if assert.NoError(t, err) {
					assert.Len(t, tree.Accounts, 5)
				}
			})
		}
		calls.Wait()

		assert.LessOrEqual(t, len(h.Calls()), 2*alone)
	})
}

func TestManyAccountsAreNotAskedForOneByOne(t *testing.T) {
	for _, contrary := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			h := newHarness(orgfake.Options{Contrary: contrary})
			accounts := h.addLarge()

			tree := h.read(t, append(accounts, outsider)...)

			for _, id := range accounts {
				require.Equal(t, h.org.Parent(id), tree.Accounts[id].Parent)
			}
			assert.NotContains(t, tree.Accounts, outsider)
			assert.Len(t, h.Calls().To("DescribeAccount"), 1)
			assert.Empty(t, h.Calls().To("ListParents"))
			assert.Zero(t, h.throttles())
		})
	}
}

func TestABlankTargetIsRefused(t *testing.T) {
	h := newHarness(orgfake.Options{})

	_, err := h.client.ReadOrganization(t.Context(), []string{root, " "})

	assert.ErrorContains(t, err, "invalid targets[1]")
	assert.Empty(t, h.Calls())
}
