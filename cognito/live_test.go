//go:build live

package cognito_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
	"github.com/awsteady/awsteady/internal/testing/live"
	"github.com/awsteady/awsteady/retry"
)

// trial is a throwaway pool, on AWS or in the fake.
type trial struct {
	*live.Session
	api    *sdk.Client
	client *cognito.Client
	poolID *string
}

func ask(t *testing.T, question string, answer func(*trial) string) {
	t.Helper()
	fake := func(otherWay bool) (aws.Config, map[string]string) {
		fake := cognitotest.New(func(o *cognitotest.Options) {
			o.Contrary, o.ResetEverything, o.DomainTime = otherWay, otherWay, time.Minute
		})
		fake.TakeDomain("theirs")
		return fake.Config(), map[string]string{
			"AWSTEADY_LIVE_SMS_ROLE": smsRole, "AWSTEADY_LIVE_SAML_METADATA_URL": "https://corp.example.com/metadata",
			"AWSTEADY_LIVE_PINPOINT_APP":   "arn:aws:mobiletargeting:us-east-1:123456789012:apps/web",
			"AWSTEADY_LIVE_FOREIGN_PREFIX": "theirs",
		}
	}
	live.Ask(t, question, fake, func(s *live.Session) string {
		api := sdk.NewFromConfig(s.Config)
		created, err := api.CreateUserPool(s.T.Context(), &sdk.CreateUserPoolInput{PoolName: aws.String(s.Name())})
		require.NoError(s.T, err)
		tr := &trial{Session: s, api: api, client: cognito.New(api), poolID: created.UserPool.Id}
		s.Remove("user pool "+*tr.poolID, tr.removePool)
		return answer(tr)
	})
}

// removePool deletes a trial's pool with whatever the question has left in it.
func (tr *trial) removePool(ctx context.Context) error {
	_, err := cognito.New(tr.api).DeleteUserPool(ctx, &cognito.DeleteUserPoolInput{
		UserPoolID: *tr.poolID, DeleteDomains: true, DeleteUsers: true,
	})
	return err
}

func (tr *trial) setSMSRole(in *poolInput) {
	in.SmsConfiguration = &types.SmsConfigurationType{
		SnsCallerArn: aws.String(tr.Setting("AWSTEADY_LIVE_SMS_ROLE")), ExternalId: aws.String("awsteady-live"),
	}
}

func (tr *trial) newClient(in sdk.CreateUserPoolClientInput) *types.UserPoolClientType {
	in.UserPoolId, in.ClientName = tr.poolID, aws.String(tr.Name())
	created, err := tr.api.CreateUserPoolClient(tr.T.Context(), &in)
	require.NoError(tr.T, err)
	return created.UserPoolClient
}

func (tr *trial) editClient(client *types.UserPoolClientType, change func(*clientInput)) error {
	_, err := tr.client.UpdateClient(tr.T.Context(), &cognito.UpdateClientInput{
		UserPoolID: *tr.poolID, ClientID: *client.ClientId, Edit: do(change),
	})
	return err
}

func (tr *trial) editPool(change func(*poolInput)) (*cognito.Result, error) {
	return tr.client.UpdateUserPool(tr.T.Context(), &cognito.UpdateUserPoolInput{
		UserPoolID: *tr.poolID, Edit: do(change),
	})
}

func (tr *trial) mustEditPool(change func(*poolInput)) *types.UserPoolType {
	result, err := tr.editPool(change)
	require.NoError(tr.T, err)
	return result.UserPool
}

// plainPool sends a pool update by the plain SDK, and returns the pool or the refusal.
func (tr *trial) plainPool(in poolInput) (*types.UserPoolType, error) {
	in.UserPoolId = tr.poolID
	if _, err := tr.api.UpdateUserPool(tr.T.Context(), &in); err != nil {
		return nil, err
	}
	described, err := tr.api.DescribeUserPool(tr.T.Context(), &sdk.DescribeUserPoolInput{UserPoolId: tr.poolID})
	require.NoError(tr.T, err)
	return described.UserPool, nil
}

// verdict turns a refusal by AWS, or a change that did not take, into an answer.
func (tr *trial) verdict(err error) string {
	var mismatch *cognito.MismatchError
	if err == nil {
		return "yes"
	}
	require.True(tr.T,
		errors.As(err, &mismatch) || retry.Classify(err, nil) == retry.Permanent && retry.Code(err) != "", "%v", err)
	return "no: " + err.Error()
}

func TestLiveOmittedClientSettings(t *testing.T) {
	ask(t, "Which client settings does an update that omits them change?", func(tr *trial) string {
		in := sdk.CreateUserPoolClientInput{
			GenerateSecret: true, AccessTokenValidity: aws.Int32(2), RefreshTokenValidity: 48,
			TokenValidityUnits:  &types.TokenValidityUnitsType{RefreshToken: "hours"},
			AuthSessionValidity: aws.Int32(5), EnableTokenRevocation: aws.Bool(false),
			EnablePropagateAdditionalUserContextData: aws.Bool(true),
			PreventUserExistenceErrors:               "ENABLED", LogoutURLs: []string{"https://example.com/out"},
		}
		client := tr.newClient(in)
		updated, err := tr.api.UpdateUserPoolClient(tr.T.Context(), &clientInput{
			UserPoolId: tr.poolID, ClientId: client.ClientId,
		})
		require.NoError(tr.T, err)

		require.NoError(tr.T, tr.editClient(tr.newClient(in), func(in *clientInput) {
			*in = clientInput{UserPoolId: in.UserPoolId, ClientId: in.ClientId, ClientName: in.ClientName}
		}), "explicit defaults must clear each of them")
		return fmt.Sprint(lines(cognito.DiffClient(cognito.ClientSettings(client),
			cognito.ClientSettings(updated.UserPoolClient))))
	})
}

func TestLiveClearAnalytics(t *testing.T) {
	ask(t, "Does omitting AnalyticsConfiguration clear it?", func(tr *trial) string {
		client := tr.newClient(sdk.CreateUserPoolClientInput{
			AnalyticsConfiguration: &types.AnalyticsConfigurationType{
				ApplicationArn: aws.String(tr.Setting("AWSTEADY_LIVE_PINPOINT_APP")),
			},
		})
		require.NoError(tr.T, tr.editClient(client, func(in *clientInput) { in.AuthSessionValidity = aws.Int32(5) }))
		return tr.verdict(tr.editClient(client, func(in *clientInput) { in.AnalyticsConfiguration = nil }))
	})
}

func TestLiveDeletedScope(t *testing.T) {
	ask(t, "Can a client that lists a deleted scope be updated?", func(tr *trial) string {
		_, err := tr.api.CreateResourceServer(tr.T.Context(), &sdk.CreateResourceServerInput{
			UserPoolId: tr.poolID, Identifier: aws.String("orders"), Name: aws.String("Orders"),
			Scopes: []types.ResourceServerScopeType{scope("read", "Read")},
		})
		require.NoError(tr.T, err)
		client := tr.newClient(sdk.CreateUserPoolClientInput{
			GenerateSecret: true, AllowedOAuthFlowsUserPoolClient: true,
			AllowedOAuthFlows: []types.OAuthFlowType{"client_credentials"}, AllowedOAuthScopes: []string{"orders/read"},
		})
		_, err = tr.client.UpdateResourceServer(tr.T.Context(), &cognito.UpdateResourceServerInput{
			UserPoolID: *tr.poolID, Identifier: "orders", Edit: do(func(in *serverInput) { in.Scopes = nil }),
		})
		require.NoError(tr.T, err)
		return tr.verdict(tr.editClient(client, func(in *clientInput) { in.AuthSessionValidity = aws.Int32(5) }))
	})
}

func TestLiveUnknownMember(t *testing.T) {
	ask(t, "Does an update ignore a member that it does not take?", func(tr *trial) string {
		client := tr.newClient(sdk.CreateUserPoolClientInput{})
		_, err := tr.api.UpdateUserPoolClient(tr.T.Context(), cognito.ClientSettings(client),
			sdk.WithAPIOptions(unknownfields.Into([]unknownfields.Member{unknownfields.At("NoSuchMember", []byte("1"))})))
		return tr.verdict(err)
	})
}

func TestLiveEmptyDeviceConfiguration(t *testing.T) {
	ask(t, "Does an empty DeviceConfiguration keep devices remembered?", func(tr *trial) string {
		tr.mustEditPool(func(in *poolInput) { in.DeviceConfiguration = &types.DeviceConfigurationType{} })
		pool, err := tr.plainPool(poolInput{DeviceConfiguration: &types.DeviceConfigurationType{}})
		require.NoError(tr.T, err)
		return strconv.FormatBool(pool.DeviceConfiguration != nil)
	})
}

func TestLiveMirroredMessages(t *testing.T) {
	ask(t, "Which wins when a legacy message and the template differ?", func(tr *trial) string {
		tr.mustEditPool(func(in *poolInput) { in.EmailVerificationSubject = aws.String("both") })
		tr.mustEditPool(func(in *poolInput) { in.EmailVerificationSubject = nil })
		pool, err := tr.plainPool(poolInput{
			EmailVerificationSubject:    aws.String("legacy"),
			VerificationMessageTemplate: &types.VerificationMessageTemplateType{EmailSubject: aws.String("template")},
		})
		if err != nil {
			return tr.verdict(err)
		}
		return aws.ToString(pool.VerificationMessageTemplate.EmailSubject)
	})
}

func TestLiveACRLevels(t *testing.T) {
	ask(t, "May the default ACR levels be sent back?", func(tr *trial) string {
		tr.mustEditPool(func(in *poolInput) {
			in.AcrConfiguration = map[string]types.AcrLevelConfigType{"Level1": {AcrValue: aws.String("urn:example:low")}}
		})
		pool := tr.mustEditPool(func(in *poolInput) { in.AcrConfiguration = nil })
		_, err := tr.plainPool(poolInput{AcrConfiguration: pool.AcrConfiguration})
		return tr.verdict(err)
	})
}

func TestLiveClearKeptPoolSettings(t *testing.T) {
	ask(t, "Do explicit defaults clear the tags, recovery and password rules that a pool keeps?", func(tr *trial) string {
		tr.mustEditPool(func(in *poolInput) {
			in.UserPoolTags, in.Policies.PasswordPolicy.PasswordHistorySize = map[string]string{"a": "b"}, aws.Int32(2)
			in.AccountRecoverySetting = &types.AccountRecoverySettingType{
				RecoveryMechanisms: []types.RecoveryOptionType{{Name: "admin_only", Priority: aws.Int32(1)}},
			}
		})
		_, err := tr.editPool(func(in *poolInput) {
			in.UserPoolTags, in.AccountRecoverySetting, in.Policies = nil, nil, nil
		})
		return tr.verdict(err)
	})
}

func TestLiveClearSMS(t *testing.T) {
	ask(t, "Does an empty SmsConfiguration clear it?", func(tr *trial) string {
		tr.mustEditPool(tr.setSMSRole)
		_, err := tr.editPool(func(in *poolInput) { in.SmsConfiguration = nil })
		return tr.verdict(err)
	})
}

func TestLivePoolWithTOTPAlone(t *testing.T) {
	ask(t, "Can a pool whose only factor is TOTP be renamed, with its MFA mode sent back?", func(tr *trial) string {
		_, err := tr.client.UpdateMFAConfig(tr.T.Context(),
			&cognito.UpdateMFAConfigInput{UserPoolID: *tr.poolID, Edit: do(func(in *mfaInput) {
				in.MfaConfiguration = "OPTIONAL"
				in.SoftwareTokenMfaConfiguration = &types.SoftwareTokenMfaConfigType{
					Enabled: true,
				}
			})})
		require.NoError(tr.T, err)
		_, err = tr.editPool(func(in *poolInput) { in.PoolName = aws.String(tr.Name()) })
		return tr.verdict(err)
	})
}

func TestLiveDerivedSAMLDetails(t *testing.T) {
	ask(t, "May a SAML provider's derived details be sent back?", func(tr *trial) string {
		created, err := tr.api.CreateIdentityProvider(tr.T.Context(), &sdk.CreateIdentityProviderInput{
			UserPoolId: tr.poolID, ProviderName: aws.String("Corp"), ProviderType: "SAML",
			ProviderDetails: map[string]string{"MetadataURL": tr.Setting("AWSTEADY_LIVE_SAML_METADATA_URL")},
		})
		require.NoError(tr.T, err)
		_, err = tr.client.UpdateIdentityProvider(tr.T.Context(), &cognito.UpdateIdentityProviderInput{
			UserPoolID: *tr.poolID, ProviderName: "Corp",
			Edit: do(func(in *providerInput) { in.IdpIdentifiers = []string{"corp"} }),
		})
		require.NoError(tr.T, err)
		_, err = tr.api.UpdateIdentityProvider(tr.T.Context(), cognito.IdentityProviderSettings(created.IdentityProvider))
		return tr.verdict(err)
	})
}

func TestLiveReadAfterWrite(t *testing.T) {
	ask(t, "How many of 10 reads straight after a write are stale?", func(tr *trial) string {
		stale := 0
		for i := range 10 {
			want := map[string]string{"round": strconv.Itoa(i)}
			pool, err := tr.plainPool(poolInput{UserPoolTags: want})
			require.NoError(tr.T, err)
			if !maps.Equal(want, pool.UserPoolTags) {
				stale++
			}
		}
		return strconv.Itoa(stale)
	})
}
