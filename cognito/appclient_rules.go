package cognito

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
)

var clientSchema = &fielddiff.Schema[clientInput]{
	Defaults: clientInput{
		AllowedOAuthFlows:                        []types.OAuthFlowType{},
		AllowedOAuthScopes:                       []string{},
		AuthSessionValidity:                      aws.Int32(3),
		CallbackURLs:                             []string{},
		EnablePropagateAdditionalUserContextData: aws.Bool(false),
		EnableTokenRevocation:                    aws.Bool(true),
		ExplicitAuthFlows:                        []types.ExplicitAuthFlowsType{},
		LogoutURLs:                               []string{},
		PreventUserExistenceErrors:               types.PreventUserExistenceErrorTypesLegacy,
		ReadAttributes:                           []string{},
		RefreshTokenRotation: &types.RefreshTokenRotationType{
			Feature: types.FeatureTypeDisabled, RetryGracePeriodSeconds: aws.Int32(0),
		},
		SupportedIdentityProviders: []string{},
		TokenValidityUnits: &types.TokenValidityUnitsType{
			AccessToken: types.TimeUnitsTypeHours, IdToken: types.TimeUnitsTypeHours,
			RefreshToken: types.TimeUnitsTypeDays,
		},
		WriteAttributes: []string{},
	},
	Ignored: []string{
		"UserPoolId", "ClientId", publishSecrets,
		"AccessTokenValidity", "IdTokenValidity", "RefreshTokenValidity", "TokenValidityUnits", // compared as durations
	},
}

// What the empty lists stand for.
var (
	impliedAuthFlows = []types.ExplicitAuthFlowsType{
		types.ExplicitAuthFlowsTypeAllowCustomAuth, types.ExplicitAuthFlowsTypeAllowRefreshTokenAuth,
		types.ExplicitAuthFlowsTypeAllowUserSrpAuth,
	}
	defaultAttributes = []string{"(the default attributes)"}
)

func clientSettings(client *types.UserPoolClientType) *clientInput {
	in := deepcopy.View[clientInput](client)
	in.PublishSecretsInAWSSecretsManager = nil // Should a later SDK describe it, an echo would rotate the secret.
	// A described 0 means unset, and AWS refuses it in an update.
	for _, validity := range [...]**int32{&in.AccessTokenValidity, &in.IdTokenValidity, &in.AuthSessionValidity} {
		if valueOf(*validity) == 0 {
			*validity = nil
		}
	}
	return in
}

func diffClient(_ *types.UserPoolClientType, before, after *clientInput) differences {
	return append(clientSchema.Compare(clientMeaning(before), clientMeaning(after)), diffLifetimes(before, after)...)
}

// clientMeaning returns in with what AWS implies written out, and without what AWS ignores.
func clientMeaning(in *clientInput) *clientInput {
	in = copyOf(in)
	in.ExplicitAuthFlows = authFlowsInForce(in)
	for _, attributes := range [...]*[]string{&in.ReadAttributes, &in.WriteAttributes} {
		if len(*attributes) == 0 {
			*attributes = defaultAttributes
		}
	}
	if feature := valueOf(in.RefreshTokenRotation).Feature; feature == "" || feature == types.FeatureTypeDisabled {
		in.RefreshTokenRotation = nil // AWS forgets the grace period.
	}
	in.AnalyticsConfiguration = acceptableAnalytics(in.AnalyticsConfiguration)
	return in
}

func authFlowsInForce(in *clientInput) []types.ExplicitAuthFlowsType {
	if len(in.ExplicitAuthFlows) == 0 {
		return impliedAuthFlows
	}
	return in.ExplicitAuthFlows
}

func rotates(in *clientInput) bool {
	return valueOf(in.RefreshTokenRotation).Feature == types.FeatureTypeEnabled
}

// acceptableAnalytics keeps only the ARN of an application that has one. AWS describes a role beside the ARN,
// but refuses an update that has both.
func acceptableAnalytics(analytics *types.AnalyticsConfigurationType) *types.AnalyticsConfigurationType {
	if analytics == nil || isZero(analytics) {
		return nil
	}
	if valueOf(analytics.ApplicationArn) != "" {
		analytics = copyOf(analytics)
		analytics.ApplicationId, analytics.RoleArn, analytics.ExternalId = nil, nil, nil
	}
	return analytics
}

func normalizeClient(p *clientPlan) error {
	if p.want.PublishSecretsInAWSSecretsManager != nil {
		return ident.Refuse(publishSecrets, "Edit may not set it: true rotates the client's secret at once, "+
			"and false deletes it from Secrets Manager for good")
	}
	uri := p.want.DefaultRedirectURI
	if newValue(p.live.DefaultRedirectURI, uri) && !slices.Contains(p.want.CallbackURLs, *uri) {
		*uri = ident.TrimSpace(*uri)
	}
	if p.live.EnableTokenRevocation == nil && valueOf(p.want.EnableTokenRevocation) {
		// True is the default only for new clients, so an old one that shows no value may have it off.
		p.writeOnly = differences{{Change: change.Add("", "EnableTokenRevocation", "true")}}
	}
	return cmp.Or(normalizeAnalytics(p), normalizeRotation(p), normalizeLifetimes(p.live, p.want))
}

// normalizeAnalytics refuses an edit of what acceptableAnalytics would then leave out.
func normalizeAnalytics(p *clientPlan) error {
	was, is := valueOf(p.live.AnalyticsConfiguration), valueOf(p.want.AnalyticsConfiguration)
	// Settings copied from another client come with the role that AWS adds.
	ownRole := newValue(was.RoleArn, is.RoleArn) && !strings.Contains(*is.RoleArn, ":role/aws-service-role/")
	byID := ownRole || newValue(was.ApplicationId, is.ApplicationId) || newValue(was.ExternalId, is.ExternalId)
	if byID && is.ApplicationArn != nil {
		return ident.Refuse("AnalyticsConfiguration",
			"takes either ApplicationArn, or ApplicationId with RoleArn and ExternalId; set the others to nil")
	}
	return nil
}

func normalizeRotation(p *clientPlan) error {
	was, is := valueOf(p.live.RefreshTokenRotation), valueOf(p.want.RefreshTokenRotation)
	if is.Feature == "" && newValue(was.RetryGracePeriodSeconds, is.RetryGracePeriodSeconds) {
		return ident.Refuse("RefreshTokenRotation.Feature", "is needed with a grace period")
	}
	return nil
}

func clientRequest(p *clientPlan) *clientInput {
	in := copyOf(p.want)
	in.AnalyticsConfiguration = acceptableAnalytics(in.AnalyticsConfiguration)
	if rotation := in.RefreshTokenRotation; rotation != nil && rotation.Feature == "" {
		in.RefreshTokenRotation = copyOf(rotation)
		in.RefreshTokenRotation.Feature = types.FeatureTypeDisabled
	}
	return in
}
