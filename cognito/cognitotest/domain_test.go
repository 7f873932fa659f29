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
	"github.com/awsteady/awsteady/retry"
)

func TestACustomDomainsLife(t *testing.T) {
	const name = "login.example.com"
	config := &types.CustomDomainConfigType{
		CertificateArn: aws.String("arn:aws:acm:us-east-1:123456789012:certificate/a"),
	}
	create := &sdk.CreateUserPoolDomainInput{UserPoolId: pool, Domain: aws.String(name), CustomDomainConfig: config}
	update := &sdk.UpdateUserPoolDomainInput{
		UserPoolId: pool, Domain: aws.String(name), ManagedLoginVersion: aws.Int32(2),
	}
	synctest.Test(t, func(t *testing.T) {
		fake, api := seeded(t, cognitotest.Options{DomainTime: time.Minute, CertificateTime: time.Hour})
		staysFor := func(status types.DomainStatusType, d time.Duration) {
			time.Sleep(d - time.Second)
			assert.Equal(t, status, fake.Domain(name).Status)
			assert.Equal(t, name, *fake.UserPool(poolID).CustomDomain)
			time.Sleep(time.Second)
		}
		accepted(t)(api.CreateUserPoolDomain(t.Context(), create))
		staysFor("CREATING", time.Hour)
		staysFor("ACTIVE", time.Hour)

		refused(t, "Cannot convert custom domain")(api.UpdateUserPoolDomain(t.Context(), update))
		update.CustomDomainConfig = config
		fake.FailDomain(name)
		accepted(t)(api.UpdateUserPoolDomain(t.Context(), update))
		staysFor("UPDATING", time.Minute)
		staysFor("FAILED", time.Hour)

		accepted(t)(api.DeleteUserPoolDomain(t.Context(), &sdk.DeleteUserPoolDomainInput{
			UserPoolId: pool, Domain: aws.String(name),
		}))
		staysFor("DELETING", time.Minute)
		assert.Nil(t, fake.Domain(name))
		assert.Nil(t, fake.UserPool(poolID).CustomDomain)
		refused(t, "already associated")(api.CreateUserPoolDomain(t.Context(), create))
	})
}

func TestAPrefixBelongsToOnePoolInTheRegion(t *testing.T) {
	const other = "us-east-2_Other"
	fake, api := seeded(t, cognitotest.Options{})
	require.NoError(t, fake.Seed(`{"DomainDescription": {"UserPoolId": "`+other+`", "Domain": "others"}}`))
	fake.TakeDomain("foreign")
	create := func(name string) (any, error) {
		return api.CreateUserPoolDomain(t.Context(), &sdk.CreateUserPoolDomainInput{UserPoolId: pool, Domain: &name})
	}
	accepted(t)(create("shop"))
	for name, want := range map[string]string{
		"shop": "Domain already exists", "others": "Domain already exists",
		"foreign": "associated with another user pool",
		"second":  "already has a domain", "my-aws": "reserved word: aws", "a.example.com": "invalid character",
	} {
		refused(t, want)(create(name))
	}
	for name, want := range map[string]string{"others": "not configured for this user pool", "none": "No such domain"} {
		refused(t, want)(api.DeleteUserPoolDomain(t.Context(), &sdk.DeleteUserPoolDomainInput{
			UserPoolId: pool, Domain: &name,
		}))
	}
	assert.Equal(t, &types.CustomDomainConfigType{}, fake.Domain("shop").CustomDomainConfig)
}

func TestWhatIsNotKnownOfDomainsGoesBothWays(t *testing.T) {
	for _, contrary := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			fake, api := seeded(t, cognitotest.Options{Contrary: contrary, DomainTime: time.Minute})
			fake.TakeDomain("foreign")
			foreign, err := api.DescribeUserPoolDomain(t.Context(), &sdk.DescribeUserPoolDomainInput{
				Domain: aws.String("foreign"),
			})
			require.NoError(t, err)
			assert.Equal(t, contrary, foreign.DomainDescription.UserPoolId != nil)
			_, err = api.DescribeUserPoolDomain(t.Context(), &sdk.DescribeUserPoolDomainInput{Domain: aws.String("none")})
			assert.Equal(t, contrary, retry.Code(err) == "ResourceNotFoundException")

			update := &sdk.UpdateUserPoolDomainInput{UserPoolId: pool, Domain: aws.String("shop")}
			accepted(t)(api.CreateUserPoolDomain(t.Context(), &sdk.CreateUserPoolDomainInput{
				UserPoolId: pool, Domain: update.Domain, ManagedLoginVersion: aws.Int32(2),
			}))
			_, err = api.UpdateUserPoolDomain(t.Context(), update)
			assert.Equal(t, contrary, err != nil, "a write to a busy domain")
			time.Sleep(time.Minute)
			accepted(t)(api.UpdateUserPoolDomain(t.Context(), update))
			assert.Equal(t, contrary, *fake.Domain("shop").ManagedLoginVersion == 1, "an omitted version")
		})
	}
}
