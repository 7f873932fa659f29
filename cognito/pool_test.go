package cognito_test

import (
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

// Reported in https://github.com/aws/aws-cli/issues/3302.
func TestUpdateUserPool_AddingATriggerKeepsTheOtherSettings(t *testing.T) {
	inWorld(t, modes["ResetEverything"], func(t *testing.T, w *world) {
		require.NoError(t, w.plainPool(poolInput{
			LambdaConfig: &types.LambdaConfigType{PostConfirmation: aws.String(function + "confirm")},
		}))
		pool := w.UserPool(poolID)
		assert.NotContains(t, pool.UserPoolTags, "team")
		assert.EqualValues(t, 8, *pool.Policies.PasswordPolicy.MinimumLength)
		assert.False(t, pool.AdminCreateUserConfig.AllowAdminCreateUserOnly, "self sign-up opens")
	})
	inEveryMode(t, func(t *testing.T, w *world) { assert.Equal(t, triggerSet, w.moves(addTrigger)) })
}

// Reported in https://github.com/aws/aws-cli/issues/7151.
func TestUpdateUserPool_SendsTheVerifiedAttributesWithTheirUpdateSettings(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(poolBody, `"UserAttributeUpdateSettings": null`))
		settings := &types.UserAttributeUpdateSettingsType{
			AttributesRequireVerificationBeforeUpdate: []types.VerifiedAttributeType{"email"},
		}
		assert.ErrorContains(t, w.plainPool(poolInput{UserAttributeUpdateSettings: settings}),
			"must exist in AutoVerifiedAttributes")

		moves := w.moves(onPool(func(in *poolInput) { in.UserAttributeUpdateSettings = settings }))
		assert.Contains(t, moves, `UserAttributeUpdateSettings.AttributesRequireVerificationBeforeUpdate = ["email"]`)
		w.refuses(onPool(func(in *poolInput) { in.AutoVerifiedAttributes = nil }), "AutoVerifiedAttributes",
			"AttributesRequireVerificationBeforeUpdate")
	})
}

// Reported in https://github.com/aws-amplify/amplify-cli/pull/14683.
func TestUpdateUserPool_ChangesDeletionProtectionAlone(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"DeletionProtection = INACTIVE"}, w.moves(onPool(func(in *poolInput) {
			in.DeletionProtection = types.DeletionProtectionTypeInactive
		})))
	})
}

// Reported in https://github.com/serverless/serverless/issues/6524.
func TestUpdateUserPool_TwoTriggersSetAtOnceBothStay(t *testing.T) {
	inWorld(t, cognitotest.Options{WriteTime: time.Second}, func(t *testing.T, w *world) {
		w.SetLatency(100 * time.Millisecond)
		var deploys sync.WaitGroup
		for _, trigger := range []cognito.Trigger{cognito.PostConfirmation, cognito.CustomMessage} {
			deploys.Go(func() {
				_, err := editPool(cognito.SetTrigger(trigger, function+"new"))(t.Context(), cognito.New(w.api))
				assert.NoError(t, err)
			})
		}
		deploys.Wait()
		assert.Positive(t, w.answered("ConcurrentModificationException"))
		assert.NotNil(t, w.UserPool(poolID).LambdaConfig.PostConfirmation)
		assert.NotNil(t, w.UserPool(poolID).LambdaConfig.CustomMessage)
	})
	t.Run("UnderAnotherCode", func(t *testing.T) {
		inBestGuess(t, func(t *testing.T, w *world) {
			w.Inject(awstest.Fault{
				Operation: "UpdateUserPool", Code: "InvalidParameterException",
				Message: "Only one request to update this UserPool can be processed at a time",
			})
			assert.Equal(t, triggerSet, w.moves(addTrigger))
		})
	})
}

// Reported in https://github.com/pulumi/pulumi-aws-native/issues/1256.
func TestUpdateUserPool_LeavesOutTheLegacyValidityField(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		pool := w.UserPool(poolID)
		assert.ErrorContains(t,
			w.plainPool(poolInput{Policies: pool.Policies, AdminCreateUserConfig: pool.AdminCreateUserConfig}),
			"instead of UnusedAccountValidityDays")
		assert.Equal(t, triggerSet, w.moves(addTrigger))
	})
}

// Reported in https://github.com/aws/aws-cdk/issues/36023.
func TestUpdateUserPool_AnOldLitePoolKeepsThreatProtection(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(with(poolBody, `"UserPoolTier": "LITE"`))
		assert.Contains(t, w.moves(addTrigger), triggerSet[0])
		audit := onPool(func(in *poolInput) { in.UserPoolAddOns.AdvancedSecurityMode = "AUDIT" })
		assert.Equal(t, []string{"update UserPoolAddOns.AdvancedSecurityMode: ENFORCED -> AUDIT"},
			lines(w.must(audit).Changes))
		w.refuses(onPool(func(in *poolInput) { in.UserPoolTier = "ESSENTIALS" }), "UserPoolAddOns", "PLUS")
	})
}

func TestUpdateUserPool_WhatAWSChoosesIsNoDrift(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		w.must(onPool(func(in *poolInput) { in.AccountRecoverySetting = nil }))
		live, wanted := cognito.UserPoolSettings(w.UserPool(poolID)), cognito.UserPoolSettings(w.UserPool(poolID))
		wanted.AccountRecoverySetting = nil
		assert.Empty(t, cognito.DiffUserPool(live, wanted))

		audit := onPool(func(in *poolInput) {
			in.UserPoolAddOns = &types.UserPoolAddOnsType{AdvancedSecurityMode: "AUDIT"}
		})
		w.must(audit)
		w.ignores(audit)
	})
}

func TestUpdateUserPool_AcceptsAnySNSRegionUnlessTheEditNamesOne(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		const seoul = "ap-northeast-2_Example01" // It sends through Tokyo.
		w.seed(`{"UserPool": {"Id": "` + seoul + `", "Name": "seoul"}}`)
		setSMS := func(id string, region *string) action {
			return bind((*cognito.Client).UpdateUserPool,
				&cognito.UpdateUserPoolInput{UserPoolID: id, Edit: do(func(in *poolInput) {
					in.SmsConfiguration = &types.SmsConfigurationType{
						SnsCallerArn: aws.String(smsRole), SnsRegion: region,
					}
				})})
		}
		w.must(setSMS(seoul, nil))
		w.ignores(setSMS(seoul, nil))

		w.seed(with(poolBody, `"SmsConfiguration": {"SnsCallerArn": "`+smsRole+`"}`))
		assert.Equal(t, []string{"add SmsConfiguration.SnsRegion: us-east-1"},
			lines(w.must(setSMS(poolID, aws.String("us-east-1"))).Changes))
	})
}
