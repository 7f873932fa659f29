package cognito_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/waiter"
)

var useCertificate = do(func(in *domainInput) {
	in.CustomDomainConfig = &types.CustomDomainConfigType{CertificateArn: aws.String(certificate)}
})

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/43248.
func TestApplyDomain_ACustomDomainKeepsItsCertificateThroughAnyEdit(t *testing.T) {
	inBothWays(t, cognitotest.Options{DomainTime: time.Minute, ReadLag: 3 * time.Second}, func(t *testing.T, w *world) {
		w.seed(domainBody)
		assert.Equal(t, []string{"ManagedLoginVersion = 2"}, w.moves(applyDomain(customDomain, useManagedLogin)))
		w.ignores(applyDomain("Login.Example.com.", useCertificate))
		assert.Equal(t, []string{"ManagedLoginVersion = 1"}, w.moves(applyDomain(customDomain, do(func(in *domainInput) {
			*in = domainInput{UserPoolId: in.UserPoolId, Domain: in.Domain}
		}))))
	})
}

// Reported in https://github.com/aws-samples/aws-cdk-examples/issues/402.
func TestApplyDomain_ATakenPrefixSaysThatAllAccountsShareThem(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		w.TakeDomain("theirs")
		w.seed(`{"UserPool": {"Id": "us-east-1_Other", "Name": "other", "Domain": "ours"}}`)
		for _, prefix := range []string{"theirs", "ours"} {
			_, err := w.try(applyDomain(prefix, nil))
			assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
			assert.ErrorContains(t, err, "shared by all accounts across a region")
		}

		_, err := w.client.GetDomain(t.Context(), &cognito.GetDomainInput{UserPoolID: poolID, Domain: "ours"})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.Equal(t, []string{"the domain ours belongs to another pool, and was left alone"},
			w.must(deleteDomain("ours")).Warnings)
		assert.NotNil(t, w.Domain("ours"))
	})
}

// Reported in https://github.com/mineiros-io/terraform-aws-cognito-user-pool/issues/69.
func TestApplyDomain_ACustomDomainWithNoCertificateIsRefusedEarly(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.refuses(applyDomain(customDomain, nil), "CustomDomainConfig", "needs a CertificateArn")
	})
}

func TestApplyDomain_Refusals(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.refuses(applyDomain("shop", useCertificate), "CustomDomainConfig", "only for a custom domain")
		w.refuses(applyDomain("my-aws-shop", nil), "Domain", "may not contain")
		w.refuses(applyDomain("https://"+customDomain, nil), "Domain", "host name")
		w.refuses(applyDomain("shop", do(func(in *domainInput) { in.ManagedLoginVersion = aws.Int32(3) })),
			"ManagedLoginVersion", "1 or 2")
		w.refuses(applyDomain(customDomain, do(func(in *domainInput) {
			far := strings.Replace(certificate, "us-east-1", "eu-west-1", 1)
			in.CustomDomainConfig = &types.CustomDomainConfigType{CertificateArn: &far}
		})), "CustomDomainConfig.CertificateArn", "us-east-1")

		w.seed(with(poolBody, `"UserPoolTier": "LITE", "Domain": "first"`))
		w.refuses(applyDomain("first", useManagedLogin), "ManagedLoginVersion", "ESSENTIALS")
		w.fails(applyDomain("second", nil), awsteady.ErrAlreadyExists, "the domain first")
	})
}

func TestApplyDomain_WaitsAnHourWithoutHoldingUpThePool(t *testing.T) {
	inBothWays(t, cognitotest.Options{CertificateTime: time.Hour}, func(t *testing.T, w *world) {
		lock, edited := withSharedLock(), false
		time.AfterFunc(time.Minute, func() {
			_, err := w.try(addURL, lock, func(o *cognito.Options) { o.Retry.Timeout = time.Second })
			edited = assert.NoError(t, err)
		})
		var submitted []string
		start := time.Now()
		result, err := w.try(applyDomain(customDomain, useCertificate), lock, func(o *cognito.Options) {
			o.OnProgress = func(event awsteady.Event) {
				if event.Kind == awsteady.EventSubmit {
					submitted = append(submitted, event.ID)
				}
			}
		})
		require.NoError(t, err)
		synctest.Wait()
		assert.True(t, edited)
		assert.Equal(t, types.DomainStatusTypeActive, result.Domain.Status)
		assert.NotEmpty(t, result.Domain.CloudFrontDistribution)
		assert.Equal(t, []string{customDomain}, submitted)
		assert.InDelta(t, 60, time.Since(start).Minutes(), 1)
	})
}

func TestApplyDomain_GivesUpAfterNinetyMinutesAndARerunJoins(t *testing.T) {
	inWorld(t, cognitotest.Options{CertificateTime: 100 * time.Minute}, func(t *testing.T, w *world) {
		seldom := func(o *cognito.Options) { o.Wait.MinDelay = 5 * time.Minute }
		start := time.Now()
		result, err := w.try(applyDomain(customDomain, useCertificate), seldom)
		assert.ErrorAs(t, err, new(*waiter.TimeoutError))
		assert.InDelta(t, 90, time.Since(start).Minutes(), 0.1)
		assert.Equal(t, types.DomainStatusTypeCreating, result.Domain.Status)

		result, err = w.elsewhere(applyDomain(customDomain, useCertificate), seldom)
		require.NoError(t, err)
		assert.Equal(t, types.DomainStatusTypeActive, result.Domain.Status)
		assert.Len(t, w.Calls().Writes(), 1)
	})
}

func TestDomain_AWriteWaitsForTheWorkBeforeIt(t *testing.T) {
	inBothWays(t, cognitotest.Options{DomainTime: time.Minute, ReadLag: 2 * time.Second}, func(t *testing.T, w *world) {
		for _, act := range []action{applyDomain("shop", nil), deleteDomain("shop")} {
			err := w.within(5*time.Second, act)
			require.True(t, awsteady.Pending(err), "%v", err)
			result := w.must(applyDomain("shop", useManagedLogin))
			assert.EqualValues(t, 2, *result.Domain.ManagedLoginVersion)
			assert.Equal(t, types.DomainStatusTypeActive, w.Domain("shop").Status)
		}
		assert.Zero(t, w.answered("InvalidParameterException"))
	})
}

func TestApplyDomain_ARerunTellsOfAFailureThatCameBetweenRuns(t *testing.T) {
	inWorld(t, cognitotest.Options{DomainTime: 8 * time.Second}, func(t *testing.T, w *world) {
		w.seed(domainBody)
		w.FailDomain(customDomain)
		err := w.within(5*time.Second, applyDomain(customDomain, useManagedLogin))
		require.True(t, awsteady.Pending(err), "%v", err)
		time.Sleep(time.Minute)

		// Whether a failed update shows its new values is not known.
		w.Inject(rewrite("DescribeUserPoolDomain", `"ManagedLoginVersion":2`, `"ManagedLoginVersion":1`))
		err = w.within(5*time.Second, applyDomain(customDomain, useManagedLogin))
		var failed *waiter.FailedError
		require.ErrorAs(t, err, &failed)
		assert.Equal(t, "FAILED", failed.Status)
		assert.Len(t, w.Calls().Writes(), 1)

		w.must(deleteDomain(customDomain))
		assert.Nil(t, w.Domain(customDomain))
	})
}
