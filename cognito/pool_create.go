package cognito

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
)

func barePool(name string) *types.UserPoolType {
	defaults := deepcopy.Of(&poolSchema.Defaults)
	defaults.Policies.PasswordPolicy.PasswordHistorySize = nil
	return &types.UserPoolType{
		Name:                        &name,
		AccountRecoverySetting:      &types.AccountRecoverySettingType{RecoveryMechanisms: defaultRecovery()},
		AdminCreateUserConfig:       defaults.AdminCreateUserConfig,
		DeletionProtection:          defaults.DeletionProtection,
		EmailConfiguration:          defaults.EmailConfiguration,
		IssuerConfiguration:         defaults.IssuerConfiguration,
		KeyConfiguration:            defaults.KeyConfiguration,
		LambdaConfig:                defaults.LambdaConfig,
		MfaConfiguration:            defaults.MfaConfiguration,
		Policies:                    defaults.Policies,
		UserAttributeUpdateSettings: defaults.UserAttributeUpdateSettings,
		UserPoolTier:                types.UserPoolTierTypeEssentials,
		VerificationMessageTemplate: defaults.VerificationMessageTemplate,
	}
}

// fixedSettings are what the caller's Create has set, which AWS fixes when it creates a pool.
type fixedSettings struct{ *sdk.CreateUserPoolInput }

var fixedSchema = &fielddiff.Schema[sdk.CreateUserPoolInput]{}

// fixedSettingsOf runs Create, and checks what it sets.
func fixedSettingsOf(name string, create func(*sdk.CreateUserPoolInput) error) (fixedSettings, error) {
	none, in := &sdk.CreateUserPoolInput{}, &sdk.CreateUserPoolInput{PoolName: aws.String(name)}
	if create != nil {
		if err := create(in); err != nil {
			return fixedSettings{}, &callbackError{"Create", err}
		}
	}
	if err := checkSize(none, in); err != nil {
		return fixedSettings{}, err
	}
	in = deepcopy.Of(in) // It may now refer to the caller's memory.
	if in.PoolName != nil && ident.TrimSpace(*in.PoolName) != name {
		return fixedSettings{}, ident.Refuse("PoolName",
			"Create may not change the name by which the call finds the user pool")
	}
	in.PoolName = nil
	for _, field := range reflect.VisibleFields(reflect.TypeFor[poolInput]()) {
		if set := fieldOf(in, field.Name); field.IsExported() && set.IsValid() && !set.IsZero() {
			return fixedSettings{}, ident.Refuse(field.Name,
				"can change after the pool is created, so set it in Edit and not in Create")
		}
	}
	var err error
	if in.Schema, err = cleanSchema(in.Schema); err != nil {
		return fixedSettings{}, err
	}
	if len(in.AliasAttributes) > 0 && len(in.UsernameAttributes) > 0 {
		return fixedSettings{}, ident.Refuse("UsernameAttributes", "cannot be set together with AliasAttributes")
	}
	if in.UsernameConfiguration != nil && in.UsernameConfiguration.CaseSensitive == nil {
		return fixedSettings{}, ident.Refuse("UsernameConfiguration.CaseSensitive", "is required")
	}
	return fixedSettings{in}, tidy(none, in)
}

func (f fixedSettings) changes() differences {
	return fixedSchema.Compare(&sdk.CreateUserPoolInput{}, f.CreateUserPoolInput)
}

func (f fixedSettings) create(ctx context.Context, c *call, p *poolPlan, wire sdkOption) (*types.UserPoolType, error) {
	in := deepcopy.View[sdk.CreateUserPoolInput](p.request)
	given := reflect.ValueOf(deepcopy.Of(f.CreateUserPoolInput)).Elem()
	for i := range given.NumField() {
		if !given.Field(i).IsZero() {
			reflect.ValueOf(in).Elem().Field(i).Set(given.Field(i))
		}
	}
	out, err := request.WriteOnce(ctx, c.Call, c.client.api.CreateUserPool, in, wire)
	return valueOf(out).UserPool, err
}

// checkExisting compares a pool with those of the fixed settings that Create has set.
func (f fixedSettings) checkExisting(_ context.Context, _ *call, id string, pool *types.UserPoolType) error {
	given, has := copyOf(f.CreateUserPoolInput), &sdk.CreateUserPoolInput{}
	if given.AliasAttributes != nil {
		has.AliasAttributes = pool.AliasAttributes
	}
	if given.UsernameAttributes != nil {
		has.UsernameAttributes = pool.UsernameAttributes
	}
	if given.UsernameConfiguration != nil {
		// A pool that shows no such block is case sensitive.
		sensitive := cmp.Or(valueOf(pool.UsernameConfiguration).CaseSensitive, aws.Bool(true))
		has.UsernameConfiguration = &types.UsernameConfigurationType{CaseSensitive: sensitive}
	}
	var differing []string
	for _, d := range fixedSchema.Compare(has, given) {
		if fielddiff.Within(d.Path, "AliasAttributes") || strings.HasPrefix(d.Path, "Username") {
			differing = appendNew(differing, d.Path)
		}
	}
	for _, attribute := range given.Schema {
		name := describedName(attribute, slices.Contains(standardAttributes, *attribute.Name))
		switch described, ok := findAttribute(pool.SchemaAttributes, name); {
		case !ok:
			differing = append(differing, fmt.Sprintf("Schema[%s], which AddCustomAttributes can add", name))
		case differingMember(attribute, described) != "":
			differing = append(differing, fmt.Sprintf("Schema[%s].%s", name, differingMember(attribute, described)))
		}
	}
	if len(differing) > 0 {
		return fmt.Errorf("%w: user pool %s differs in what AWS fixes at creation: %s",
			awsteady.ErrAlreadyExists, id, shortList(differing))
	}
	return nil
}
