package cognito_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

// Reported in https://github.com/awslabs/aws-orbit-workbench/issues/727.
func TestApplyUserPool_ASecondDeploymentMakesNoSecondPool(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		deploy := applyPool("acme", withSchema(required("email"), textAttribute("custom:tenant")), cognito.Edits(
			closeSignUp,
			do(func(in *poolInput) { in.UserPoolTags["tenant"], *in.Policies.PasswordPolicy.MinimumLength = "acme", 12 }),
		))
		first := w.must(deploy)
		assert.True(t, first.UserPool.AdminCreateUserConfig.AllowAdminCreateUserOnly)
		assert.Contains(t, w.lastWrite(), `"Name":"tenant"`)
		assert.Equal(t, "acme", first.Changes[0].Resource)

		second, err := w.elsewhere(deploy)
		require.NoError(t, err)
		assert.Equal(t, first.UserPool.Id, second.UserPool.Id)
		assert.Empty(t, second.Changes)
		assert.Equal(t, []string{"CreateUserPool"}, w.Calls().Writes().Operations())
	})
}

func withSchema(attributes ...types.SchemaAttributeType) func(*sdk.CreateUserPoolInput) error {
	return do(func(in *sdk.CreateUserPoolInput) { in.Schema = attributes })
}

func required(name string) types.SchemaAttributeType {
	attribute := textAttribute(name)
	attribute.Required = aws.Bool(true)
	return attribute
}

func TestApply_EditGetsForANewResourceWhatABareOneShows(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		var bareClient *clientInput
		var barePool *poolInput
		w.must(applyClient("new", false, do(func(in *clientInput) { bareClient = in })))
		w.must(applyPool("new", nil, do(func(in *poolInput) { barePool = in })))

		client, err := w.api.CreateUserPoolClient(t.Context(), &sdk.CreateUserPoolClientInput{
			UserPoolId: aws.String(poolID), ClientName: aws.String("new"),
		})
		require.NoError(t, err)
		assert.Empty(t, cognito.DiffClient(bareClient, cognito.ClientSettings(client.UserPoolClient)))
		pool, err := w.api.CreateUserPool(t.Context(), &sdk.CreateUserPoolInput{PoolName: aws.String("new")})
		require.NoError(t, err)
		assert.Empty(t, cognito.DiffUserPool(barePool, cognito.UserPoolSettings(pool.UserPool)))
	})
}

func TestApplyUserPool_ComparesOnlyTheFixedSettingsThatCreateGives(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(_ *testing.T, w *world) {
		caseSensitive := func(on bool) func(*sdk.CreateUserPoolInput) error {
			return do(func(in *sdk.CreateUserPoolInput) {
				in.UsernameConfiguration = &types.UsernameConfigurationType{CaseSensitive: &on}
			})
		}
		w.must(applyPool("acme", cognito.Edits(emailAsUsername, withSchema(textAttribute("tenant"))), nil))
		w.ignores(applyPool("acme", nil, nil))
		w.ignores(applyPool("acme", caseSensitive(true), nil))

		w.fails(applyPool("acme", caseSensitive(false), closeSignUp), awsteady.ErrAlreadyExists,
			"UsernameConfiguration.CaseSensitive")
		w.fails(applyPool("acme", withSchema(required("email")), nil), awsteady.ErrAlreadyExists,
			"Schema[email].Required")
		w.fails(applyPool("acme", withSchema(textAttribute("plan")), nil), awsteady.ErrAlreadyExists,
			"AddCustomAttributes")
		w.fails(applyPool("acme", do(func(in *sdk.CreateUserPoolInput) {
			in.AliasAttributes = []types.AliasAttributeType{"email"}
		}), nil), awsteady.ErrAlreadyExists, "AliasAttributes")
	})
}

func TestApplyUserPool_Refusals(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		create := func(change func(*sdk.CreateUserPoolInput)) action { return applyPool("new", do(change), nil) }
		w.refuses(create(func(in *sdk.CreateUserPoolInput) { in.DeletionProtection = "ACTIVE" }), "DeletionProtection",
			"set it in Edit")
		w.refuses(create(func(in *sdk.CreateUserPoolInput) { *in.PoolName = "other" }), "PoolName", "may not change")
		w.refuses(applyPool("new", withSchema(textAttribute("custom:email")), nil), "Schema[0].Name",
			"standard attribute")
		w.refuses(applyPool("shop", nil, do(func(in *poolInput) { *in.PoolName = "other" })), "PoolName", "identifier")
		w.refuses(applyPool("new", nil, do(func(in *poolInput) { in.MfaConfiguration = "ON" })), "MfaConfiguration",
			"first ApplyUserPool with MFA off, then")
		w.refuses(applyPool("new", nil, do(func(in *poolInput) {
			in.Policies.SignInPolicy.AllowedFirstAuthFactors = []types.AuthFactorType{"PASSWORD", "SMS_OTP"}
		})), "Policies.SignInPolicy.AllowedFirstAuthFactors", "SmsConfiguration")
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/18430.
func TestRequiredCustomAttributesAreRefusedEarly(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.refuses(applyPool("new", withSchema(required("tenant")), nil), "Schema[0].Required",
			"required custom attributes")
		w.refuses(addAttributes(textAttribute("plan"), required("tenant")), "Attributes[1].Required",
			"required custom attributes")
		assert.Empty(t, w.Calls())
	})
}

func TestApplyUserPool_WaitsForANewSMSRole(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "CreateUserPool", Times: 5, Code: "InvalidSmsRoleTrustRelationshipException"})
		result := w.must(applyPool("new", nil, do(func(in *poolInput) {
			in.MfaConfiguration, in.AutoVerifiedAttributes = "ON", []types.VerifiedAttributeType{"phone_number"}
			in.SmsConfiguration = &types.SmsConfigurationType{
				SnsCallerArn: aws.String(smsRole), ExternalId: aws.String("new"),
			}
		})))
		assert.Equal(t, types.UserPoolMfaTypeOn, result.UserPool.MfaConfiguration)
		assert.Len(t, w.UserPools(), 2)
	})
}
