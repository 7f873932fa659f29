package cognito_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

// A tenant gets a pool, an app client and sign-in pages. Running this again changes nothing.
func Example() {
	ctx, cfg := context.Background(), cognitotest.New().Config()

	client := cognito.NewFromConfig(cfg)
	pool, err := client.ApplyUserPool(ctx, &cognito.ApplyUserPoolInput{Name: "acme"})
	if err != nil {
		log.Fatal(err)
	}
	poolID := *pool.UserPool.Id

	web, err := client.ApplyClient(ctx, &cognito.ApplyClientInput{
		UserPoolID: poolID, Name: "web",
		Edit: func(in *sdk.UpdateUserPoolClientInput) error {
			in.AllowedOAuthFlowsUserPoolClient = true
			in.AllowedOAuthFlows = []types.OAuthFlowType{types.OAuthFlowTypeCode}
			in.AllowedOAuthScopes = []string{"openid", "email"}
			in.CallbackURLs = []string{"https://acme.example.com/callback"}
			in.SupportedIdentityProviders = []string{"COGNITO"}
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	domain, err := client.ApplyDomain(ctx, &cognito.ApplyDomainInput{UserPoolID: poolID, Domain: "acme-login"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.Created, *web.Client.ClientName, domain.Domain.Status)
	// Output: true web ACTIVE
}

func ExampleClient_ApplyUserPool() {
	ctx, client := context.Background(), cognito.NewFromConfig(exampleConfig())

	result, err := client.ApplyUserPool(ctx, &cognito.ApplyUserPoolInput{
		Name: "acme",
		Create: func(in *sdk.CreateUserPoolInput) error {
			in.UsernameAttributes = []types.UsernameAttributeType{types.UsernameAttributeTypeEmail}
			return nil
		},
		Edit: func(in *sdk.UpdateUserPoolInput) error {
			in.AdminCreateUserConfig.AllowAdminCreateUserOnly = true
			in.DeletionProtection = types.DeletionProtectionTypeActive
			return nil
		},
	})
	show(result, err)
	// Output:
	// add acme: user pool
	// add acme UsernameAttributes: email
	// update acme AdminCreateUserConfig.AllowAdminCreateUserOnly: false -> true
	// update acme DeletionProtection: INACTIVE -> ACTIVE
}

func ExampleClient_ApplyClient() {
	client := cognito.NewFromConfig(exampleConfig())
	result, err := client.ApplyClient(context.Background(), &cognito.ApplyClientInput{
		UserPoolID: poolID, Name: "jobs", GenerateSecret: true,
		Edit: func(in *sdk.UpdateUserPoolClientInput) error {
			in.AllowedOAuthFlowsUserPoolClient = true
			in.AllowedOAuthFlows = []types.OAuthFlowType{types.OAuthFlowTypeClientCredentials}
			in.AllowedOAuthScopes = []string{"orders/read"}
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("created:", result.Created, "with a secret:", result.Client.ClientSecret != nil)
	// Output: created: true with a secret: true
}

func ExampleClient_ApplyIdentityProvider() {
	ctx, client := context.Background(), cognito.NewFromConfig(exampleConfig())

	result, err := client.ApplyIdentityProvider(ctx, &cognito.ApplyIdentityProviderInput{
		UserPoolID: poolID, ProviderName: "AcmeSAML", ProviderType: types.IdentityProviderTypeTypeSaml,
		Edit: func(in *sdk.UpdateIdentityProviderInput) error {
			in.ProviderDetails["MetadataURL"] = "https://id.acme.example.com/metadata"
			in.AttributeMapping["email"] = "mail"
			return nil
		},
	})
	show(result, err)
	// Output:
	// add us-east-1_Example01/AcmeSAML: identity provider
	// add us-east-1_Example01/AcmeSAML ProviderType: SAML
	// add us-east-1_Example01/AcmeSAML AttributeMapping[email]: mail
	// add us-east-1_Example01/AcmeSAML ProviderDetails[MetadataURL]: https://id.acme.example.com/metadata
}

func ExampleClient_ApplyResourceServer() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.ApplyResourceServer(context.Background(), &cognito.ApplyResourceServerInput{
		UserPoolID: poolID, Identifier: "https://billing.example.com",
		Edit: func(in *sdk.UpdateResourceServerInput) error {
			in.Name = aws.String("Billing")
			in.Scopes = []types.ResourceServerScopeType{
				{ScopeName: aws.String("pay"), ScopeDescription: aws.String("Pay bills")},
			}
			return nil
		},
	}))
	// Output:
	// add us-east-1_Example01/https://billing.example.com: resource server
	// add us-east-1_Example01/https://billing.example.com Name: Billing
	// add us-east-1_Example01/https://billing.example.com Scopes[pay]: {ScopeDescription: Pay bills, ScopeName: pay}
}

func ExampleClient_ApplyGroup() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.ApplyGroup(context.Background(), &cognito.ApplyGroupInput{
		UserPoolID: poolID, GroupName: "editors",
		Edit: func(in *sdk.UpdateGroupInput) error {
			in.Precedence = aws.Int32(10)
			return nil
		},
	}))
	// Output:
	// add us-east-1_Example01/editors: group
	// add us-east-1_Example01/editors Precedence: 10
}

func ExampleClient_ApplyDomain() {
	ctx, client := context.Background(), cognito.NewFromConfig(exampleConfig())
	certificateARN := "arn:aws:acm:us-east-1:123456789012:certificate/11111111-2222-3333-4444-555555555555"

	result, err := client.ApplyDomain(ctx, &cognito.ApplyDomainInput{
		UserPoolID: poolID, Domain: "login.acme.example.com",
		Edit: func(in *sdk.UpdateUserPoolDomainInput) error {
			in.CustomDomainConfig = &types.CustomDomainConfigType{CertificateArn: &certificateARN}
			in.ManagedLoginVersion = aws.Int32(2)
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Point your DNS at result.Domain.CloudFrontDistribution.
	fmt.Println(result.Domain.Status)
	// Output: ACTIVE
}

func ExampleClient_ApplyBranding() {
	ctx, client := context.Background(), cognito.NewFromConfig(exampleConfig())

	result, err := client.ApplyBranding(ctx, &cognito.ApplyBrandingInput{
		UserPoolID: poolID, ClientID: clientID,
		Edit: cognito.MergeBrandingSettings(`{"categories": {"global": {"colorSchemeMode": "DARK"}}}`),
	})
	show(result, err)
	// Output:
	// add us-east-1_Example01/web1example23456789: managed login style
	// add us-east-1_Example01/web1example23456789 Settings.categories.global.colorSchemeMode: "DARK"
	// update us-east-1_Example01/web1example23456789 UseCognitoProvidedValues: true -> false
}

func ExampleClient_AddCustomAttributes() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.AddCustomAttributes(context.Background(), &cognito.AddCustomAttributesInput{
		UserPoolID: poolID,
		Attributes: []types.SchemaAttributeType{
			{Name: aws.String("plan"), AttributeDataType: types.AttributeDataTypeString, Mutable: aws.Bool(true)},
		},
	}))
	// Output:
	// add us-east-1_Example01 CustomAttributes[custom:plan]: {AttributeDataType: String, Mutable: true, Name: custom:plan}
}

func ExampleClient_DeleteUserPool() {
	ctx, client := context.Background(), cognito.NewFromConfig(exampleConfig())

	pool, err := client.FindUserPool(ctx, &cognito.FindUserPoolInput{Name: "shop"})
	if errors.Is(err, awsteady.ErrNotFound) {
		return // It is gone already.
	} else if err != nil {
		log.Fatal(err)
	}
	result, err := client.DeleteUserPool(ctx, &cognito.DeleteUserPoolInput{
		UserPoolID: *pool.Id, DeleteUsers: true, DeleteDomains: true, DisableProtection: true,
	})
	show(result, err)
	// Output:
	// update us-east-1_Example01 DeletionProtection: ACTIVE -> INACTIVE
	// remove us-east-1_Example01: user pool
}

func ExampleClient_DeleteClient() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.DeleteClient(context.Background(), &cognito.DeleteClientInput{UserPoolID: poolID, ClientID: clientID}))
	// Output: remove us-east-1_Example01/web1example23456789: app client
}

func ExampleClient_DeleteIdentityProvider() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.DeleteIdentityProvider(context.Background(), &cognito.DeleteIdentityProviderInput{
		UserPoolID: poolID, ProviderName: "Partner",
	}))
	// Output: remove us-east-1_Example01/Partner: identity provider
}

func ExampleClient_DeleteResourceServer() {
	ctx, client := context.Background(), cognito.NewFromConfig(exampleConfig())
	in := &cognito.DeleteResourceServerInput{UserPoolID: poolID, Identifier: "orders"}
	_, err := client.DeleteResourceServer(ctx, in)
	fmt.Println("a client has one of its scopes:", errors.Is(err, awsteady.ErrInUse))

	in.Force = true
	show(client.DeleteResourceServer(ctx, in))
	// Output:
	// a client has one of its scopes: true
	// remove us-east-1_Example01/orders: resource server
}

func ExampleClient_DeleteGroup() {
	client := cognito.NewFromConfig(exampleConfig(groupBody))
	show(client.DeleteGroup(context.Background(), &cognito.DeleteGroupInput{UserPoolID: poolID, GroupName: "admins"}))
	// Output: remove us-east-1_Example01/admins: group
}

func ExampleClient_DeleteDomain() {
	client := cognito.NewFromConfig(exampleConfig(domainBody))
	show(client.DeleteDomain(context.Background(), &cognito.DeleteDomainInput{
		UserPoolID: poolID, Domain: "login.example.com",
	}))
	// Output: remove us-east-1_Example01/login.example.com: domain
}

// leases stands for a lock service that all writers share, such as a database.
type leases struct{}

func (leases) Acquire(_ context.Context, key string) (release func(), err error) {
	fmt.Println("lock", key)
	return func() { fmt.Println("unlock", key) }, nil
}

func ExampleOptions_lock() {
	cfg, locks := exampleConfig(), leases{}

	client := cognito.NewFromConfig(cfg, func(o *cognito.Options) {
		o.Lock = func(ctx context.Context, userPoolID string) (unlock func(), err error) {
			return locks.Acquire(ctx, "cognito/"+userPoolID) // your own lock service
		}
	})
	show(client.UpdateClient(context.Background(), &cognito.UpdateClientInput{
		UserPoolID: poolID, ClientID: clientID, Edit: cognito.AddCallbackURLs("https://pr-7.example.com/in"),
	}))
	// Output:
	// lock cognito/us-east-1_Example01
	// unlock cognito/us-east-1_Example01
	// add us-east-1_Example01/web1example23456789 CallbackURLs: https://pr-7.example.com/in
}

// The manual shows this test.
func TestALostReplyMakesOnePool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := cognitotest.New(func(o *cognitotest.Options) { o.ReadLag = 3 * time.Second })
		fake.MustInject(t, awstest.Fault{Operation: "CreateUserPool", Effect: awstest.LoseReply})

		client := cognito.NewFromConfig(fake.Config())
		_, err := client.ApplyUserPool(t.Context(), &cognito.ApplyUserPoolInput{Name: "acme"})

		require.NoError(t, err)
		require.Len(t, fake.UserPools(), 1)
	})
}
