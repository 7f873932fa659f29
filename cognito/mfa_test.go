package cognito_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
)

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/28294.
func TestUpdateMFAConfig_RefersSMSSettingsToThePoolWhileMFAIsOff(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.withoutMFA()
		w.refuses(onMFA(func(in *mfaInput) {
			in.SmsMfaConfiguration.SmsConfiguration.ExternalId = aws.String("new")
		}), "SmsMfaConfiguration", "UpdateUserPool")
		assert.Equal(t, []string{"SmsConfiguration.ExternalId = new"}, w.moves(onPool(func(in *poolInput) {
			in.SmsConfiguration.ExternalId = aws.String("new")
		})))
	})
}

// Reported in https://github.com/aws/aws-cli/issues/3876.
func TestUpdateMFAConfig_TurnsMFAOnTogetherWithItsFactor(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(poolBody)
		w.withoutMFA()
		assert.ErrorContains(t,
			w.plainPool(poolInput{
				MfaConfiguration: "ON", AutoVerifiedAttributes: []types.VerifiedAttributeType{"email"},
			}), "required when MFA is required/optional")

		w.refuses(onPool(func(in *poolInput) { in.MfaConfiguration = "ON" }), "MfaConfiguration", "UpdateMFAConfig")
		assert.Equal(t, []string{"SoftwareTokenMfaConfiguration.Enabled = true", "MfaConfiguration = ON"},
			w.moves(onMFA(func(in *mfaInput) {
				in.MfaConfiguration = "ON"
				in.SoftwareTokenMfaConfiguration = &types.SoftwareTokenMfaConfigType{
					Enabled: true,
				}
			})))
		assert.Equal(t, triggerSet, w.moves(addTrigger), "a pool with TOTP alone can still be edited")
	})
}
