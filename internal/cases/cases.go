// Package cases holds the inputs of the five founding cases, for tests and the quickstart.
package cases

import _ "embed" // for the files below

var (
	// AssumeRolePolicy is the valid inline policy of case 1.
	//
	//go:embed assume-role.json
	AssumeRolePolicy string

	// BadBucketPolicy is the inline policy of case 2, with a region and an account in a bucket ARN.
	//
	//go:embed bad-bucket-arn.json
	BadBucketPolicy string

	// TemplateURLPatch is the Cloud Control patch of case 3.
	//
	//go:embed template-url-patch.json
	TemplateURLPatch string

	// AppClient is the DescribeUserPoolClient reply of case 4.
	//
	//go:embed app-client.json
	AppClient string
)

const (
	// ReadOnlyAccess is the managed policy of case 1.
	ReadOnlyAccess = "arn:aws:iam::aws:policy/ReadOnlyAccess"
	// InstanceID is the Terraform ID of case 5.
	InstanceID = "TestStackSet,ou-1abc-abcdefg1,us-east-1"
)
