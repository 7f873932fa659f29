package stacksettest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func filter(name types.StackInstanceFilterName, value string) types.StackInstanceFilter {
	return types.StackInstanceFilter{Name: name, Values: &value}
}

func TestRootHoldsEveryAccountButTheManagementAccount(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.AddOU(dev, root, stacksettest.ManagementAccount)
		e.create(ous(root))
		assert.Equal(t, strs{inProd, inTeam, inDev}, e.deployedAccounts())
	})
}

func TestCreateOverInstancesThatExist(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.seed(team, inTeam)
		both := values{inProd: "SUCCEEDED", inTeam: "SUCCEEDED"}

		assert.Equal(t, either(e, both, values{inProd: "SUCCEEDED"}), e.results(e.create(ous(prod))))
		assert.Equal(t, either(e, team, prod), e.Instances(name)[1].OU)

		assert.Equal(t, both, e.results(e.create(ous(prod), days("90")...)), "overrides reach all that it selects")
		assert.Equal(t, "90", e.deployedDays(inTeam))
	})
}

func TestDeleteFindsAMovedAccount(t *testing.T) {
	for through, byDefault := range map[string]bool{dev: false, prod: true} {
		bothWays(t, serviceManaged, func(t *testing.T, e *env) {
			e.seed(dev, inDev)
			e.AddTargets(name, east, prod)
			e.MoveAccount(inDev, prod)

			e.remove(only(through, inDev))

			assert.Equal(t, either(e, byDefault, !byDefault), len(e.Instances(name)) == 0, "deleted through %s", through)
		})
	}
}

func TestRequestsThatAreRefused(t *testing.T) {
	bothWays(t, queueing, func(t *testing.T, e *env) {
		e.seed(dev, inDev)
		create := func(ids ...string) string {
			_, err := e.api.CreateStackInstances(t.Context(),
				&cfn.CreateStackInstancesInput{StackSetName: setName, DeploymentTargets: ous(ids...), Regions: strs{east}})
			return retry.Code(err)
		}
		var many strs
		for i := range 51 {
			many = append(many, fmt.Sprintf("ou-ab12-many%04d", i))
			e.AddOU(many[i], root)
		}

		assert.Empty(t, create(many[:50]...))
		assert.Equal(t, "ValidationError", create(many...))
		assert.Equal(t, either(e, "", "ValidationError"), create("ou-ab12-mistyped"))
		_, err := e.api.UpdateStackInstances(t.Context(),
			&cfn.UpdateStackInstancesInput{StackSetName: setName, Accounts: strs{inDev}, Regions: strs{east}})
		assert.Equal(t, either(e, "ValidationError", ""), retry.Code(err))
	})
}

func TestListOfInstancesIsFiltered(t *testing.T) {
	bothWays(t, serviceManaged, func(t *testing.T, e *env) {
		e.AddInstances(name,
			stacksettest.Instance{Account: inProd, Region: east, OU: prod, LastOperationID: "one"},
			stacksettest.Instance{Account: inProd, Region: west, OU: prod},
			stacksettest.Instance{Account: inTeam, Region: east, OU: prod, Status: "FAILED_IMPORT", LastOperationID: "one"},
			stacksettest.Instance{Account: inDev, Region: west, OU: dev, Status: "PENDING"},
		)

		assert.Len(t, e.list(filter("LAST_OPERATION_ID", "one")), 2)
		assert.Empty(t, e.list(filter("DETAILED_STATUS", "INOPERABLE")))
		assert.Equal(t, values{inTeam: "INOPERABLE/FAILED_IMPORT"},
			e.statuses(filter("LAST_OPERATION_ID", "one"), filter("DETAILED_STATUS", "FAILED_IMPORT")))
		for in, want := range map[*cfn.ListStackInstancesInput]int{
			{StackInstanceAccount: aws.String(inProd)}:                                        2,
			{StackInstanceAccount: aws.String(inProd), StackInstanceRegion: aws.String(west)}: 1,
			{StackInstanceAccount: aws.String(newcomer)}:                                      0,
			{StackInstanceRegion: aws.String(west)}:                                           2,
		} {
			in.StackSetName = setName
			out, err := e.api.ListStackInstances(t.Context(), in)
			require.NoError(t, err)
			assert.Len(t, out.Summaries, want)
		}

		time.Sleep(time.Hour)
		assert.Equal(t, "OUTDATED/PENDING", e.statuses()[inDev], "with nothing running")
	})
}
