package cognitotest_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func TestNoFieldOfAGroupCanBeCleared(t *testing.T) {
	fake, api := seeded(t, cognitotest.Options{ResetEverything: true})
	name, role := aws.String("staff"), aws.String("arn:aws:iam::123456789012:role/staff")
	accepted(t)(api.CreateGroup(t.Context(), &sdk.CreateGroupInput{
		UserPoolId: pool, GroupName: name, Description: name, RoleArn: role,
	}))
	accepted(t)(api.UpdateGroup(t.Context(), &sdk.UpdateGroupInput{
		UserPoolId: pool, GroupName: name, Description: aws.String(""), Precedence: aws.Int32(0),
	}))
	refused(t, "RoleArn")(api.UpdateGroup(t.Context(), &sdk.UpdateGroupInput{
		UserPoolId: pool, GroupName: name, RoleArn: aws.String(""),
	}))
	assert.Equal(t,
		&types.GroupType{UserPoolId: pool, GroupName: name, Description: name, RoleArn: role, Precedence: aws.Int32(0)},
		fake.Group(poolID, *name))
}

func TestGroupNamesMayClashByCase(t *testing.T) {
	for _, contrary := range []bool{false, true} {
		_, api := seeded(t, cognitotest.Options{Contrary: contrary})
		create := func(name string) (any, error) {
			return api.CreateGroup(t.Context(), &sdk.CreateGroupInput{UserPoolId: pool, GroupName: &name})
		}
		accepted(t)(create("staff"))
		refused(t, "GroupExistsException")(create("staff"))
		_, err := create("Staff")
		assert.Equal(t, contrary, err == nil, err)
	}
}
