package awstest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/awsteady/awsteady/internal/testing/wire"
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

// ConfigFor returns one configuration for several fakes, for code that makes all its clients from the same one.
// Each request goes to the first of the servers that answers its service:
//
//	cfg := awstest.ConfigFor(identityCenter.Server, stackSets.Server, userPools.Server)
//
// The fakes share no state. Those of ssoadmin and stackset each have an organization of their own, so put first the
// one that should answer for Organizations.
func ConfigFor(servers ...*Server) aws.Config {
	servers = slices.Clone(servers)
	return config(smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		service := middleware.GetServiceID(r.Context())
		for _, s := range servers {
			if len(s.services) == 0 || slices.Contains(s.services, service) {
				return memoryClient{s}.Do(r)
			}
		}
		refusal := httptest.NewRecorder()
		wire.WriteError(refusal, r, fmt.Errorf("awstest: none of the fakes given to ConfigFor answers %s", service))
		return refusal.Result(), nil
	}))
}
