package organization_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/orgfake"
	"github.com/awsteady/awsteady/organization"
)

// The small organization:
//
//	root           management
//	  Workloads    shared
//	    Prod       web, and a closed account
//	    Empty
//	  Prod         lab
const (
	root      = "r-ab12"
	workloads = "ou-ab12-workload"
	prod      = "ou-ab12-prod0000"
	empty     = "ou-ab12-empty000"
	topProd   = "ou-ab12-topprod0"
	missingOU = "ou-ab12-missing0"

	management = "100000000009"
	shared     = "000000000001"
	web        = "000000000002"
	closed     = "000000000003"
	lab        = "000000000004"
	outsider   = "999999999999"
)

// harness is a Client and the organization that it reads, at AWS's quotas.
type harness struct {
	*awstest.Server
	org    *orgfake.Org
	client *organization.Client
}

func newHarness(opts orgfake.Options) *harness {
	opts.ManagementAccount, opts.Quotas = management, true
	h := &harness{org: orgfake.New(opts)}
	h.Server = awstest.NewServer(h.org)
	h.SetLatency(100 * time.Millisecond)
	h.client = organization.NewFromConfig(h.Config())
	h.org.AddOU(root, "", "")
	return h
}

// bothWays runs a test on the small organization, with plain pages and then with every unknown taken the other way.
func bothWays(t *testing.T, test func(*testing.T, *harness)) {
	t.Helper()
	for name, opts := range map[string]orgfake.Options{"usual": {}, "contrary": {Contrary: true, PageSize: 1, EmptyPages: true}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := newHarness(opts)
				h.org.AddOU(workloads, root, "Workloads")
				h.org.AddOU(prod, workloads, "Prod")
				h.org.AddOU(empty, workloads, "Empty")
				h.org.AddOU(topProd, root, "Prod")
				h.org.AddAccount(shared, workloads, "shared")
				h.org.AddAccount(web, prod, "web")
				h.org.AddAccount(closed, prod, "old")
				h.org.AddAccount(lab, topProd, "lab")
				h.org.SetState(closed, "CLOSED")
				test(t, h)
			})
		})
	}
}

// addLarge adds 100 OUs on three levels, with 10 accounts in each, and returns the accounts.
func (h *harness) addLarge() (accounts []string) {
	ou := func(i int) string { return fmt.Sprintf("ou-ab12-%08d", i) }
	for i := range 100 {
		parent := root
		if i >= 5 {
			parent = ou(i/5 - 1)
		}
		h.org.AddOU(ou(i), parent, "")
		for j := range 10 {
			accounts = append(accounts, fmt.Sprintf("2%08d%03d", i, j))
			h.org.AddAccount(accounts[len(accounts)-1], ou(i), "")
		}
	}
	return accounts
}

func (h *harness) read(t *testing.T, targets ...string) *awsteady.OrgTree {
	t.Helper()
	tree, err := h.client.ReadOrganization(t.Context(), targets)
	require.NoError(t, err)
	return tree
}

func (h *harness) throttles() int {
	return len(h.Calls().Where(func(call awstest.Call) bool { return call.Code == "TooManyRequestsException" }))
}

func TestARefusalNamesTheIAMActions(t *testing.T) {
	for _, code := range []string{"AccessDeniedException", "AWSOrganizationsNotInUseException"} {
		bothWays(t, func(t *testing.T, h *harness) {
			h.Inject(awstest.Fault{Operation: "ListChildren", Code: code, Times: awstest.Always})

			tree, err := h.client.ReadOrganization(t.Context(), []string{workloads})

			assert.Nil(t, tree)
			assert.ErrorContains(t, err, code)
			assert.ErrorContains(t, err, "organizations:ListChildren")
			assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		})
	}
}

// https://github.com/awslabs/aws-deployment-framework/issues/788
func TestAThrottleAndAServiceFaultAreOutlasted(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		h.Inject(
			awstest.Fault{Operation: "ListAccountsForParent", Code: "TooManyRequestsException", Times: 15},
			awstest.Fault{Operation: "ListChildren", Code: "ServiceException", Times: 2},
			awstest.Fault{Operation: "DescribeOrganization", Code: "ConcurrentModificationException"},
		)

		assert.Len(t, h.read(t, root).Accounts, 5)
	})
}

func TestNilsAreRefused(t *testing.T) {
	var none *organization.Client
	_, err := none.ReadOrganization(t.Context(), nil)
	assert.ErrorContains(t, err, "organization: no SDK client")

	_, err = newHarness(orgfake.Options{}).client.FindID(t.Context(), nil)
	assert.ErrorAs(t, err, new(*awsteady.InvalidInputError))
}
