package cognito

import (
	"reflect"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// Trigger names one of a pool's Lambda triggers by its field in [types.LambdaConfigType].
// With a newer SDK, the name of a newer field works too.
type Trigger string

// The triggers.
const (
	CreateAuthChallenge         Trigger = "CreateAuthChallenge"
	CustomEmailSender           Trigger = "CustomEmailSender"
	CustomMessage               Trigger = "CustomMessage"
	CustomSMSSender             Trigger = "CustomSMSSender"
	DefineAuthChallenge         Trigger = "DefineAuthChallenge"
	InboundFederation           Trigger = "InboundFederation"
	PostAuthentication          Trigger = "PostAuthentication"
	PostConfirmation            Trigger = "PostConfirmation"
	PreAuthentication           Trigger = "PreAuthentication"
	PreSignUp                   Trigger = "PreSignUp"
	PreTokenGeneration          Trigger = "PreTokenGeneration"
	UserMigration               Trigger = "UserMigration"
	VerifyAuthChallengeResponse Trigger = "VerifyAuthChallengeResponse"
)

const firstEventVersion = "V1_0"

// SetTrigger returns an edit that points a trigger at a function. A trigger that has
// event versions keeps its own, and starts at V1_0.
func SetTrigger(trigger Trigger, functionARN string) func(*sdk.UpdateUserPoolInput) error {
	return func(in *poolInput) error {
		function := ident.Trim(functionARN)
		if parsed, err := arn.Parse(function); err != nil || parsed.Service != "lambda" {
			return ident.Invalid("LambdaConfig."+string(trigger), functionARN,
				"is not a Lambda function's ARN; RemoveTrigger removes a trigger")
		}
		field, err := triggerField(in, trigger)
		if err != nil {
			return err
		}
		setFunction(field, function)
		if trigger == PreTokenGeneration && in.LambdaConfig.PreTokenGenerationConfig != nil {
			setFunction(fieldOf(in.LambdaConfig, "PreTokenGenerationConfig"), function)
		}
		return nil
	}
}

// SetPreTokenTrigger is [SetTrigger] for [PreTokenGeneration], with the version of the event that the function takes.
func SetPreTokenTrigger(
	functionARN string, version types.PreTokenGenerationLambdaVersionType,
) func(*sdk.UpdateUserPoolInput) error {
	return Edits(SetTrigger(PreTokenGeneration, functionARN), func(in *poolInput) error {
		if version == "" {
			return ident.Refuse("LambdaConfig.PreTokenGenerationConfig.LambdaVersion",
				"is required; SetTrigger keeps the version")
		}
		config := copyOf(in.LambdaConfig.PreTokenGenerationConfig)
		config.LambdaArn, config.LambdaVersion = in.LambdaConfig.PreTokenGeneration, version
		in.LambdaConfig.PreTokenGenerationConfig = config
		return nil
	})
}

// RemoveTrigger returns an edit that removes one trigger, if the pool has it.
func RemoveTrigger(trigger Trigger) func(*sdk.UpdateUserPoolInput) error {
	return func(in *poolInput) error {
		field, err := triggerField(in, trigger)
		if err != nil {
			return err
		}
		field.SetZero()
		if trigger == PreTokenGeneration {
			in.LambdaConfig.PreTokenGenerationConfig = nil
		}
		return nil
	}
}

// triggerField gives in a LambdaConfig of its own, and returns the trigger's field there.
func triggerField(in *poolInput, trigger Trigger) (reflect.Value, error) {
	in.LambdaConfig = copyOf(in.LambdaConfig)
	field := fieldOf(in.LambdaConfig, string(trigger))
	if field.Kind() != reflect.Pointer || trigger == "KMSKeyID" || strings.HasSuffix(string(trigger), "Config") {
		return field, ident.Invalid("Trigger", string(trigger), "is not a trigger that this SDK version knows")
	}
	return field, nil
}

// setFunction sets a trigger that is an ARN, or an ARN with a version.
func setFunction(field reflect.Value, function string) {
	if field.Type().Elem().Kind() == reflect.String {
		field.Set(reflect.ValueOf(&function))
		return
	}
	config := reflect.New(field.Type().Elem())
	if !field.IsNil() {
		config.Elem().Set(field.Elem())
	}
	config.Elem().FieldByName("LambdaArn").Set(reflect.ValueOf(&function))
	if version := config.Elem().FieldByName("LambdaVersion"); version.IsZero() {
		version.SetString(firstEventVersion)
	}
	field.Set(config)
}
