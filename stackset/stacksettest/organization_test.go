package stacksettest_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOrganizationsAnswersFromTheSeeds(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.seed(dev, newcomer)
		e.CloseAccount(inDev)

		out, err := organizations.NewFromConfig(e.Config()).ListAccountsForParent(t.Context(),
			&organizations.ListAccountsForParentInput{ParentId: aws.String(dev)})

		require.NoError(t, err)
		states := values{}
		for _, account := range out.Accounts {
			states[*account.Id] = cmp.Or(string(account.State), string(account.Status))
		}
		assert.Equal(t, values{inDev: either(e, "CLOSED", "SUSPENDED"), newcomer: "ACTIVE"}, states)
	})
}

func TestServiceManagedSetSkipsAClosedAccountUntilItIsReopened(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.CloseAccount(inDev)
		id := e.create(ous(dev))
		assert.Equal(t, either(e, values{}, values{inDev: "CANCELLED"}), e.results(id))
		assert.Len(t, e.results(id), int(*e.describe(id).StatusDetails.TotalStackInstancesCount))

		e.ReopenAccount(inDev)
		assert.Equal(t, values{inDev: "OUTDATED/SKIPPED_SUSPENDED_ACCOUNT"}, e.statuses())

		e.create(ous(dev))
		assert.Equal(t, values{inDev: "CURRENT/SUCCEEDED"}, e.statuses())
	})
}

func TestSelfManagedSetFailsInAClosedAccount(t *testing.T) {
	bothWays(t, selfManaged, func(t *testing.T, e *env) {
		e.seed("", inDev)
		e.SuspendAccount(inDev)

		e.remove(accounts(inDev))

		assert.Equal(t, values{inDev: "INOPERABLE/INOPERABLE"}, e.statuses())
	})
}

func TestRoleThatHasNotPropagated(t *testing.T) {
	bothWays(t, selfManaged, func(t *testing.T, e *env) {
		e.DelayRole(inDev, operationTime+time.Second)

		assert.Equal(t, values{inDev: "FAILED"}, e.results(e.create(accounts(inDev))))
		assert.Equal(t, "Account 200000000003 should have 'AWSCloudFormationStackSetExecutionRole' role with "+
			"trust relationship to Role 'AWSCloudFormationStackSetAdministrationRole'.", e.Instances(name)[0].Reason)
		assert.Equal(t, values{inDev: "SUCCEEDED"}, e.results(e.create(accounts(inDev))))
	})
}
