package cognitotest_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func TestEachCreateMakesAPoolWithAWSsDefaults(t *testing.T) {
	fake := cognitotest.New()
	api := sdk.NewFromConfig(fake.Config(), func(o *sdk.Options) { o.Region = "eu-west-1" })
	for range 2 {
		accepted(t)(api.CreateUserPool(t.Context(), &sdk.CreateUserPoolInput{PoolName: aws.String("shop")}))
	}
	require.Len(t, fake.UserPools(), 2)
	made := fake.UserPools()[0]
	assert.Regexp(t, `^eu-west-1_`, *made.Id)
	assert.Equal(t, types.UserPoolTierTypeEssentials, made.UserPoolTier)
	assert.Len(t, made.SchemaAttributes, 20)
	assert.Contains(t, made.AccountRecoverySetting.RecoveryMechanisms,
		types.RecoveryOptionType{Name: "verified_email", Priority: aws.Int32(1)})

	refused(t, "failed to satisfy")(api.CreateUserPool(t.Context(), &sdk.CreateUserPoolInput{
		PoolName: aws.String("a/b"),
	}))
	refused(t, "required when MFA")(api.CreateUserPool(t.Context(), &sdk.CreateUserPoolInput{
		PoolName: aws.String("shop"), MfaConfiguration: "ON",
	}))
}

func TestAPoolIsDeletedWithItsUsersButNotWithProtectionOrADomain(t *testing.T) {
	fake, api := seeded(t, cognitotest.Options{})
	seedPool(t, fake, `"DeletionProtection": "ACTIVE", "Domain": "shop"`)
	fake.AddUsers(poolID, "ana")
	in := &sdk.DeleteUserPoolInput{UserPoolId: pool}

	refused(t, "deletion protection is activated")(api.DeleteUserPool(t.Context(), in))
	accepted(t)(api.UpdateUserPool(t.Context(), &sdk.UpdateUserPoolInput{
		UserPoolId: pool, DeletionProtection: "INACTIVE",
	}))
	refused(t, "It has a domain configured")(api.DeleteUserPool(t.Context(), in))
	accepted(t)(api.DeleteUserPoolDomain(t.Context(), &sdk.DeleteUserPoolDomainInput{
		UserPoolId: pool, Domain: aws.String("shop"),
	}))
	accepted(t)(api.DeleteUserPool(t.Context(), in))
	assert.Empty(t, fake.Settings())
}

func TestTheEstimateOfUsersMayStayBehind(t *testing.T) {
	for contrary, estimate := range map[bool]int32{false: 1, true: 0} {
		fake, api := seeded(t, cognitotest.Options{Contrary: contrary})
		accepted(t)(api.AdminCreateUser(t.Context(), &sdk.AdminCreateUserInput{
			UserPoolId: pool, Username: aws.String("ana"),
		}))
		assert.Equal(t, estimate, fake.UserPool(poolID).EstimatedNumberOfUsers)
		listed, err := api.ListUsers(t.Context(), &sdk.ListUsersInput{UserPoolId: pool, Limit: aws.Int32(1)})
		require.NoError(t, err)
		assert.Len(t, listed.Users, 1)

		accepted(t)(api.AdminDeleteUser(t.Context(), &sdk.AdminDeleteUserInput{
			UserPoolId: pool, Username: aws.String("ana"),
		}))
		assert.Zero(t, fake.UserPool(poolID).EstimatedNumberOfUsers)
	}
}

func TestCustomAttributesAlwaysGainThePrefixAndAreAddedOnce(t *testing.T) {
	for _, contrary := range []bool{false, true} {
		fake, api := seeded(t, cognitotest.Options{Contrary: contrary})
		add := func(attributes ...types.SchemaAttributeType) (any, error) {
			return api.AddCustomAttributes(t.Context(), &sdk.AddCustomAttributesInput{
				UserPoolId: pool, CustomAttributes: attributes,
			})
		}
		named := func(name string) types.SchemaAttributeType { return types.SchemaAttributeType{Name: &name} }

		accepted(t)(add(named("custom:plan")))
		refused(t, "already has name custom:custom:plan")(add(named("team"), named("custom:plan")))
		refused(t, "Required custom")(add(types.SchemaAttributeType{Name: aws.String("team"), Required: aws.Bool(true)}))
		var many []types.SchemaAttributeType
		for i := range 50 {
			many = append(many, named(fmt.Sprint("a", i)))
		}
		refused(t, "1 to 25")(add(many...))
		assert.Equal(t, []types.SchemaAttributeType{{
			Name: aws.String("custom:custom:plan"), AttributeDataType: "String", Mutable: aws.Bool(!contrary),
			Required: aws.Bool(false), DeveloperOnlyAttribute: aws.Bool(false),
			StringAttributeConstraints: &types.StringAttributeConstraintsType{},
		}}, fake.UserPool(poolID).SchemaAttributes)

		accepted(t)(add(many[:25]...))
		refused(t, "can have 50")(add(many[25:]...))
		refused(t, "Invalid write attributes specified while creating")(api.CreateUserPoolClient(t.Context(),
			&sdk.CreateUserPoolClientInput{
				UserPoolId: pool, ClientName: aws.String("web"), WriteAttributes: []string{"custom:team"},
			}))
	}
}

func TestTagsAreThePoolsOwn(t *testing.T) {
	fake, api := seeded(t, cognitotest.Options{})
	arn := aws.String("arn:aws:cognito-idp:us-east-2:123456789012:userpool/" + poolID)
	accepted(t)(api.TagResource(t.Context(), &sdk.TagResourceInput{
		ResourceArn: arn, Tags: map[string]string{"a": "1", "b": "2"},
	}))
	accepted(t)(api.UntagResource(t.Context(), &sdk.UntagResourceInput{ResourceArn: arn, TagKeys: []string{"a"}}))
	listed, err := api.ListTagsForResource(t.Context(), &sdk.ListTagsForResourceInput{ResourceArn: arn})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"b": "2"}, listed.Tags)
	assert.Equal(t, listed.Tags, fake.UserPool(poolID).UserPoolTags)
}

func TestRequiredMFAClashesWithOtherFirstFactorsInEitherOrder(t *testing.T) {
	totp := &sdk.SetUserPoolMfaConfigInput{
		UserPoolId: pool, MfaConfiguration: "ON",
		SoftwareTokenMfaConfiguration: &types.SoftwareTokenMfaConfigType{Enabled: true},
	}
	for factor, word := range map[types.AuthFactorType]string{"EMAIL_OTP": "Only PASSWORD", "WEB_AUTHN": "factor"} {
		allow := &sdk.UpdateUserPoolInput{UserPoolId: pool, Policies: &types.UserPoolPolicyType{
			SignInPolicy: &types.SignInPolicyType{AllowedFirstAuthFactors: []types.AuthFactorType{"PASSWORD", factor}},
		}}
		_, api := seeded(t, cognitotest.Options{})
		accepted(t)(api.UpdateUserPool(t.Context(), allow))
		refused(t, word)(api.SetUserPoolMfaConfig(t.Context(), totp))

		_, api = seeded(t, cognitotest.Options{})
		accepted(t)(api.SetUserPoolMfaConfig(t.Context(), totp))
		refused(t, word)(api.UpdateUserPool(t.Context(), allow))
	}
}

func TestASeededPoolWithMFAAndNoSMSHasTOTP(t *testing.T) {
	fake, api := seeded(t, cognitotest.Options{})
	seedPool(t, fake, `"MfaConfiguration": "OPTIONAL"`)
	assert.True(t, fake.MFAConfig(poolID).SoftwareTokenMfaConfiguration.Enabled)
	accepted(t)(api.UpdateUserPool(t.Context(), &sdk.UpdateUserPoolInput{UserPoolId: pool}))
}

func TestWhatAWSChoosesForAPoolMayOrMayNotShow(t *testing.T) {
	for _, contrary := range []bool{false, true} {
		fake := cognitotest.New(func(o *cognitotest.Options) { o.Contrary = contrary })
		seoul := sdk.NewFromConfig(fake.Config(), func(o *sdk.Options) { o.Region = "ap-northeast-2" })
		accepted(t)(seoul.CreateUserPool(t.Context(), &sdk.CreateUserPoolInput{
			PoolName: aws.String("shop"), UserPoolTier: "PLUS",
			UserPoolAddOns: &types.UserPoolAddOnsType{AdvancedSecurityMode: "ENFORCED"},
			SmsConfiguration: &types.SmsConfigurationType{
				SnsCallerArn: aws.String("arn:aws:iam::123456789012:role/texts"),
			},
		}))
		made := fake.UserPools()[0]
		assert.Equal(t, !contrary, aws.ToString(made.SmsConfiguration.SnsRegion) == "ap-northeast-1")
		assert.Equal(t, contrary, made.UserPoolAddOns.AdvancedSecurityAdditionalFlows == nil)
	}
}
