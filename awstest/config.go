package awstest

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// config returns a configuration with dummy credentials whose requests go to client alone.
func config(client aws.HTTPClient) aws.Config {
	return aws.Config{
		Region:     "us-east-1",
		HTTPClient: client,
		// Should the HTTP client be replaced, this name still cannot reach AWS.
		BaseEndpoint: aws.String("https://awstest.invalid"),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "dummy", SecretAccessKey: "dummy", Source: "awstest"}, nil
		}),
	}
}
