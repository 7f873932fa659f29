package main

// The inputs of case 1.
const (
	readOnlyAccess   = "arn:aws:iam::aws:policy/ReadOnlyAccess"
	assumeRolePolicy = `{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Action": "sts:AssumeRole", "Resource": "arn:aws:iam::*:role/team-admin"}
	]}`
)

// badBucketPolicy is the policy of case 2. A bucket's ARN may have no region and no account.
const badBucketPolicy = `{"Version": "2012-10-17", "Statement": [
	{"Effect": "Allow", "NotAction": "dynamodb:DeleteTable", "Resource": "arn:aws:dynamodb:*:111122223333:table/shop-*"},
	{"Effect": "Allow", "Action": "cloudformation:*", "Resource": "arn:aws:cloudformation:*:111122223333:stack/shop-*"},
	{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:us-east-1:111122223333:shop-*"}
]}`

// templateURLPatch is the patch of case 3. It adds a URL to a stack set that reads back with a TemplateBody.
const templateURLPatch = `[
	{"op": "add", "path": "/TemplateURL", "value": "` + templateURL + `"},
	{"op": "add", "path": "/StackInstancesGroup", "value": [
		{"DeploymentTargets": {"OrganizationalUnitIds": ["r-ab12"]}, "Regions": ["eu-west-1"]}
	]}
]`

// appClient is the client of case 4, as DescribeUserPoolClient returns it.
const appClient = `{"UserPoolClient": {
	"UserPoolId": "` + poolID + `", "ClientId": "` + clientID + `", "ClientName": "localhost",
	"SupportedIdentityProviders": ["COGNITO", "ExampleADFS"],
	"CallbackURLs": ["https://localhost:3000/"],
	"AllowedOAuthFlows": ["code", "implicit"],
	"AllowedOAuthScopes": ["email", "openid", "phone", "profile"],
	"AllowedOAuthFlowsUserPoolClient": false,
	"ExplicitAuthFlows": ["ADMIN_NO_SRP_AUTH"],
	"RefreshTokenValidity": 30
}}`

// instanceID is the Terraform ID of case 5, which holds an OU where an account usually stands.
const instanceID = setName + "," + ou + ",us-east-1"
