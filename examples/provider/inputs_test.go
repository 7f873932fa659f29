package main

const (
	readOnlyAccess = "arn:aws:iam::aws:policy/ReadOnlyAccess"
	instanceID     = "TestStackSet,ou-1abc-abcdefg1,us-east-1"

	assumeRolePolicy = `{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Action": "sts:AssumeRole", "Resource": "arn:aws:iam::*:role/team-admin"}
	]}`

	// badBucketPolicy has a region and an account in a bucket's ARN.
	badBucketPolicy = `{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:us-east-1:111122223333:shop-*"}
	]}`

	appClient = `{"UserPoolClient": {
		"UserPoolId": "us-east-2_Example01", "ClientId": "1example23456789abcdefghij", "ClientName": "localhost",
		"AllowedOAuthFlows": ["code", "implicit"], "AllowedOAuthScopes": ["email", "openid", "phone", "profile"],
		"AllowedOAuthFlowsUserPoolClient": false, "CallbackURLs": ["https://localhost:3000/"], "RefreshTokenValidity": 30,
		"ExplicitAuthFlows": ["ADMIN_NO_SRP_AUTH"], "SupportedIdentityProviders": ["COGNITO", "ExampleADFS"]
	}}`
)
