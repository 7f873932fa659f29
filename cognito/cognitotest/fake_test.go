package cognitotest_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
)

const poolID, clientID = "us-east-2_Example01", "1example23456789abcdefghij"

func seeded(t *testing.T, options cognitotest.Options) (*cognitotest.Fake, *sdk.Client) {
	t.Helper()
	fake := cognitotest.New(func(o *cognitotest.Options) { *o = options })
	require.NoError(t, fake.Seed(fixtures.AppClient))
	return fake, sdk.NewFromConfig(fake.Config(), func(o *sdk.Options) { o.Retryer = aws.NopRetryer{} })
}

var pool = aws.String(poolID)

// seedPool replaces the pool with one that has the given JSON members.
func seedPool(t *testing.T, fake *cognitotest.Fake, members string) {
	t.Helper()
	require.NoError(t, fake.Seed(`{"UserPool": {"Id": "`+poolID+`", "Name": "shop", `+members+`}}`))
}

// accepted returns a check that takes the results of an SDK call.
func accepted(t *testing.T) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		require.NoError(t, err)
	}
}

// refused is the opposite of accepted, for an error that holds the given text.
func refused(t *testing.T, text string) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		assert.ErrorContains(t, err, text)
	}
}

func TestSeed(t *testing.T) {
	fake, api := seeded(t, cognitotest.Options{})
	assert.NotNil(t, fake.UserPool(poolID))
	assert.NotNil(t, fake.IdentityProvider(poolID, "ExampleADFS"))
	assert.Nil(t, fake.Client(poolID, "other"))
	assert.Nil(t, fake.MFAConfig("us-east-2_Other"))

	require.NoError(t,
		fake.Seed(`{"UserPool": {"Id": "us-east-2_New", "CreationDate": "2024-01-02T03:04:05.678000+00:00", "New": {"List": ["b", "a"]}}}`))
	assert.Contains(t, fake.Settings(), `UserPool us-east-2_New New.List = ["a","b"]`)
	out, err := api.DescribeUserPool(t.Context(), &sdk.DescribeUserPoolInput{UserPoolId: aws.String("us-east-2_New")})
	require.NoError(t, err)
	assert.Equal(t, 2024, out.UserPool.CreationDate.Year())

	for _, body := range []string{``, `{}`, `{"UserPoolClient": {"UserPoolId": "us-east-2_New"}}`} {
		assert.Error(t, fake.Seed(body), body)
	}
}

func TestOmittedSettingsOfAPool(t *testing.T) {
	for reset, protection := range map[bool]types.DeletionProtectionType{false: "ACTIVE", true: "INACTIVE"} {
		fake, api := seeded(t, cognitotest.Options{ResetEverything: reset})
		_, err := api.UpdateUserPool(t.Context(), &sdk.UpdateUserPoolInput{
			UserPoolId: pool, DeletionProtection: "ACTIVE",
			AdminCreateUserConfig: &types.AdminCreateUserConfigType{AllowAdminCreateUserOnly: true},
		})
		require.NoError(t, err)
		_, err = api.UpdateUserPool(t.Context(), &sdk.UpdateUserPoolInput{UserPoolId: pool})
		require.NoError(t, err)
		assert.Equal(t, protection, fake.UserPool(poolID).DeletionProtection)
		assert.False(t, fake.UserPool(poolID).AdminCreateUserConfig.AllowAdminCreateUserOnly)
	}
}

func TestRefusesItsOwnOutput(t *testing.T) {
	fake, api := seeded(t, cognitotest.Options{})
	update := &sdk.UpdateUserPoolClientInput{
		UserPoolId: pool, ClientId: aws.String(clientID),
		AnalyticsConfiguration: &types.AnalyticsConfigurationType{ApplicationArn: aws.String("arn")},
	}
	_, err := api.UpdateUserPoolClient(t.Context(), update)
	require.NoError(t, err)
	update.AnalyticsConfiguration = fake.Client(poolID, clientID).AnalyticsConfiguration
	_, err = api.UpdateUserPoolClient(t.Context(), update)
	assert.ErrorContains(t, err, "Invalid analytics configuration given")

	_, err = api.SetUserPoolMfaConfig(t.Context(), &sdk.SetUserPoolMfaConfigInput{
		UserPoolId: pool, MfaConfiguration: "OFF", SoftwareTokenMfaConfiguration: &types.SoftwareTokenMfaConfigType{},
	})
	assert.ErrorContains(t, err, "can't turn off MFA and configure an MFA together")
}

func TestReadLagAndQuotas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, api := seeded(t, cognitotest.Options{ReadLag: time.Second, Quotas: true})
		_, err := api.DeleteUserPoolClient(t.Context(), &sdk.DeleteUserPoolClientInput{
			UserPoolId: pool, ClientId: aws.String(clientID),
		})
		require.NoError(t, err)
		describe := func() string {
			_, err := api.DescribeUserPoolClient(t.Context(), &sdk.DescribeUserPoolClientInput{
				UserPoolId: pool, ClientId: aws.String(clientID),
			})
			return retry.Code(err)
		}
		for range 5 {
			assert.Empty(t, describe())
		}
		assert.Equal(t, "TooManyRequestsException", describe())
		time.Sleep(time.Second)
		assert.Equal(t, "ResourceNotFoundException", describe())
	})
}
