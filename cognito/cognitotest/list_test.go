package cognitotest_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func TestAListLagsAndPagesUpToItsQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, api := seeded(t, cognitotest.Options{ListLag: time.Second, PageSize: 10, EmptyPages: true})
		create := func(i int) (any, error) {
			name := aws.String(fmt.Sprint("api", i))
			return api.CreateResourceServer(t.Context(), &sdk.CreateResourceServerInput{
				UserPoolId: pool, Identifier: name, Name: name,
			})
		}
		pageSizes := func() (sizes []int) {
			for pages := sdk.NewListResourceServersPaginator(api, &sdk.ListResourceServersInput{
				UserPoolId: pool,
			}); pages.HasMorePages(); {
				page, err := pages.NextPage(t.Context())
				require.NoError(t, err)
				sizes = append(sizes, len(page.ResourceServers))
			}
			return sizes
		}
		for i := range 25 {
			accepted(t)(create(i))
		}
		refused(t, "api0 already exists")(create(0))
		refused(t, "LimitExceededException")(create(25))
		accepted(t)(api.DescribeResourceServer(t.Context(), &sdk.DescribeResourceServerInput{
			UserPoolId: pool, Identifier: aws.String("api0"),
		}))

		assert.Equal(t, []int{0, 0}, pageSizes())
		time.Sleep(time.Second)
		assert.Equal(t, []int{0, 10, 0, 10, 0, 5}, pageSizes())
	})
}

func TestAListRefusesAPageOfTheWrongSize(t *testing.T) {
	_, api := seeded(t, cognitotest.Options{})
	accepted(t)(api.ListUserPools(t.Context(), &sdk.ListUserPoolsInput{MaxResults: aws.Int32(60)}))
	refused(t, "MaxResults")(api.ListResourceServers(t.Context(), &sdk.ListResourceServersInput{
		UserPoolId: pool, MaxResults: aws.Int32(60),
	}))
	refused(t, "Limit")(api.ListGroups(t.Context(), &sdk.ListGroupsInput{UserPoolId: pool, Limit: aws.Int32(0)}))
}
