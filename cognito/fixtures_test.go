package cognito_test

import (
	"bytes"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
)

const (
	poolID   = "us-east-1_Example01"
	clientID = "web1example23456789"

	clientSecret = "plantedClientSecret0123"
	oidcSecret   = "plantedOIDCSecret0123"
	googleSecret = "plantedGoogleSecret0123"
	appleKey     = "-----BEGIN KEY-----\nplantedAppleKey0123\n-----END KEY-----"

	function     = "arn:aws:lambda:us-east-1:123456789012:function:"
	smsRole      = "arn:aws:iam::123456789012:role/sms"
	certificate  = "arn:aws:acm:us-east-1:123456789012:certificate/login"
	customDomain = "login.example.com"
	linkedRole   = "arn:aws:iam::123456789012:role/aws-service-role/cognito-idp.amazonaws.com/AWSServiceRoleForAmazonCognitoIdp"
)

// Nearly every setting of these is away from its default, so that a reset shows.
const (
	clientBody = `{"UserPoolClient": {
		"UserPoolId": "` + poolID + `", "ClientId": "` + clientID + `", "ClientName": "web", "ClientSecret": "` + clientSecret + `",
		"CreationDate": 9e8, "LastModifiedDate": 9e8,
		"AccessTokenValidity": 60, "IdTokenValidity": 30, "RefreshTokenValidity": 48,
		"TokenValidityUnits": {"AccessToken": "minutes", "IdToken": "minutes", "RefreshToken": "hours"},
		"ReadAttributes": ["email", "name"], "WriteAttributes": ["name"],
		"ExplicitAuthFlows": ["ALLOW_USER_SRP_AUTH", "ALLOW_USER_AUTH"], "SupportedIdentityProviders": ["COGNITO", "Google"],
		"CallbackURLs": ["https://a.example.com/in", "https://b.example.com/in"], "LogoutURLs": ["https://a.example.com/out"],
		"DefaultRedirectURI": "https://a.example.com/in",
		"AllowedOAuthFlows": ["code"], "AllowedOAuthScopes": ["openid", "orders/read"], "AllowedOAuthFlowsUserPoolClient": true,
		"AnalyticsConfiguration": {
			"ApplicationArn": "arn:aws:mobiletargeting:us-east-1:123456789012:apps/web", "UserDataShared": true,
			"RoleArn": "` + linkedRole + `"
		},
		"PreventUserExistenceErrors": "ENABLED", "EnableTokenRevocation": false, "EnablePropagateAdditionalUserContextData": true,
		"AuthSessionValidity": 5, "RefreshTokenRotation": {"Feature": "ENABLED", "RetryGracePeriodSeconds": 10}
	}}`

	poolBody = `{"UserPool": {
		"Id": "` + poolID + `", "Name": "shop", "CreationDate": 9e8, "LastModifiedDate": 9e8, "UsernameAttributes": ["email"],
		"Policies": {
			"PasswordPolicy": {
				"MinimumLength": 14, "PasswordHistorySize": 3, "TemporaryPasswordValidityDays": 2,
				"RequireLowercase": true, "RequireUppercase": true, "RequireNumbers": true, "RequireSymbols": false
			},
			"SignInPolicy": {"AllowedFirstAuthFactors": ["PASSWORD"]}
		},
		"AdminCreateUserConfig": {"AllowAdminCreateUserOnly": true, "UnusedAccountValidityDays": 2, "InviteMessageTemplate": {"EmailSubject": "Welcome"}},
		"LambdaConfig": {
			"PreSignUp": "` + function + `signup", "PreTokenGeneration": "` + function + `token",
			"PreTokenGenerationConfig": {"LambdaArn": "` + function + `token", "LambdaVersion": "V2_0"}
		},
		"EmailVerificationMessage": "Mail {####}", "EmailVerificationSubject": "Code", "SmsVerificationMessage": "Text {####}",
		"VerificationMessageTemplate": {
			"EmailMessage": "Mail {####}", "EmailSubject": "Code", "SmsMessage": "Text {####}",
			"EmailMessageByLink": "{##Verify##}", "DefaultEmailOption": "CONFIRM_WITH_LINK"
		},
		"AcrConfiguration": {
			"Level1": {"AcrValue": "urn:shop:basic"}, "Level2": {"AcrValue": "urn:cognito:loa:2"},
			"Level3": {"AcrValue": "urn:cognito:loa:3"}, "Level4": {"AcrValue": "urn:cognito:loa:4"}
		},
		"DcrConfiguration": {"EnableStatus": "Enabled", "OpenDcrGrantTypes": []},
		"DeviceConfiguration": {"ChallengeRequiredOnNewDevice": false, "DeviceOnlyRememberedOnUserPrompt": false},
		"AutoVerifiedAttributes": ["email"], "UserAttributeUpdateSettings": {"AttributesRequireVerificationBeforeUpdate": ["email"]},
		"AccountRecoverySetting": {"RecoveryMechanisms": [{"Name": "verified_email", "Priority": 1}]},
		"EmailConfiguration": {"EmailSendingAccount": "DEVELOPER", "SourceArn": "arn:aws:ses:us-east-1:123456789012:identity/example.com"},
		"KeyConfiguration": {"KeyType": "CUSTOMER_MANAGED_KEY", "KmsKeyArn": "arn:aws:kms:us-east-1:123456789012:key/pool"},
		"IssuerConfiguration": {"Type": "UPDATED"}, "DeletionProtection": "ACTIVE",
		"UserPoolAddOns": {"AdvancedSecurityMode": "ENFORCED"}, "UserPoolTier": "PLUS",
		"UserPoolTags": {"team": "shop", "aws:cloudformation:stack-name": "shop"}
	}}`

	mfaBody = `{
		"MfaConfiguration": "OPTIONAL", "SoftwareTokenMfaConfiguration": {"Enabled": true},
		"SmsMfaConfiguration": {
			"SmsAuthenticationMessage": "Sign in with {####}",
			"SmsConfiguration": {"SnsCallerArn": "` + smsRole + `", "ExternalId": "shop", "SnsRegion": "us-east-1"}
		},
		"EmailMfaConfiguration": {"Message": "Use {####}", "Subject": "Sign in"},
		"WebAuthnConfiguration": {"RelyingPartyId": "example.com", "UserVerification": "required"}
	}`

	samlBody = `{"IdentityProvider": {
		"UserPoolId": "` + poolID + `", "ProviderName": "Corp", "ProviderType": "SAML",
		"AttributeMapping": {"email": "mail"}, "IdpIdentifiers": ["corp", "staff"],
		"ProviderDetails": {
			"MetadataURL": "https://corp.example.com/metadata", "IDPSignout": "true", "ActiveEncryptionCertificate": "certificate",
			"SLORedirectBindingURI": "https://corp.example.com/out", "SSORedirectBindingURI": "https://corp.example.com/in"
		}
	}}`

	oidcBody = `{"IdentityProvider": {
		"UserPoolId": "` + poolID + `", "ProviderName": "Partner", "ProviderType": "OIDC",
		"AttributeMapping": {"email": "email", "username": "sub"}, "AcrMapping": {"Level2": "mfa"},
		"ProviderDetails": {
			"client_id": "shop", "client_secret": "` + oidcSecret + `", "authorize_scopes": "openid email", "attributes_request_method": "GET",
			"oidc_issuer": "https://partner.example.com", "token_url": "https://partner.example.com/token", "attributes_url_add_attributes": "false"
		}
	}}`

	googleBody = `{"IdentityProvider": {
		"UserPoolId": "` + poolID + `", "ProviderName": "Google", "ProviderType": "Google", "AttributeMapping": {"email": "email", "username": "sub"},
		"ProviderDetails": {
			"client_id": "shop", "client_secret": "` + googleSecret + `", "authorize_scopes": "openid email",
			"attributes_url": "https://people.example.com", "attributes_url_add_attributes": "true", "authorize_url": "https://accounts.example.com/auth",
			"oidc_issuer": "https://accounts.example.com", "token_request_method": "POST", "token_url": "https://accounts.example.com/token"
		}
	}}`

	appleBody = `{"IdentityProvider": {
		"UserPoolId": "` + poolID + `", "ProviderName": "SignInWithApple", "ProviderType": "SignInWithApple", "AttributeMapping": {"username": "sub"},
		"ProviderDetails": {
			"client_id": "shop", "team_id": "team", "key_id": "key1", "authorize_scopes": "email name",
			"attributes_url_add_attributes": "false", "authorize_url": "https://apple.example.com/auth",
			"oidc_issuer": "https://apple.example.com", "token_request_method": "POST", "token_url": "https://apple.example.com/token"
		}
	}}`

	groupBody = `{"Group": {
		"UserPoolId": "` + poolID + `", "GroupName": "admins", "Description": "Staff", "Precedence": 5, "RoleArn": "` + smsRole + `"
	}}`

	domainBody = `{"DomainDescription": {
		"UserPoolId": "` + poolID + `", "Domain": "` + customDomain + `", "Status": "ACTIVE", "ManagedLoginVersion": 1,
		"AWSAccountId": "123456789012", "CloudFrontDistribution": "d1.cloudfront.net", "S3Bucket": "assets", "Version": "20260101000000",
		"CustomDomainConfig": {"CertificateArn": "` + certificate + `", "SecurityPolicy": "TLS_V1_3_2025"}
	}}`

	serverBody = `{"ResourceServer": {
		"UserPoolId": "` + poolID + `", "Identifier": "orders", "Name": "Orders",
		"Scopes": [{"ScopeName": "write", "ScopeDescription": "Write"}, {"ScopeName": "read", "ScopeDescription": "Read"}]
	}}`
)

var (
	emailAsUsername = do(func(in *sdk.CreateUserPoolInput) {
		in.UsernameAttributes = []types.UsernameAttributeType{types.UsernameAttributeTypeEmail}
	})
	closeSignUp     = do(func(in *poolInput) { in.AdminCreateUserConfig.AllowAdminCreateUserOnly = true })
	setLogoutURL    = do(func(in *clientInput) { in.LogoutURLs = []string{"https://m.example.com/out"} })
	useManagedLogin = do(func(in *domainInput) { in.ManagedLoginVersion = aws.Int32(2) })
	partnerDetails  = do(func(in *providerInput) {
		maps.Copy(in.ProviderDetails, map[string]string{
			"client_id": "acme", "client_secret": oidcSecret, "authorize_scopes": "openid",
			"oidc_issuer": "https://partner.example.com", "attributes_request_method": "GET",
		})
		in.AttributeMapping["email"] = "email"
	})
)

func scope(name, description string) types.ResourceServerScopeType {
	return types.ResourceServerScopeType{ScopeName: &name, ScopeDescription: &description}
}

func textAttribute(name string) types.SchemaAttributeType {
	return types.SchemaAttributeType{
		Name: &name, AttributeDataType: types.AttributeDataTypeString, Mutable: aws.Bool(true),
	}
}

func setRadius(radius float64) func(*brandingInput) error {
	return do(func(in *brandingInput) {
		form := map[string]any{"borderRadius": radius}
		in.Settings = document.NewLazyDocument(map[string]any{"components": map[string]any{"form": form}})
	})
}

func addAsset(category types.AssetCategoryType, size int) func(*brandingInput) error {
	return do(func(in *brandingInput) {
		in.Assets = append(in.Assets, types.AssetType{
			Category: category, ColorMode: "LIGHT", Extension: "PNG", Bytes: bytes.Repeat([]byte{1}, size),
		})
	})
}
