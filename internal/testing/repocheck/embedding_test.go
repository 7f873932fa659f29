package repocheck_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	ccsdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	sso "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/smithy-go/middleware"
	"github.com/aws/smithy-go/tracing"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// embedder is a provider's own setup of an SDK client.
type embedder struct {
	partition, region string
	traced            int
	requests          []*http.Request
}

func (e *embedder) Tracer(string, ...tracing.TracerOption) tracing.Tracer {
	e.traced++
	return tracing.NopTracerProvider{}.Tracer("")
}

func (e *embedder) config(server *awstest.Server) aws.Config {
	server.Inject(awstest.Fault{Times: 2})
	return aws.Config{
		Region: e.region, BaseEndpoint: aws.String("https://own.invalid"), RetryMaxAttempts: 25, AppID: "own-app",
		Credentials: credentials.NewStaticCredentialsProvider("own-key", "dummy", ""),
		APIOptions:  []func(*middleware.Stack) error{smithyhttp.AddHeaderValue("X-Own", "yes")},
		HTTPClient: smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			e.requests = append(e.requests, r)
			return server.Config().HTTPClient.Do(r)
		}),
	}
}

const member = "444455556666"

func newStackSet() *stacksettest.Fake {
	fake := stacksettest.New()
	fake.AddStackSet(stacksettest.StackSet{Name: "base"})
	return fake
}

var embeddedCalls = map[string]func(context.Context, *embedder) error{
	"ssoadmin": func(ctx context.Context, e *embedder) error {
		fake := ssoadmintest.New()
		arn := fake.AddPermissionSet(ssoadmintest.PermissionSet{
			ARN: "arn:" + e.partition + ":sso:::permissionSet/ssoins-0123456789abcdef/ps-0123456789abcdef", Accounts: []string{member},
		})
		api := sso.NewFromConfig(e.config(fake.Server), func(o *sso.Options) { o.TracerProvider = e })
		_, err := ssoadmin.New(api).ApplyPermissionSet(ctx, &ssoadmin.PermissionSetSpec{
			PermissionSetARN: arn,
			ManagedPolicies:  ssoadmin.Attachments[string]{Attach: []string{"arn:" + e.partition + ":iam::aws:policy/ReadOnlyAccess"}},
			InlinePolicy:     aws.String(`{"Statement":{"Effect":"Allow","Action":"s3:GetObject","Resource":"arn:` + e.partition + `:s3:::logs/*"}}`),
		})
		return err
	},
	"stackset": func(ctx context.Context, e *embedder) error {
		api := cloudformation.NewFromConfig(e.config(newStackSet().Server), func(o *cloudformation.Options) { o.TracerProvider = e })
		_, err := stackset.New(api).UpdateStackSet(ctx, &stackset.UpdateStackSetInput{
			StackSetName:          "arn:" + e.partition + ":cloudformation:" + e.region + ":" + member + ":stackset/base",
			AdministrationRoleARN: "arn:" + e.partition + ":iam::" + member + ":role/Admin",
		})
		return err
	},
	"cloudcontrol": func(ctx context.Context, e *embedder) error {
		api := ccsdk.NewFromConfig(e.config(newStackSet().Server), func(o *ccsdk.Options) { o.TracerProvider = e })
		_, err := cloudcontrol.New(api).PatchStackSet(ctx, &cloudcontrol.PatchStackSetInput{
			Identifier: "arn:" + e.partition + ":cloudformation:" + e.region + ":" + member + ":stackset/base",
			Patch:      `[{"op":"add","path":"/Description","value":"new"}]`,
		})
		return err
	},
	"cognito": func(ctx context.Context, e *embedder) error {
		fake, pool := cognitotest.New(), e.region+"_Example01"
		if err := fake.Seed(`{"UserPool":{"Id":"` + pool + `","Name":"pool"}}`); err != nil {
			return err
		}
		api := idp.NewFromConfig(e.config(fake.Server), func(o *idp.Options) { o.TracerProvider = e })
		_, err := cognito.New(api).UpdateUserPool(ctx, &cognito.UpdateUserPoolInput{
			UserPoolID: "arn:" + e.partition + ":cognito-idp:" + e.region + ":" + member + ":userpool/" + pool,
			Edit:       cognito.SetTrigger(cognito.PreSignUp, "arn:"+e.partition+":lambda:"+e.region+":"+member+":function:check"),
		})
		return err
	},
}

func TestAGivenClientKeepsItsSetupInEveryPartition(t *testing.T) {
	for service, call := range embeddedCalls {
		for partition, region := range map[string]string{"aws": "us-east-1", "aws-us-gov": "us-gov-west-1", "aws-cn": "cn-north-1"} {
			t.Run(service+"/"+partition, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					e := &embedder{partition: partition, region: region}
					require.NoError(t, call(t.Context(), e))

					require.Greater(t, len(e.requests), 3)
					assert.GreaterOrEqual(t, e.traced, len(e.requests))
					for _, r := range e.requests {
						assert.Equal(t, "own.invalid", r.URL.Host)
						assert.Equal(t, "yes", r.Header.Get("X-Own"))
						assert.Regexp(t, `Credential=own-key/\d+/`+region, r.Header.Get("Authorization"))
						assert.Regexp(t, `\bawsteady\b`, r.Header.Get("User-Agent"))
						assert.Contains(t, r.Header.Get("User-Agent"), "app/own-app")
						assert.Contains(t, r.Header.Get("Amz-Sdk-Request"), "attempt=1; max=1")
					}
				})
			})
		}
	}
}
