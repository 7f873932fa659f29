//go:build live

package organization_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/live"
	"github.com/awsteady/awsteady/internal/testing/orgfake"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/retry"
)

const accountSetting = "AWSTEADY_LIVE_ACCOUNT" // a member account, which is only read

// ask gives find the plain SDK with no retries, and the account and its parent as our Client reads them.
func ask(t *testing.T, question string, find func(s *live.Session, api *sdk.Client, account, parent string) string) {
	t.Helper()
	fake := func(otherWay bool) (aws.Config, map[string]string) {
		h := newHarness(orgfake.Options{Contrary: otherWay})
		h.org.AddAccount(web, prod, "web")
		return h.Config(), map[string]string{accountSetting: web}
	}
	live.Ask(t, question, fake, func(s *live.Session) string {
		account := s.Setting(accountSetting)
		tree, err := organization.NewFromConfig(s.Config).ReadOrganization(s.T.Context(), []string{account})
		require.NoError(s.T, err)
		require.Contains(s.T, tree.Accounts, account)
		api := sdk.NewFromConfig(s.Config, func(o *sdk.Options) { o.Retryer = aws.NopRetryer{} })
		return find(s, api, account, tree.Accounts[account].Parent)
	})
}

func TestLiveAccountPaths(t *testing.T) {
	ask(t, "Does an account have Paths and State?", func(s *live.Session, api *sdk.Client, account, parent string) string {
		described, err := api.DescribeAccount(s.T.Context(), &sdk.DescribeAccountInput{AccountId: &account})
		require.NoError(s.T, err)
		parents, err := api.ListParents(s.T.Context(), &sdk.ListParentsInput{ChildId: &account})
		require.NoError(s.T, err)
		for _, listed := range parents.Parents {
			require.Equal(s.T, parent, aws.ToString(listed.Id), "the parent that we take from Paths")
		}
		a := described.Account
		return fmt.Sprintf("Paths %q, State %q, Status %q", a.Paths, a.State, a.Status)
	})
}

func TestLiveSharedQuota(t *testing.T) {
	ask(t, "Do the lists by parent share a quota?", func(s *live.Session, api *sdk.Client, _, parent string) string {
		const each = 7 // within one operation's burst of 8, and beyond it for two
		var (
			requests  sync.WaitGroup
			throttles atomic.Int32
		)
		count := func(_ any, err error) {
			if retry.Classify(err, nil) == retry.Throttled {
				throttles.Add(1)
			} else if err != nil {
				s.T.Error(err)
			}
		}
		for range each {
			requests.Go(func() {
				count(api.ListAccountsForParent(s.T.Context(), &sdk.ListAccountsForParentInput{ParentId: &parent}))
			})
			requests.Go(func() {
				in := &sdk.ListOrganizationalUnitsForParentInput{ParentId: &parent}
				count(api.ListOrganizationalUnitsForParent(s.T.Context(), in))
			})
		}
		requests.Wait()
		return fmt.Sprintf("%d of %d were throttled; none means separate quotas", throttles.Load(), 2*each)
	})
}
